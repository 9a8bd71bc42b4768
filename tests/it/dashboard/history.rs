//! Searching and exporting the history, and what that costs.

use super::*;

const HISTORY: &str = "/dashboard/history";

async fn fill(app: &App, count: usize, data: &str) {
    let event =
        |n| json!({"type": "flood.changed", "subject": {"keys": ["k"], "label": format!("Zone {n}")}, "data": data});
    for batch in (0..count).map(event).collect::<Vec<_>>().chunks(20) {
        app.admin.post("/v1/admin/events/batch", json!({"events": batch})).await;
    }
    app.settle().await;
}

fn exported_ids(file: &Page) -> Vec<String> {
    assert!(file.header("content-disposition").starts_with("attachment"), "{}", file.html);
    file.html.lines().skip(1).map(|line| line.split(',').next().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_search_is_priced_first_and_nothing_is_paid_for_twice() {
    let (app, browser) = on_land().await;
    fill(&app, 30, "").await;
    let linked = browser.get(&format!("{HISTORY}?key=k&action=list")).await;
    linked.assert_shows(200, "does not prove that nothing changed");
    assert_eq!(reads(&app).await, 0);

    let quote = browser.submit(HISTORY, &[("key", "k")]).await;
    quote.assert_shows(200, "<strong>30 reads</strong> of the 999 left this month");
    let first = browser.press(&quote, "Show the newest 25").await;
    browser.press(&quote, "Show the newest 25").await.assert_shows(200, "Zone 29");
    assert_eq!(reads(&app).await, 26);
    let last = browser.press(&first, "Show older events").await;
    last.assert_shows(200, "Zone 0<");
    last.assert_lacks("Show older events");
    browser.press(&last, "Export…").await.assert_shows(200, "30 events match");
    assert_eq!(reads(&app).await, 31);

    let csv = browser.press(&quote, "Export as CSV").await;
    let geojson = browser.press(&quote, "Export as GeoJSON").await;
    assert_eq!((exported_ids(&csv).len(), geojson.reply.json()["features"].as_array().unwrap().len()), (30, 30));
    assert!(!csv.header("content-disposition").contains("part"));
    assert_eq!(reads(&app).await, 61);
}

#[tokio::test]
async fn every_selector_narrows_the_search() {
    let (app, _) = on_land().await;
    app.admin.put("/v1/admin/event-types/permit.issued", json!({"audience": "feed"})).await;
    announce(&app, json!({"keys": ["other"], "label": "Other"})).await;
    app.advance(2 * DAY).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let area = square(21.0, 52.0, 0.1);
    let subject = json!({"parcel_ids": ["146510_8.0502.1/3"], "keys": ["k"], "geometry": area, "label": "<i>Łąka"});
    let event =
        json!({"type": "permit.issued", "subject": subject, "occurred_at": "2020-05-05T10:00:00Z", "data": "<i>"});
    app.admin.post("/v1/admin/events", event).await;
    let (path, _) = watch(&app, json!([{"key": "k"}])).await;
    app.settle().await;
    let yesterday = (app.service.now() - DAY).to_string();
    for selector in [
        ("parcel_ids", "146510_8.0502.9\r\n146510_8.0502.1/3"),
        ("gmina_teryt", "146510_8"),
        ("key", "k"),
        ("q", "laka"),
        ("point", "21.05, 52.05"),
        ("area", "20,51,22,53"),
        ("area", &area.to_string()),
        ("types", "permit.issued"),
        ("watch_id", path.rsplit('/').next().unwrap()),
        ("since", &yesterday[..10]),
        ("occurred_until", "2020-05-05"),
    ] {
        let list = browser.press(&browser.submit(HISTORY, &[selector]).await, "Show them").await;
        list.assert_shows(200, "&lt;i&gt;Łąka");
        list.assert_lacks("Other");
        list.assert_lacks("<i>");
    }
    for selector in [("until", &yesterday[..10]), ("occurred_since", "2020-05-06")] {
        browser.press(&browser.submit(HISTORY, &[selector]).await, "Show them").await.assert_lacks("Łąka");
    }
    let spent = reads(&app).await;
    for selector in [("point", "here"), ("area", "{"), ("gmina_teryt", "602011"), ("since", "soon")] {
        browser.submit(HISTORY, &[selector]).await.assert_shows(400, "aria-invalid");
    }
    assert_eq!(reads(&app).await, spent);
}

#[tokio::test]
async fn a_watch_tells_what_it_would_have_matched_last_month() {
    let (app, _) = on_land().await;
    announce(&app, json!({"keys": ["k"]})).await;
    app.advance(32 * DAY).await;
    announce(&app, json!({"keys": ["k"]})).await;
    announce(&app, json!({"keys": ["other"]})).await;
    let (path, _) = watch(&app, json!([{"key": "k"}])).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let quote = browser.press(&browser.get(&path).await, "Count the events").await;
    quote.assert_shows(200, "1 event matches");
    let links = browser.press(&quote, "Show them").await.values("href=\"");
    let why = links.iter().find(|link| link.contains("/explain?")).unwrap();
    browser.get(why).await.assert_shows(200, "It came too early");
}

#[tokio::test]
async fn an_export_that_the_plan_cuts_short_says_so_and_can_go_on() {
    let (app, browser) = on_land().await;
    app.plan(json!({"event_read_limit": 121})).await;
    fill(&app, 130, "").await;
    let quote = browser.submit(HISTORY, &[]).await;
    quote.assert_shows(200, "You have only 120 left");
    let notice = browser.press(&quote, "Export as CSV").await;
    notice.assert_shows(200, "reads ran out before the end of this export");
    let first = browser.press(&notice, "Download part 1").await;
    assert!(first.header("content-disposition").contains("part-1-incomplete.csv"));
    assert_eq!(browser.press(&notice, "Go on to part 2").await.reply.status, 402);

    app.plan(json!({"event_read_limit": 500})).await;
    let second = browser.press(&notice, "Go on to part 2").await;
    assert_eq!((exported_ids(&first).len(), exported_ids(&second).len(), reads(&app).await), (120, 10, 131));
}

#[tokio::test]
async fn a_large_export_comes_in_parts_that_lambda_can_send() {
    let (app, browser) = on_land().await;
    fill(&app, 220, &"d".repeat(25_000)).await;
    let notice = browser.press(&browser.submit(HISTORY, &[]).await, "Export as CSV").await;
    notice.assert_shows(200, "does not fit in one file");
    let parts = [browser.press(&notice, "Download part 1").await, browser.press(&notice, "Go on to part 2").await];
    assert!(parts.iter().all(|part| part.reply.body.len() <= 4 * 1024 * 1024));
    assert!(parts[1].header("content-disposition").contains("part-2-last.csv"));
    let ids: std::collections::BTreeSet<_> = parts.iter().flat_map(exported_ids).collect();
    assert_eq!((ids.len(), reads(&app).await), (220, 221));
}
