//! `watchpost.delivery.failed`.

use super::support::*;

const FAILED: &str = "watchpost.delivery.failed";

async fn listening(app: &App, client: &Client, statuses: &[u16]) -> Hook {
    app.subscribe_with(client, json!({"events": [FAILED]}), statuses).await.0
}

#[tokio::test]
async fn each_ending_is_told_once_to_the_workspace_and_the_operator_but_not_to_a_star() {
    let app = App::start().await;
    let own = listening(&app, &app.api, &[]).await;
    let operators = listening(&app, &app.client("operator", json!({"mode": "live"})).await, &[]).await;
    let strangers = listening(&app, &app.workspace("other", json!({})).await, &[]).await;
    let (everything, _) = app.subscribe_with(&app.api, json!({"events": ["*"]}), &[]).await;
    let (_, endpoint) = app.subscribe(&[500, 400]).await;
    let event = app.publish(1).await;
    assert_eq!(own.data(), NONE);
    app.advance(MINUTE).await;
    let delivery = app.latest(&endpoint).await;
    let told = json!({"delivery_id": delivery["id"], "event_id": event, "endpoint_id": endpoint["id"],
        "workspace_id": "acme", "error_code": "http_error"});
    assert_eq!([own.data(), operators.data()], [[told.clone()], [told.clone()]]);

    app.api.post(&under(&delivery, "retry"), json!({})).await;
    app.advance(2 * HOUR).await;
    assert_eq!(own.data(), [told.clone(), told]);
    assert_eq!((strangers.data(), everything.data()), (vec![], vec![json!(1)]));
}

#[tokio::test]
async fn a_backlog_that_runs_out_of_time_is_told_delivery_by_delivery() {
    let app = App::start().await;
    let told = listening(&app, &app.api, &[]).await;
    let (_, endpoint) = app.subscribe(&[500]).await;
    app.publish_many(12).await;
    app.enable(&endpoint, false).await;
    app.advance(4 * DAY).await;
    assert_eq!(sorted(each(&told.data(), "delivery_id")), sorted(each(&app.deliveries(&endpoint).await, "id")));
    assert_eq!(each(&told.data(), "error_code"), ["deadline_exceeded"; 12]);
}

#[tokio::test]
async fn nothing_is_published_unasked_or_about_a_notice() {
    let (app, table) = recorded_app().await;
    let (_, endpoint) = app.subscribe(&[400]).await;
    app.publish(1).await;
    assert!(!table.ever_held(FAILED));

    let told = listening(&app, &app.api, &[]).await;
    let refusing = listening(&app, &app.api, &[400]).await;
    app.enable(&endpoint, true).await;
    app.publish(2).await;
    assert_eq!(refusing.received().len(), 1);
    assert_eq!(each(&told.data(), "endpoint_id"), [endpoint["id"].clone()]);
}
