//! Sources of records: versions go in, and their differences come out as events.

use super::support::*;

const SOURCE: &str = "/v1/admin/sources/zones/versions";

fn record(id: impl ToString, data: impl Into<Value>) -> Value {
    json!({"id": id.to_string(), "data": data.into(), "subject": {"keys": ["k"]}})
}

fn numbered(count: usize, data: &str) -> Vec<Value> {
    (0..count).map(|number| record(number, data)).collect()
}

async fn load(app: &App, version: &str, records: &[Value]) {
    for call in records.chunks(1000) {
        app.admin.post(&format!("{SOURCE}/{version}/records"), json!({"records": call})).await;
    }
}

async fn activate(app: &App, version: &str, fields: Value) -> Reply {
    let body = merged(json!({"type": "mpzp.changed", "expires_at": app.service.now() + DAY}), fields);
    app.admin.call("POST", &format!("{SOURCE}/{version}/activate"), body).await
}

/// How many were added, changed, removed and unchanged.
async fn counts(app: &App, activation: Reply) -> [u64; 4] {
    app.settle().await;
    let job = app.admin.get(&format!("/v1/jobs/{}", text(&activation.result()["job_id"]))).await;
    assert_eq!(job["status"], "done");
    ["added", "changed", "removed", "unchanged"].map(|field| job[field].as_u64().unwrap())
}

async fn snapshot(app: &App, version: &str, records: &[Value]) -> [u64; 4] {
    load(app, version, records).await;
    counts(app, activate(app, version, json!({})).await).await
}

