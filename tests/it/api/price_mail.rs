//! What a price mail says, and stopping it.

use super::support::*;

fn by_mail(address: &str) -> Value {
    json!({"channel": "email", "email": address})
}

fn token_of(mail: &Value) -> String {
    text(&mail["unsubscribe_url"]).strip_prefix("https://hooks.example/dashboard/unsubscribe?token=").unwrap().into()
}

#[tokio::test]
async fn unsubscribing_pauses_that_address_in_that_workspace_alone() {
    let app = App::start().await;
    let (hook, ..) = bridge(&app, &[]).await;
    let other = app.workspace("other", json!({})).await;
    app.price(300).await;
    let never = |address| merged(tv_below_250(), merged(by_mail(address), json!({"target_price": 1})));
    app.watchlist(merged(by_mail("ann@example.com"), json!({"language": "fi"}))).await.result();
    app.api.post("/v1/watchlists", never("Ann@Example.com")).await;
    app.api.post("/v1/watchlists", never("bob@example.com")).await;
    other.post("/v1/watchlists", never("ann@example.com")).await;
    app.price(200).await;

    let mail = &hook.data()[0];
    assert_has(&mail["data"], json!({"language": "fi", "workspace_id": "acme", "price": "200"}));
    assert_eq!(app.service.unsubscribe_language(&token_of(mail)).await.unwrap().to_string(), "fi");
    assert!(app.service.unsubscribe("0123").await.is_err());
    app.service.unsubscribe(&token_of(mail)).await.unwrap();
    assert_eq!(each(&app.api.all("/v1/watchlists").await, "enabled"), [true, false, false]);
    assert_eq!(each(&other.all("/v1/watchlists").await, "enabled"), [true]);
}

#[tokio::test]
async fn no_import_mails_an_address_that_has_unsubscribed_until_it_is_asked_for_again() {
    let app = App::start().await;
    let (hook, ..) = bridge(&app, &[]).await;
    app.price(300).await;
    let original = app.watchlist(by_mail("ann@example.com")).await.result();
    app.price(200).await;
    let token = token_of(&hook.data()[0]);
    let import = async |rows: &[(&str, u32)]| {
        let row =
            |(to, target): &(&str, u32)| merged(tv_below_250(), merged(by_mail(to), json!({"target_price": target})));
        let batch = json!({"watchlists": Vec::from_iter(rows.iter().map(row)), "skip_existing": true});
        each(&each(&app.api.post("/v1/watchlists/batch", batch).await, "error"), "code")
    };

    app.service.unsubscribe(&token).await.unwrap();
    let codes = import(&[("ann@example.com", 250), ("Ann@Example.com", 240), ("bob@example.com", 240)]).await;
    assert_eq!(json!(codes), json!([null, "unsubscribed", null]));
    app.price(100).await;
    assert_eq!(each(&hook.data()[1..], "to"), ["bob@example.com"]);

    app.enable(&original, true).await;
    assert_eq!(json!(import(&[("ann@example.com", 230), ("ann@example.com", 220)]).await), json!([null, null]));

    app.service.unsubscribe(&token).await.unwrap();
    app.api.delete(&path(&original)).await;
    assert_eq!(import(&[("ann@example.com", 250)]).await, ["unsubscribed"]);
    app.watchlist(by_mail("ann@example.com")).await.result();
    assert_eq!(import(&[("ann@example.com", 210)]).await, [Value::Null]);
}

#[tokio::test]
async fn pausing_or_deleting_cancels_unsent_mail_and_resuming_asks_for_it_afresh() {
    let app = App::start().await;
    let (hook, _, operator) = bridge(&app, &[500, 500, 500, 200]).await;
    app.offers("a", json!([{"price": 300}])).await;
    let paused = app.watchlist(by_mail("ann@example.com")).await.result();
    let drop = json!({"condition": "percent_drop", "percent": 10, "target_price": null});
    let deleted = app.watchlist(merged(by_mail("bob@example.com"), drop)).await.result();
    // Bob's two crossings are tied to different sources, so both of his mails wait.
    app.offers("a", json!([{"price": 200}])).await;
    app.offers("b", json!([{"price": 100}])).await;
    app.enable(&paused, false).await;
    app.api.delete(&path(&deleted)).await;
    app.enable(&paused, true).await;
    app.advance(HOUR).await;
    assert_eq!(each(&operator.all("/v1/webhook-deliveries").await, "last_error_code"), ["watchlist_stopped"; 3]);
    assert_eq!(hook.received().len(), 3);

    app.offers("b", json!([{"price": 99}])).await;
    assert_eq!(each(&hook.data()[3..], "to"), ["ann@example.com"]);
}

#[tokio::test]
async fn a_mail_that_the_bridge_refused_can_be_retried_by_hand() {
    let app = App::start().await;
    let (hook, _, operator) = bridge(&app, &[422, 200]).await;
    app.price(300).await;
    app.watchlist(by_mail("ann@example.com")).await.result();
    app.price(200).await;
    operator.post(&under(&operator.all("/v1/webhook-deliveries").await[0], "retry"), json!({})).await;
    app.settle().await;
    assert_eq!(hook.received().len(), 2);
}
