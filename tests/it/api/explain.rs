//! Knowing that a watch works: names and labels, trying it on the past, and why an event did not come.

use super::support::*;

async fn explain(client: &Client, endpoint: &Value, event: &str) -> Reply {
    client.call("GET", &under(endpoint, &format!("explain?event_id={event}")), "").await
}

#[tokio::test]
async fn a_watch_has_a_name_and_its_delivery_says_where_and_for_which_item() {
    let app = feed_app().await;
    let (hook, watch, _) = app.watch(json!([{"key": "k", "label": " Łąka \"2\" "}]), &[]).await;
    assert_eq!(app.api.patch(&path(&watch), json!({"name": "Plots"})).await["name"], "Plots");
    app.api.patch(&path(&watch), json!({"add_items": [{"key": "other"}]})).await;
    assert_eq!(app.read(&watch).await["name"], "Plots");
    app.api.call("PATCH", &path(&watch), json!({"name": "two\nlines"})).await.assert_invalid("name");
    assert_eq!(app.api.patch(&path(&watch), json!({"name": null})).await["name"], Value::Null);

    let subject = json!({"keys": ["k"], "geometry": point(21.0, 52.0), "label": "Wola"});
    app.detect("small", subject.clone()).await;
    let parcels = Vec::from_iter((0..4000).map(|n| format!("146510_8.0502.{n}")));
    app.detect("large", merged(subject.clone(), json!({"parcel_ids": parcels}))).await;
    let summary = json!({"label": "Wola", "bbox": [21.0, 52.0, 21.0, 52.0], "truncated": true});
    assert_eq!(each(&bodies(&hook), "subject"), [subject, summary]);
    assert_eq!(
        bodies(&hook)[0]["matched"],
        json!([{"id": watch["items"][0]["id"], "key": "k", "label": "Łąka \"2\""}])
    );
}

#[tokio::test]
async fn a_watch_is_tried_on_a_month_and_counting_costs_one_read() {
    let app = feed_app().await;
    for (time, key, name) in [
        ("2026-11-30T23:59:59Z", "k", "flood.changed"),
        ("2026-12-01T00:00:00Z", "k", "flood.changed"),
        ("2026-12-31T23:59:59.5Z", "k", "flood.changed"),
        ("2026-12-15T12:00:00Z", "other", "flood.changed"),
        ("2026-12-16T12:00:00Z", "k", "mpzp.changed"),
    ] {
        app.detect_with(json!({"type": name, "data": time, "occurred_at": time, "subject": {"keys": [key]}})).await;
    }
    let (_, watch, _) = app.watch(json!([{"key": "k", "types": ["flood.changed"]}]), &[]).await;
    let december = json!({"watch_id": watch["id"], "occurred_since": "2026-12-01", "occurred_until": "2026-12-31"});
    app.plan(json!({"event_read_limit": 4})).await;
    assert_eq!(app.api.post("/v1/events/count", december.clone()).await, json!({"count": 2, "capped": false}));
    let found = app.api.post("/v1/events/query", merged(december.clone(), json!({"offset": "0"}))).await;
    assert_eq!(each(&found, "data"), ["2026-12-31T23:59:59.5Z", "2026-12-01T00:00:00Z"]);
    let today = app.service.now().to_string()[..10].to_owned();
    assert_eq!(app.api.post("/v1/events/count", json!({"until": today})).await["count"], 5);
    app.api.call("POST", "/v1/events/count", &december).await.assert_refused(402, "read_limit_exceeded");

    let stranger = app.workspace("stranger", json!({"event_read_limit": null})).await;
    stranger.call("POST", "/v1/events/count", december).await.assert_refused(404, "not_found");
}

#[tokio::test]
async fn each_reason_is_as_things_stood_when_the_event_was_accepted() {
    let app = feed_app().await;
    let on_key = |key: &str| json!({"keys": [key]});
    let mut expected = vec![(app.detect("early", on_key("k")).await, "before_creation")];
    let (hook, watch, _) = app.watch(json!([{"key": "k"}, place(PARCEL)]), &[]).await;
    let endpoint =
        app.api.put(&under(&watch, "webhook"), json!({"url": hook.url, "filter": "event.data != 'dull'"})).await;
    expected.push((app.detect("news", on_key("k")).await, "queued"));
    expected.push((app.detect("news", on_key("later")).await, "no_item_matched"));
    expected.push((app.detect("news", json!({"geometry": point(21.05, 52.05)})).await, "no_item_matched"));
    expected.push((app.detect("dull", on_key("k")).await, "filtered_out"));
    expected.push((app.detect_with(json!({"subject": on_key("k"), "notify": false})).await, "not_notified"));
    expected.push((app.publish(1).await, "not_subscribed"));
    app.enable(&watch, false).await;
    expected.push((app.detect("news", on_key("k")).await, "paused"));
    app.enable(&watch, true).await;
    app.plan(json!({"watch_item_limit": 1})).await;
    expected.push((app.detect("news", on_key("k")).await, "suspended"));

    app.plan(json!({"watch_item_limit": null})).await;
    app.api.patch(&path(&watch), json!({"add_items": [{"key": "later"}]})).await;
    app.places(&[(PARCEL, square(21.0, 52.0, 0.1))]).await;
    let delivery = app.latest(&endpoint).await["id"].take();
    for (event, reason) in expected {
        let delivery = if reason == "queued" { &delivery } else { &Value::Null };
        assert_has(
            &explain(&app.api, &endpoint, &event).await.result(),
            json!({"reason": reason, "delivery_id": delivery}),
        );
    }
}

#[tokio::test]
async fn a_disabled_watch_and_a_subscription_are_explained_and_others_events_are_not() {
    let app = feed_app().await;
    let (_, _, webhook) = app.watch(json!([{"key": "k"}]), &[500; 20]).await;
    let (_, subscription) = app.subscribe_with(&app.api, json!({"events": ["incident.opened"]}), &[]).await;
    app.detect("first", json!({"keys": ["k"]})).await;
    for _ in 0..12 {
        app.advance(HOUR).await;
    }
    let skipped = app.detect("second", json!({"keys": ["k"]})).await;
    assert_eq!(explain(&app.api, &webhook, &skipped).await.result()["reason"], "disabled");
    for event in [skipped, app.publish(1).await] {
        assert_eq!(explain(&app.api, &subscription, &event).await.result()["reason"], "not_subscribed");
    }

    app.workspace("other", json!({})).await;
    let in_test_mode = app.detect_with(json!({"mode": "test", "subject": {"keys": ["k"]}})).await;
    for hidden in [app.publish_with(json!({"workspace_id": "other"})).await, in_test_mode] {
        explain(&app.api, &subscription, &hidden).await.assert_refused(404, "not_found");
    }
}
