//! "Why did I not get this?"

use super::*;

async fn ask(browser: &Browser, endpoint: &Value, event: &str) -> Page {
    browser.get(&page_of(endpoint, &format!("/explain?event_id={event}"))).await
}

#[tokio::test]
async fn a_watch_explains_an_event_without_showing_it() {
    let (app, browser) = on_land().await;
    let (path, webhook) = watch(&app, json!([{"key": "k"}])).await;
    browser.get(&path).await.assert_shows(200, &format!("action=\"{}\"", page_of(&webhook, "/explain")));
    let sent = announce(&app, json!({"keys": ["k"]})).await;
    let other = announce(&app, json!({"keys": ["elsewhere"], "label": "elsewhere"})).await;
    browser.submit(&format!("{path}/change"), &[("enabled", "false")]).await;
    let skipped = announce(&app, json!({"keys": ["k"]})).await;

    let delivery = text(&app.deliveries(&webhook).await[0]["id"]);
    ask(&browser, &webhook, &sent).await.assert_shows(200, &format!("/dashboard/deliveries/{delivery}"));
    ask(&browser, &webhook, &skipped).await.assert_shows(200, "The endpoint was paused");
    let unmatched = ask(&browser, &webhook, &other).await;
    unmatched.assert_shows(200, "None of the items matched");
    unmatched.assert_lacks("elsewhere");
    assert_eq!(reads(&app).await, 0);

    browser.submit(&page_of(&webhook, "/delete"), &[]).await;
    ask(&browser, &webhook, &announce(&app, json!({"keys": ["k"]})).await).await.assert_shows(200, "had no webhook");
}

#[tokio::test]
async fn a_subscription_explains_only_its_own_workspaces_events() {
    let (app, browser) = on_land().await;
    let (_, endpoint) = app.subscribe_with(&app.api, json!({"filter": "event.data > 5"}), &[]).await;
    browser.get(&page_of(&endpoint, "")).await.assert_shows(200, "Why did I not get this?");
    ask(&browser, &endpoint, &app.publish(1).await).await.assert_shows(200, "The filter left it out");

    app.workspace("other", json!({})).await;
    let theirs = app.publish_with(json!({"workspace_id": "other"})).await;
    ask(&browser, &endpoint, &theirs).await.assert_shows(404, "no such event");
    let mistyped = ask(&browser, &endpoint, "%22%3E%3Cb%3E").await;
    mistyped.assert_shows(400, "starts with evt_");
    mistyped.assert_lacks("<b>");
}
