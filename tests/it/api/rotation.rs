//! `/v1/webhooks/{id}/secret-rotation`.

use watchpost_domain::signature::Secret;

use super::support::*;

#[tokio::test]
async fn a_staged_secret_signs_from_its_activation_on_queued_deliveries_too() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500, 200]).await;
    let route = under(&endpoint, "secret-rotation");
    let replies = join_all((0..4).map(|_| app.api.call("POST", &route, ""))).await;
    let (staged, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 201);
    assert_eq!(staged.len(), 1);
    refused[0].assert_refused(409, "rotation_pending");
    let staged = staged[0].result();
    app.publish(1).await;

    let route = route + "/activate";
    let activation = json!({"rotation_id": staged["rotation_id"], "confirm": true});
    app.api.call("POST", &route, merged(activation.clone(), json!({"confirm": false}))).await.assert_invalid("confirm");
    assert!(!app.api.post(&route, activation.clone()).await.to_string().contains("whsec_"));
    app.api.call("POST", &route, activation).await.assert_refused(409, "rotation_not_pending");
    app.advance(MINUTE).await;
    assert!(hook.received()[0].is_signed_with(&text(&endpoint["secret"])));
    assert!(hook.received()[1].is_signed_with(&text(&staged["secret"])));
}

#[tokio::test]
async fn a_cancelled_or_expired_rotation_changes_nothing_and_makes_room() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    let [stage, activate, cancel] = ["", "/activate", "/cancel"].map(|tail| under(&endpoint, "secret-rotation") + tail);
    let cancelled = json!({"rotation_id": app.api.post(&stage, json!({})).await["rotation_id"]});
    assert!(!app.api.post(&cancel, cancelled.clone()).await.to_string().contains("whsec_"));
    let expiring = json!({"rotation_id": app.api.post(&stage, json!({})).await["rotation_id"]});
    for (wait, rotation) in [(23 * HOUR, cancelled), (HOUR, expiring)] {
        app.api.call("POST", &stage, "").await.assert_refused(409, "rotation_pending");
        app.advance(wait).await;
        app.api.call("POST", &cancel, &rotation).await.assert_refused(409, "rotation_not_pending");
        let activation = merged(rotation, json!({"confirm": true}));
        app.api.call("POST", &activate, activation).await.assert_refused(409, "rotation_not_pending");
    }
    app.api.post(&stage, json!({})).await;
    app.publish(1).await;
    assert!(hook.received()[0].is_signed_with(&text(&endpoint["secret"])));
}

#[tokio::test]
async fn a_subscription_has_no_immediate_rotation() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[]).await;
    let route = format!("/v1/watches/{}/webhook/rotate", text(&endpoint["id"]));
    app.api.call("POST", &route, "").await.assert_refused(404, "not_found");
    app.api.call("PATCH", &path(&endpoint), json!({"secret": "a-secret-of-my-own"})).await.assert_invalid("secret");
}

/// Returns the new secret.
async fn rotate(app: &App, endpoint: &Value) -> Value {
    let staged = app.api.post(&under(endpoint, "secret-rotation"), json!({})).await;
    let activation = json!({"rotation_id": staged["rotation_id"], "confirm": true});
    app.api.post(&under(endpoint, "secret-rotation/activate"), activation).await;
    staged["secret"].clone()
}

#[track_caller]
fn assert_signers(hook: &Hook, secrets: &[&Value]) {
    let request = hook.received().pop().unwrap();
    let id = request.header("webhook-id").unwrap();
    let time = request.header("webhook-timestamp").unwrap().parse().unwrap();
    let sign = |secret: &&Value| Secret::from_stored(text(secret)).sign_standard(id, time, &[&request.body]);
    assert_eq!(request.header("webhook-signature").unwrap(), Vec::from_iter(secrets.iter().map(sign)).join(" "));
    assert!(request.is_signed_with(&text(secrets[0])));
}

#[tokio::test]
async fn the_old_secret_signs_after_the_new_one_for_a_day() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    let new = rotate(&app, &endpoint).await;
    let app = app.restart_after(DAY - MINUTE).await;
    app.publish(1).await;
    assert_signers(&hook, &[&new, &endpoint["secret"]]);
    app.advance_to(&app.read(&endpoint).await["previous_secret_expires_at"]).await;
    app.publish(2).await;
    assert_signers(&hook, &[&new]);
    assert_has(&app.read(&endpoint).await, json!({"previous_secret_expires_at": null}));
}

#[tokio::test]
async fn a_watchs_immediate_rotation_or_new_webhook_ends_the_overlap() {
    let app = feed_app().await;
    let (hook, watch, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    for (method, tail, body) in [("POST", "webhook/rotate", json!({})), ("PUT", "webhook", json!({"url": hook.url}))] {
        rotate(&app, &webhook).await;
        let replaced = app.api.call(method, &under(&watch, tail), body).await.result();
        app.detect(tail, json!({"keys": ["k"]})).await;
        assert_signers(&hook, &[&replaced["secret"]]);
    }
}
