//! What a receiver sees, and how its reply is judged.

use watchpost_domain::attempt::{self, ErrorCode};
use watchpost_domain::signature::verify;
use watchpost_store::ports::{Clock, SystemClock};

use super::support::*;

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

#[tokio::test]
async fn a_request_carries_its_ids_and_is_signed_at_the_machines_time() {
    let app = App::start().await;
    app.advance(DAY).await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    let event = app.publish(json!({"amount": 5})).await;
    let request = hook.received().remove(0);
    let delivery = app.latest(&endpoint).await;
    let secret = text(&endpoint["secret"]);
    for (name, value) in [
        ("content-type", "application/json"),
        ("user-agent", concat!("Watchpost/", env!("CARGO_PKG_VERSION"))),
        ("x-webhook-delivery", &text(&delivery["id"])),
        ("x-webhook-endpoint", &text(&endpoint["id"])),
        ("idempotency-key", &event),
        ("webhook-id", &event),
    ] {
        assert_eq!(request.header(name), Some(value));
    }
    assert!(request.is_signed_with(&secret));
    assert!(verify(&secret, request.header("x-webhook-signature").unwrap(), &request.body, SystemClock.now().secs()));
    assert_eq!(app.api.call("GET", &under(&delivery, "payload"), "").await.body, request.body);
    assert_has(
        &delivery,
        json!({"event_id": event, "event_type": "invoice.paid", "subscription_id": endpoint["id"],
        "status": "delivered", "attempts": 1, "manual_retries": 0, "last_error_code": null, "next_attempt_at": null}),
    );
    assert_has(
        &delivery["attempt_history"][0],
        json!({"http_status": 200, "error_code": null, "next_attempt_at": null}),
    );
}

#[tokio::test]
async fn a_brand_adds_copies_of_the_headers_until_it_is_removed() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[]).await;
    for brand in [json!(" Landfeed "), Value::Null] {
        app.admin.patch("/v1/admin/settings", json!({"header_brand": brand})).await;
        app.publish(1).await;
    }
    let requests = hook.received();
    for name in ["Signature", "Delivery", "Endpoint"] {
        let ours = requests[0].header(&format!("X-Webhook-{name}")).unwrap();
        assert_eq!([0, 1].map(|n| requests[n].header(&format!("X-Landfeed-{name}"))), [Some(ours), None]);
    }
}

#[tokio::test]
async fn test_mode_records_the_payload_and_never_sends() {
    let app = App::start().await;
    let sandbox = app.sandbox().await;
    let (rehearsal, endpoint) = app.subscribe_with(&sandbox, json!({}), &[]).await;
    let (live, _) = app.subscribe(&[]).await;
    sandbox.post(&under(&endpoint, "test"), json!({"confirm": true})).await;
    app.publish_with(json!({"mode": "test", "data": "rehearsed"})).await;
    app.publish("real").await;
    app.advance(HOUR).await;
    assert_eq!((rehearsal.data(), live.data()), (vec![], vec![json!("real")]));

    let deliveries = sandbox.all("/v1/webhook-deliveries").await;
    assert_eq!(each(&deliveries, "event_type"), ["invoice.paid", "webhook.test"]);
    for delivery in &deliveries {
        assert_has(delivery, json!({"status": "cancelled", "last_error_code": "test_mode", "attempt_history": []}));
        sandbox.call("POST", &under(delivery, "retry"), "").await.assert_refused(409, "not_failed");
    }
    assert_eq!(sandbox.call("GET", &under(&deliveries[0], "payload"), "").await.json()["data"], "rehearsed");
}

#[tokio::test]
async fn each_reply_acknowledges_fails_at_once_or_is_tried_again() {
    let app = App::start().await;
    let answered = |statuses: &[u16], status: &str, code: Value| -> Vec<_> {
        statuses
            .iter()
            .map(|n| (attempt::Reply::status(*n), json!({"status": status, "last_error_code": code})))
            .collect()
    };
    let unanswered =
        |code: ErrorCode, status| (attempt::Reply::Failed(code), json!({"status": status, "last_error_code": code}));
    let cases = [
        answered(&[200, 204, 299], "delivered", Value::Null),
        answered(&[400, 401, 404, 410, 499], "failed", json!("http_error")),
        answered(&[301, 408, 409, 425, 429, 500, 503], "pending", json!("http_error")),
        [ErrorCode::DnsError, ErrorCode::TlsError, ErrorCode::Timeout].map(|code| unanswered(code, "pending")).into(),
        vec![unanswered(ErrorCode::BlockedDestination, "failed")],
    ];
    let mut expectations = Vec::new();
    for (reply, expected) in cases.concat() {
        let (hook, endpoint) = app.subscribe(&[]).await;
        hook.reply([reply]);
        expectations.push((endpoint, expected));
    }
    app.publish(1).await;
    for (endpoint, expected) in expectations {
        assert_has(&app.latest(&endpoint).await, expected);
    }
}

#[tokio::test]
async fn retry_after_only_lengthens_a_wait_to_at_most_an_hour() {
    let app = App::start().await;
    let mut expectations = Vec::new();
    for (header, seconds) in [
        ("600", 600..=600),
        ("99999999999999999999999", 3600..=3600),
        ("Fri, 31 Dec 2100 23:59:59 GMT", 3600..=3600),
        ("5", 30..=36),
        ("soon", 30..=36),
    ] {
        let (hook, endpoint) = app.subscribe(&[]).await;
        hook.reply([with_retry_after(503, header)]);
        expectations.push((endpoint, seconds));
    }
    app.publish(1).await;
    for (endpoint, seconds) in expectations {
        let attempt = &app.latest(&endpoint).await["attempt_history"][0];
        assert!(
            seconds.contains(&time(&attempt["next_attempt_at"]).since(time(&attempt["finished_at"])).as_secs()),
            "{attempt}"
        );
    }
}
