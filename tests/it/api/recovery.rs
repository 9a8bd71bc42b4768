//! `/v1/webhooks/{id}/recover`.

use super::support::*;

fn request(fields: Value) -> Value {
    merged(json!({"since": "2020-01-01T00:00:00+01:00", "include": ["failed", "missed"], "confirm": true}), fields)
}

/// Runs the job, and returns how many it queued and skipped.
async fn recover(app: &App, endpoint: &Value, fields: Value) -> [u64; 2] {
    let job = app.api.post(&under(endpoint, "recover"), request(fields)).await;
    app.settle().await;
    let job = app.api.get(&format!("/v1/jobs/{}", text(&job["job_id"]))).await;
    assert_eq!(job["status"], "done");
    ["queued", "skipped"].map(|field| job[field].as_u64().unwrap())
}

#[tokio::test]
async fn racing_recoveries_send_what_a_pause_skipped_once_and_nothing_else() {
    let app = App::start().await;
    app.publish("before its creation").await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.enable(&endpoint, false).await;
    app.publish("too old").await;
    app.advance(7 * DAY + HOUR).await;
    app.plan(json!({"expires_at": "2020-01-01T00:00:00Z"})).await;
    app.publish("suspended").await;
    app.plan(json!({"expires_at": null})).await;
    app.publish_many(5).await;
    let last = app.publish(5).await;
    app.enable(&endpoint, true).await;

    let jobs = join_all((0..3).map(|_| recover(&app, &endpoint, json!({})))).await;
    assert_eq!(jobs.iter().map(|[queued, _]| queued).sum::<u64>(), 6);
    assert_eq!(recover(&app, &endpoint, json!({})).await, [0, 0]);
    assert_eq!(sorted(hook.data()), Vec::from_iter(0..6));
    assert_eq!(each(&app.api.all(&format!("/v1/webhook-deliveries?event_id={last}")).await, "status"), ["delivered"]);
}

#[tokio::test]
async fn since_and_until_bound_what_is_taken() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.enable(&endpoint, false).await;
    let mut times = Vec::new();
    for data in ["early", "wanted", "late"] {
        times.push(app.service.now());
        app.publish(data).await;
    }
    app.enable(&endpoint, true).await;
    assert_eq!(recover(&app, &endpoint, json!({"include": ["failed"]})).await, [0, 0]);
    assert_eq!(recover(&app, &endpoint, json!({"since": times[1], "until": times[2]})).await, [1, 0]);
    assert_eq!(hook.data(), ["wanted"]);
}

#[tokio::test]
async fn what_a_change_cancelled_goes_to_the_new_url_if_it_still_matches() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[500]).await;
    let moved = app.receivers.hook(&[]);
    let event = app.publish("wanted").await;
    app.publish("filtered out").await;
    app.api.patch(&path(&endpoint), json!({"url": moved.url, "filter": "event.data == 'wanted'"})).await;
    assert_eq!(recover(&app, &endpoint, json!({})).await, [1, 1]);
    assert_eq!(recover(&app, &endpoint, json!({})).await[0], 0);
    assert_eq!(each(&bodies(&moved), "id"), [event]);
}

#[tokio::test]
async fn failed_deliveries_are_retried_under_the_rules_of_a_manual_retry() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[400]).await;
    app.publish(1).await;
    for expected in [[1, 0], [1, 0], [1, 0], [0, 1]] {
        app.enable(&endpoint, true).await;
        assert_eq!(recover(&app, &endpoint, json!({"include": ["failed"]})).await, expected);
    }
    assert_eq!(each(&app.deliveries(&endpoint).await, "manual_retries"), [3]);
}

#[tokio::test]
async fn a_watch_recovers_only_for_items_that_it_had_then_and_still_has() {
    let app = feed_app().await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "kept"}, {"key": "removed"}]), &[]).await;
    app.enable(&watch, false).await;
    for key in ["kept", "removed", "added"] {
        app.detect(key, json!({"keys": [key]})).await;
    }
    let edit = json!({"enabled": true, "add_items": [{"key": "added"}], "remove_items": [watch["items"][1]["id"]]});
    app.api.patch(&path(&watch), edit).await;
    recover(&app, &endpoint, json!({})).await;
    assert_eq!(hook.data(), ["kept"]);
}

#[tokio::test]
async fn nothing_is_taken_from_a_source_version_that_is_no_longer_current() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.enable(&endpoint, false).await;
    for data in ["replaced", "current"] {
        let version = app.price(1).await;
        app.publish_with(json!({"data": data, "source": {"id": "shop", "version": version}})).await;
    }
    app.enable(&endpoint, true).await;
    assert_eq!(recover(&app, &endpoint, json!({})).await, [1, 1]);
    assert_eq!(hook.data(), ["current"]);
}

