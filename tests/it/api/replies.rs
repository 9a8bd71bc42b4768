//! What is known of a failed attempt: its detail, and the reply if that is kept.

use watchpost_domain::attempt::{self, ErrorCode, ErrorDetail};
use watchpost_domain::ids::WorkspaceUid;
use watchpost_store::ports::Response;
use watchpost_store::records::reply::REPLY_BYTES_PER_DAY;
use watchpost_store::records::stored_bytes::{bytes_stored_today, count_bytes_stored};
use watchpost_store::records::workspace::load_workspace_uid;

use super::support::*;

async fn keeping(app: &App, fields: Value) -> (Hook, Value) {
    let (hook, endpoint) = app.subscribe_with(&app.api, merged(json!({"keep_replies": true}), fields), &[]).await;
    hook.reply([saying(400, "no such order")]);
    (hook, endpoint)
}

async fn replies(app: &App, endpoint: &Value) -> Value {
    app.api.get(&under(&app.latest(endpoint).await, "replies")).await
}

#[tokio::test]
async fn each_attempt_keeps_its_own_detail_in_the_delivery_and_in_a_watchs_log() {
    let app = feed_app().await;
    let (hook, watch, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    let failed = attempt::Reply::Failed(ErrorCode::TlsError);
    let expired = Response { detail: Some(ErrorDetail::CertificateExpired), ..failed.into() };
    hook.reply([saying(500, ""), expired, saying(200, "")]);
    app.detect("1", json!({"keys": ["k"]})).await;
    for _ in 0..2 {
        app.advance(10 * MINUTE).await;
    }
    let details = [Value::Null, json!("certificate_expired"), Value::Null];
    assert_eq!(each(&app.latest(&webhook).await["attempt_history"], "error_detail"), details);
    assert_eq!(each(&app.api.get(&under(&watch, "webhook/attempts")).await, "error_detail"), details);
}

#[tokio::test]
async fn replies_are_kept_sealed_while_the_endpoint_asks_and_shown_only_to_their_owner() {
    let (app, table) = recorded_app().await;
    let (hook, endpoint) = keeping(&app, json!({})).await;
    hook.reply([saying(503, "first words"), saying(500, "second words"), saying(400, "third words")]);
    app.publish(1).await;
    for keep in [false, true] {
        assert_eq!(app.api.patch(&path(&endpoint), json!({"keep_replies": keep})).await["keep_replies"], keep);
        app.advance(10 * MINUTE).await;
    }
    let kept =
        |attempt, status, body| json!({"attempt": attempt, "http_status": status, "body": body, "truncated": false});
    assert_eq!(replies(&app, &endpoint).await, json!([kept(1, 503, "first words"), kept(3, 400, "third words")]));
    let delivery = app.latest(&endpoint).await;
    assert!(!table.ever_held(" words") && !delivery.to_string().contains("words"));
    for stranger in [app.workspace("other", json!({})).await, app.sandbox().await] {
        stranger.call("GET", &under(&delivery, "replies"), "").await.assert_refused(404, "not_found");
    }
}

#[tokio::test]
async fn a_watchs_webhook_keeps_them_until_it_is_taken_away() {
    let app = feed_app().await;
    let (hook, watch, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    let route = under(&watch, "webhook");
    app.api.put(&route, json!({"url": hook.url, "keep_replies": true})).await;
    let webhook = app.api.put(&route, json!({"url": hook.url})).await;
    hook.reply([saying(500, "busy")]);
    app.detect("1", json!({"keys": ["k"]})).await;
    assert_eq!(each(&replies(&app, &webhook).await, "body"), ["busy"]);
    app.api.call("DELETE", &route, "").await;
    assert_eq!(app.api.put(&route, json!({"url": hook.url})).await["keep_replies"], false);
}

#[tokio::test]
async fn a_reply_that_repeats_a_secret_or_a_header_does_not_show_it() {
    let app = App::start().await;
    let (hook, endpoint) =
        keeping(&app, json!({"headers": {"Authorization": "Bearer t0ken-t0ken", "X-Retry": "1"}})).await;
    hook.reply([saying(401, &format!("1: Bearer t0ken-t0ken, t0ken-t0ken, {}", text(&endpoint["secret"])))]);
    app.publish(1).await;
    assert_eq!(each(&replies(&app, &endpoint).await, "body"), ["1: [hidden], [hidden], [hidden]"]);
}

#[tokio::test]
async fn a_reply_lasts_as_long_as_a_delivery_that_is_retried_at_the_last_moment() {
    let app = App::start().await;
    let (hook, endpoint) = keeping(&app, json!({})).await;
    app.publish(1).await;
    app.advance(7 * DAY - HOUR).await;
    hook.answer(&[200]);
    app.api.post(&under(&app.latest(&endpoint).await, "retry"), json!({})).await;
    app.advance(7 * DAY - HOUR).await;
    assert_eq!(each(&replies(&app, &endpoint).await, "body"), ["no such order"]);
}

#[tokio::test]
async fn replies_go_with_their_workspace() {
    let (app, table) = recorded_app().await;
    keeping(&app, json!({})).await;
    app.publish(1).await;
    assert_eq!(table.holding("reply#").await.len(), 1);
    app.admin.call("DELETE", "/v1/admin/workspaces/acme", "").await;
    app.advance(10 * MINUTE).await;
    assert_eq!(table.holding("reply#").await, []);
}

#[tokio::test]
async fn replies_count_as_storage_and_stop_before_they_could_block_a_change() {
    let app = App::start().await;
    let store = app.store.clone();
    let acme: WorkspaceUid = load_workspace_uid(&store, "acme").await.unwrap().unwrap();
    let (hook, endpoint) = keeping(&app, json!({})).await;
    // Longer than any real one, so that it is sure to count as a step.
    hook.reply([saying(400, &"a".repeat(256 * 1024))]);
    app.publish(1).await;
    assert_eq!(bytes_stored_today(&store, &acme).await.unwrap(), 256 * 1024);

    count_bytes_stored(&store, &acme, REPLY_BYTES_PER_DAY as usize).await.unwrap();
    app.enable(&endpoint, true).await;
    app.publish(2).await;
    assert_eq!((&app.latest(&endpoint).await["status"], replies(&app, &endpoint).await), (&json!("failed"), json!([])));
}
