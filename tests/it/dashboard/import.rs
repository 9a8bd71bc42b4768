//! Importing items from a spreadsheet. Reading xlsx is tested in `shared/sheets`, and in the browser.

use super::*;

const NEW: &str = "/dashboard/watches/new";

async fn labelled_ids(app: &App) -> Vec<String> {
    let watches = app.api.get("/v1/watches").await;
    let items = watches.as_array().unwrap().iter().flat_map(|watch| watch["items"].as_array().unwrap());
    items.map(|item| format!("{} {}", text(&item["parcel_id"]), item["label"].as_str().unwrap_or("-"))).collect()
}

#[tokio::test]
async fn a_polish_excel_file_is_imported_and_its_repeats_take_no_slot() {
    let (app, browser) = on_land().await;
    app.plan(json!({"watch_item_limit": 3})).await;
    let windows_1250 = b"Nazwa;Identyfikator dzia\xb3ki\r\n;146510_8.0502.1/3\r\n\xa3\xb9ka;146510_8.0502.1/3 \r\n\
                         Las, stary;066301_1.0021.ar_10.5/1\r\n;\r\n";
    let page = browser.upload(NEW, &[("name", "Bank ziemi")], windows_1250).await;
    for words in ["<h1>Bank ziemi</h1>", "2 items added", "1 entry was a repeat"] {
        page.assert_shows(200, words);
    }
    assert_eq!(labelled_ids(&app).await, ["146510_8.0502.1/3 Łąka", "066301_1.0021.AR_10.5/1 Las, stary"]);

    let add = format!("/dashboard/watches/{}/add", text(&app.api.get("/v1/watches").await[0]["id"]));
    let longer = b"146510_8.0502.1/3\n066301_1.0021.AR_10.5/1\n146510_8.0502.2\n";
    browser.upload(&add, &[], longer).await.assert_shows(200, "1 item added");
    browser.upload(&add, &[], longer).await.assert_shows(200, "3 entries were repeats");
    assert_eq!(app.api.get("/v1/usage").await["watch_items"], 3);
}

#[tokio::test]
async fn every_bad_row_is_named_at_once_and_nothing_is_imported() {
    let (app, browser) = on_land().await;
    load_places(&app, json!([{"gmina_teryt": "146510_8", "geometry": square(21.0, 52.0, 0.5)}])).await;
    let file = format!(
        "parcel,TERYT,label\n146510_8.0502.1/3,,Good\n\n<b>1/3,,Short\n,602011,Lost zero\n,,No id\n\
         146510_8.0502.4,,{}\n,0602011,Unknown\n,0602011,Again\n",
        "long".repeat(51),
    );
    let page = browser.upload(NEW, &[("name", "Kept"), ("parcel_id", "typed")], file.as_bytes()).await;
    let rows: Vec<_> = page.html.split("<tr><td>").skip(1).map(|row| row.split("</tr>").next().unwrap()).collect();
    let expected = [
        ["Parcels", "typed", "not a whole parcel id"],
        ["Row 4", "&lt;b&gt;1/3", "not a whole parcel id"],
        ["Row 5", "602011", "dropped its leading zero; format the column as text, and write 0602011"],
        ["Row 6", "No id", "no id in column A"],
        ["Row 7", "146510_8.0502.4", "200 characters"],
        ["Row 8", "0602011", ""],
        ["Row 9", "0602011", ""],
    ];
    assert_eq!(rows.len(), expected.len(), "{rows:#?}");
    for (row, words) in rows.iter().zip(expected) {
        assert!(words.iter().all(|words| row.contains(words)), "{row}");
    }
    for words in ["7 entries need correcting", "value=\"Kept\"", "Choose it again"] {
        page.assert_shows(400, words);
    }
    assert!(labelled_ids(&app).await.is_empty());
}

#[tokio::test]
async fn a_file_that_cannot_be_used_says_why() {
    let (app, browser) = on_land().await;
    let many: String = (1..=1001).map(|n| format!("146510_8.0502.{n}\n")).collect();
    for (file, words) in [
        (&b""[..], "no column of whole parcel ids"),
        (b"Name;Price\nMeadow;250000", "no column of whole parcel ids"),
        (b"\xD0\xCF\x11\xE0", "save it as .xlsx"),
        (b"PK\x03\x04", "damaged"),
        (many.as_bytes(), "this one would have 1,001"),
    ] {
        browser.upload(NEW, &[], file).await.assert_shows(400, words);
    }
    app.plan(json!({"watch_item_limit": 1})).await;
    let page = browser.upload(NEW, &[], b"146510_8.0502.1\n146510_8.0502.2").await;
    assert!(page.reply.status >= 400 && page.html.contains("watch_item_limit"), "{}", page.html);
    assert!(labelled_ids(&app).await.is_empty());
}
