//! What a request reads does not grow with rows that are no part of its answer.

use super::support::*;

/// The answer, and its read units. The least of three, since the repair job's reads come and go.
async fn metered(app: &App, path: &str) -> (Value, f64) {
    let mut least = f64::MAX;
    for _ in 0..3 {
        app.meter.start();
        app.api.get(path).await;
        least = least.min(app.meter.stop().read_units);
    }
    (app.api.get(path).await, least)
}

async fn subscribe_many(app: &App, count: usize, event_type: &str) -> Vec<Value> {
    app.plan(json!({"endpoint_limit": null})).await;
    let mut endpoints = Vec::new();
    for _ in 0..count {
        endpoints.push(app.subscribe_with(&app.api, json!({"events": [event_type]}), &[]).await.1);
    }
    endpoints
}

#[tokio::test]
async fn a_watchlist_reads_neither_every_source_nor_every_endpoint() {
    let app = App::start().await;
    listen(&app, &[]).await;
    app.offers("a", json!([observation("tv", 300)])).await;
    app.offers("z", json!([observation("tv", 280)])).await;
    let watchlist = app.watchlist(json!({})).await.result();
    let mut readings = Vec::new();
    for round in 0..2 {
        subscribe_many(&app, 110, "invoice.paid").await;
        for shop in 0..40 {
            app.begin_offers(&format!("m-{round}-{shop}"), json!([observation("radio", 1)]), json!({})).await;
        }
        app.settle().await;
        readings.push(metered(&app, &path(&watchlist)).await);
    }
    assert_has(&readings[0].0, json!({"source_id": "z", "problem": null}));
    assert_eq!(readings[0], readings[1]);
}

#[tokio::test]
async fn an_endpoints_failures_are_listed_without_reading_the_others() {
    let app = App::start().await;
    app.admin.patch("/v1/admin/settings", json!({"subscription_policy": {"first_wait_seconds": 3600}})).await;
    let (_, own) = app.subscribe(&[400]).await;
    let failed = format!("/v1/webhook-deliveries?status=failed&subscription_id={}", text(&own["id"]));
    app.publish(0).await;
    let (alone, units_alone) = metered(&app, &failed).await;
    for _ in 0..40 {
        app.subscribe(&[400]).await;
    }
    app.publish(1).await;
    assert_eq!(app.api.all("/v1/webhook-deliveries?status=failed").await.len(), 41);
    let (among_others, units) = metered(&app, &failed).await;
    assert_eq!((among_others.as_array().unwrap().len(), &among_others), (1, &alone));
    // Each of the others' deliveries would be a unit.
    assert!(units < units_alone + 20.0, "{units_alone} and {units}");
}

#[tokio::test]
async fn an_events_delivery_to_one_endpoint_is_found_without_reading_the_others() {
    let app = App::start().await;
    let endpoints = subscribe_many(&app, 30, "invoice.paid").await;
    let event = app.publish(0).await;
    let query = format!("event_id={event}&subscription_id={}", text(&endpoints[7]["id"]));
    let (found, units) = metered(&app, &format!("/v1/webhook-deliveries?{query}")).await;
    assert_eq!(found, json!(app.deliveries(&endpoints[7]).await));
    // The deliveries have 24 shards.
    assert!(units < 12.0, "{units}");
}

#[tokio::test]
async fn a_busy_endpoints_metrics_are_exact_and_cheap_among_too_many_endpoints_to_itemise() {
    let app = App::start().await;
    let metrics_of = |endpoint: &Value| format!("/v1/webhook-metrics?subscription_id={}", text(&endpoint["id"]));
    for name in ["news.posted", "link.checked"] {
        app.admin
            .call("PUT", &format!("/v1/admin/event-types/{name}"), json!({"audience": "workspace"}))
            .await
            .result();
    }
    let (_, busy) = app.subscribe_with(&app.api, json!({"events": ["invoice.paid", "news.posted"]}), &[]).await;
    app.subscribe_with(&app.api, json!({"events": ["link.checked"]}), &[500]).await;
    let crowd = subscribe_many(&app, 210, "news.posted").await;
    let broadcast = async || app.publish_with(json!({"type": "news.posted"})).await;
    // All of it then falls in one hour.
    app.advance((app.store.now().floor(HOUR) + HOUR + SECOND).since(app.store.now())).await;
    // In this period the crowd comes first, and leaves the busy one no place.
    broadcast().await;
    app.publish_many(20).await;
    // In this one it is busy before the crowd comes.
    app.advance(MINUTE).await;
    app.publish_many(600).await;
    broadcast().await;
    // A retry is a late change, which has its period and all earlier ones counted.
    app.advance(MINUTE).await;
    app.publish_with(json!({"type": "link.checked"})).await;
    for _ in 0..3 {
        app.advance(MINUTE).await;
    }
    // This one comes after the last summary.
    broadcast().await;

    let (metrics, units) = metered(&app, &metrics_of(&busy)).await;
    assert_has(&metrics, json!({"total": 623, "by_status": {"delivered": 623}}));
    assert!(units < 300.0, "{units}");
    assert_eq!(app.api.get(&metrics_of(&crowd[209])).await["total"], 3);
}
