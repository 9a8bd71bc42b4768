//! Accepting messages, and keeping their payloads no longer than asked.

use watchpost_domain::ids::EventId;
use watchpost_store::records::event_data::Data;

use super::*;

const MIB: usize = 1024 * 1024;

/// An object of exactly this many bytes, which starts with words to look for.
fn payload_of(bytes: usize) -> Value {
    json!({"a": format!("Jo Example{}", "x".repeat(bytes - 18))})
}

#[tokio::test]
async fn a_mebibyte_passes_through_both_apis_and_is_erased_whole() {
    let (app, recorder) = recorded_app().await;
    let hook = app.receivers.hook(&[]);
    app.admin.svix("POST", "/app/acme/endpoint", json!({"url": hook.url})).await;
    let (native, _) = app.subscribe(&[]).await;
    let message = |bytes| json!({"eventType": "invoice.paid", "payload": payload_of(bytes)});
    assert_eq!(app.admin.svix_status("POST", "/app/acme/msg", message(MIB + 1)).await, 413);
    app.admin.svix("POST", "/app/acme/msg", message(MIB)).await;
    app.publish(payload_of(MIB)).await;
    assert!(hook.data() == [payload_of(MIB), payload_of(MIB)] && native.data() == hook.data());

    assert!(!recorder.holding("Jo Example").await.is_empty());
    for message in app.admin.rows("/app/acme/msg").await {
        assert!(message["payload"] == payload_of(MIB));
        app.admin.svix("DELETE", &format!("/app/acme/msg/{}/content", text(&message["id"])), Value::Null).await;
    }
    assert!(recorder.holding("Jo Example").await.is_empty() && recorder.holding("xxxxxxxx").await.is_empty());
    let expired = json!({"expired": true});
    assert_eq!(each(&app.admin.rows("/app/acme/msg").await, "payload"), [expired.clone(), expired]);
}

#[tokio::test]
async fn a_message_is_listed_before_its_fan_out_and_only_once_after_it() {
    let app = with_shop(app_ticking_by(1).await).await;
    endpoint(&app, json!({}), &[]).await;
    for number in 0..3 {
        send(&app, json!({"eventId": number.to_string(), "tags": ["all"]})).await;
    }
    app.workers.stop().await;
    for (application, id, tags) in [("shop", "3", ["all"]), ("acme", "theirs", ["all"]), ("shop", "4", ["other"])] {
        let message = json!({"eventType": "invoice.paid", "payload": {}, "eventId": id, "tags": tags});
        app.admin.svix("POST", &format!("/app/{application}/msg"), message).await;
    }
    assert_eq!(each(&app.admin.rows("/app/shop/msg").await, "eventId"), ["4", "3", "2", "1", "0"]);
    assert_eq!(each(&app.admin.rows("/app/shop/msg?tag=all").await, "eventId"), ["3", "2", "1", "0"]);
    let oldest_first = app.admin.read("/app/shop/msg?after=2020-01-01T00:00:00Z&limit=4").await;
    assert_eq!(each(&oldest_first["data"], "eventId"), ["3", "2", "1", "0"]);
}

#[tokio::test]
async fn a_large_payload_that_waits_survives_weeks_of_downtime() {
    let app = shop().await;
    let (hook, _) = endpoint(&app, json!({}), &[503, 503, 503, 503, 200]).await;
    send(&app, json!({"payload": payload_of(MIB)})).await;
    let app = app.restart_after(35 * DAY).await;
    outlast_the_retries(&app).await;
    assert!(hook.data() == vec![payload_of(MIB); 5]);
}

#[tokio::test]
async fn the_data_of_a_message_that_was_never_committed_is_dropped() {
    let (app, recorder) = recorded_app().await;
    let mut late = app.store.tx();
    let id = app.store.new_id(EventId::new);
    Data::stage(&app.store, &mut late, &id, payload_of(MIB).to_string().into(), None, None).await.unwrap();
    assert!(!recorder.holding("Jo Example").await.is_empty());
    app.advance(3 * MINUTE).await;
    assert!(recorder.holding("Jo Example").await.is_empty());
    assert!(app.store.commit(late).await.is_err(), "an event could be accepted without its data");
}

#[tokio::test]
async fn a_shorter_retention_is_honoured_and_ends_the_retries() {
    let app = shop().await;
    let (hook, path) = endpoint(&app, json!({}), &[500]).await;
    let message = send(&app, json!({"payload": {"n": 1}, "payloadRetentionHours": 1})).await;
    app.advance(59 * MINUTE).await;
    assert_eq!(app.admin.read(&message).await["payload"], json!({"n": 1}));
    let before = hook.received().len();
    outlast_the_retries(&app).await;
    assert_eq!(app.admin.read(&message).await["payload"], json!({"expired": true}));
    assert_eq!(hook.received().len(), before);
    let resend = format!("/api/v1{message}/endpoint/{}/resend", id_in(&path));
    app.admin.call("POST", &resend, "").await.assert_refused(400, "missing_payload");
}

