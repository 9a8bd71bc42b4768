//! The writes and reads that the plain path leaves out, and what keeps it right without them.

use watchpost_domain::limits::PUBLISHING_CACHE;
use watchpost_service::Options;
use watchpost_store::ports::{Clock, Wake};

use super::by_hand::Rig;
use super::support::*;

fn event(data: &str) -> Value {
    json!({"type": "invoice.paid", "workspace_id": "acme", "data": data})
}

#[tokio::test(start_paused = true)]
async fn a_first_attempt_is_claimed_only_if_its_wake_up_has_come_back() {
    for (is_repeat, writes) in [(false, 1), (true, 2)] {
        let rig = Rig::start().await;
        rig.publish("acme", "a").await;
        rig.run_stream().await;
        rig.take_writes_to("");
        let wake = rig.host.queued.lock().iter().find(|message| message.wake.alarm.is_none()).unwrap().wake.clone();
        rig.engine.wake(&[Wake { is_repeat, ..wake }]).await;
        assert_eq!((rig.hook.data().len(), rig.take_writes_to("d#")), (1, writes));
    }
}

#[tokio::test]
async fn a_full_repair_sends_nothing_again_that_is_on_the_wire() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[]).await;
    let held = hook.hold().await;
    app.admin.post("/v1/admin/events", event("a")).await;
    hook.wait_for(1).await;
    let job = format!("/v1/jobs/{}", text(&app.admin.post("/v1/admin/repair", json!({})).await["job_id"]));
    while app.admin.get(&job).await["status"] != "done" {
        tokio::task::yield_now().await;
    }
    drop(held);
    app.settle().await;
    assert_eq!(hook.data(), ["a"]);
}

#[tokio::test(start_paused = true)]
async fn a_publish_that_died_between_its_key_and_its_event_has_one_effect_when_it_is_sent_again() {
    for uses_header in [true, false] {
        let rig = Rig::start().await;
        let client = if uses_header { rig.admin.idempotent("k") } else { rig.admin.clone() };
        let body = if uses_header { event("a") } else { merged(event("a"), json!({"dedupe_key": "k"})) };
        *rig.host.refusing.lock() = Some("ev#");
        client.call("POST", "/v1/admin/events", &body).await.assert_refused(503, "unavailable");

        rig.set_time(rig.host.now() + HOUR);
        let accepted = client.post("/v1/admin/events", body.clone()).await;
        assert_eq!(client.post("/v1/admin/events", body).await, accepted);
        rig.settle().await;
        assert_eq!(each(&bodies(&rig.hook), "id"), [accepted["id"].clone()]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_event_that_was_erased_is_not_published_to_the_next_holder_of_its_workspaces_id() {
    let rig = Rig::start().await;
    let client = rig.admin.idempotent("k");
    client.post("/v1/admin/events", event("private")).await;
    rig.admin.delete("/v1/admin/workspaces/acme").await;
    for _ in 0..2 {
        rig.settle().await;
        rig.set_time(rig.host.now() + 5 * MINUTE);
    }
    rig.admin.post("/v1/admin/workspaces", json!({"id": "acme", "name": "Another"})).await;
    client.call("POST", "/v1/admin/events", event("private")).await.assert_refused(410, "resource_deleted");
}

#[tokio::test(start_paused = true)]
async fn an_id_that_is_used_again_loses_no_event_in_a_process_that_knew_its_last_holder() {
    let rig = Rig::start().await;
    let publisher = rig.another_process(Options::default());
    publisher.post("/v1/admin/events", event("for the first")).await;
    rig.settle().await;

    rig.admin.delete("/v1/admin/workspaces/acme").await;
    rig.admin.call("POST", "/v1/admin/events", event("for nobody")).await.assert_refused(404, "not_found");
    rig.admin.post("/v1/admin/workspaces", json!({"id": "acme", "name": "Another"})).await;
    rig.customer().await.post("/v1/webhooks", json!({"url": rig.hook.url, "events": ["*"]})).await;
    publisher.post("/v1/admin/events", event("for the second")).await;
    rig.settle().await;
    assert_eq!(rig.hook.data(), ["for the first", "for the second"]);
}

#[tokio::test(start_paused = true)]
async fn a_changed_type_binds_its_own_process_at_once_and_another_within_moments() {
    let rig = Rig::start().await;
    let other = rig.another_process(Options::default());
    let status = async |client: &Client| client.call("POST", "/v1/admin/events", event("text")).await.status;
    assert_eq!([status(&rig.admin).await, status(&other).await], [202, 202]);

    let numbers_only = json!({"audience": "workspace", "schema": {"type": "number"}});
    rig.admin.put("/v1/admin/event-types/invoice.paid", numbers_only).await;
    assert_eq!(status(&rig.admin).await, 400);
    rig.set_time(rig.host.now() + PUBLISHING_CACHE);
    assert_eq!(status(&other).await, 400);
}

#[tokio::test(start_paused = true)]
async fn metrics_are_exact_at_any_moment_with_few_jobs_to_count_them() {
    const EVENTS: usize = 1500;
    let rig = Rig::start().await;
    let customer = rig.customer().await;
    for published in 1..=EVENTS {
        rig.publish("acme", "a").await;
        rig.settle().await;
        if published % 100 == 0 {
            let metrics = customer.get("/v1/webhook-metrics").await;
            assert_eq!(metrics["by_status"], json!({"delivered": published}));
            let by_hour = each(&metrics["series"], "total");
            assert!(by_hour.iter().all(|total| total.as_u64() <= Some(60)), "{by_hour:?}");
        }
        rig.set_time(rig.host.now() + MINUTE);
    }
    assert!(rig.take_writes_to("job#count#") < EVENTS / 20);
}
