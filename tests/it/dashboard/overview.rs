//! Whatever stops notices is on the first page, with its reason and its remedy.

use super::*;

const ALL_IS_WELL: &str = "No endpoint is failing";

/// Signs in anew, since these tests move the clock past the end of a session.
async fn overview(app: &App) -> Page {
    Browser::with_key(app, &app.api.key).await.get("/dashboard").await
}

#[tokio::test]
async fn a_plan_warns_before_it_lapses_while_it_has_and_afterwards() {
    let (app, _) = on_land().await;
    watch(&app, json!([{"key": "k"}])).await;
    app.plan(json!({"expires_at": app.service.now() + 20 * DAY})).await;
    let calm = overview(&app).await;
    calm.assert_shows(200, ALL_IS_WELL);
    calm.assert_lacks("class=\"banner");

    app.advance(10 * DAY).await;
    overview(&app).await.assert_shows(200, "Your plan is about to expire");

    app.advance(11 * DAY).await;
    let lapsed = overview(&app).await;
    for words in ["This workspace is suspended", "Your plan expired on", "Renew the plan"] {
        lapsed.assert_shows(200, words);
    }
    lapsed.assert_lacks(ALL_IS_WELL);

    app.plan(json!({"expires_at": app.service.now() + 365 * DAY})).await;
    let renewed = overview(&app).await;
    for words in ["There was a gap in your notices", "your plan had expired", "/dashboard/history?since="] {
        renewed.assert_shows(200, words);
    }
    renewed.assert_lacks("is suspended");
    app.advance(91 * DAY).await;
    overview(&app).await.assert_lacks("a gap");
}

#[tokio::test]
async fn too_many_items_suspend_the_watches_until_some_are_removed() {
    let (app, browser) = on_land().await;
    let (path, _) = watch(&app, json!([{"key": "a"}, {"key": "b"}, {"key": "c"}])).await;
    app.plan(json!({"watch_item_limit": 1})).await;
    for page in [overview(&app).await, browser.get(&path).await] {
        page.assert_shows(200, "Remove 2 items");
        page.assert_lacks(ALL_IS_WELL);
    }
    app.advance(HOUR).await;
    app.plan(json!({"watch_item_limit": 3})).await;
    overview(&app).await.assert_shows(200, "more items than your plan allowed");
}

#[tokio::test]
async fn a_watch_without_a_webhook_is_named_even_in_an_empty_workspace() {
    let (app, _) = on_land().await;
    app.api.post("/v1/watches", json!({"name": "Riverside", "items": [{"key": "k"}]})).await;
    overview(&app).await.assert_shows(200, "“Riverside” has no webhook");
}

#[tokio::test]
async fn an_item_that_cannot_fire_is_named_with_its_remedy() {
    let (app, browser) = on_land().await;
    app.admin.put("/v1/admin/event-types/price.cut", json!({"audience": "feed", "subject_fields": ["keys"]})).await;
    let items = json!([{"gmina_teryt": "146510_8", "label": "Centre"}, {"gmina_teryt": "0602011", "label": "Gone"}]);
    let (path, _) = watch(&app, items).await;
    load_places(&app, json!([{"gmina_teryt": "146510_8", "geometry": square(21.0, 52.0, 0.5)}])).await;
    let page = overview(&app).await;
    for words in ["1 item of “Land bank” cannot fire", "Gone: Your provider's map has no such place", "only=problems"]
    {
        page.assert_shows(200, words);
    }
    page.assert_lacks(ALL_IS_WELL);

    browser.get(&path).await.assert_shows(200, "Never matched by price.cut");
    let only = browser.get(&format!("{path}?only=problems")).await;
    only.assert_shows(200, "Remove Gone");
    only.assert_lacks("Remove Centre");
    browser.get("/dashboard/watches").await.assert_shows(200, "1 item cannot fire");
}

#[tokio::test]
async fn late_data_is_shown_to_those_who_watch_its_type_until_it_arrives() {
    let (app, _) = on_land().await;
    app.admin.put("/v1/admin/event-types/zone.changed", json!({"audience": "feed"})).await;
    let load = async |version: &str| {
        let path = format!("/v1/admin/sources/zones/versions/{version}");
        let records = json!({"records": [{"id": "1", "subject": {"keys": ["k"]}, "data": 1}]});
        app.admin.post(&format!("{path}/records"), records).await;
        let activation = json!({"type": "zone.changed", "expires_at": app.service.now() + DAY});
        app.admin.post(&format!("{path}/activate"), activation).await;
    };
    load("1").await;
    app.advance(2 * DAY).await;
    overview(&app).await.assert_lacks("data is late");
    let (path, _) = watch(&app, json!([{"key": "k"}])).await;
    overview(&app).await.assert_shows(200, "data is late");
    Browser::with_key(&app, &app.api.key).await.get(&path).await.assert_shows(200, "has been overdue since");
    load("2").await;
    overview(&app).await.assert_lacks("data is late");
}

#[tokio::test]
async fn a_paused_watch_is_named_and_its_page_offers_what_it_missed() {
    let (app, browser) = on_land().await;
    let (path, _) = watch(&app, json!([{"key": "k"}])).await;
    let route = path.replace("/dashboard", "/v1");
    app.api.patch(&route, json!({"enabled": false})).await;
    overview(&app).await.assert_shows(200, "“Land bank” is paused");
    app.api.patch(&route, json!({"enabled": true})).await;
    browser.get(&path).await.assert_shows(200, "Recover what it missed");
}
