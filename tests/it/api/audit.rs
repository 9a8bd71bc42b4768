//! `/v1/webhook-audit`.

use super::support::*;

const AUDIT: &str = "/v1/webhook-audit";

#[tokio::test]
async fn each_action_leaves_one_entry_for_thirty_days_and_a_refusal_or_a_replay_none() {
    let app = App::start().await;
    let hook = app.receivers.hook(&[400]);
    let body = json!({"url": format!("{}?token=private", hook.url), "events": ["*"]});
    let endpoint = app.api.idempotent("k").post("/v1/webhooks", body.clone()).await;
    app.api.idempotent("k").post("/v1/webhooks", body).await;
    app.api.call("PATCH", &path(&endpoint), json!({"events": []})).await.assert_invalid("events");
    app.publish(1).await;
    let delivery = app.latest(&endpoint).await;
    app.api.post(&under(&delivery, "retry"), json!({})).await;
    app.api.post(&under(&endpoint, "secret-rotation"), json!({})).await;
    app.scoped(&["webhooks:write"]).await.delete(&path(&endpoint)).await;

    let log = app.api.get(AUDIT).await;
    assert_eq!(each(&log, "action"), ["endpoint.deleted", "rotation.staged", "delivery.retried", "endpoint.created"]);
    assert_eq!(each(&log, "target_id"), each(&[&endpoint, &endpoint, &delivery, &endpoint], "id"));
    assert!(log[0]["actor"] != log[1]["actor"] && log[1]["actor"] == log[3]["actor"]);
    for secret in ["private", "whsec_", &app.api.key[8..24]] {
        assert!(!log.to_string().contains(secret));
    }
    app.advance(29 * DAY).await;
    assert_eq!(app.api.get(AUDIT).await, log);
    app.advance(DAY + MINUTE).await;
    assert_eq!(app.api.all(AUDIT).await, NONE);
}

#[tokio::test]
async fn it_shows_the_newest_hundred_and_keeps_a_thousand() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[]).await;
    for _ in 0..1000 {
        app.api.patch(&path(&endpoint), json!({})).await;
    }
    app.api.delete(&path(&endpoint)).await;
    let newest = app.api.get(AUDIT).await;
    let kept = app.api.all(AUDIT).await;
    assert_eq!((kept.len(), newest), (1000, json!(kept[..100])));
    assert_eq!(each(&[&kept[0], &kept[999]], "action"), ["endpoint.deleted", "endpoint.updated"]);
}
