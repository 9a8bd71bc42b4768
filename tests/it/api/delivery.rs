use watchpost_domain::time::SECOND;
use watchpost_tests::app::App;
use watchpost_tests::client::text;

#[tokio::test]
async fn a_failed_attempt_is_retried_signed_after_a_restart() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500, 200]).await;
    app.publish("paid").await;
    let app = app.restart().await;
    app.advance(37 * SECOND).await;
    assert_eq!(hook.data(), ["paid", "paid"]);
    assert!(hook.received()[1].is_signed_with(&text(&endpoint["secret"])));
    assert_eq!(app.deliveries(&endpoint).await[0]["status"], "delivered");
}
