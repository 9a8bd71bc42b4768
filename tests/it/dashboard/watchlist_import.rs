//! Importing watchlists from a spreadsheet. The command line's tests have more of the ways to write one.

use super::*;

const IMPORT: &str = "/dashboard/watchlists/import";

async fn shop() -> (App, Browser) {
    let app = App::start().await;
    mail_bridge(&app).await;
    load_offers(&app, "1", json!([offer("tv", 2000), offer("radio", 90)])).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    (app, browser)
}

#[tokio::test]
async fn each_row_has_its_result_and_a_second_import_makes_no_duplicates() {
    let (app, browser) = shop().await;
    let finnish_excel = b"Tuote;Tavoitehinta;Lasku %;S\xe4hk\xf6posti;Kieli;Kauppa\r\n\
        tv;1\xa0249,90 \x80;;aino@example.com;suomi;Verkko\r\nradio;;10;;;\r\n<b>gone;5;;;;\r\ntv;1.249;;;;\r\n";
    let page = browser.upload(IMPORT, &[], finnish_excel).await;
    let rows: Vec<_> = page.html.split("<tr><td>").skip(1).map(|row| row.split("</tr>").next().unwrap()).collect();
    let expected = [
        ["Row 4", "&lt;b&gt;gone", ">No current source"],
        ["Row 5", "tv", "Tavoitehinta: 1.249 could be thousands"],
        ["Row 2", "tv", "Created"],
        ["Row 3", "radio", "Created"],
    ];
    assert_eq!(rows.len(), expected.len(), "{}", page.html);
    for (row, words) in rows.iter().zip(expected) {
        assert!(words.iter().all(|words| row.contains(words)), "{row}");
    }
    for words in ["2 watchlists created", "2 rows need correcting", "Not read: column F (&quot;Kauppa&quot;)"] {
        page.assert_shows(200, words);
    }
    browser.upload(IMPORT, &[], finnish_excel).await.assert_shows(200, "2 existed already");
    assert_eq!(app.api.get("/v1/usage").await["watchlists"], 2);
    let tv = &app.api.get("/v1/watchlists?canonical_product_id=tv").await[0];
    assert_eq!([&tv["target_price"], &tv["email"], &tv["language"]], ["1249.90", "aino@example.com", "fi"]);
}

#[tokio::test]
async fn a_file_of_more_than_one_batch_is_imported_whole() {
    let (app, browser) = shop().await;
    let rows: String = (1..=101).map(|target| format!("tv,{target}\n")).collect();
    let page = browser.upload(IMPORT, &[], format!("product,target\n{rows}").as_bytes()).await;
    page.assert_shows(200, "101 watchlists created");
    assert_eq!(app.api.get("/v1/usage").await["watchlists"], 101);
}

#[tokio::test]
async fn a_file_that_cannot_be_used_says_why() {
    let (app, browser) = shop().await;
    browser.submit(IMPORT, &[]).await.assert_shows(400, "Choose a file");
    for (file, words) in [
        ("tv,5", "no row of headings"),
        ("product,target", "no row below them"),
        ("SKU,EAN,target\ntv,1,5", "mean the same here"),
        ("PK\x03\x04", "damaged"),
        (&format!("product,target\n{}", "tv,5\n".repeat(1001)), "1,000 rows at a time"),
    ] {
        browser.upload(IMPORT, &[], file.as_bytes()).await.assert_shows(400, words);
    }
    assert_eq!(app.api.get("/v1/usage").await["watchlists"], 0);
}
