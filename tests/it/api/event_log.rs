//! The event log: finding an event, hearing its story, and finding deliveries by what their events were.

use watchpost_domain::ids::{EndpointId, EventId, JobId};
use watchpost_store::Seen;
use watchpost_store::records::event::load_event;
use watchpost_store::records::markers::Missed;

use super::support::*;

const LOG: &str = "/v1/admin/events?workspace_id=acme";

async fn logged(app: &App, query: &str) -> Vec<Value> {
    each(&app.admin.all(&format!("{LOG}{query}")).await, "id")
}

async fn story(app: &App, id: &str) -> Value {
    app.admin.get(&format!("/v1/admin/events/{id}")).await
}

/// Follows the pages, one row at a time.
async fn one_by_one(client: &Client, path: &str) -> Vec<Value> {
    let (mut ids, mut offset) = (Vec::new(), json!(""));
    while let Some(from) = offset.as_str() {
        let page = client.call("GET", &format!("{path}&limit=1&offset={from}"), "").await;
        ids.extend(each(&page.result(), "id"));
        offset = page.json()["next_offset"].take();
    }
    ids
}

#[tokio::test]
async fn the_log_lists_each_event_once_whether_it_reached_no_endpoint_or_several() {
    let app = App::start().await;
    app.workspace("other", json!({})).await;
    app.admin.put("/v1/admin/event-types/order.sent", json!({"audience": "workspace"})).await;
    let unheard = app.publish_with(json!({"tags": ["order:1"], "dedupe_key": "a"})).await;
    let (_, endpoint) = app.subscribe(&[]).await;
    app.subscribe(&[]).await;
    app.advance(DAY).await;
    let heard = app.publish_with(json!({"tags": ["order:1", "order:2"]})).await;
    let sent = app.publish_with(json!({"type": "order.sent", "dedupe_key": "a"})).await;
    let rehearsed = app.publish_with(json!({"mode": "test", "tags": ["order:1"]})).await;
    app.publish_with(json!({"workspace_id": "other", "tags": ["order:1"], "dedupe_key": "a"})).await;
    app.api.post(&under(&endpoint, "replay"), json!({"event_ids": [heard], "confirm": true})).await;
    app.settle().await;

    let [unheard, heard, sent] = [&*unheard, &*heard, &*sent];
    assert_eq!(logged(&app, "").await, [sent, heard, unheard]);
    assert_eq!(one_by_one(&app.admin, LOG).await, [sent, heard, unheard]);
    assert_eq!(logged(&app, "&mode=test").await, [rehearsed]);
    assert_eq!(logged(&app, "&type=order.*").await, [sent]);
    assert_eq!(logged(&app, "&tag=order:1").await, [heard, unheard]);
    assert_eq!(logged(&app, "&tag=order").await, NONE);
    assert_eq!(one_by_one(&app.admin, &format!("{LOG}&dedupe_key=a")).await, [sent, unheard]);
    assert_eq!(logged(&app, "&dedupe_key=a&tag=order:1").await, [unheard]);
    let moment = text(&story(&app, heard).await["accepted_at"]);
    assert_eq!(logged(&app, &format!("&since={moment}")).await, [sent, heard]);
    assert_eq!(logged(&app, &format!("&until={moment}")).await, [heard, unheard]);
    assert!(app.admin.get(LOG).await[0].get("data").is_none());

    app.advance(6 * DAY + HOUR).await;
    assert_eq!(logged(&app, "").await, [sent, heard]);
}

#[tokio::test]
async fn a_period_is_read_as_people_type_it() {
    let app = App::start().await;
    let id = app.publish(1).await;
    let moment = text(&story(&app, &id).await["accepted_at"]);
    let day = &moment[..10];
    // Nobody escapes the plus of an offset, so it arrives as a space.
    for query in [format!("&since={day}&until={day}"), format!("&since={day}T00:00:00+02:00")] {
        assert_eq!(logged(&app, &query).await, [id.as_str()], "{query}");
    }
    app.admin.call("GET", &format!("{LOG}&since=yesterday"), "").await.assert_invalid("since");
    app.admin.call("GET", &format!("{LOG}&since={day}&until=2020-01-01"), "").await.assert_invalid("until");
}

#[tokio::test]
async fn a_batch_to_several_endpoints_is_paged_without_a_gap_or_a_repeat() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[]).await;
    app.subscribe(&[]).await;
    app.publish_many(120).await;
    let mut sent = sorted(each(&bodies(&hook), "id"));
    sent.reverse();
    assert_eq!((logged(&app, "").await, sent.len()), (sent.clone(), 120));
    assert_eq!(one_by_one(&app.admin, LOG).await, sent);
}

