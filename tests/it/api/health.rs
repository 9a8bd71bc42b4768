//! Who is failing, and the health of the whole.

use super::support::*;

const INCIDENTS: &str = "/v1/admin/incidents";
const HEALTH: &str = "/v1/admin/health";

/// Once repair has come to all that was published.
async fn checked_health(app: &App) -> Value {
    app.advance(3 * MINUTE).await;
    app.advance(MINUTE).await;
    app.admin.get(HEALTH).await
}

fn exactly(count: u64) -> Value {
    json!({"count": count, "accuracy": "exact"})
}

#[tokio::test]
async fn an_incident_is_listed_until_it_is_resolved_or_its_endpoint_or_workspace_is_deleted() {
    let app = App::start().await;
    let (hook, mended) = app.subscribe(&[400]).await;
    app.publish(1).await;
    let (_, deleted) = app.subscribe(&[400]).await;
    let (_, healthy) = app.subscribe(&[]).await;
    app.publish(2).await;
    let other = app.workspace("other", json!({})).await;
    let (_, erased) = app.subscribe_with(&other, json!({}), &[400]).await;
    app.publish_with(json!({"workspace_id": "other"})).await;

    let page = app.admin.call("GET", &format!("{INCIDENTS}?limit=2"), "").await.json();
    let rest = app.admin.get(&format!("{INCIDENTS}?offset={}", text(&page["next_offset"]))).await;
    assert_eq!(each(&page["result"], "endpoint_id"), each(&[&erased, &deleted], "id"));
    let incident = app.read(&mended).await["incident"].take();
    let shown = json!({"id": incident["id"], "opened_at": incident["opened_at"], "status": "open", "mode": "live",
        "workspace_id": "acme", "endpoint_id": mended["id"], "last_error_code": "http_error",
        "last_http_status": 400, "last_error_detail": null});
    assert_has(&rest[0], shown);
    assert!(hook.url.starts_with(&format!("https://{}/", text(&rest[0]["host"]))));
    assert_eq!(each(&[app.read(&mended).await, app.read(&healthy).await], "healthy"), [false, true]);

    app.api.post(&under(&mended, "incidents/acknowledge"), json!({"incident_id": incident["id"]})).await;
    app.api.delete(&path(&deleted)).await;
    app.admin.delete("/v1/admin/workspaces/other").await;
    assert_eq!(each(&app.admin.all(INCIDENTS).await, "status"), ["acknowledged"]);
    hook.answer(&[200]);
    app.send_test(&mended).await;
    assert_eq!(app.admin.all(INCIDENTS).await, NONE);
    assert_eq!(app.read(&mended).await["healthy"], true);
    assert_eq!(checked_health(&app).await["incidents"], exactly(0));

    let operator = async |scope| {
        app.admin.with_key(&text(&app.admin.post("/v1/admin/keys", json!({"scopes": [scope]})).await["key"]))
    };
    let reader = operator("read").await;
    let publisher = operator("publish").await;
    for route in [INCIDENTS, HEALTH, "/v1/admin/failures"] {
        reader.get(route).await;
        for client in [&app.api, &publisher] {
            client.call("GET", route, "").await.assert_refused(403, "insufficient_scope");
        }
    }
}

#[tokio::test]
async fn an_endpoint_that_refuses_many_events_and_takes_others_is_named_though_it_has_no_incident() {
    let app = App::start().await;
    let (worst_hook, worst) = app.subscribe(&[]).await;
    let (hook, other) = app.subscribe(&[]).await;
    app.subscribe(&[]).await;
    app.publish_many(12).await;
    worst_hook.answer(&[400]);
    hook.answer(&[422, 200]);
    app.publish_many(4).await;
    let last = app.publish(1).await;
    assert_eq!(app.admin.all(INCIDENTS).await, NONE);

    let failures = async || app.admin.get("/v1/admin/failures").await["endpoints"].take();
    let listed = failures().await;
    assert_eq!(each(&listed, "endpoint_id"), each(&[worst, other], "id"));
    assert_has(
        &listed[0],
        json!({"workspace_id": "acme", "failed": 5, "last_http_status": 400, "last_event_id": last}),
    );
    assert_has(&listed[1], json!({"failed": 1, "last_http_status": 422}));
    app.advance(DAY + MINUTE).await;
    assert_eq!(failures().await, json!([]));
}

