//! `/v1/events` and `/v1/usage`.

use super::support::*;

async fn found(client: &Client, query: &str) -> Vec<Value> {
    each(&client.all(&format!("/v1/events?{query}")).await, "data")
}

async fn import(app: &App, events: impl IntoIterator<Item = (Value, Value)>) {
    let event = |(data, subject)| json!({"type": "flood.changed", "data": data, "subject": subject, "notify": false});
    for batch in events.into_iter().map(event).collect::<Vec<_>>().chunks(100) {
        app.admin.post("/v1/admin/events/batch", json!({"events": batch})).await;
    }
    app.settle().await;
}

#[tokio::test]
async fn every_selector_narrows_and_they_combine() {
    let app = feed_app().await;
    app.publish("not a feed event").await;
    let subject = json!({"parcel_ids": [PARCEL], "geometry": square(21.0, 52.0, 0.01), "label": "ul. Łódzka 5, Warszawa", "keys": ["a,b"]});
    let street =
        app.detect_with(json!({"data": "street", "subject": subject, "occurred_at": "2001-02-03T04:05:06Z"})).await;
    let between = app.service.now();
    app.detect("village", json!({"parcel_ids": ["060206_2.0001.7"], "geometry": point(22.7, 50.7), "label": "Goraj"}))
        .await;
    let city = json!({"gmina_teryts": ["1465011"], "whole_gmina": true, "label": "Warszawa", "geometry": square(20.8, 51.9, 0.5)});
    app.detect_with(json!({"type": "mpzp.changed", "data": "city", "subject": city})).await;

    for (query, expected) in [
        ("", &["city", "village", "street"][..]),
        (&format!("id={street}"), &["street"]),
        (&format!("id={street}&q=goraj"), &[]),
        (&format!("id={PARCEL}"), &["city", "street"]),
        (&format!("parcel_ids={PARCEL},%20060206_2.0001.7&types=flood.changed"), &["village", "street"]),
        ("gmina_teryt=146501_1", &["city", "street"]),
        ("gmina_teryt=1465028", &["city"]),
        ("key=a,b", &["street"]),
        ("key=a", &[]),
        ("point=21.01,+52.005", &["city", "street"]),
        ("area=22,50,23,51", &["village"]),
        ("area=-180,-90,180,90", &["city", "village", "street"]),
        ("q=WARSZAWA+lodzka", &["street"]),
        ("q=%C5%82%C3%B3dzka", &["street"]),
        ("types=mpzp.changed,+flood.changed&q=warszawa", &["city", "street"]),
        (&format!("since={between}"), &["city", "village"]),
        (&format!("until={between}"), &["street"]),
        ("until=2002-01-01T00:00:00%2B01:00", &[]),
        ("until=2002-01-01T00:00:00+01:00", &[]),
    ] {
        assert_eq!(found(&app.api, query).await, expected, "{query}");
    }
    let triangle = json!({"type": "Polygon", "coordinates": [[[20.9, 52.3], [23, 52.3], [23, 50]]]});
    for (body, expected) in [
        (json!({"area": triangle, "types": ["flood.changed"]}), "village"),
        (json!({"area": [21, 52, 22, 53], "point": [21.2, 52.2], "parcel_ids": [PARCEL]}), "city"),
    ] {
        assert_eq!(each(&app.api.post("/v1/events/query", body).await, "data"), [expected]);
    }
    let event = app.api.get(&format!("/v1/events?id={street}")).await[0].take();
    assert_has(
        &event,
        json!({"id": street, "type": "flood.changed", "timestamp": "2001-02-03T04:05:06Z", "subject": subject}),
    );
    let moment = text(&event["detected_at"]);
    assert_eq!(found(&app.api, &format!("since={moment}&until={moment}")).await, ["street"]);
}

#[tokio::test]
async fn a_selector_that_cannot_be_read_is_refused_and_costs_nothing() {
    let app = feed_app().await;
    app.detect("there", json!({"keys": ["k"]})).await;
    for (query, code, words) in [
        ("parcel_id=1", "invalid_request", "parcel_id"),
        ("id=7", "invalid_request", "id"),
        ("parcel_ids=", "invalid_request", "parcel_ids"),
        ("gmina_teryt=602062", "invalid_request", "leading zero"),
        ("key=", "invalid_request", "key"),
        ("point=21,5,52,1", "invalid_request", "decimal point"),
        ("point=NaN,52", "invalid_request", "point"),
        ("point=52,21", "invalid_geometry", "swapped"),
        ("area=22,52,21,53", "invalid_request", "area"),
        ("q=--", "invalid_request", "q"),
        ("types=flood", "unknown_event_type", "types"),
        ("types=invoice.paid", "invalid_request", "workspace type"),
        ("since=2026-02-30", "invalid_request", "since"),
        ("occurred_until=1.12.2026", "invalid_request", "occurred_until"),
        ("occurred_since=2026-01-02&occurred_until=2026-01-01", "invalid_request", "occurred_until"),
        ("since=2026-01-01T00:00:00", "invalid_request", "offset"),
        ("since=2026-01-02T00:00:00Z&until=2026-01-01T00:00:00Z", "invalid_request", "until"),
    ] {
        let detail = app.api.call("GET", &format!("/v1/events?{query}"), "").await.assert_refused(400, code);
        assert!(detail.contains(words), "{query}: {detail}");
    }
    assert_eq!(app.api.get("/v1/usage").await["events_read"], 0);
}

