//! What the table and the log must never hold, and changing the keyring.

use std::io::{Read, Seek};
use std::sync::Arc;

use tracing::subscriber::NoSubscriber;

use super::support::*;

/// Makes every kind of secret, with idempotency keys, and fails a delivery and a request. Returns the secrets.
async fn use_every_secret(app: &App) -> Vec<String> {
    let header = "a header's value";
    let imported = "an imported secret";
    let hook = app.receivers.hook(&[]);
    hook.reply([saying(500, "a reply's text")]);
    let url = format!("{}?token=in-the-query", hook.url);
    let body = json!({"url": url, "events": ["*"], "headers": {"Authorization": header}, "keep_replies": true});
    let endpoint = app.api.idempotent("1").post("/v1/webhooks", body.clone()).await;
    app.api.idempotent("2").post("/v1/webhooks", merged(body.clone(), json!({"secret": imported}))).await;
    app.api.call("POST", "/v1/webhooks", merged(body, json!({"headers": header}))).await.assert_invalid("headers");
    let staged = app.api.idempotent("3").post(&under(&endpoint, "secret-rotation"), json!({})).await;
    let (_, watch, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    let rotated = app.api.idempotent("4").post(&under(&watch, "webhook/rotate"), json!({})).await;
    let key = app.admin.idempotent("5").post("/v1/admin/workspaces/acme/keys", json!({"mode": "test"})).await;
    let link = app.admin.idempotent("6").post("/v1/admin/workspaces/acme/portal-links", json!({})).await;
    app.publish("a payload").await;

    let made = each(&[endpoint, staged, webhook, rotated], "secret").iter().map(text).collect::<Vec<_>>();
    let tokens = [text(&key["key"]), text(&link["url"]), app.api.key.clone(), app.admin.key.clone()];
    let random_part = |token: String| token.rsplit('_').next().unwrap().to_owned();
    made.into_iter()
        .chain(tokens)
        .map(random_part)
        .chain([header.into(), imported.into(), "a reply's text".into()])
        .collect()
}

#[tokio::test]
async fn no_stored_row_ever_holds_a_secret() {
    let (app, table) = recorded_app().await;
    let secrets = use_every_secret(&with_feed(app).await).await;
    assert!(table.ever_held("a payload"));
    for secret in secrets {
        assert!(!table.ever_held(&secret), "{secret}");
    }
}

#[tokio::test]
async fn the_log_holds_no_secret_payload_path_or_query() {
    let file = Arc::new(tempfile::tempfile().unwrap());
    let mut log = String::new();
    // With only one subscriber, tracing would let the other tests' threads decide that nobody listens.
    let _second = tracing::Dispatch::new(NoSubscriber::new());
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).with_writer(file.clone());
    let _listening = tracing::subscriber::set_default(subscriber.finish());
    let secrets = use_every_secret(&feed_app().await).await;

    (&*file).rewind().unwrap();
    (&*file).read_to_string(&mut log).unwrap();
    assert!(["refused", "answered"].iter().all(|line| log.contains(line)), "{log}");
    let failure = log.lines().find(|line| line.contains("an attempt failed")).unwrap();
    assert!(
        ["INFO", "\"acme\"", "evt_", "wh_", "http_error", "500"].iter().all(|part| failure.contains(part)),
        "{failure}"
    );
    for secret in secrets.iter().map(String::as_str).chain(["a payload", "/hook", "in-the-query"]) {
        assert!(!log.contains(secret), "{secret}");
    }
}

fn keyring(app: &App) -> Value {
    std::fs::read_to_string(app.folder.path().join("keyring.json")).unwrap().parse().unwrap()
}

/// Saves it as Notepad might, and waits for the service to read it.
async fn save_keyring(app: &App, keyring: Value) {
    std::fs::write(app.folder.path().join("keyring.json"), format!("\u{feff}{keyring}\r\n")).unwrap();
    app.advance(MINUTE).await;
}

