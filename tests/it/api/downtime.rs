//! Days and weeks in which Watchpost itself is down cost the receiver nothing.

use watchpost_store::ports::{Random, SystemRandom};

use super::support::*;

#[tokio::test]
async fn work_at_every_stage_goes_on_after_any_downtime() {
    for days in [4, 8, 45] {
        let app = feed_app().await;
        let (retried, endpoint) = app.subscribe(&[500, 200]).await;
        let (watched, ..) = app.watch(json!([{"key": "k"}]), &[]).await;
        app.publish("waits for a retry").await;
        app.workers.stop().await;
        let unrouted = [
            json!({"type": "invoice.paid", "workspace_id": "acme", "data": "not routed"}),
            json!({"type": "flood.changed", "subject": {"keys": ["k"]}, "data": "not matched"}),
        ];
        app.admin.post("/v1/admin/events/batch", json!({"events": unrouted})).await;
        // The fan-out has to look up what was in force before this.
        let (_, latecomer) = app.subscribe(&[]).await;
        app.plan(json!({"expires_at": "2999-01-01T00:00:00Z"})).await;

        let app = app.restart_after(days * DAY).await;
        assert_eq!(sorted(retried.data().split_off(1)), ["not routed", "waits for a retry"], "after {days} days");
        assert_eq!((watched.data(), app.deliveries(&latecomer).await), (vec![json!("not matched")], Vec::new()));
        for delivery in app.deliveries(&endpoint).await {
            assert_eq!(delivery["status"], "delivered");
            assert_eq!(app.api.call("GET", &under(&delivery, "payload"), "").await.status, 200);
        }
    }
}

#[tokio::test]
async fn a_receiver_that_stumbles_over_the_late_backlog_still_gets_all_of_it() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[503]).await;
    app.workers.stop().await;
    let events = vec![json!({"type": "invoice.paid", "workspace_id": "acme", "data": "late"}); 100];
    app.admin.post("/v1/admin/events/batch", json!({"events": events})).await;

    let app = app.restart_after(40 * DAY).await;
    assert!(app.read(&endpoint).await["cooldown_until"].is_string());
    // Long enough for the rows that have expired to be dropped.
    for _ in 0..3 {
        app.advance(7 * HOUR).await;
    }
    hook.answer(&[200]);
    app.enable(&endpoint, true).await;
    assert_eq!(each(&app.deliveries(&endpoint).await, "status"), ["delivered"; 100]);
}

#[tokio::test]
async fn a_late_backlog_keeps_its_payloads_without_a_second_copy_of_them() {
    const PAYLOAD_BYTES: usize = 100_000;
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[503]).await;
    app.workers.stop().await;
    let noise = |_| {
        let mut bytes = vec![0; PAYLOAD_BYTES];
        SystemRandom.fill(&mut bytes);
        bytes.iter().map(|byte| char::from(b'a' + byte % 26)).collect()
    };
    let payloads: Vec<String> = (0..20).map(noise).collect();
    for data in &payloads {
        app.admin.post("/v1/admin/events", json!({"type": "invoice.paid", "workspace_id": "acme", "data": data})).await;
    }

    let app = app.restart_after(40 * DAY).await;
    let stored = app.workers.table.disk_bytes() as usize;
    assert!(stored < payloads.len() * PAYLOAD_BYTES * 3 / 2, "{stored} bytes");
    // Long enough for the rows that have expired to be dropped.
    for _ in 0..3 {
        app.advance(7 * HOUR).await;
    }
    let app = app.restart().await;
    let failed = hook.received().len();
    hook.answer(&[200]);
    app.enable(&endpoint, true).await;
    assert!(sorted(hook.data().split_off(failed)) == sorted(payloads.into_iter().map(Value::from).collect()));
}

#[tokio::test]
async fn a_backlog_that_was_waiting_for_a_probe_outlives_one_that_fails() {
    for held in [5, 510] {
        let app = App::start().await;
        let (hook, _) = app.subscribe(&[400, 503, 200]).await;
        app.publish("starts a cooldown").await;
        app.publish_many(held).await;

        let app = app.restart_after(10 * DAY).await;
        app.advance(2 * MINUTE).await;
        assert_eq!(hook.received().len(), 2);
        app.advance(20 * MINUTE).await;
        assert_eq!(hook.received().len(), 2 + held);
    }
}

#[tokio::test]
async fn a_rate_limit_drains_a_late_backlog_instead_of_failing_it() {
    let app = App::start().await;
    let (hook, _) = app.subscribe_with(&app.api, json!({"rate_limit_per_second": 20}), &[]).await;
    app.workers.stop().await;
    let events = vec![json!({"type": "invoice.paid", "workspace_id": "acme", "data": 1}); 50];
    app.admin.post("/v1/admin/events/batch", json!({"events": events})).await;

    let app = app.restart_after(5 * DAY).await;
    while !app.api.all("/v1/webhook-deliveries?status=pending").await.is_empty() {
        app.advance(5 * SECOND).await;
    }
    app.settle().await;
    assert_eq!(hook.received().len(), 50);
}