#[tokio::test]
async fn a_tag_is_found_without_reading_the_other_events() {
    let app = App::start().await;
    app.subscribe(&[]).await;
    let id = app.publish_with(json!({"tags": ["order:1"]})).await;
    let mut units = Vec::new();
    for _ in 0..2 {
        app.publish_many(300).await;
        app.meter.start();
        assert_eq!(logged(&app, "&tag=order:1").await, [id.as_str()]);
        units.push(app.meter.stop().read_units);
    }
    assert!(units[1] <= units[0] && units[1] < 20.0, "{units:?}");
}

#[tokio::test]
async fn a_tag_alone_finds_everyones_events_and_the_feeds_for_as_long_as_they_are_kept() {
    let app = feed_app().await;
    app.workspace("other", json!({})).await;
    let mut ids = Vec::new();
    for fields in [json!({}), json!({"mode": "test"}), json!({"workspace_id": "other", "dedupe_key": "a"})] {
        ids.push(json!(app.publish_with(merged(json!({"tags": ["user:42"]}), fields)).await));
    }
    ids.push(json!(app.detect_with(json!({"tags": ["user:42"], "subject": {"keys": ["unwatched"]}})).await));
    app.publish_with(json!({"tags": ["user:7"]})).await;

    let found =
        async |query: &str| sorted(one_by_one(&app.admin, &format!("/v1/admin/events?tag=user:42{query}")).await);
    assert_eq!(found("").await, ids);
    assert_eq!(found("&mode=test").await, ids[1..2]);
    assert_eq!(found("&dedupe_key=a").await, ids[2..3]);
    assert_eq!(found("&type=flood.*").await, ids[3..]);
    app.admin.call("GET", "/v1/admin/events", "").await.assert_invalid("workspace_id");
    app.admin.call("GET", &format!("{LOG}&type=invoice"), "").await.assert_refused(400, "unknown_event_type");
    app.advance(400 * DAY).await;
    assert_eq!(found("").await, ids[3..]);
}

#[tokio::test]
async fn tags_are_few_short_and_the_same_however_they_were_composed() {
    let app = App::start().await;
    let event = |tags: Value| json!({"type": "invoice.paid", "workspace_id": "acme", "data": 1, "tags": tags});
    for tags in [json!(["a", "b", "c", "d", "e", "f"]), json!(["x".repeat(129)]), json!([""]), json!(["a\nb"])] {
        app.admin.call("POST", "/v1/admin/events", event(tags)).await.assert_invalid("tags");
    }
    let id = app.publish_with(event(json!(["ä".repeat(128), "a\u{308}#1", "ä#1"]))).await;
    assert_eq!(story(&app, &id).await["tags"], json!(["ä".repeat(128), "ä#1"]));
    assert_eq!(logged(&app, "&tag=%C3%A4%231").await, [id]);
}

#[tokio::test]
async fn a_story_has_each_delivery_and_says_why_the_other_endpoints_have_none() {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/order.sent", json!({"audience": "workspace"})).await;
    let (_, refusing) = app.subscribe(&[400]).await;
    let (_, elsewhere) = app.subscribe_with(&app.api, json!({"events": ["order.sent"]}), &[]).await;
    let (_, picky) = app.subscribe_with(&app.api, json!({"filter": "event.data > 5"}), &[]).await;
    let (_, paused) = app.subscribe(&[]).await;
    app.enable(&paused, false).await;
    let id = app.publish(1).await;
    let (_, late) = app.subscribe(&[]).await;

    let told = story(&app, &id).await;
    assert_has(&told, json!({"workspace_id": "acme", "mode": "live", "data": 1, "truncated": false}));
    assert_eq!(each(&told["deliveries"], "subscription_id"), [refusing["id"].clone()]);
    assert_eq!(each(&told["deliveries"][0]["attempt_history"], "http_status"), [400]);
    assert_eq!(each(&told["unreached"], "endpoint_id"), each(&[late, paused, picky, elsewhere], "id"));
    assert_eq!(each(&told["unreached"], "reason"), ["before_creation", "paused", "filtered_out", "not_subscribed"]);
}

