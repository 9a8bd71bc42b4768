//! What the receiver of a `svix` endpoint gets, and when.

use watchpost_domain::attempt::{self, ErrorCode};

use super::*;

#[tokio::test]
async fn one_event_reaches_each_endpoint_in_its_own_profile() {
    let app = App::start().await;
    let (native, subscription) = app.subscribe(&[404]).await;
    let hook = app.receivers.hook(&[404, 200]);
    app.admin.svix("POST", "/app/acme/endpoint", json!({"url": hook.url, "uid": "main"})).await;
    let payload = r#"{"b": 1.50,  "a": "\u0141"}"#;
    let message = format!(r#"{{"eventType": "invoice.paid", "payload": {payload}}}"#);
    let sent = app.admin.call("POST", "/api/v1/app/acme/msg", message).await.json();
    app.advance(7 * SECOND).await;

    let secret = text(&app.admin.read("/app/acme/endpoint/main/secret").await["key"]);
    assert_eq!(hook.received().len(), 2);
    for request in hook.received() {
        assert_eq!((&request.body[..], request.header("svix-id")), (payload.as_bytes(), sent["id"].as_str()));
        assert!(request.is_signed_with(&secret) && request.header("x-webhook-delivery").is_none());
    }
    let [request] = &native.received()[..] else { panic!("a 404 is final for a native endpoint") };
    assert!(request.is_signed_with(&text(&subscription["secret"])) && request.header("svix-id").is_none());
    assert_has(&request.json(), json!({"type": "invoice.paid", "data": {"b": 1.5, "a": "Ł"}}));
    assert_eq!(app.latest(&subscription).await["status"], "failed");
}

#[tokio::test]
async fn every_failure_is_retried_on_the_schedule_whatever_the_receiver_asks() {
    let app = shop().await;
    let (hook, path) = endpoint(&app, json!({}), &[]).await;
    hook.reply([with_retry_after(410, "86400")]);
    let message = send(&app, json!({})).await;
    for (attempts, seconds) in (1..).zip([5, 300, 1800, 7200, 18_000, 36_000, 36_000]) {
        app.advance(SECOND * seconds * 3 / 5).await;
        assert_eq!(hook.received().len(), attempts);
        assert_eq!(each(&app.admin.rows(&format!("{path}/msg")).await, "statusText"), ["sending"]);
        app.advance(SECOND * seconds * 4 / 5).await;
        assert_eq!(hook.received().len(), attempts + 1);
    }
    app.advance(DAY).await;
    assert_eq!(hook.received().len(), 8);
    assert_eq!(each(&app.admin.rows(&format!("{message}/endpoint")).await, "statusText"), ["fail"]);
    let attempts = app.admin.rows(&format!("{SHOP}/attempt/endpoint/{}", id_in(&path))).await;
    assert_eq!(each(&attempts, "responseStatusCode"), [410; 8]);
    assert_eq!(attempts, app.admin.rows(&format!("{SHOP}/attempt/msg/{}", id_in(&message))).await);
}

#[tokio::test]
async fn rejections_hold_no_other_message_back_and_an_outage_loses_none() {
    let app = shop().await;
    let (hook, path) = endpoint(&app, json!({}), &[400]).await;
    for _ in 0..15 {
        send(&app, json!({})).await;
    }
    assert!(hook.received().len() >= 15);

    hook.reply([attempt::Reply::Failed(ErrorCode::TransportError)]);
    for _ in 0..30 {
        send(&app, json!({})).await;
    }
    for _ in 0..24 {
        app.advance(HOUR).await;
    }
    hook.answer(&[200]);
    outlast_the_retries(&app).await;
    assert_has(&app.admin.read(&format!("{path}/stats")).await, json!({"success": 45, "fail": 0}));
}

#[tokio::test]
async fn a_new_url_rescues_the_queue_and_keeps_the_headers() {
    let app = shop().await;
    let (old, path) = endpoint(&app, json!({"headers": {"X-API-Key": "k"}}), &[404]).await;
    send(&app, json!({"payload": {"n": 1}})).await;
    let new = app.receivers.hook(&[]);
    let url = new.url.replace("://", "://jo:p%40ss@");
    assert_eq!(app.admin.svix("PATCH", &path, json!({"url": url})).await["url"], url);
    app.advance(10 * MINUTE).await;

    assert_eq!(new.data(), [json!({"n": 1})]);
    let request = &new.received()[0];
    assert_eq!([request.header("x-api-key"), request.header("authorization")], [Some("k"), Some("Basic am86cEBzcw==")]);
    let attempts = app.admin.rows(&format!("{SHOP}/attempt/endpoint/{}", id_in(&path))).await;
    assert_eq!([&attempts[0]["url"], &attempts[attempts.len() - 1]["url"]], [&new.url, &old.url]);
}

#[tokio::test]
async fn credentials_and_secrets_are_stored_only_sealed() {
    let (app, recorder) = recorded_app().await;
    let app = with_shop(app).await;
    let secret = "whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0";
    let fields =
        json!({"url": "https://jo:hunter2@a.example:8443/", "secret": secret, "headers": {"X-T": "open-sesame"}});
    let made = app.admin.idempotent("once").svix("POST", "/app/shop/endpoint", fields).await;
    let path = format!("{SHOP}/endpoint/{}", text(&made["id"]));
    app.admin.svix("POST", &format!("{path}/secret/rotate"), json!({})).await;
    assert!(recorder.ever_held("a.example"));
    for words in ["hunter2", &secret[6..], "open-sesame"] {
        assert!(!recorder.ever_held(words), "{words}");
    }
}

#[tokio::test]
async fn a_replaced_secret_signs_until_its_grace_ends() {
    let app = shop().await;
    let (hook, path) = endpoint(&app, json!({}), &[]).await;
    for grace in [3600, 60, 0] {
        app.admin.svix("POST", &format!("{path}/secret/rotate"), json!({"gracePeriodSeconds": grace})).await;
    }
    let secret = text(&app.admin.read(&format!("{path}/secret")).await["key"]);
    for (wait, signatures) in [(SECOND, 3), (MINUTE, 2), (HOUR, 1)] {
        app.advance(wait).await;
        send(&app, json!({})).await;
        let request = hook.received().pop().unwrap();
        assert!(request.is_signed_with(&secret));
        assert_eq!(request.header("svix-signature").unwrap().split(' ').count(), signatures);
    }
}

#[tokio::test]
async fn it_gets_none_of_our_notices() {
    let app = App::start().await;
    let hook = app.receivers.hook(&[]);
    app.admin.svix("POST", "/app/acme/endpoint", json!({"url": hook.url})).await;
    let (listener, _) = app.subscribe_with(&app.api, json!({"events": ["incident.*"]}), &[]).await;
    app.subscribe(&[400]).await;
    app.publish(json!({"n": 1})).await;
    assert_eq!(listener.received().len(), 1);
    assert_eq!(hook.data(), [json!({"n": 1})]);
    assert_eq!(each(&app.admin.rows("/app/acme/msg").await, "eventType"), ["invoice.paid"]);
}

#[tokio::test]
async fn plain_http_needs_the_setting_and_only_this_profile_has_it() {
    let app = shop().await;
    let plain = json!({"url": "http://a.example:8080/", "events": ["invoice.paid"]});
    assert_eq!(app.admin.svix_status("POST", "/app/shop/endpoint", plain.clone()).await, 422);
    let held = merged(plain.clone(), json!({"uid": "held", "disabled": true, "pausedReason": "Its URL is refused."}));
    app.admin.svix("POST", "/app/shop/endpoint", held).await;
    let resume = async || app.admin.svix_status("PATCH", "/app/shop/endpoint/held", json!({"disabled": false})).await;
    assert_eq!(resume().await, 422);

    app.admin.patch("/v1/admin/settings", json!({"allow_http_receivers": true})).await;
    assert_eq!(resume().await, 200);
    assert!(app.admin.read("/app/shop/endpoint/held").await.get("pausedReason").is_none());
    app.api.call("POST", "/v1/webhooks", plain).await.assert_refused(400, "invalid_url");
    assert_eq!(app.admin.svix_status("POST", "/app/shop/endpoint", json!({"url": "http://10.0.0.1/"})).await, 422);
}

#[tokio::test]
async fn the_native_api_takes_an_endpoints_svix_id_and_finds_an_event_by_its_delivery() {
    let app = shop().await;
    // The imported id ends as that of a watch's webhook does.
    let (_, imported) = endpoint(&app, json!({"importedId": "ep_2NfvGXuB0HzTrJm8WcVqLyKd3au"}), &[]).await;
    let (_, made_here) = endpoint(&app, json!({}), &[]).await;
    send(&app, json!({})).await;
    let shop = app.client("shop", json!({"mode": "live", "scopes": ["webhooks:write"]})).await;
    for id in [id_in(&imported), id_in(&made_here)] {
        let paused = shop.patch(&format!("/v1/webhooks/{id}"), json!({"enabled": false})).await;
        assert_eq!(paused["svix"]["id"], id);
        let deliveries = shop.all(&format!("/v1/webhook-deliveries?subscription_id={id}")).await;
        assert_eq!(each(&deliveries, "subscription_id"), [paused["id"].clone()]);
        assert_eq!(shop.get(&format!("/v1/webhook-metrics?subscription_id={id}")).await["total"], 1);
        app.api.call("GET", &format!("/v1/webhooks/{id}"), "").await.assert_refused(404, "not_found");

        let story = app.admin.get(&format!("/v1/admin/events/{}", text(&deliveries[0]["id"]))).await;
        assert_eq!(story["id"], deliveries[0]["event_id"]);
    }
}
