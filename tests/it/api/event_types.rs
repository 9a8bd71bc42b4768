//! Event types' examples, test events that send them, and retiring a type.

use watchpost_store::keys;
use watchpost_store::ports::{Expect, Key, Table, Write};

use super::support::*;

const INVOICE_PAID: &str = "/v1/admin/event-types/invoice.paid";

async fn send_example(app: &App, endpoint: &Value, event_type: &str) -> Reply {
    let reply =
        app.api.call("POST", &under(endpoint, "test"), json!({"confirm": true, "event_type": event_type})).await;
    app.settle().await;
    reply
}

#[tokio::test]
async fn examples_are_held_to_the_schema_and_to_their_limits() {
    let app = App::start().await;
    let with = |examples: Value| json!({"audience": "workspace", "schema": {"properties": {"n": {"type": "integer"}}}, "examples": examples});
    let refused = app.admin.call("PUT", INVOICE_PAID, with(json!([{"n": 1}, {"n": "2"}]))).await;
    assert!(refused.assert_refused(400, "schema_violation").starts_with("examples/1/n"));
    for too_much in [json!(vec![1; 11]), json!(vec!["x".repeat(70_000); 2])] {
        app.admin.call("PUT", INVOICE_PAID, with(too_much)).await.assert_invalid("examples");
    }
    assert_has(&app.api.get("/v1/event-types/invoice.paid").await, json!({"schema": null, "examples": []}));

    let mut largest = with(json!(["x".repeat(131_070)]));
    largest["schema"]["description"] = json!("y".repeat(131_000));
    app.admin.idempotent("largest").put(INVOICE_PAID, largest.clone()).await;
    assert_has(&app.api.get("/v1/event-types/invoice.paid").await, largest);
}

#[tokio::test]
async fn a_test_sends_the_first_example_as_it_was_written_and_to_that_endpoint_alone() {
    let app = feed_app().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"filter": "event.data.z > 5"}), &[]).await;
    let (other, _) = app.subscribe(&[]).await;
    send_example(&app, &endpoint, "invoice.paid").await.assert_refused(400, "event_type_has_no_example");
    send_example(&app, &endpoint, "invoice.payed").await.assert_refused(400, "unknown_event_type");
    send_example(&app, &endpoint, "flood.changed").await.assert_refused(400, "event_type_needs_watch");

    let body = r#"{"audience": "workspace", "examples": [{"z": 1.10, "a": "b c"}, 2]}"#;
    app.admin.call("PUT", INVOICE_PAID, body).await.result();
    assert_eq!(send_example(&app, &endpoint, " invoice.paid ").await.status, 202, "a refusal takes no turn");
    assert!(hook.received()[0].body.ends_with(br#""data":{"z":1.10,"a":"b c"}}"#));
    assert_eq!(hook.received()[0].header("x-webhook-test"), Some("true"));
    assert_has(
        &app.latest(&endpoint).await,
        json!({"event_type": "invoice.paid", "is_test": true, "status": "delivered"}),
    );
    assert_eq!(bodies(&other), NONE);
    send_example(&app, &endpoint, "invoice.paid").await.assert_refused(429, "rate_limited");

    app.admin.put("/v1/admin/event-types/flood.changed", json!({"audience": "feed", "examples": [7]})).await;
    let (hook, watch, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    send_example(&app, &webhook, "invoice.paid").await.assert_invalid("workspace type");
    send_example(&app, &webhook, "flood.changed").await.result();
    assert_has(&bodies(&hook)[0], json!({"type": "flood.changed", "watch_id": watch["id"], "matched": [], "data": 7}));
    assert_eq!(app.api.all("/v1/events").await, NONE);
}

#[tokio::test]
async fn a_retired_type_takes_nothing_new_and_its_subscriptions_carry_on_when_it_is_back() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[503, 200]).await;
    app.publish(1).await;
    for _ in 0..2 {
        app.admin.delete(INVOICE_PAID).await;
    }
    assert_eq!(each(&app.admin.get("/v1/admin/audit").await, "action")[..2], ["event_type.retired", "key.created"]);

    let event = json!({"type": "invoice.paid", "workspace_id": "acme", "data": 2});
    app.admin.call("POST", "/v1/admin/events", event).await.assert_refused(400, "event_type_retired");
    let subscription = json!({"url": hook.url, "events": ["invoice.paid"]});
    app.api.call("POST", "/v1/webhooks", subscription).await.assert_refused(400, "event_type_retired");
    send_example(&app, &endpoint, "invoice.paid").await.assert_refused(400, "event_type_retired");
    app.advance(2 * MINUTE).await;
    assert_has(&app.latest(&endpoint).await, json!({"status": "delivered", "attempts": 2}));
    app.api.patch(&path(&endpoint), json!({"events": ["invoice.paid", "incident.*"]})).await;

    let is_listed = async |query| {
        each(&app.api.all(&format!("/v1/event-types{query}")).await, "name").contains(&json!("invoice.paid"))
    };
    assert!(!is_listed("").await && is_listed("?include_retired=true").await);
    assert!(app.api.get("/v1/event-types/invoice.paid").await["retired_at"].is_string());

    assert_eq!(app.admin.put(INVOICE_PAID, json!({"audience": "workspace"})).await["retired_at"], Value::Null);
    app.publish(3).await;
    assert_eq!(hook.data(), [1, 1, 3]);
    app.admin.call("DELETE", "/v1/admin/event-types/invoice.payed", "").await.assert_refused(404, "not_found");
    app.admin.call("DELETE", "/v1/admin/event-types/webhook.test", "").await.assert_invalid("built in");
}