#[tokio::test]
async fn a_repeated_key_is_replayed_and_a_repeated_event_id_is_a_conflict() {
    let app = shop().await;
    let (hook, _) = endpoint(&app, json!({}), &[]).await;
    let message = json!({"eventType": "a", "payload": {"n": 1}, "eventId": "order-1"}).to_string();
    let post = async |key: &str| app.admin.idempotent(key).call("POST", "/api/v1/app/shop/msg", &message).await;
    let twins = join_all((0..8).map(|_| post("one"))).await;
    assert!(twins.iter().all(|reply| reply.status == 202 && reply.body == twins[0].body), "{twins:?}");
    for _ in 0..2 {
        post("another").await.assert_refused(409, "conflict");
    }
    app.settle().await;
    assert_eq!(hook.received().len(), 1);
    assert_eq!(app.admin.read("/app/shop/msg/order-1").await, twins[0].json());

    // The refusal has freed its key.
    app.admin.idempotent("another").svix("POST", "/app/shop/msg", json!({"eventType": "a", "payload": {}})).await;
    app.settle().await;
    assert_eq!(hook.received().len(), 2);
}

#[tokio::test]
async fn channels_and_types_choose_the_endpoints_and_filter_the_list() {
    let app = shop().await;
    let (all, _) = endpoint(&app, json!({}), &[]).await;
    let (europe, _) = endpoint(&app, json!({"channels": ["eu", "uk"]}), &[]).await;
    let (paid, _) = endpoint(&app, json!({"filterTypes": ["invoice.paid"]}), &[]).await;
    let messages =
        [("invoice.paid", json!(["eu"])), ("invoice.paid", Value::Null), ("Not-Registered", json!(["us", "uk"]))];
    for (n, (event_type, channels)) in messages.into_iter().enumerate() {
        send(&app, json!({"eventType": event_type, "channels": channels, "payload": {"n": n}})).await;
    }
    assert_eq!(
        [&all, &europe, &paid].map(|hook| json!(each(&hook.data(), "n"))),
        [json!([0, 1, 2]), json!([0, 2]), json!([0, 1])]
    );
    for (query, numbers) in [("channel=uk", json!([2])), ("event_types[0]=invoice.paid", json!([1, 0]))] {
        let listed = app.admin.rows(&format!("/app/shop/msg?{query}")).await;
        assert_eq!(json!(each(&each(&listed, "payload"), "n")), numbers);
    }
    let listed = app.admin.rows("/app/shop/msg?order=unused").await;
    let later = app.admin.read(&format!("/app/shop/msg?after={}", text(&listed[1]["timestamp"]))).await;
    assert_eq!(later["data"], json!(listed[..2]));
}

#[tokio::test]
async fn a_raw_payload_is_the_body_even_if_it_is_no_json() {
    let app = shop().await;
    let (hook, _) = endpoint(&app, json!({}), &[]).await;
    for raw in ["a,b\n\"ż\",2\n", " [1, 2] ", "\"quoted\"", ""] {
        let params = json!({"rawPayload": raw, "headers": {"Content-Type": "text/csv"}});
        send(&app, json!({"transformationsParams": params})).await;
        let request = hook.received().pop().unwrap();
        assert_eq!((&request.body[..], request.header("content-type")), (raw.as_bytes(), Some("text/csv")));
    }
}

#[tokio::test]
async fn what_is_not_built_is_refused_and_never_ignored() {
    let app = shop().await;
    let later = json!({"eventType": "a", "payload": {}, "deliverAt": app.service.now() + HOUR});
    let refusal = app.admin.call("POST", "/api/v1/app/shop/msg", later).await;
    assert_eq!((refusal.status, &refusal.json()["detail"][0]["loc"]), (422, &json!(["body", "deliverAt"])));
    let polling = app.admin.call("GET", "/api/v1/app/shop/poller/sink", "").await;
    assert!(polling.assert_refused(501, "not_implemented").contains("/msg"));
}

#[tokio::test]
async fn deleting_an_application_leaves_no_trace_of_it() {
    let (app, recorder) = recorded_app().await;
    let app = with_shop(app).await;
    let (hook, _) = endpoint(&app, json!({"uid": "their-uid", "channels": ["their-channel"]}), &[500]).await;
    send(&app, json!({"payload": payload_of(MIB), "channels": ["their-channel"], "eventId": "their-event"})).await;
    send(&app, json!({"payload": {"a": "Jo Example"}, "payloadRetentionPeriod": 5})).await;
    app.admin.svix("DELETE", SHOP, Value::Null).await;
    for _ in 0..2 {
        app.advance(5 * MINUTE).await;
    }
    for trace in ["Jo Example", "xxxxxxxx", "their-uid", "their-channel", "their-event", &hook.url] {
        assert!(recorder.ever_held(trace), "{trace}");
        assert_eq!(recorder.holding(trace).await, [], "{trace}");
    }
}
