//! A watch's page: its name, its items and its map.

use super::*;

#[tokio::test]
async fn a_watch_gains_and_loses_items_and_its_webhook_is_edited_like_any_endpoint() {
    let app = App::start().await;
    furnish(&app, "plain").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let watch = app.api.get("/v1/watches").await[1].take();
    let page = format!("/dashboard/watches/{}", text(&watch["id"]));
    let webhook = &watch["webhook"];
    let add = format!("{page}/add");
    let change = format!("{page}/change");
    browser.submit(&add, &[("polygon", "POLYGON((21 52, 22 52, 22 53))")]).await.assert_shows(400, "not GeoJSON");
    let keys: Vec<_> = (0..999).map(|n| n.to_string()).collect();
    browser.submit(&add, &[("key", &keys.join("\n"))]).await.assert_shows(400, "at most 1,000 items");
    browser.submit(&add, &[("key", &"k\n".repeat(200_000))]).await.assert_shows(413, "at most 256 KiB");
    browser.submit(&add, &[("key", "k"); 2000]).await.assert_shows(413, "at most 2,000 fields");
    browser.submit(&add, &[("key", "k"), ("types", "gone")]).await.assert_shows(400, "no longer offered");
    let pasted = [("gmina_teryt", "146501_1;\r\n\r\n0663011\r\n")];
    browser.submit(&add, &pasted).await.assert_shows(200, "<h2>4 items");
    browser.submit(&change, &[("remove", &text(&watch["items"][0]["id"]))]).await.assert_shows(200, "<h2>3 items");

    let url = text(&webhook["url"]);
    for limit in ["1.000", "1,5"] {
        let edit = [("url", url.as_str()), ("rate_limit_per_second", limit)];
        browser.submit(&page_of(webhook, "/edit"), &edit).await.assert_shows(400, "a whole number from 1 to 10000");
    }
    let edit = [("url", url.as_str()), ("description", "Floods"), ("rate_limit_per_second", "7")];
    browser.submit(&page_of(webhook, "/edit"), &edit).await.assert_shows(200, "7 a second");
    browser.submit(&change, &[("enabled", "false")]).await.assert_shows(200, "Resume");
    browser.get(&page_of(webhook, "")).await.assert_shows(200, "This endpoint is paused");
    browser.submit(&page_of(webhook, "/delete"), &[]).await.assert_shows(200, "This watch has no webhook");
    browser.submit(&format!("{page}/delete"), &[]).await.assert_shows(200, "Deleted.");
    assert_eq!(app.api.all("/v1/watches").await.len(), 1);
}

#[tokio::test]
async fn a_watch_goes_by_its_name_or_else_its_first_item() {
    let (app, browser) = on_land().await;
    let fields = [("name", "Land bank"), ("key", "a\nb"), ("label", "Łąka")];
    browser.submit("/dashboard/watches/new", &fields).await.assert_shows(200, "<h1>Land bank</h1>");
    let rename = format!("/dashboard/watches/{}/rename", text(&app.api.get("/v1/watches").await[0]["id"]));
    browser.get(&rename).await.assert_shows(200, "value=\"Land bank\"");
    browser.submit(&rename, &[("name", &"n".repeat(201))]).await.assert_shows(400, "aria-invalid");
    browser.submit(&rename, &[("name", "")]).await.assert_shows(200, "<h1>Łąka and 1 more item</h1>");
}

#[tokio::test]
async fn an_item_is_found_among_a_thousand() {
    let (app, browser) = on_land().await;
    let label = |n| if n == 777 { "Łąka przy Źródle".to_owned() } else { format!("Plot {n}") };
    let items: Vec<_> =
        (1..=1000).map(|n| json!({"parcel_id": format!("146510_8.0502.{n}/3"), "label": label(n)})).collect();
    let (path, _) = watch(&app, json!(items)).await;
    let shown = |page: &Page| page.values("name=\"remove\" value=\"").len();
    for typed in ["zrodle+LAKA", "%C5%82%C4%85ka", "0502.777%2F3"] {
        let page = browser.get(&format!("{path}?find={typed}")).await;
        page.assert_shows(200, "Łąka przy Źródle");
        assert_eq!(shown(&page), 1, "{typed}");
    }
    browser.get(&format!("{path}?find=forest")).await.assert_shows(200, "No item matches");

    let first = browser.get(&format!("{path}?find=plot")).await;
    let next = first.values("rel=\"next\" href=\"").remove(0);
    browser.get(next.trim_end_matches("#items")).await.assert_shows(200, "51 to 100 of 999");
    assert_eq!((shown(&first), shown(&browser.get(&format!("{path}?find=plot&page=99")).await)), (50, 49));
}

#[tokio::test]
async fn the_map_has_outlines_and_matches_and_costs_no_read() {
    let (app, browser) = on_land().await;
    let parcel = "146510_8.0502.1/3";
    let town = json!({"gmina_teryt": "146510_8", "name": "Śródmieście", "geometry": square(21.0, 52.0, 0.5)});
    load_places(&app, json!([town, {"parcel_id": parcel, "geometry": square(21.25, 52.25, 0.002)}])).await;
    let (path, _) = watch(&app, json!([{"parcel_id": parcel, "label": "Meadow"}, {"key": "k"}])).await;
    announce(&app, json!({"label": "Flood zone", "geometry": square(21.0, 52.0, 0.3)})).await;
    announce(&app, json!({"label": "Permit", "parcel_ids": [parcel]})).await;
    announce(&app, json!({"label": "Nowhere", "keys": ["k"]})).await;

    let page = browser.get(&path).await;
    for words in ["aria-label=\"The outline of the watched area\"", "Nowhere", "does not prove that nothing changed"] {
        page.assert_shows(200, words);
    }
    let map = page.map();
    let titles = |list: &Value| list.as_array().unwrap().iter().map(|each| text(&each["title"])).collect::<Vec<_>>();
    assert_eq!(titles(&map["items"]), ["Meadow"]);
    assert_eq!(titles(&map["events"]), ["Permit", "Flood zone"]);
    for event in map["events"].as_array().unwrap() {
        assert!((event["pin"][0].as_f64().unwrap() - 21.251).abs() < 1e-4, "{event}");
    }
    assert_eq!((reads(&app).await, &map["tiles"]), (0, &Value::Null));

    let within = async |bbox| browser.get(&format!("/dashboard/map/municipalities?bbox={bbox}")).await;
    assert_eq!(titles(&within("20,51,22,53").await.reply.json()), ["Śródmieście"]);
    assert_eq!(within("15,50,16,51").await.reply.json(), json!([]));
    for bbox in ["", "1,2,3", "22,51,20,53", "NaN,1,2,3"] {
        within(bbox).await.assert_shows(400, "west,south,east,north");
    }
}