#[tokio::test]
async fn the_traffic_counts_each_live_event_once_and_leaves_the_hour_and_then_the_day() {
    let app = App::start().await;
    app.subscribe(&[]).await;
    app.subscribe(&[400]).await;
    app.subscribe_with(&app.sandbox().await, json!({}), &[]).await;
    app.publish("fails, and starts a cooldown").await;
    app.publish_many(600).await;
    app.publish_with(json!({"mode": "test"})).await;
    // The notice of the incident is an event too.
    let traffic =
        json!({"events": 602, "deliveries": 1202, "delivered": 601, "failed": 1, "delayed": 600, "accuracy": "exact"});
    let health = checked_health(&app).await;
    assert_has(&health["last_hour"], traffic.clone());
    assert_eq!(health["given_up_last_hour"], exactly(1));
    assert_has(&health["waiting"], exactly(600));

    let app = app.restart().await;
    app.admin.post("/v1/admin/repair", json!({})).await;
    app.advance(2 * HOUR).await;
    let health = checked_health(&app).await;
    assert_has(&health["last_day"], traffic);
    assert_eq!(health["last_hour"]["events"], 0);
    assert_eq!(health["hours"].as_array().unwrap().iter().filter_map(|hour| hour["events"].as_u64()).sum::<u64>(), 602);
    assert!(health["given_up_last_hour"]["count"].as_u64() < health["given_up_last_day"]["count"].as_u64());
    app.advance(DAY).await;
    assert_eq!(app.admin.get(HEALTH).await["last_day"]["events"], 0);
}

#[tokio::test]
async fn deliveries_to_watches_are_counted_whoever_made_them() {
    let app = feed_app().await;
    app.watch(json!([{"key": "few"}]), &[]).await;
    app.detect("small", json!({"keys": ["few"]})).await;
    assert_has(&checked_health(&app).await["last_hour"], json!({"delivered": 1, "accuracy": "exact"}));

    app.plan(json!({"endpoint_limit": 100})).await;
    for _ in 0..45 {
        app.watch(json!([{"key": "many"}]), &[]).await;
    }
    app.detect("large", json!({"keys": ["many"]})).await;
    assert_has(&checked_health(&app).await["last_hour"], json!({"events": 2, "delivered": 46, "accuracy": "about"}));
}

#[tokio::test]
async fn a_retry_without_an_incident_is_in_the_backlog_until_it_succeeds() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    hook.reply([with_retry_after(503, "3600")]);
    app.publish("waits").await;
    let waiting = app.latest(&endpoint).await;
    hook.answer(&[200]);
    app.publish("arrives").await;
    let health = checked_health(&app).await;
    assert_eq!(health["incidents"], exactly(0));
    assert_eq!(health["waiting"], merged(exactly(1), json!({"oldest_at": waiting["created_at"]})));

    app.advance(HOUR).await;
    assert_eq!(checked_health(&app).await["waiting"], merged(exactly(0), json!({"oldest_at": null})));
}

#[tokio::test]
async fn a_source_is_late_in_the_last_tenth_of_its_life_and_until_it_is_replaced() {
    let app = App::start().await;
    app.price(300).await;
    let late_after = async |time| {
        app.advance(time).await;
        let health = app.admin.get(HEALTH).await;
        json!([health["expiring_sources"], health["expired_sources"], each(&health["late_sources"], "id")])
    };
    assert_eq!(late_after(21 * HOUR).await, json!([0, 0, []]));
    assert_eq!(late_after(HOUR).await, json!([1, 0, ["shop"]]));
    assert_eq!(late_after(3 * HOUR).await, json!([0, 1, ["shop"]]));
    app.price(200).await;
    assert_eq!(late_after(HOUR).await, json!([0, 0, []]));
}

#[tokio::test]
async fn figures_that_nothing_keeps_up_to_date_are_marked_as_stale() {
    let app = App::start().await;
    assert_has(&app.admin.get(HEALTH).await, json!({"is_stale": false, "incidents": exactly(0)}));
    app.workers.stop().await;
    app.workers.clock.advance(601).unwrap();
    assert_eq!(app.admin.get(HEALTH).await["is_stale"], true);
}
