//! The scheduled repair, on a table whose stream loses everything.

use bytes::Bytes;
use watchpost_store::ports::{Clock, Message};

use super::by_hand::Rig;
use super::support::{DAY, HOUR, MINUTE, json, sorted, text};

#[tokio::test(start_paused = true)]
async fn a_run_with_a_clock_that_is_ahead_passes_no_event_that_is_yet_to_come() {
    let rig = Rig::start().await;
    rig.publish("acme", "before").await;
    let true_time = rig.host.now();
    rig.set_time(true_time + 5 * HOUR);
    rig.engine.repair().await.unwrap();
    rig.set_time(true_time);
    rig.publish("acme", "after").await;
    rig.repair_for(4).await;
    assert_eq!(sorted(rig.hook.data()), ["after", "before"]);
}

#[tokio::test(start_paused = true)]
async fn events_behind_a_watermark_that_lies_in_the_future_are_found() {
    let rig = Rig::start().await;
    let true_time = rig.host.now();
    rig.set_time(true_time + 30 * DAY);
    rig.publish("acme", "from the future").await;
    rig.repair_for(4).await;
    rig.set_time(true_time);
    rig.publish("acme", "after").await;
    rig.repair_for(4).await;
    assert_eq!(rig.hook.data(), ["from the future", "after"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_that_is_weeks_old_is_still_fanned_out() {
    let rig = Rig::start().await;
    rig.publish("acme", "old").await;
    rig.set_time(rig.host.now() + 40 * DAY);
    rig.repair_for(2).await;
    assert_eq!(rig.hook.data(), ["old"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_whose_routing_never_ends_becomes_a_job() {
    let rig = Rig::start().await;
    rig.publish("acme", "slow").await;
    rig.publish("other", "quick").await;
    *rig.host.hanging.lock() = Some("sub#");
    rig.repair_for(5).await;
    assert_eq!(sorted(rig.hook.data()), ["quick", "slow"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_that_cannot_be_read_waits_alone() {
    let rig = Rig::start().await;
    let id = rig.publish("acme", "spoilt").await;
    let swap_body = |body: Bytes| {
        let mut table = rig.host.table.0.lock();
        std::mem::replace(&mut table.items.values_mut().find(|item| item.key.sort == id).unwrap().body, body)
    };
    let body = swap_body(Bytes::from_static(b"\x02from the future"));
    rig.publish("acme", "sound").await;
    rig.repair_for(5).await;
    assert_eq!(rig.hook.data(), ["sound"]);
    swap_body(body);
    rig.repair_for(15).await;
    assert_eq!(rig.hook.data(), ["sound", "spoilt"]);
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_was_chosen_before_a_downtime_does_not_end_the_backlog_by_failing() {
    let rig = Rig::start().await;
    rig.hook.answer(&[400, 503, 200]);
    rig.publish("acme", "starts a cooldown").await;
    rig.repair_for(4).await;
    for data in ["a", "b", "c"] {
        rig.publish("acme", data).await;
    }
    rig.repair_for(4).await;
    rig.set_time(rig.host.now() + HOUR);
    rig.fire_timers("sub#").await;
    assert_eq!(rig.hook.data(), ["starts a cooldown"]);

    rig.set_time(rig.host.now() + 10 * DAY);
    rig.fire_timers("d#").await;
    rig.repair_for(60).await;
    assert_eq!(sorted(rig.hook.data().split_off(2)), ["a", "b", "c"]);
}

/// Makes a delivery whose wake-up is lost, and then an edit that is dated just before its event and so disowns it.
async fn race_a_fan_out_with(edit: &str) -> (Rig, String) {
    let rig = Rig::start().await;
    let customer = rig.customer().await;
    let endpoint = format!("/v1/webhooks/{}", text(&customer.all("/v1/webhooks").await[0]["id"]));
    let edited_at = rig.host.now() + HOUR;
    rig.set_time(edited_at + MINUTE);
    let event = rig.publish("acme", "raced").await;
    assert_eq!(rig.dispatch(&event).await, 1);

    rig.set_time(edited_at);
    match edit {
        "retype" => drop(customer.patch(&endpoint, json!({"events": ["other.*"]})).await),
        "pause" => drop(customer.patch(&endpoint, json!({"enabled": false})).await),
        "delete" => customer.delete(&endpoint).await,
        _ => drop(rig.admin.patch("/v1/admin/workspaces/acme", json!({"plan": {"expires_at": edited_at}})).await),
    }
    rig.set_time(edited_at + 2 * MINUTE);
    (rig, event)
}

#[tokio::test(start_paused = true)]
async fn a_delivery_that_raced_with_an_edit_is_woken_by_a_replay_or_by_repair() {
    for edit in ["retype", "pause", "delete", "suspend"] {
        let (rig, event) = race_a_fan_out_with(edit).await;
        assert_eq!(rig.dispatch(&event).await, 1, "a replay after {edit}");

        let (rig, _) = race_a_fan_out_with(edit).await;
        rig.set_time(rig.host.now() + 5 * MINUTE);
        rig.engine.repair().await.unwrap();
        rig.engine.repair().await.unwrap();
        assert_eq!(rig.lose_wake_ups(), 1, "repair after {edit}");
    }
}

#[tokio::test(start_paused = true)]
async fn deletions_push_no_lost_delivery_out_of_the_page_that_repair_checks() {
    let rig = Rig::start().await;
    rig.admin.patch("/v1/admin/workspaces/acme", json!({"plan": {"endpoint_limit": null}})).await;
    let customer = rig.customer().await;
    let mut endpoints = Vec::new();
    for _ in 1..105 {
        endpoints.push(customer.post("/v1/webhooks", json!({"url": rig.hook.url, "events": ["*"]})).await);
    }
    let event = rig.publish("acme", "wide").await;
    assert_eq!(rig.dispatch(&event).await, 100);
    for endpoint in endpoints.iter().rev().take(3) {
        customer.delete(&format!("/v1/webhooks/{}", text(&endpoint["id"]))).await;
    }
    rig.repair_for(10).await;
    assert_eq!(rig.hook.data().len(), 102);
}

#[tokio::test(start_paused = true)]
async fn a_deleted_endpoints_backlog_is_tidied_after_a_downtime_that_outlasts_its_row() {
    let rig = Rig::start().await;
    let backlog = || rig.host.table.0.lock().items.keys().filter(|key| key.partition.starts_with("back#")).count();
    rig.hook.answer(&[400]);
    for data in ["starts a cooldown", "parked"] {
        rig.publish("acme", data).await;
        rig.repair_for(4).await;
    }
    assert_eq!(backlog(), 1);
    let customer = rig.customer().await;
    customer.delete(&format!("/v1/webhooks/{}", text(&customer.all("/v1/webhooks").await[0]["id"]))).await;
    rig.set_time(rig.host.now() + 35 * DAY);
    rig.repair_for(5).await;
    assert_eq!(backlog(), 0);
}

#[tokio::test(start_paused = true)]
async fn an_erasure_cancels_a_watchs_delivery_after_a_downtime_that_outlasts_its_list() {
    let rig = Rig::start().await;
    let customer = rig.customer().await;
    rig.admin.patch("/v1/admin/workspaces/acme", json!({"plan": {"watch_item_limit": 1}})).await;
    rig.admin.put("/v1/admin/event-types/ship.moved", json!({"audience": "feed"})).await;
    let watch = customer.post("/v1/watches", json!({"items": [{"key": "ship:1"}]})).await;
    customer.put(&format!("/v1/watches/{}/webhook", text(&watch["id"])), json!({"url": rig.hook.url})).await;
    let event = json!({"type": "ship.moved", "subject": {"keys": ["ship:1"]}, "data": {}});
    let event = text(&rig.admin.post("/v1/admin/events", event).await["id"]);
    assert_eq!(rig.dispatch(&event).await, 1);

    rig.set_time(rig.host.now() + 35 * DAY);
    rig.admin.delete(&format!("/v1/admin/events/{event}/payload")).await;
    rig.settle().await;
    assert_eq!(customer.all("/v1/webhook-deliveries").await[0]["last_error_code"], "payload_erased");
}

/// Publishes this many to `acme`, and leaves their wake-ups in the queue while repair runs for ten minutes.
async fn overdue_backlog(count: usize) -> Rig {
    let rig = Rig::start().await;
    for number in 0..count {
        rig.publish("acme", &number.to_string()).await;
    }
    rig.run_stream().await;
    rig.take_writes_to("");
    for _ in 0..10 {
        rig.set_time(rig.host.now() + MINUTE);
        rig.engine.repair().await.unwrap();
    }
    rig
}

fn is_for_a_delivery(message: &Message) -> bool {
    message.wake.row.partition.starts_with("d#")
}

#[tokio::test(start_paused = true)]
async fn a_backlog_in_a_long_queue_keeps_its_place_and_is_neither_rewritten_nor_requeued() {
    let rig = overdue_backlog(600).await;
    assert_eq!(rig.take_writes_to("d#"), 0);
    assert_eq!(rig.host.queued.lock().iter().filter(|message| is_for_a_delivery(message)).count(), 600);

    rig.settle().await;
    assert_eq!(rig.hook.data(), Vec::from_iter((0..600).map(|number| number.to_string())));
    assert_eq!(rig.take_writes_to("d#"), 600, "one result each, and no claim");
    assert!(!rig.host.table.0.lock().items.keys().any(|key| key.partition.starts_with("job#queued#")));
}

#[tokio::test(start_paused = true)]
async fn the_wake_ups_that_a_long_queue_has_lost_are_replaced() {
    let rig = overdue_backlog(50).await;
    let mut position = 0;
    rig.host.queued.lock().retain(|message| {
        position += 1;
        !is_for_a_delivery(message) || position % 5 != 0
    });
    for _ in 0..2 {
        rig.settle().await;
        rig.set_time(rig.host.now() + 2 * MINUTE);
    }
    assert_eq!(rig.hook.data().len(), 50);
}

#[tokio::test(start_paused = true)]
async fn a_backlog_whose_whole_queue_is_lost_is_woken_again() {
    let rig = overdue_backlog(50).await;
    assert_eq!(rig.lose_wake_ups(), 50);
    rig.repair_for(16).await;
    assert_eq!(rig.hook.data().len(), 50);
}

#[tokio::test(start_paused = true)]
async fn a_lone_overdue_delivery_keeps_its_place_too() {
    let rig = overdue_backlog(1).await;
    let first = rig.host.queued.lock().remove(0);
    assert_eq!(first.wake.alarm, None);
    rig.engine.wake(&[first.wake]).await;
    assert_eq!(rig.hook.data(), ["0"]);
    rig.settle().await;
    assert_eq!(rig.hook.data(), ["0"]);
}