#[tokio::test]
async fn pages_of_types_pass_over_the_retired_and_miss_none() {
    let app = App::start().await;
    for name in ["a", "b", "c", "d", "e", "f"] {
        app.admin.put(&format!("/v1/admin/event-types/{name}"), json!({"audience": "workspace"})).await;
    }
    for name in ["a", "b", "c", "e"] {
        app.admin.delete(&format!("/v1/admin/event-types/{name}")).await;
    }
    let mut names = Vec::new();
    let mut offset = json!("0");
    while let Some(next) = offset.as_str() {
        let page = app.api.call("GET", &format!("/v1/event-types?limit=2&offset={next}"), "").await.json();
        names.extend(each(&page["result"], "name"));
        offset = page["next_offset"].clone();
    }
    assert_eq!(names, each(&app.api.all("/v1/event-types").await, "name"));
    assert_eq!(names[..4], ["d", "email.requested", "endpoint.disabled", "f"]);
}

#[tokio::test]
async fn a_retired_feed_type_stays_in_the_history_and_its_watches_say_that_it_is_silent() {
    let app = feed_app().await;
    let items = json!([{"key": "k", "types": ["flood.changed"]}]);
    let (_, watch, _) = app.watch(items.clone(), &[]).await;
    let event = app.detect("before", json!({"keys": ["k"]})).await;
    app.admin.delete("/v1/admin/event-types/flood.changed").await;

    assert_eq!(app.read(&watch).await["items"][0]["problem"], "unreachable");
    app.api.call("POST", "/v1/watches", json!({"items": items})).await.assert_refused(400, "event_type_retired");
    assert_eq!(each(&app.api.all("/v1/events?types=flood.changed").await, "id"), [event]);
}

#[tokio::test]
async fn a_type_of_an_earlier_release_can_be_watched_before_and_after_the_upgrade() {
    let app = feed_app().await;
    let summary = Key::new(keys::TYPE_SUMMARIES, "flood.changed");
    let unknown_to_it = [summary.clone(), keys::types_changed(), keys::upgraded()];
    app.workers.table.write(&unknown_to_it.map(|key| Write::Delete(key, Expect::Anything))).await.unwrap();
    let app = app.restart().await;
    let watch = json!({"items": [{"key": "k", "types": ["flood.changed"]}]});
    app.api.post("/v1/watches", watch.clone()).await;

    app.advance(HOUR + 5 * MINUTE).await;
    assert!(app.workers.table.get(&[summary, keys::upgraded()]).await.unwrap().iter().all(Option::is_some));
    app.api.post("/v1/watches", watch).await;
}