#[tokio::test]
async fn selectors_that_rarely_agree_page_to_every_match() {
    let app = feed_app().await;
    let subject = |n: u32| match n {
        _ if n.is_multiple_of(400) => json!({"keys": ["k"], "label": "word"}),
        _ if n.is_multiple_of(2) => json!({"keys": ["k"]}),
        _ => json!({"label": "word"}),
    };
    import(&app, (0..=1200).map(|n| (json!(n), subject(n)))).await;
    assert_eq!(sorted(found(&app.api, "key=k&q=word").await), [0, 400, 800, 1200]);
    assert_eq!(sorted(found(&app.api, "key=k").await), Vec::from_iter((0..=1200).step_by(2)));
}

#[tokio::test]
async fn a_page_of_large_events_ends_early() {
    let app = feed_app().await;
    for _ in 0..20 {
        app.detect(&"x".repeat(250_000), json!({"keys": ["k"]})).await;
    }
    let first = app.api.call("GET", "/v1/events", "").await;
    assert!(first.body.len() <= 4 * 1024 * 1024 && first.json()["next_offset"].is_string());
    assert_eq!(app.api.get("/v1/usage").await["events_read"], each(&first.result(), "id").len());
    assert_eq!(found(&app.api, "").await.len(), 20);
}

#[tokio::test]
async fn a_page_is_cut_at_the_limit_which_holds_under_racing_reads_and_renews_monthly() {
    let app = feed_app().await;
    import(&app, (0..3).map(|n| (json!(n), json!({"keys": ["k"]})))).await;
    // Keeps the test clear of a month's end.
    app.advance_to(&json!("2100-01-15T00:00:00Z")).await;
    app.plan(json!({"event_read_limit": 7})).await;
    let replies = join_all((0..6).map(|_| app.api.call("GET", "/v1/events", ""))).await;
    let (read, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert_eq!(sorted(read.iter().map(|reply| json!(each(&reply.result(), "id").len())).collect()), [1, 3, 3]);
    refused[0].assert_refused(402, "read_limit_exceeded");
    let usage = app.api.get("/v1/usage").await;
    assert_has(
        &usage,
        json!({"period": "2100-01", "events_read": 7, "event_read_limit": 7, "watch_items": 0, "watch_item_limit": null}),
    );
    assert_eq!(app.admin.get("/v1/admin/usage").await[0], usage);

    app.advance(20 * DAY).await;
    for _ in 0..2 {
        app.api.idempotent("k").post("/v1/events/query", json!({})).await;
    }
    assert_has(&app.api.get("/v1/usage").await, json!({"period": "2100-02", "events_read": 3}));
}

#[tokio::test]
async fn test_mode_has_its_own_history_which_is_free() {
    let app = feed_app().await;
    let live = app.detect("live", json!({"keys": ["k"]})).await;
    app.detect_with(json!({"data": "test", "subject": {"keys": ["k"]}, "mode": "test"})).await;
    assert_eq!(found(&app.api, "key=k").await, ["live"]);
    app.plan(json!({"event_read_limit": 0})).await;
    let sandbox = app.sandbox().await;
    assert_eq!(found(&sandbox, "").await, ["test"]);
    assert_eq!(found(&sandbox, &format!("id={live}")).await, NONE);
    assert_eq!(app.api.get("/v1/usage").await["events_read"], 1);
}

#[tokio::test]
async fn history_and_its_dedupe_keys_are_kept_for_good_unless_the_settings_say_otherwise() {
    let app = feed_app().await;
    let row = json!({"data": "old", "subject": {"keys": ["k"]}, "dedupe_key": "row-1"});
    let id = app.detect_with(row.clone()).await;
    app.advance(1000 * DAY).await;
    assert_eq!(app.detect_with(row).await, id);
    app.detect("new", json!({"keys": ["k"]})).await;
    assert_eq!(found(&app.api, "key=k").await, ["new", "old"]);
    app.admin.patch("/v1/admin/settings", json!({"retention": {"history_days": 30}})).await;
    assert_eq!(found(&app.api, "key=k").await, ["new"]);
}
