//! `/v1/webhook-metrics`.

use super::support::*;

#[tokio::test]
async fn within_a_minute_the_metrics_agree_with_the_deliveries_of_the_last_week() {
    let app = App::start().await;
    let metrics = async |query: &str| {
        app.advance(MINUTE).await;
        app.api.get(&format!("/v1/webhook-metrics{query}")).await
    };
    assert_has(&metrics("").await, json!({"total": 0, "by_status": {}, "success_rate": null, "series": []}));

    let (_, endpoint) = app.subscribe(&[200, 400, 200]).await;
    app.subscribe(&[]).await;
    app.publish("delivered").await;
    app.advance(2 * HOUR).await;
    app.publish("failed").await;
    let failed = app.latest(&endpoint).await;
    app.publish("held").await;
    let all = metrics("").await;
    assert_has(
        &all,
        json!({"total": 6, "by_status": {"delivered": 4, "failed": 1, "pending": 1},
        "by_error_code": {"http_error": 1}, "success_rate": 0.8}),
    );
    assert_eq!(all["series"][0]["total"], 2);
    assert!(all["latency_ms"]["p50"].as_u64().unwrap() <= all["latency_ms"]["p95"].as_u64().unwrap());

    app.api.post(&under(&failed, "retry"), json!({})).await;
    app.api.delete(&path(&endpoint)).await;
    let own = metrics(&format!("?subscription_id={}", text(&endpoint["id"]))).await;
    assert_has(&own, json!({"by_status": {"delivered": 1, "cancelled": 2}, "by_error_code": {"endpoint_deleted": 2}}));

    app.advance(7 * DAY - HOUR).await;
    assert_eq!(metrics("").await["total"], 4);
    app.advance(HOUR).await;
    assert_eq!(metrics("").await["total"], 0);
}