#[tokio::test]
async fn after_a_reseal_the_old_key_can_go() {
    let app = feed_app().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"headers": {"X-Token": "t0ken"}}), &[]).await;
    let staged = app.api.post(&under(&endpoint, "secret-rotation"), json!({})).await;
    let (watched, _, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    for client in [
        app.sandbox().await,
        app.workspace("other", json!({})).await,
        app.client("operator", json!({"mode": "live"})).await,
    ] {
        app.subscribe_with(&client, json!({}), &[]).await;
    }
    let new_key = json!({"current": "2", "2": "n".repeat(32)});
    save_keyring(&app, merged(keyring(&app), new_key.clone())).await;
    for resealed in [5, 0] {
        let job = format!("/v1/jobs/{}", text(&app.admin.post("/v1/admin/reseal", json!({})).await["job_id"]));
        app.settle().await;
        assert_has(&app.admin.get(&job).await, json!({"status": "done", "queued": resealed, "skipped": 0}));
    }
    save_keyring(&app, new_key).await;

    app.publish(1).await;
    app.detect("1", json!({"keys": ["k"]})).await;
    app.api
        .post(
            &under(&endpoint, "secret-rotation/activate"),
            json!({"rotation_id": staged["rotation_id"], "confirm": true}),
        )
        .await;
    app.publish(2).await;
    for (request, holder) in [hook.received(), watched.received()].concat().iter().zip([endpoint, staged, webhook]) {
        assert!(request.is_signed_with(&text(&holder["secret"])));
    }
    assert_eq!((hook.received()[1].header("x-token"), watched.received().len()), (Some("t0ken"), 1));
}

#[tokio::test]
async fn kept_replies_and_a_previous_secret_are_resealed_too() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"keep_replies": true}), &[]).await;
    hook.reply([saying(400, "no such order"), saying(200, "")]);
    app.publish(1).await;
    let failed = app.latest(&endpoint).await;
    let staged = app.api.post(&under(&endpoint, "secret-rotation"), json!({})).await;
    let activation = json!({"rotation_id": staged["rotation_id"], "confirm": true});
    app.api.post(&under(&endpoint, "secret-rotation/activate"), activation).await;
    let new_key = json!({"current": "2", "2": "n".repeat(32)});
    save_keyring(&app, merged(keyring(&app), new_key.clone())).await;
    app.admin.post("/v1/admin/reseal", json!({})).await;
    app.settle().await;
    save_keyring(&app, new_key).await;

    let app = app.restart().await;
    assert_eq!(each(&app.api.get(&under(&failed, "replies")).await, "body"), ["no such order"]);
    app.send_test(&endpoint).await;
    assert_eq!(hook.received()[1].header("webhook-signature").unwrap().split(' ').count(), 2);
}

#[tokio::test]
async fn a_svix_endpoints_credentials_and_earlier_secrets_are_resealed_too() {
    let app = App::start().await;
    let hook = app.receivers.hook(&[]);
    let endpoint = json!({"url": hook.url.replace("://", "://a:b@"), "uid": "main"});
    app.admin.post("/api/v1/app/acme/endpoint", endpoint).await;
    for _ in 0..2 {
        assert_eq!(app.admin.call("POST", "/api/v1/app/acme/endpoint/main/secret/rotate", "").await.status, 204);
    }
    let new_key = json!({"current": "2", "2": "n".repeat(32)});
    save_keyring(&app, merged(keyring(&app), new_key.clone())).await;
    app.admin.post("/v1/admin/reseal", json!({})).await;
    app.settle().await;
    save_keyring(&app, new_key).await;

    app.restart().await.publish(1).await;
    let request = &hook.received()[0];
    assert_eq!(request.header("svix-signature").unwrap().split(' ').count(), 3);
    assert_eq!(request.header("authorization"), Some("Basic YTpi"));
}

#[tokio::test]
async fn a_secret_that_does_not_open_is_our_fault_and_loses_nothing() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    let right = keyring(&app);
    save_keyring(&app, json!({"current": "1", "1": "w".repeat(32)})).await;
    // A running process keeps the keyring that opens its secrets.
    let app = app.restart().await;
    app.publish(1).await;
    for _ in 0..9 {
        app.advance(10 * MINUTE).await;
    }
    assert_has(
        &app.latest(&endpoint).await,
        json!({"status": "pending", "last_error_code": "encryption_error", "attempts": 10}),
    );
    assert_has(&app.read(&endpoint).await, json!({"consecutive_failures": 0, "incident": null}));
    save_keyring(&app, right).await;
    app.advance(10 * MINUTE).await;
    assert_eq!(hook.data(), [1]);
}
