//! `/v1/watches/{id}/webhook`, and the policy that it is sent by.

use watchpost_domain::attempt::{self, ErrorCode};

use super::support::*;

async fn detect(app: &App, data: &str) {
    app.detect(data, json!({"keys": ["k"]})).await;
}

#[tokio::test]
async fn a_watch_starts_from_its_webhook_and_a_new_one_cancels_the_queue() {
    let app = feed_app().await;
    app.plan(json!({"entitlements": [], "endpoint_limit": 0})).await;
    let watch = app.api.post("/v1/watches", json!({"items": [{"key": "k"}]})).await;
    assert_has(&watch, json!({"status": "active", "webhook": null}));
    let route = under(&watch, "webhook");
    let hook = app.receivers.hook(&[500, 200]);
    app.api.call("GET", &route, "").await.assert_refused(404, "not_found");
    app.api.call("PUT", &route, json!({"url": "https://10.0.0.1/"})).await.assert_refused(400, "unsafe_url");
    detect(&app, "before").await;

    let first = app.api.put(&route, json!({"url": hook.url})).await;
    detect(&app, "cancelled").await;
    let second = app.api.put(&route, json!({"url": hook.url})).await;
    assert!(first["id"] == second["id"] && first["secret"] != second["secret"] && second["watch_id"] == watch["id"]);
    assert_has(&app.latest(&first).await, json!({"status": "cancelled", "last_error_code": "endpoint_changed"}));
    app.advance(HOUR).await;
    detect(&app, "after").await;
    assert_eq!(hook.data(), ["cancelled", "after"]);
    assert!(hook.received()[1].is_signed_with(&text(&second["secret"])));
    assert!(!json!([app.api.get(&route).await, app.api.get("/v1/watches").await]).to_string().contains("whsec_"));
    assert_eq!(app.api.all("/v1/webhooks").await, NONE);
}

#[tokio::test]
async fn deleting_the_webhook_or_the_watch_cancels_the_queue_and_stops_matching() {
    let app = feed_app().await;
    for tail in ["/webhook", ""] {
        let (hook, watch, endpoint) = app.watch(json!([{"key": "k"}]), &[500]).await;
        detect(&app, "queued").await;
        app.api.delete(&(path(&watch) + tail)).await;
        detect(&app, "after").await;
        app.advance(HOUR).await;
        assert_eq!(hook.data(), ["queued"]);
        assert_eq!(each(&app.deliveries(&endpoint).await, "last_error_code"), ["endpoint_deleted"]);
        app.api.call("GET", &path(&endpoint), "").await.assert_refused(404, "not_found");
    }
    assert_eq!(each(&app.api.all("/v1/watches").await, "webhook"), [Value::Null]);
}

#[tokio::test]
async fn an_immediate_rotation_keeps_the_queue_and_both_routes_list_the_attempts() {
    let app = feed_app().await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "k"}]), &[404, 200]).await;
    detect(&app, "queued").await;
    let rotated = app.api.post(&under(&watch, "webhook/rotate"), json!({})).await;
    app.advance(MINUTE).await;
    assert!(hook.received()[1].is_signed_with(&text(&rotated["secret"])) && rotated["secret"] != endpoint["secret"]);
    let delivery = app.latest(&endpoint).await;
    for tail in ["attempts", "webhook/attempts"] {
        let attempts = app.api.all(&under(&watch, tail)).await;
        assert_eq!(each(&attempts, "http_status"), [200, 404]);
        assert_eq!(each(&attempts, "delivery_id"), each(&[&delivery; 2], "id"));
    }
}

#[tokio::test]
async fn waits_double_to_an_hour_and_the_tenth_failure_disables_until_enabled() {
    let app = feed_app().await;
    let (notices, _) = app.subscribe_with(&app.api, json!({"events": ["endpoint.disabled"]}), &[]).await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "k"}]), &[410]).await;
    detect(&app, "queued").await;
    for (earlier, seconds) in [30, 60, 120, 240, 480, 960, 1920, 3600, 3600].into_iter().enumerate() {
        let attempt = app.latest(&endpoint).await["attempt_history"][earlier].take();
        assert_eq!(time(&attempt["next_attempt_at"]).since(time(&attempt["finished_at"])), SECOND * seconds);
        app.advance_to(&attempt["next_attempt_at"]).await;
    }
    let disabled = app.read(&watch).await;
    assert_eq!(disabled["status"], "disabled");
    assert_has(
        &disabled["webhook"],
        json!({"status": "disabled", "disabled_reason": "consecutive_failures", "consecutive_failures": 10}),
    );
    assert_eq!(each(&notices.data(), "incident_id"), each(&[&disabled["webhook"]["incident"]], "id"));

    detect(&app, "skipped").await;
    app.advance(2 * HOUR).await;
    hook.answer(&[200]);
    let revived = app.enable(&watch, true).await;
    assert_has(
        &revived["webhook"],
        json!({"status": "active", "disabled_reason": null, "missed_since": disabled["webhook"]["missed_since"]}),
    );
    assert_eq!(hook.data()[10..], ["queued"]);
}

#[tokio::test]
async fn a_burst_into_a_short_outage_does_not_disable() {
    let app = feed_app().await;
    let (hook, _, endpoint) = app.watch(json!([{"key": "k"}]), &[503]).await;
    let wire = hook.hold().await;
    let event = json!({"type": "flood.changed", "data": 1, "subject": {"keys": ["k"]}});
    app.admin.post("/v1/admin/events/batch", json!({"events": vec![event; 15]})).await;
    hook.wait_for(15).await;
    drop(wire);
    app.settle().await;
    assert_has(&app.read(&endpoint).await, json!({"status": "active", "consecutive_failures": 3}));
    hook.answer(&[200]);
    app.advance(2 * MINUTE).await;
    assert_eq!(each(&app.deliveries(&endpoint).await, "status"), ["delivered"; 15]);
}

#[tokio::test]
async fn a_blocked_destination_disables_at_once_and_a_new_url_revives() {
    let app = feed_app().await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "k"}]), &[]).await;
    hook.reply([attempt::Reply::Failed(ErrorCode::BlockedDestination)]);
    detect(&app, "blocked").await;
    assert_has(&app.latest(&endpoint).await, json!({"status": "failed", "last_error_code": "blocked_destination"}));
    assert_has(&app.read(&endpoint).await, json!({"status": "disabled", "disabled_reason": "unsafe_destination"}));
    let moved = app.receivers.hook(&[]);
    app.api.put(&under(&watch, "webhook"), json!({"url": moved.url})).await;
    detect(&app, "after").await;
    assert_eq!(moved.data(), ["after"]);
}

#[tokio::test]
async fn a_round_lasts_a_day_and_can_then_be_retried() {
    let app = feed_app().await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "k"}]), &[500, 200]).await;
    detect(&app, "held").await;
    assert_eq!(app.enable(&endpoint, false).await["status"], app.read(&watch).await["status"]);
    app.advance(DAY).await;
    let delivery = app.latest(&endpoint).await;
    assert_has(&delivery, json!({"status": "failed", "last_error_code": "deadline_exceeded"}));
    app.enable(&watch, true).await;
    app.api.post(&under(&delivery, "retry"), json!({})).await;
    app.settle().await;
    assert_eq!(each(&bodies(&hook), "id"), each(&[&delivery; 2], "id"));
}
