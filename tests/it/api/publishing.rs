//! `/v1/admin/events`.

use watchpost_domain::limits::MAX_DATA_BYTES;

use super::support::*;

const EVENTS: &str = "/v1/admin/events";
const BATCH: &str = "/v1/admin/events/batch";

fn event(fields: Value) -> Value {
    merged(json!({"type": "invoice.paid", "workspace_id": "acme", "data": 1}), fields)
}

#[tokio::test]
async fn data_arrives_byte_for_byte_singly_and_in_a_batch() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[]).await;
    for data in [
        "{ \"z\":1.10,\n\t\"a\": [1e999, -0, 12345678901234567890123], \"a\": \"\\u0141\\/ó\" }",
        "null",
        r#""\ud800""#,
    ] {
        let single = format!(r#"{{"data": {data} , "type": "invoice.paid", "workspace_id": "acme"}}"#);
        for (route, body) in [(EVENTS, single.clone()), (BATCH, format!(r#"{{"events": [{single}]}}"#))] {
            assert_eq!(app.admin.call("POST", route, body).await.status, 202);
            app.settle().await;
            assert!(hook.received().pop().unwrap().body.ends_with(format!(r#","data":{data}}}"#).as_bytes()), "{data}");
        }
    }
    assert_eq!(hook.received().len(), 6);
}

#[tokio::test]
async fn whitespace_around_ids_is_dropped_and_any_offset_becomes_utc() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[]).await;
    let typed =
        json!({"type": " invoice.paid\n", "workspace_id": "\u{a0}acme ", "occurred_at": "1969-07-21T04:56:15.5+02:00"});
    let id = app.publish_with(typed).await;
    assert_eq!(
        bodies(&hook),
        [json!({"id": id, "type": "invoice.paid", "timestamp": "1969-07-21T02:56:15.5Z", "data": null})]
    );
}

#[tokio::test]
async fn the_largest_data_is_delivered_and_a_byte_more_is_refused() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[]).await;
    let largest = "x".repeat(MAX_DATA_BYTES - 2);
    app.publish(largest.as_str()).await;
    assert!(hook.data() == [largest.as_str()]);
    app.admin
        .call("POST", EVENTS, event(json!({"data": largest + "x"})))
        .await
        .assert_refused(413, "payload_too_large");
}

#[tokio::test]
async fn an_event_that_could_reach_nobody_is_refused_with_its_cause() {
    let app = feed_app().await;
    let feed = |subject: Value| json!({"type": "flood.changed", "workspace_id": null, "subject": subject});
    for (fields, words) in [
        (json!({"workspace_id": null}), "workspace_id"),
        (json!({"subject": {"keys": ["k"]}}), "subject"),
        (json!({"notify": false}), "notify"),
        (json!({"mode": "sandbox"}), "mode"),
        (json!({"occurred_at": "2026-03-01 12:00"}), "occurred_at"),
        (json!({"dedupe_key": " "}), "dedupe_key"),
        (json!({"source": {"id": "shop", "version": "never"}}), "source"),
        (json!({"type": "flood.changed", "subject": {"keys": ["k"]}}), "workspace_id"),
        (feed(Value::Null), "subject"),
        (feed(json!({"parcel_id": PARCEL})), "parcel_id"),
        (feed(json!({"parcel_ids": PARCEL})), "subject.parcel_ids"),
        (feed(json!({"keys": ["k", 7]})), "subject.keys[1]"),
        (feed(json!({"parcel_ids": [PARCEL, "1/3"]})), "subject.parcel_ids[1]"),
        (feed(json!({"gmina_teryts": [602_062]})), "leading zero"),
        (feed(json!({"whole_gmina": true})), "gmina_teryts"),
        (feed(json!({"keys": vec!["k"; 10_001]})), "10000"),
    ] {
        app.admin.call("POST", EVENTS, event(fields)).await.assert_invalid(words);
    }
    app.admin
        .call("POST", EVENTS, json!({"type": "invoice.paid", "workspace_id": "acme"}))
        .await
        .assert_invalid("data");
    app.admin
        .call("POST", EVENTS, event(json!({"type": "Invoice.Paid"})))
        .await
        .assert_refused(400, "unknown_event_type");
    let detail =
        app.admin.call("POST", EVENTS, event(json!({"workspace_id": "nobody"}))).await.assert_refused(404, "not_found");
    assert!(detail.starts_with("workspace_id") && detail.contains("nobody"), "{detail}");
}

#[tokio::test]
async fn a_types_schema_and_subject_fields_bind_as_soon_as_they_are_answered() {
    let app = App::start().await;
    let body = event(json!({"data": {"amount": "5"}}));
    for (amount, status) in [("string", 202), ("integer", 400)] {
        let schema = json!({"properties": {"amount": {"type": amount}}});
        app.admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace", "schema": schema})).await;
        assert_eq!(app.admin.call("POST", EVENTS, &body).await.status, status);
    }
    assert!(app.admin.call("POST", EVENTS, body).await.assert_refused(400, "schema_violation").contains("data/amount"));

    app.admin.put("/v1/admin/event-types/mapped", json!({"audience": "feed", "subject_fields": ["geometry"]})).await;
    let unmapped = json!({"type": "mapped", "data": 1, "subject": {"keys": ["k"]}});
    app.admin.call("POST", EVENTS, unmapped).await.assert_refused(400, "subject_incomplete");
}

#[tokio::test]
async fn a_bad_schema_is_refused_with_what_is_wrong_and_where() {
    let app = App::start().await;
    let of_amount = |amount: Value| json!({"properties": {"amount": amount}});
    for (schema, words) in [
        (of_amount(json!({"type": "int"})), r#"schema/properties/amount/type: "int" is not one of ["array","#),
        (of_amount(json!({"type": ["string", "nul"]})), r#"schema/properties/amount/type/1: "nul" is not one of"#),
        (of_amount(json!({"required": true})), r#"schema/properties/amount/required: true is not of type "array""#),
        (of_amount(json!({"pattern": "(a"})), r#"schema/properties/amount/pattern: "(a" is not a "regex""#),
        (of_amount(json!({"$ref": "#/$defs/money"})), "/$defs/money"),
        (of_amount(json!({"$ref": "https://example.com/money.json"})), "nothing outside the schema is fetched"),
    ] {
        let body = json!({"audience": "workspace", "schema": schema});
        app.admin.call("PUT", "/v1/admin/event-types/invoice.paid", body).await.assert_invalid(words);
    }
}

#[tokio::test]
async fn a_batch_marks_its_duplicates_with_their_age_and_a_replay_marks_the_same() {
    let app = App::start().await;
    let known = app.publish_with(json!({"dedupe_key": "known"})).await;
    app.advance(DAY).await;
    let keys = [json!("known"), json!("fresh"), json!("fresh"), Value::Null];
    let batch = json!({"events": keys.map(|key| event(json!({"dedupe_key": key})))});
    let hours = |entries: &Value| -> Vec<_> {
        each(entries, "duplicate").iter().map(|it| it["age_ms"].as_u64().map(|age| age / 3_600_000)).collect()
    };
    let first = app.admin.idempotent("k").post(BATCH, batch.clone()).await;
    assert_eq!(hours(&first), [Some(24), None, Some(0), None]);
    assert_eq!(first[0]["id"], known);
    app.advance(HOUR).await;
    assert_eq!(app.admin.idempotent("k").post(BATCH, batch.clone()).await, first);
    assert_eq!(hours(&app.admin.post(BATCH, batch).await), [Some(25), Some(1), Some(1), None]);
}

#[test]
fn a_batchs_answer_that_was_stored_without_the_mark_is_replayed_as_it_was() {
    let stored = r#"[{"id":"evt_1"},{"error":{"code":"not_found","detail":"no"}}]"#;
    let entries: Vec<watchpost_service::batch::BatchEntry> = serde_json::from_str(stored).unwrap();
    assert_eq!(serde_json::to_string(&entries).unwrap(), stored);
}

#[tokio::test]
async fn a_dedupe_key_counts_per_workspace_type_and_mode_while_the_event_is_kept() {
    let app = App::start().await;
    app.workspace("other", json!({})).await;
    app.admin.put("/v1/admin/event-types/invoice.void", json!({"audience": "workspace"})).await;
    let (hook, _) = app.subscribe(&[]).await;
    let keyed = |fields| event(merged(json!({"dedupe_key": "row-1"}), fields));
    let ids = join_all((0..8).map(|n| app.publish_with(keyed(json!({"data": n}))))).await;
    assert!(ids.iter().all(|id| *id == ids[0]) && hook.received().len() == 1, "{ids:?}");
    for elsewhere in [json!({"workspace_id": "other"}), json!({"type": "invoice.void"}), json!({"mode": "test"})] {
        assert_ne!(app.publish_with(keyed(elsewhere)).await, ids[0]);
    }
    app.advance(20 * DAY).await;
    assert_eq!(app.publish_with(keyed(json!({}))).await, ids[0]);
    app.advance(5 * DAY).await;
    assert_ne!(app.publish_with(keyed(json!({}))).await, ids[0]);
}

#[tokio::test]
async fn a_batch_answers_for_each_event_in_order() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[]).await;
    let events = [
        event(json!({"type": "unheard.of", "dedupe_key": "k"})),
        event(json!({"data": "first", "dedupe_key": "k"})),
        json!(7),
        event(json!({"data": "second", "dedupe_key": "k"})),
        event(json!({"workspace_id": "nobody"})),
        event(json!({"extra": 1})),
        event(json!({"data": "last"})),
    ];
    let entries = app.admin.post(BATCH, json!({"events": events})).await;
    let codes = json!(["unknown_event_type", null, "invalid_request", null, "not_found", "invalid_request", null]);
    assert_eq!(json!(each(&each(&entries, "error"), "code")), codes);
    assert_eq!(entries[1]["id"], entries[3]["id"]);
    app.settle().await;
    assert_eq!(sorted(hook.data()), ["first", "last"]);
    for size in [0, 101] {
        app.admin.call("POST", BATCH, json!({"events": vec![event(json!({})); size]})).await.assert_invalid("events");
    }
}

#[tokio::test]
async fn an_event_reaches_each_of_more_subscriptions_than_one_page_holds() {
    let app = App::start().await;
    app.plan(json!({"endpoint_limit": null})).await;
    let hook = app.receivers.hook(&[]);
    for _ in 0..110 {
        app.api.post("/v1/webhooks", json!({"url": hook.url, "events": ["*"]})).await;
    }
    app.publish(1).await;
    let reached = hook.received().iter().map(|request| json!(request.header("x-webhook-endpoint"))).collect();
    assert_eq!(sorted(reached), sorted(each(&app.api.all("/v1/webhooks").await, "id")));
}
