//! A plan that stops alerts is announced, and its gap stays visible.

use super::support::*;

const NOTICES: [&str; 2] = ["watchpost.workspace.suspended", "watchpost.workspace.resumed"];

#[tokio::test]
async fn a_lapse_is_announced_and_mailed_with_no_event_flowing_and_shown_for_ninety_days() {
    let app = feed_app().await;
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let (notices, _) = app.subscribe_with(&operator, json!({"events": NOTICES}), &[]).await;
    let (bridge, _) = app.subscribe_with(&operator, json!({"events": ["email.requested"]}), &[]).await;
    let subscription = json!({"url": notices.url, "events": NOTICES});
    app.api.call("POST", "/v1/webhooks", subscription).await.assert_refused(400, "unknown_event_type");

    let expiry = json!(app.service.now() + 30 * DAY);
    let patch = json!({"contact_email": "it@acme.example", "plan": {"expires_at": expiry}});
    app.admin.patch("/v1/admin/workspaces/acme", patch).await;
    assert_has(&app.api.get("/v1/usage").await, json!({"expires_at": expiry, "suspensions": []}));
    app.advance_to(&expiry).await;
    assert_eq!(
        notices.data(),
        [json!({"workspace_id": "acme", "reason": "plan_expired", "from": expiry, "until": null})]
    );
    app.advance(DAY).await;
    app.plan(json!({"expires_at": null})).await;
    let gap = app.api.get("/v1/usage").await["suspensions"].take();
    assert!(gap[0]["from"] == expiry && time(&gap[0]["until"]) > time(&expiry) + DAY, "{gap}");

    app.advance(89 * DAY).await;
    assert_eq!(each(&bodies(&notices), "type"), NOTICES);
    assert_eq!(each(&bridge.data(), "template"), NOTICES);
    assert_eq!(app.api.get("/v1/usage").await["suspensions"], gap);
    app.advance(2 * DAY).await;
    assert_eq!(app.api.get("/v1/usage").await["suspensions"], json!([]));
}

#[tokio::test]
async fn a_lowered_limit_and_a_plan_that_expires_as_it_was_created_are_announced_too() {
    let app = feed_app().await;
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let (notices, _) = app.subscribe_with(&operator, json!({"events": ["watchpost.*"]}), &[]).await;
    app.watch(json!([{"key": "a"}, {"key": "b"}]), &[]).await;
    app.plan(json!({"watch_item_limit": 1})).await;
    app.workspace("trial", json!({"expires_at": app.service.now() + HOUR})).await;
    app.advance(HOUR + SECOND).await;
    assert_eq!(each(&notices.data(), "workspace_id"), ["acme", "trial"]);
    assert_eq!(each(&notices.data(), "reason"), ["watch_item_limit", "plan_expired"]);
}

#[tokio::test]
async fn the_reads_of_a_month_are_shown_for_thirteen() {
    let app = feed_app().await;
    app.detect("news", json!({"keys": ["k"]})).await;
    app.api.get("/v1/events").await;
    let month = app.service.now().month();
    app.advance(360 * DAY).await;
    assert_eq!(app.api.get("/v1/usage").await["events_read"], 0);
    assert_has(&app.api.get(&format!("/v1/usage?period={month}")).await, json!({"period": month, "events_read": 1}));
    assert_eq!(each(&app.admin.all(&format!("/v1/admin/usage?period={month}")).await, "events_read"), [1, 0]);
    app.advance(40 * DAY).await;
    for period in [month.as_str(), "2026-1", "2999-01"] {
        app.api.call("GET", &format!("/v1/usage?period={period}"), "").await.assert_invalid("period");
    }
}
