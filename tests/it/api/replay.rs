//! Replays: what they send again, and what they must not.

use watchpost_store::ports::Clock;
use watchpost_store::records::replay::{REPLAYED_PER_DAY, count_replayed};
use watchpost_store::records::workspace::load_workspace_uid;

use super::by_hand::Rig;
use super::support::*;

/// Returns the job once it has run.
async fn replay(app: &App, endpoint: &Value, fields: Value) -> Value {
    let queued = app.api.post(&under(endpoint, "replay"), merged(json!({"confirm": true}), fields)).await;
    app.settle().await;
    app.api.get(&format!("/v1/jobs/{}", text(&queued["job_id"]))).await
}

fn all_time() -> Value {
    json!({"since": "2020-01-01"})
}

#[tokio::test]
async fn it_sends_what_the_endpoint_wants_now_whatever_became_of_it() {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/order.sent", json!({"audience": "workspace"})).await;
    let before_creation = app.publish(1).await;
    let (hook, endpoint) = app.subscribe(&[200, 400, 200]).await;
    let (bystander, _) = app.subscribe(&[]).await;
    let delivered = app.publish(2).await;
    let failed = app.publish(3).await;
    app.enable(&endpoint, true).await;
    let unwanted_then = app.publish_with(json!({"type": "order.sent", "data": 4})).await;
    app.publish(0).await;
    app.api.patch(&path(&endpoint), json!({"events": ["invoice.*", "order.*"], "filter": "event.data > 0"})).await;

    let job = replay(&app, &endpoint, all_time()).await;
    assert_has(&job, json!({"status": "done", "queued": 4, "skipped_by_reason": {"filtered_out": 1}}));
    assert_eq!(sorted(each(&bodies(&hook)[3..], "id")), [before_creation, delivered, failed, unwanted_then]);
    assert_eq!(bystander.data(), [2, 3, 0]);
    assert_eq!(replay(&app, &endpoint, merged(all_time(), json!({"types": ["order.*"]}))).await["queued"], 1);
}

#[tokio::test]
async fn a_period_of_many_pages_queues_each_event_once() {
    let app = App::start().await;
    app.publish("too early").await;
    let since = app.service.now();
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.publish_many(600).await;
    let until = app.service.now();
    app.publish("too late").await;
    assert_eq!(replay(&app, &endpoint, json!({"since": since, "until": until})).await["queued"], 600);
    assert_eq!(sorted(hook.data()[601..].to_vec()), Vec::from_iter(0..600));
}

#[tokio::test(start_paused = true)]
async fn an_event_that_has_yet_to_enter_the_log_is_sent_later_unless_the_endpoint_has_changed() {
    let rig = Rig::start().await;
    let customer = rig.customer().await;
    customer.delete(&path(&customer.get("/v1/webhooks").await[0])).await;
    rig.set_time(rig.host.now() + MINUTE);
    rig.publish("acme", "just before").await;
    rig.set_time(rig.host.now() + SECOND);
    for (name, is_changed) in [("kept", false), ("changed", true)] {
        let endpoint = json!({"url": format!("{}?{name}", rig.hook.url), "events": ["invoice.paid"]});
        let endpoint = customer.post("/v1/webhooks", endpoint).await;
        customer.post(&under(&endpoint, "replay"), merged(all_time(), json!({"confirm": true}))).await;
        rig.fire_timers("job#job_").await;
        if is_changed {
            customer.patch(&path(&endpoint), json!({"events": ["invoice.*"]})).await;
        }
    }
    assert_eq!(customer.all("/v1/webhook-deliveries").await, NONE);
    rig.repair_for(15).await;
    assert_eq!(rig.hook.data(), ["just before"]);
}

#[tokio::test]
async fn it_never_takes_what_was_not_the_endpoints_and_says_why() {
    let app = feed_app().await;
    app.workspace("other", json!({})).await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"events": ["*"]}), &[]).await;
    let (_, neighbour) = app.subscribe(&[]).await;
    let version = app.price(300).await;
    let outdated = app.publish_with(json!({"source": {"id": "shop", "version": version}})).await;
    app.price(400).await;
    app.plan(json!({"expires_at": app.service.now()})).await;
    let suspended = app.publish(1).await;
    app.plan(json!({"expires_at": null})).await;
    let erased = app.publish(2).await;
    app.admin.delete(&format!("/v1/admin/events/{erased}/payload")).await;
    let anothers = app.publish_with(json!({"workspace_id": "other"})).await;
    let rehearsed = app.publish_with(json!({"mode": "test"})).await;
    let of_the_feed = app.detect("3", json!({"keys": ["k"]})).await;
    app.send_test(&neighbour).await;
    let neighbours_test = app.latest(&neighbour).await["event_id"].take();
    let received = hook.received().len();

    let ids = json!([outdated, suspended, erased, anothers, rehearsed, of_the_feed, neighbours_test, outdated]);
    let reasons =
        json!({"source_invalid": 1, "suspended": 1, "payload_erased": 1, "not_found": 2, "not_subscribed": 2});
    let job = replay(&app, &endpoint, json!({"event_ids": ids})).await;
    assert_has(&job, json!({"queued": 0, "skipped": 7, "skipped_by_reason": reasons}));
    assert_eq!(replay(&app, &endpoint, all_time()).await["queued"], 0);
    assert_eq!(hook.received().len(), received);
}