#[tokio::test]
async fn a_feed_events_story_spans_workspaces_and_each_log_has_it_only_if_it_matched() {
    let app = feed_app().await;
    app.workspace("other", json!({})).await;
    let (_, _, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    let id = app.detect_with(json!({"subject": {"keys": ["k"]}, "tags": ["plan:7"], "dedupe_key": "7"})).await;
    let told = story(&app, &id).await;
    assert_eq!(told["workspace_id"], Value::Null);
    assert_has(&told["deliveries"][0], json!({"workspace_id": "acme", "subscription_id": webhook["id"]}));
    assert_eq!(story(&app, &format!("{id}?workspace_id=other")).await["deliveries"], json!([]));
    for query in ["", "&tag=plan:7", "&dedupe_key=7"] {
        assert_eq!(logged(&app, query).await, [id.as_str()]);
        assert_eq!(app.admin.all(&format!("/v1/admin/events?workspace_id=other{query}")).await, NONE);
    }
    assert_eq!(each(&app.api.all("/v1/webhook-deliveries?tag=plan:7").await, "event_id"), [id]);
}

#[tokio::test]
async fn only_an_admin_or_a_reader_sees_the_log_and_a_deleted_workspace_leaves_nothing_in_it() {
    let (app, recorder) = recorded_app().await;
    let id = app.publish_with(json!({"tags": ["person:jo"]})).await;
    let publisher = text(&app.admin.post("/v1/admin/keys", json!({"scopes": ["publish"]})).await["key"]);
    let event = format!("/v1/admin/events/{id}");
    for client in [&app.admin.with_key(&publisher), &app.api] {
        for path in [LOG, &event] {
            assert_eq!(client.call("GET", path, "").await.status, 403);
        }
    }
    app.admin.delete("/v1/admin/workspaces/acme").await;
    assert_eq!(app.admin.call("GET", &event, "").await.status, 404);
    for _ in 0..3 {
        app.advance(5 * MINUTE).await;
    }
    for words in ["person:jo", &id, "\"word#"] {
        let left = recorder.holding(words).await.into_iter().filter(|key| !key.sort.starts_with("operator"));
        let left = Vec::from_iter(left.filter(|key| !["watermark", "survey"].contains(&key.partition.as_str())));
        assert!(left.is_empty(), "{words}: {left:?}");
    }
}

#[tokio::test]
async fn deliveries_are_narrowed_by_type_tag_and_time() {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/order.sent", json!({"audience": "workspace"})).await;
    let (_, all) = app.subscribe_with(&app.api, json!({"events": ["*"]}), &[]).await;
    app.subscribe(&[400]).await;
    let paid = app.publish_with(json!({"tags": ["order:1"]})).await;
    app.advance(HOUR).await;
    let between = app.service.now();
    let sent = app.publish_with(json!({"type": "order.sent", "tags": ["order:1"]})).await;
    let [paid, sent] = [&*paid, &*sent];
    let events = async |query: &str| each(&app.api.all(&format!("/v1/webhook-deliveries?{query}")).await, "event_id");
    assert_eq!(events("event_type=order.sent").await, [sent]);
    assert_eq!(events("tag=order:1").await, [sent, paid, paid]);
    assert_eq!(events("tag=order:1&status=failed").await, [paid]);
    assert_eq!(events(&format!("tag=order:1&subscription_id={}", text(&all["id"]))).await, [sent, paid]);
    assert_eq!(events(&format!("since={between}")).await, [sent]);
    assert_eq!(events(&format!("until={between}&tag=order:1")).await, [paid, paid]);
    let tagged = "/v1/webhook-deliveries?tag=order:1";
    assert_eq!(one_by_one(&app.api, tagged).await, each(&app.api.all(tagged).await, "id"));
    assert_eq!(app.workspace("other", json!({})).await.all(tagged).await, NONE);
}

#[tokio::test]
async fn an_event_that_only_a_recovery_delivered_is_listed_though_its_first_fan_out_died() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.enable(&endpoint, false).await;
    app.enable(&endpoint, true).await;
    app.workers.stop().await;
    let event = json!({"type": "invoice.paid", "workspace_id": "acme", "data": 1});
    let id = EventId::parse(&text(&app.admin.post("/v1/admin/events", event).await["id"])).unwrap();

    // As if a fan-out had not seen the resumption yet, had died after its note, and a recovery had taken that up.
    let missed = Missed {
        endpoint: EndpointId::parse(&text(&endpoint["id"])).unwrap(),
        generation: 0,
        event: load_event(&app.store, &id).await.unwrap().unwrap().to_ref(None),
        recovered_by: Some(app.store.new_id(JobId::new)),
    };
    app.store.put(&missed, Seen::ABSENT).await.unwrap();

    let app = app.restart().await;
    app.advance(5 * MINUTE).await;
    assert_eq!(hook.data(), NONE);
    assert_eq!(each(&app.admin.all("/v1/admin/events?workspace_id=acme").await, "id"), [id.as_str()]);
}
