//! `/v1/doctor/sink`, given the very requests that the sender makes.

use axum::http::Request;
use watchpost_domain::signature::Secret;
use watchpost_tests::receivers::Received;

use super::support::*;

const SINK: &str = "/v1/doctor/sink";
const FAILING_SINK: &str = "/v1/doctor/sink?fail_first=true";

async fn pass_on(client: &Client, route: &str, attempt: &Received) -> Reply {
    let request = Request::post(route).header("authorization", format!("Bearer {}", client.key));
    let request = attempt.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
    client.send(request.body(attempt.body.clone().into()).unwrap()).await
}

/// `None` takes the header away.
fn with_header(attempt: &Received, name: &str, value: Option<&str>) -> Received {
    let mut changed = attempt.clone();
    changed.headers.retain(|(known, _)| known != name);
    changed.headers.extend(value.map(|value| (name.to_owned(), value.to_owned())));
    changed
}

/// Returns the attempt and its endpoint.
async fn one_attempt(app: &App) -> (Received, Value) {
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.publish(1).await;
    (hook.received().remove(0), endpoint)
}

#[tokio::test]
async fn it_fails_the_first_attempt_if_asked_and_takes_the_retry_under_the_same_idempotency_key() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[503, 204]).await;
    let on_the_wire = hook.hold().await;
    app.admin.post("/v1/admin/events", json!({"type": "invoice.paid", "workspace_id": "acme", "data": 1})).await;
    hook.wait_for(1).await;
    assert_has(&app.latest(&endpoint).await, json!({"status": "pending", "attempts": 0}));
    let first = hook.received().remove(0);
    let failure = pass_on(&app.api, FAILING_SINK, &first).await;
    failure.assert_refused(503, "planned_failure");
    assert_eq!(failure.header("retry-after"), None);
    assert_eq!(pass_on(&app.api, SINK, &first).await.status, 204);
    // A request that does not verify never gets the answer of one that does.
    let altered = Received { body: "{}".into(), ..first };
    pass_on(&app.api, FAILING_SINK, &altered).await.assert_refused(409, "signature_mismatch");
    drop(on_the_wire);

    app.advance(HOUR).await;
    let reply = pass_on(&app.api, FAILING_SINK, &hook.received()[1]).await;
    assert_eq!((reply.status, reply.header("idempotency-replayed")), (204, None));
}

#[tokio::test]
async fn a_first_attempt_that_is_claimed_fails_too() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    let _on_the_wire = hook.hold().await;
    app.api.post(&under(&endpoint, "test"), json!({"confirm": true})).await;
    hook.wait_for(1).await;
    assert_has(&app.latest(&endpoint).await, json!({"status": "sending"}));
    pass_on(&app.api, FAILING_SINK, &hook.received()[0]).await.assert_refused(503, "planned_failure");
}

#[tokio::test]
async fn each_signature_and_each_id_is_checked() {
    let app = App::start().await;
    let (attempt, endpoint) = one_attempt(&app).await;
    let (_, other_endpoint) = app.subscribe(&[]).await;
    let secret = Secret::from_stored(text(&endpoint["secret"]));
    let other_secret = Secret::from_stored(text(&other_endpoint["secret"]));
    let id = attempt.header("webhook-id").unwrap();
    let time: u64 = attempt.header("webhook-timestamp").unwrap().parse().unwrap();
    let body = [&attempt.body[..]];
    for (header, value, blamed) in [
        ("X-Webhook-Signature", other_secret.sign(time, &body), "X-Webhook-Signature"),
        ("X-Webhook-Signature", secret.sign(time - 301, &body), "X-Webhook-Signature"),
        ("webhook-signature", other_secret.sign_standard(id, time, &body), "webhook-signature"),
        ("webhook-timestamp", (time + 1).to_string(), "webhook-signature"),
        ("webhook-id", "evt_other".to_owned(), "webhook-id"),
        ("X-Webhook-Endpoint", text(&other_endpoint["id"]), "X-Webhook-Endpoint"),
    ] {
        let reply = pass_on(&app.api, SINK, &with_header(&attempt, header, Some(&value))).await;
        assert!(reply.assert_refused(409, "signature_mismatch").starts_with(blamed), "{header}: {reply:?}");
        pass_on(&app.api, SINK, &with_header(&attempt, header, None)).await.assert_invalid(header);
    }
    let same_json = Received { body: [&attempt.body[..], b"\n"].concat().into(), ..attempt.clone() };
    pass_on(&app.api, SINK, &same_json).await.assert_refused(409, "signature_mismatch");
    assert_eq!(pass_on(&app.api, SINK, &attempt).await.status, 204);
}

#[tokio::test]
async fn only_a_key_that_may_change_the_endpoint_gets_a_verdict() {
    let app = App::start().await;
    let (attempt, endpoint) = one_attempt(&app).await;
    for (client, status, code) in [
        (app.api.with_key(""), 401, "unauthorized"),
        (app.admin.clone(), 403, "insufficient_scope"),
        (app.scoped(&["webhooks:read"]).await, 403, "insufficient_scope"),
        (app.workspace("other", json!({})).await, 404, "not_found"),
        (app.sandbox().await, 404, "not_found"),
    ] {
        pass_on(&client, SINK, &attempt).await.assert_refused(status, code);
    }
    assert_eq!(pass_on(&app.scoped(&["webhooks:write"]).await, SINK, &attempt).await.status, 204);
    app.api.delete(&path(&endpoint)).await;
    pass_on(&app.api, SINK, &attempt).await.assert_refused(404, "not_found");
}

#[tokio::test]
async fn an_unknown_option_or_delivery_and_a_large_body_are_refused() {
    let app = App::start().await;
    let (attempt, _) = one_attempt(&app).await;
    pass_on(&app.api, "/v1/doctor/sink?fail=true", &attempt).await.assert_invalid("fail");
    let unknown = with_header(&attempt, "X-Webhook-Delivery", Some("wd_unknown"));
    pass_on(&app.api, SINK, &unknown).await.assert_refused(404, "not_found");
    let large = Received { body: " ".repeat(32 * 1024 + 1).into(), ..attempt };
    pass_on(&app.api, SINK, &large).await.assert_refused(413, "payload_too_large");
}