#[tokio::test]
async fn an_alert_is_sent_again_only_to_the_endpoints_that_it_was_for() {
    let app = App::start().await;
    let (told_hook, told) = listen(&app, &[]).await;
    let (hook, endpoint) = listen(&app, &[400, 200]).await;
    app.price(300).await;
    app.watchlist(json!({})).await.result();
    app.price(200).await;
    app.enable(&endpoint, true).await;
    app.price(190).await;
    let second_try = json!({"event_ids": [app.latest(&endpoint).await["event_id"]]});
    assert_eq!(replay(&app, &told, second_try.clone()).await["skipped_by_reason"], json!({"meant_for_others": 1}));
    assert_eq!(replay(&app, &endpoint, second_try).await["queued"], 1);
    assert_eq!((told_hook.received().len(), hook.received().len()), (1, 3));
}

#[tokio::test]
async fn a_watch_gets_only_what_it_matched_at_the_time() {
    let app = feed_app().await;
    let history = app.detect("history", json!({"keys": ["k"]})).await;
    let (hook, watch, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    app.watch(json!([{"key": "later"}]), &[]).await;
    app.detect("matched", json!({"keys": ["k"]})).await;
    let neighbours = app.detect("the neighbour's", json!({"keys": ["later"]})).await;
    app.enable(&webhook, false).await;
    app.detect("missed", json!({"keys": ["k"]})).await;
    app.enable(&webhook, true).await;
    app.api.patch(&path(&watch), json!({"add_items": [{"key": "later"}]})).await;

    assert_has(&replay(&app, &webhook, all_time()).await, json!({"queued": 2, "skipped": 0}));
    let job = replay(&app, &webhook, json!({"event_ids": [history, neighbours]})).await;
    assert_has(&job, json!({"queued": 0, "skipped_by_reason": {"not_matched": 2}}));
    assert_eq!(hook.received().len(), 3);
}

#[tokio::test]
async fn a_recovery_leaves_out_what_a_replay_has_delivered_and_sends_once_what_has_failed_twice() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[400]).await;
    let mut ids = Vec::new();
    for data in ["resent", "failed twice", "failed"] {
        ids.push(app.publish(data).await);
        app.enable(&endpoint, true).await;
    }
    replay(&app, &endpoint, json!({"event_ids": [ids[1]]})).await;
    app.enable(&endpoint, false).await;
    let missed_and_resent = app.publish("missed and resent").await;
    app.publish("missed").await;
    hook.answer(&[200]);
    app.enable(&endpoint, true).await;
    replay(&app, &endpoint, json!({"event_ids": [ids[0], missed_and_resent]})).await;

    let received = hook.received().len();
    let everything = json!({"since": app.service.now() - DAY, "include": ["failed", "missed"], "confirm": true});
    app.api.post(&under(&endpoint, "recover"), everything).await;
    app.settle().await;
    assert_eq!(sorted(hook.data()[received..].to_vec()), ["failed twice", "failed", "missed"]);
}

#[tokio::test]
async fn a_request_that_could_not_be_meant_is_refused() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[]).await;
    let id = app.publish(1).await;
    let ask = async |fields| {
        app.api.call("POST", &under(&endpoint, "replay"), merged(json!({"confirm": true}), fields)).await
    };
    ask(json!({})).await.assert_invalid("since");
    ask(json!({"event_ids": []})).await.assert_invalid("event_ids");
    ask(json!({"event_ids": [endpoint["id"]]})).await.assert_invalid("evt_");
    ask(json!({"event_ids": [id], "since": "2020-01-01"})).await.assert_invalid("either");
    ask(json!({"event_ids": [id], "confirm": false})).await.assert_invalid("confirm");
    assert_eq!(ask(json!({"since": "2020-01-01", "types": ["invoice.payed"]})).await.status, 400);
    app.enable(&endpoint, false).await;
    assert_eq!(ask(all_time()).await.status, 409);
}

#[tokio::test]
async fn a_workspace_has_a_days_allowance_which_does_not_bind_its_operator() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.publish(1).await;
    let workspace = load_workspace_uid(&app.store, "acme").await.unwrap().unwrap();
    count_replayed(&app.store, &workspace, REPLAYED_PER_DAY - 1).await.unwrap();
    assert_eq!(replay(&app, &endpoint, all_time()).await["queued"], 1);
    let (route, request) = (under(&endpoint, "replay"), merged(all_time(), json!({"confirm": true})));
    app.api.call("POST", &route, &request).await.assert_refused(429, "rate_limited");
    app.admin.acting_for("acme").post(&route, request).await;
    app.advance(DAY).await;
    replay(&app, &endpoint, all_time()).await;
    assert_eq!(hook.data(), [1; 4]);
}
