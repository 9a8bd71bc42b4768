//! Erasing one event's payload.

use super::support::*;

const PERSON: &str = "Jo Example";

async fn erase(app: &App, id: &str) {
    app.admin.delete(&format!("/v1/admin/events/{id}/payload")).await;
}

#[tokio::test]
async fn it_leaves_no_copy_cancels_what_is_unsent_and_keeps_the_story() {
    let (app, recorder) = recorded_app().await;
    let (failing_hook, failing) = app.subscribe_with(&app.api, json!({"keep_replies": true}), &[]).await;
    failing_hook.reply([saying(500, PERSON)]);
    let (_, well) = app.subscribe(&[]).await;
    let (_, refusing) = app.subscribe(&[400]).await;
    let (paused_hook, paused) = app.subscribe(&[]).await;
    app.enable(&paused, false).await;
    let began = app.service.now();
    let event = json!({"type": "invoice.paid", "workspace_id": "acme", "data": PERSON});
    let id = text(&app.admin.idempotent("once").post("/v1/admin/events", event).await["id"]);
    app.settle().await;
    let replies = under(&app.latest(&failing).await, "replies");
    assert_eq!(each(&app.api.get(&replies).await, "body"), [PERSON]);

    erase(&app, &id).await;
    erase(&app, &id).await;
    assert!(recorder.holding(PERSON).await.is_empty() && recorder.holding("partition: \"reply").await.is_empty());
    app.settle().await;
    assert_has(&app.latest(&failing).await, json!({"status": "cancelled", "last_error_code": "payload_erased"}));
    assert_eq!(app.latest(&well).await["status"], "delivered");
    app.api.call("GET", &under(&app.latest(&well).await, "payload"), "").await.assert_refused(410, "payload_erased");
    let story = app.admin.get(&format!("/v1/admin/events/{id}")).await;
    assert!(story["data"].is_null() && story["payload_erased_at"].is_string(), "{story}");
    assert_eq!(
        each(&app.admin.get("/v1/admin/audit?workspace_id=acme").await, "action")[..2],
        ["event.payload_erased", "key.created"]
    );

    app.enable(&refusing, true).await;
    assert_eq!(
        app.api.call("POST", &under(&app.latest(&refusing).await, "retry"), "").await.json()["code"],
        "payload_erased"
    );
    app.enable(&paused, true).await;
    let recovery = json!({"since": began, "include": ["missed"], "confirm": true});
    let job = app.api.post(&under(&paused, "recover"), recovery).await;
    app.advance(DAY).await;
    let job = app.api.get(&format!("/v1/jobs/{}", text(&job["job_id"]))).await;
    assert_has(&job, json!({"queued": 0, "skipped_by_reason": {"payload_erased": 1}}));
    assert_eq!((failing_hook.received().len(), paused_hook.received().len()), (1, 0));
}

#[tokio::test]
async fn a_reply_that_comes_after_the_erasure_is_not_kept() {
    let (app, recorder) = recorded_app().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"keep_replies": true}), &[]).await;
    hook.reply([saying(500, PERSON)]);
    let held = hook.hold().await;
    let event = json!({"type": "invoice.paid", "workspace_id": "acme", "data": PERSON});
    let id = text(&app.admin.post("/v1/admin/events", event).await["id"]);
    hook.wait_for(1).await;
    erase(&app, &id).await;
    drop(held);
    app.advance(3 * MINUTE).await;
    assert!(recorder.holding("partition: \"reply").await.is_empty());
    assert_eq!((app.latest(&endpoint).await["status"].as_str(), hook.received().len()), (Some("cancelled"), 1));
}

#[tokio::test]
async fn a_feed_event_is_erased_for_every_watch_and_in_the_history() {
    let (app, recorder) = recorded_app().await;
    let app = with_feed(app).await;
    let (_, _, webhook) = app.watch(json!([{"key": "k"}]), &[503]).await;
    let id = app.detect(PERSON, json!({"keys": ["k"]})).await;
    let history = app.api.idempotent("page");
    assert_eq!(each(&history.get("/v1/events?key=k").await, "data"), [PERSON]);
    erase(&app, &id).await;
    app.settle().await;
    assert!(recorder.holding(PERSON).await.is_empty());
    assert_eq!(app.latest(&webhook).await["last_error_code"], "payload_erased");
    assert_eq!(each(&history.get("/v1/events?key=k").await, "data"), [Value::Null]);
}

#[tokio::test]
async fn a_large_payload_is_erased_whole_and_a_repeated_publish_does_not_bring_it_back() {
    let (app, recorder) = recorded_app().await;
    let event = json!({"data": format!("{PERSON} ").repeat(20_000), "dedupe_key": "a"});
    let id = app.publish_with(event.clone()).await;
    erase(&app, &id).await;
    assert_eq!(app.publish_with(event).await, id);
    assert!(recorder.holding(PERSON).await.is_empty());
}
