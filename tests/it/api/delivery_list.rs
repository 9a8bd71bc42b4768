//! `/v1/webhook-deliveries`: filters, retention and manual retries.

use super::support::*;

async fn retry(app: &App, delivery: &Value) -> Reply {
    let reply = app.api.call("POST", &under(delivery, "retry"), "").await;
    app.settle().await;
    reply
}

#[tokio::test]
async fn filters_combine_and_each_pages_to_its_end() {
    let app = App::start().await;
    app.admin.patch("/v1/admin/settings", json!({"subscription_policy": {"first_wait_seconds": 3600}})).await;
    let (_, mixed) = app.subscribe(&[200, 500, 200, 400]).await;
    app.subscribe(&[]).await;
    let mut events = Vec::new();
    for n in 0..5 {
        events.push(app.publish(n).await);
    }
    let all = app.api.all("/v1/webhook-deliveries").await;
    assert!(all.len() == 10 && all.is_sorted_by(|a, b| time(&a["created_at"]) >= time(&b["created_at"])));
    let status = |name: &str| ("status", name.to_owned());
    let event = ("event_id", events[3].clone());
    let endpoint = ("subscription_id", text(&mixed["id"]));
    for (filters, size) in [
        (vec![], 10),
        (vec![status("delivered")], 7),
        (vec![status("pending")], 2),
        (vec![status("failed")], 1),
        (vec![status("cancelled")], 0),
        (vec![event.clone()], 2),
        (vec![endpoint.clone()], 5),
        (vec![endpoint.clone(), status("delivered")], 2),
        (vec![endpoint, event, status("failed")], 1),
    ] {
        let expected: Vec<_> =
            all.iter().filter(|row| filters.iter().all(|(field, value)| row[field] == *value)).cloned().collect();
        let query: String = filters.iter().map(|(field, value)| format!("&{field}={value}")).collect();
        let mut found = Vec::new();
        let mut offset = json!("");
        while let Some(from) = offset.as_str() {
            let page = app.api.call("GET", &format!("/v1/webhook-deliveries?limit=1&offset={from}{query}"), "").await;
            found.extend(page.result().as_array().unwrap().clone());
            offset = page.json()["next_offset"].take();
        }
        assert_eq!((found.len(), found), (size, expected), "{query}");
    }
}

#[tokio::test]
async fn a_page_has_at_most_a_hundred() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.publish_many(120).await;
    assert_eq!(sorted(hook.data()), Vec::from_iter(0..120));
    assert_eq!(each(&app.api.get("/v1/webhook-deliveries?limit=5000").await, "id").len(), 100);
    assert_eq!(app.deliveries(&endpoint).await.len(), 120);
}

#[tokio::test]
async fn a_delivery_is_kept_for_seven_days_after_it_ends_and_is_never_made_again() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500, 400]).await;
    app.publish(1).await;
    app.advance(2 * DAY).await;
    let delivery = app.latest(&endpoint).await;
    app.advance(7 * DAY - HOUR).await;
    assert_eq!(app.api.call("GET", &under(&delivery, "payload"), "").await.body, hook.received()[0].body);
    retry(&app, &delivery).await.assert_refused(409, "retry_limit");

    app.advance(2 * HOUR).await;
    app.admin.post("/v1/admin/repair", json!({})).await;
    app.advance(DAY).await;
    app.api.call("GET", &path(&delivery), "").await.assert_refused(404, "not_found");
    assert_eq!(app.api.all("/v1/webhook-deliveries?status=failed").await, NONE);
    assert_eq!((app.deliveries(&endpoint).await.len(), hook.received().len()), (0, 2));
}

#[tokio::test]
async fn a_stop_that_outlasts_a_deliverys_retention_does_not_send_it_again() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.publish(1).await;
    // In one jump, so that the repair job first meets the event when its delivery has expired.
    app.advance(8 * DAY).await;
    let app = app.restart().await;
    assert_eq!((app.deliveries(&endpoint).await.len(), hook.received().len()), (0, 1));
}

#[tokio::test]
async fn a_delivery_can_be_retried_three_times_with_the_same_body() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[400]).await;
    app.publish(1).await;
    let delivery = app.latest(&endpoint).await;
    for round in 1..=3 {
        let replies = join_all((0..3).map(|_| retry(&app, &delivery))).await;
        assert_eq!((count(&replies, 202), count(&replies, 409)), (1, 2));
        assert_eq!(hook.received().len(), round, "a retry waits for the cooldown");
        app.advance(16 * MINUTE).await;
        assert_has(
            &app.read(&delivery).await,
            json!({"status": "failed", "manual_retries": round, "attempts": round + 1}),
        );
    }
    retry(&app, &delivery).await.assert_refused(409, "retry_limit");
    assert!(hook.received().iter().all(|request| request.body == hook.received()[0].body));
    assert_eq!(each(&app.read(&delivery).await["attempt_history"], "http_status"), [400; 4]);
}

#[tokio::test]
async fn a_retry_is_refused_with_the_reason() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[200, 400]).await;
    app.publish("delivered").await;
    retry(&app, &app.latest(&endpoint).await).await.assert_refused(409, "not_failed");
    app.publish("failed").await;
    let failed = app.latest(&endpoint).await;
    app.enable(&endpoint, false).await;
    retry(&app, &failed).await.assert_refused(409, "endpoint_inactive");
    app.api.patch(&path(&endpoint), json!({"enabled": true, "events": ["*"]})).await;
    retry(&app, &failed).await.assert_refused(409, "endpoint_changed");
    app.api.delete(&path(&endpoint)).await;
    retry(&app, &failed).await.assert_refused(409, "endpoint_inactive");
    assert_eq!(app.read(&failed).await, failed);
}