#[tokio::test]
async fn a_recovery_is_checked_first_and_its_job_is_private() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[]).await;
    let route = under(&endpoint, "recover");
    for (field, value) in [
        ("confirm", json!(false)),
        ("include", json!([])),
        ("include", json!(["all"])),
        ("since", json!("yesterday")),
        ("until", json!("2019-01-01T00:00:00Z")),
    ] {
        app.api.call("POST", &route, request(json!({field: value}))).await.assert_invalid(field);
    }
    let job = format!("/v1/jobs/{}", text(&app.api.post(&route, request(json!({}))).await["job_id"]));
    for stranger in [app.sandbox().await, app.workspace("other", json!({})).await, app.admin.clone()] {
        stranger.call("GET", &job, "").await.assert_refused(404, "not_found");
    }
    app.enable(&endpoint, false).await;
    app.api.call("POST", &route, request(json!({}))).await.assert_refused(409, "endpoint_inactive");
}

/// The documented way: from the endpoint's `missed_since`.
async fn recover_its_trouble(app: &App, endpoint: &Value) -> [u64; 2] {
    recover(app, endpoint, json!({"since": app.read(endpoint).await["missed_since"]})).await
}

#[tokio::test]
async fn a_recovery_from_missed_since_takes_in_what_caused_the_disabling() {
    let app = feed_app().await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "k"}]), &[503]).await;
    for data in ["first", "second"] {
        app.detect(data, json!({"keys": ["k"]})).await;
    }
    while app.read(&endpoint).await["status"] != "disabled" {
        app.advance(HOUR).await;
    }
    app.detect("skipped", json!({"keys": ["k"]})).await;
    app.advance(2 * DAY).await;
    assert_eq!(each(&app.deliveries(&endpoint).await, "status"), ["failed"; 2]);

    hook.answer(&[200]);
    let failures = hook.data().len();
    app.enable(&watch, true).await;
    assert_eq!(recover_its_trouble(&app, &endpoint).await, [3, 0]);
    assert_eq!(sorted(hook.data().split_off(failures)), ["first", "second", "skipped"]);
}

#[tokio::test]
async fn missed_since_is_the_pause_or_the_oldest_event_that_it_holds() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[200, 500]).await;
    app.publish("delivered").await;
    let before_the_pause = app.service.now();
    assert!(time(&app.enable(&endpoint, false).await["missed_since"]) > before_the_pause);

    app.enable(&endpoint, true).await;
    app.publish("waiting").await;
    assert_eq!(app.enable(&endpoint, false).await["missed_since"], app.latest(&endpoint).await["created_at"]);

    hook.answer(&[200, 500]);
    app.enable(&endpoint, true).await;
    let unanswered = hook.hold().await;
    app.admin
        .post("/v1/admin/events", json!({"type": "invoice.paid", "workspace_id": "acme", "data": "on the wire"}))
        .await;
    hook.wait_for(4).await;
    app.api.patch(&path(&endpoint), json!({"enabled": false})).await;
    drop(unanswered);
    app.settle().await;
    assert_eq!(app.read(&endpoint).await["missed_since"], app.latest(&endpoint).await["created_at"]);
}

#[tokio::test]
async fn what_was_rejected_before_the_incident_opened_is_recovered_with_it() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[400, 200]).await;
    app.publish("an earlier trouble").await;
    app.advance(HOUR).await;
    app.publish_many(10).await;
    app.advance(2 * SECOND).await;
    hook.answer(&[404]);
    app.publish("rejected while it still counted as healthy").await;
    app.advance(2 * MINUTE).await;
    assert_eq!(app.read(&endpoint).await["incident"]["status"], "resolved");
    app.publish("opens the incident").await;

    hook.answer(&[200]);
    app.enable(&endpoint, true).await;
    assert_eq!(recover_its_trouble(&app, &endpoint).await, [3, 0]);
    assert_eq!(
        sorted(hook.data().split_off(13)),
        ["an earlier trouble", "opens the incident", "rejected while it still counted as healthy"]
    );

    hook.answer(&[404]);
    app.advance(HOUR).await;
    app.publish("nothing older is undelivered").await;
    assert_eq!(app.read(&endpoint).await["missed_since"], app.latest(&endpoint).await["created_at"]);
}

#[tokio::test]
async fn correcting_a_url_strands_nothing_however_often_it_takes() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[404]).await;
    let events = [app.publish("failed").await, app.publish("held").await];
    let [wrong_too, right] = [404, 200].map(|status| app.receivers.hook(&[status]));
    for hook in [&wrong_too, &right] {
        app.api.patch(&path(&endpoint), json!({"url": hook.url})).await;
        assert_eq!(recover_its_trouble(&app, &endpoint).await, [2, 0]);
    }
    assert_eq!(recover_its_trouble(&app, &endpoint).await, [0, 0]);
    assert_eq!(sorted(each(&bodies(&right), "id")), events);
}