#[tokio::test]
async fn only_what_differs_as_json_is_published_and_a_change_back_is_one() {
    let app = feed_app().await;
    let (hook, _, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    assert_eq!(snapshot(&app, "1", &[record("a", "MN"), record("b", json!({"x": 1, "y": 2}))]).await, [0, 0, 0, 2]);
    let respelled = r#"{"records": [{"data": {"y": 2.0, "x": 1e0}, "subject": { "keys": ["\u006b"] }, "id": " b"}]}"#;
    app.admin.call("POST", &format!("{SOURCE}/2/records"), respelled).await.result();
    assert_eq!(snapshot(&app, "2", &[record("a", "ZP"), record("c\"", Value::Null)]).await, [1, 1, 0, 1]);
    assert_eq!(snapshot(&app, "3", &[record("a", "MN"), record("c\"", Value::Null)]).await, [0, 1, 1, 1]);
    let change = |change, id, before: Value, after: Value| json!({"change": change, "record_id": id, "before": before, "after": after});
    let expected = vec![
        change("changed", "a", json!("MN"), json!("ZP")),
        change("added", "c\"", Value::Null, Value::Null),
        change("changed", "a", json!("ZP"), json!("MN")),
        change("removed", "b", json!({"x": 1.0, "y": 2.0}), Value::Null),
    ];
    assert_eq!(sorted(hook.data()), sorted(expected));
}

#[tokio::test]
async fn a_record_that_moves_alerts_both_places_whatever_form_each_has() {
    let app = feed_app().await;
    let [old, new] = ["141803_2.0001.1", "141803_2.0001.2"];
    app.places(&[(old, square(21.0, 52.0, 0.1)), (new, square(21.5, 52.0, 0.1))]).await;
    let items = [
        place(old),
        place(new),
        json!({"polygon": square(21.0, 52.0, 0.01)}),
        json!({"polygon": square(21.3, 52.0, 0.01)}),
    ];
    let watches = join_all(items.iter().map(|item| app.watch(json!([item]), &[]))).await;
    let zone = |subject| [json!({"id": "z", "data": 1, "subject": subject})];
    let shape = square(21.5, 52.0, 0.05);
    snapshot(&app, "1", &zone(json!({"parcel_ids": [old]}))).await;
    assert_eq!(snapshot(&app, "2", &zone(json!({"geometry": shape, "label": "Zone"}))).await, [0, 1, 0, 0]);
    assert_eq!(Vec::from_iter(watches.iter().map(|(hook, ..)| hook.received().len())), [1, 1, 1, 0]);
    assert_eq!(bodies(&watches[0].0)[0]["subject"], json!({"parcel_ids": [old], "geometry": shape, "label": "Zone"}));
    assert_eq!(app.api.all(&format!("/v1/events?parcel_ids={new}")).await.len(), 1);
}

#[tokio::test]
async fn versions_that_overtake_their_jobs_publish_every_state_in_order_and_leave_one_copy() {
    let (app, recorder) = recorded_app().await;
    let app = with_feed(app).await;
    for (version, count) in [("A", 1800), ("B", 1800), ("abandoned", 10), ("C", 1700)] {
        load(&app, version, &numbered(count, version)).await;
    }
    for version in ["A", "B", "C"] {
        activate(&app, version, json!({})).await.result();
    }
    app.advance(10 * MINUTE).await;
    app.advance(10 * MINUTE).await;
    let mut states = std::collections::BTreeMap::<_, Vec<_>>::new();
    for data in each(&app.api.all("/v1/events").await, "data").into_iter().rev() {
        states.entry(text(&data["record_id"]).parse::<usize>().unwrap()).or_default().push(data["after"].clone());
    }
    let expected = (0..1800).map(|id| (id, vec![json!("B"), if id < 1700 { json!("C") } else { Value::Null }]));
    assert!(states.into_iter().eq(expected));
    assert_eq!(recorder.holding("seg#zones").await.len(), 2, "the two calls of the current version");
}

#[tokio::test]
async fn the_largest_records_change_together() {
    let app = feed_app().await;
    let (hook, _, _) = app.watch(json!([{"polygon": square(20.9, 51.9, 0.2)}]), &[]).await;
    for (version, radius) in [("1", 1.0), ("2", 1.1)] {
        let ring = (0..20_000).map(|n| f64::from(n) * 3.1e-4).map(|it| [21.0 + radius * it.cos(), 52.0 + it.sin()]);
        let subject = json!({"geometry": {"type": "Polygon", "coordinates": [Vec::from_iter(ring)]}, "label": version});
        load(&app, version, &[json!({"id": "large", "data": version.repeat(130_000), "subject": subject})]).await;
        for call in 0..12 {
            load(&app, version, &Vec::from_iter((0..25).map(|n| record(call * 25 + n, version.repeat(130_000))))).await;
        }
        let changed = counts(&app, activate(&app, version, json!({})).await).await[1];
        assert_eq!(changed, if version == "1" { 0 } else { 301 });
    }
    assert_has(&bodies(&hook)[0]["subject"], json!({"label": "2", "truncated": true}));
}

#[tokio::test]
async fn a_record_that_breaks_its_type_is_named_and_can_be_loaded_again() {
    let app = feed_app().await;
    let rules = json!({"audience": "feed", "schema": {"type": "string"}, "subject_fields": ["keys"]});
    app.admin.put("/v1/admin/event-types/mpzp.changed", rules).await;
    let unkeyed = json!({"id": "pin", "data": "x", "subject": {"geometry": point(21.0, 52.0)}});
    let checked_at_once = json!({"type": "mpzp.changed", "records": [record("a", "x"), record("seven", 7)]});
    let refusal = app.admin.call("POST", &format!("{SOURCE}/1/records"), checked_at_once).await;
    assert!(refusal.assert_refused(400, "schema_violation").starts_with("records[1]: the record \"seven\""));

    load(&app, "1", &[record("a", "x"), record("seven", 7)]).await;
    assert!(activate(&app, "1", json!({})).await.assert_refused(400, "schema_violation").contains("\"seven\""));
    load(&app, "1", &[record("seven", "7"), unkeyed]).await;
    assert!(activate(&app, "1", json!({})).await.assert_refused(400, "subject_incomplete").contains("\"pin\""));
    assert_eq!(app.admin.get("/v1/admin/sources").await, json!([]));
    assert_eq!(snapshot(&app, "1", &[record("pin", "x")]).await, [0, 0, 0, 3]);
}

#[tokio::test]
async fn a_call_with_a_bad_record_loads_none() {
    let app = feed_app().await;
    for (bad, status, code) in [
        (record("a", 2), 400, "invalid_request"),
        (record("", 1), 400, "invalid_request"),
        (record("b", "x".repeat(131_000)), 413, "payload_too_large"),
        (json!({"id": "b", "data": 1, "subject": {"label": "x"}}), 400, "subject_incomplete"),
        (json!({"id": "b", "data": 1, "subject": {"geometry": point(52.0, 21.0)}}), 400, "invalid_geometry"),
    ] {
        let reply =
            app.admin.call("POST", &format!("{SOURCE}/1/records"), json!({"records": [record("a", 1), bad]})).await;
        assert!(reply.assert_refused(status, code).starts_with("records[1]: "));
    }
    activate(&app, "1", json!({})).await.assert_refused(409, "incomplete_version");
}

#[tokio::test]
async fn a_version_that_shrinks_is_stopped_for_records_and_for_prices() {
    let app = feed_app().await;
    snapshot(&app, "1", &numbered(100, "x")).await;
    load(&app, "2", &numbered(79, "x")).await;
    activate(&app, "2", json!({})).await.assert_refused(409, "version_shrank");
    assert_eq!(snapshot(&app, "2", &numbered(80, "x")).await, [0, 0, 20, 80]);
    load(&app, "3", &numbered(12, "x")).await;
    assert_eq!(counts(&app, activate(&app, "3", json!({"allow_shrink": true})).await).await, [0, 0, 68, 12]);
    assert_eq!(snapshot(&app, "4", &numbered(2, "x")).await, [0, 0, 10, 2]);

    for (version, count, status) in [("1", 20, 202), ("2", 9, 409), ("3", 10, 202)] {
        app.load(version, Value::from_iter((0..count).map(|n| observation(&n.to_string(), 1)))).await.result();
        assert_eq!(app.activate(version, DAY).await.status, status);
    }
}

#[tokio::test]
async fn a_source_holds_one_kind_and_is_announced_once_when_it_expires() {
    let app = feed_app().await;
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let (hook, _) = app.subscribe_with(&operator, json!({"events": ["watchpost.source.expired"]}), &[]).await;
    snapshot(&app, "1", &numbered(3, "x")).await;
    app.load("1", json!([observation("tv", 1)])).await.result();
    app.activate("1", 30 * DAY).await.result();
    let prices = json!({"observations": [observation("tv", 1)]});
    app.admin.call("POST", &format!("{SOURCE}/2/observations"), prices).await.assert_invalid("holds records");
    let records = json!({"records": [record("a", 1)]});
    app.admin.call("POST", "/v1/admin/sources/shop/versions/2/records", records).await.assert_invalid("observations");
    load(&app, "2", &numbered(3, "x")).await;
    activate(&app, "2", json!({"type": null})).await.assert_invalid("type");
    activate(&app, "2", json!({"type": "invoice.paid"})).await.assert_invalid("feed type");

    for _ in 0..3 {
        app.advance(DAY + SECOND).await;
    }
    assert_eq!(each(&hook.data(), "source_id"), ["zones"]);
    let sources = app.admin.all("/v1/admin/sources").await;
    assert_has(&sources[0], json!({"id": "shop", "holds": "observations", "count": 1, "status": "current"}));
    assert_has(&sources[1], json!({"id": "zones", "current_version": "1", "count": 3, "status": "expired"}));
}
