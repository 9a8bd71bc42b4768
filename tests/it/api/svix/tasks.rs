//! Resending, recovering and replaying.

use super::*;

/// Runs a task to its end. Returns the numbers of the messages that it sent.
async fn sent_by(app: &App, hook: &Hook, path: &str, body: Value) -> Vec<Value> {
    let before = hook.received().len();
    let task = app.admin.svix("POST", path, body).await;
    app.advance(10 * MINUTE).await;
    let numbers = sorted(each(&hook.data()[before..], "n"));
    let task = app.admin.read(&format!("/background-task/{}", text(&task["id"]))).await;
    assert_has(&task, json!({"status": "finished", "data": {"messagesSent": numbers.len()}}));
    numbers
}

#[tokio::test]
async fn each_task_takes_its_own_messages() {
    let app = shop().await;
    let since = json!({"since": app.service.now()});
    send(&app, json!({"payload": {"n": 0}})).await;
    let (hook, path) = endpoint(&app, json!({}), &[200, 404]).await;
    send(&app, json!({"payload": {"n": 1}, "tags": ["vip"]})).await;
    send(&app, json!({"payload": {"n": 2}})).await;
    outlast_the_retries(&app).await;
    app.admin.svix("PATCH", &path, json!({"disabled": true})).await;
    send(&app, json!({"payload": {"n": 3}})).await;
    app.admin.svix("PATCH", &path, json!({"disabled": false})).await;
    hook.answer(&[200]);
    assert_eq!(each(&each(&app.admin.rows(&format!("{path}/msg?status=2")).await, "payload"), "n"), [2]);

    for (task, numbers) in [("recover", &[2][..]), ("replay-missing", &[0, 3])] {
        assert_eq!(sent_by(&app, &hook, &format!("{path}/{task}"), since.clone()).await, numbers);
        assert_eq!(sent_by(&app, &hook, &format!("{path}/{task}"), since.clone()).await, NONE);
    }
    let bulk = format!("{path}/bulk-replay");
    assert_eq!(sent_by(&app, &hook, &bulk, merged(since.clone(), json!({"tag": "vip"}))).await, [1]);
    assert_eq!(sent_by(&app, &hook, &bulk, since).await, [0, 1, 2, 3]);
    assert_eq!(app.admin.rows(&format!("{path}/msg?status=2")).await, NONE);
    assert_eq!(app.admin.rows("/background-task?task=endpoint.recover").await.len(), 2);
}

#[tokio::test]
async fn a_resend_is_one_attempt_with_the_same_id() {
    let app = shop().await;
    let message = send(&app, json!({})).await;
    let (hook, path) = endpoint(&app, json!({"channels": ["other"]}), &[500]).await;
    app.admin.svix("POST", &format!("{message}/endpoint/{}/resend", id_in(&path)), Value::Null).await;
    outlast_the_retries(&app).await;
    let [request] = &hook.received()[..] else { panic!("one attempt") };
    assert_eq!(request.header("svix-id"), Some(id_in(&message)));
    assert_eq!(each(&app.admin.rows(&format!("{message}/attempt")).await, "triggerType"), [1]);
}

#[tokio::test]
async fn a_recovery_takes_whatever_has_failed_since_then() {
    let app = shop().await;
    let (hook, path) = endpoint(&app, json!({"channels": ["eu"]}), &[200, 500]).await;
    let delivered = send(&app, json!({"payload": {"n": 0}, "channels": ["eu"]})).await;
    let unmatched = send(&app, json!({"payload": {"n": 1}})).await;
    app.advance(MINUTE).await;
    let since = json!({"since": app.service.now()});
    for message in [delivered, unmatched] {
        app.admin.svix("POST", &format!("{message}/endpoint/{}/resend", id_in(&path)), Value::Null).await;
    }
    app.admin
        .svix("POST", &format!("{path}/send-example"), json!({"eventType": "svix.ping", "payload": {"n": 2}}))
        .await;
    outlast_the_retries(&app).await;
    hook.answer(&[200]);
    assert_eq!(sent_by(&app, &hook, &format!("{path}/recover"), since).await, [0, 1, 2]);
}

#[tokio::test]
async fn a_message_that_was_recovered_is_not_retried_as_well() {
    let app = shop().await;
    let since = json!({"since": app.service.now()});
    let (hook, path) = endpoint(&app, json!({}), &[404, 404, 200]).await;
    send(&app, json!({})).await;
    app.advance(MINUTE).await;
    app.admin.svix("POST", &format!("{path}/recover"), since).await;
    outlast_the_retries(&app).await;
    assert_eq!(hook.received().len(), 3);
    assert_eq!(each(&app.admin.rows(&format!("{path}/msg")).await, "statusText"), ["success"]);
}

#[tokio::test]
async fn tasks_and_lists_reach_back_as_far_as_payloads_are_kept() {
    let app = shop().await;
    let began = app.service.now();
    send(&app, json!({"payload": {"n": 0}})).await;
    let (hook, path) = endpoint(&app, json!({}), &[200, 404]).await;
    for n in [1, 2] {
        send(&app, json!({"payload": {"n": n}})).await;
    }
    outlast_the_retries(&app).await;
    app.advance(21 * DAY).await;
    hook.answer(&[200]);
    assert_eq!(app.admin.rows("/app/shop/msg").await.len(), 3);
    let range = json!({"since": began, "until": began + 14 * DAY});
    for (task, numbers) in [("recover", &[2][..]), ("replay-missing", &[0]), ("bulk-replay", &[0, 1, 2])] {
        assert_eq!(sent_by(&app, &hook, &format!("{path}/{task}"), range.clone()).await, numbers);
    }
}
