//! Operational webhooks.

use super::*;

async fn listen(app: &App, types: Value) -> Hook {
    let hook = app.receivers.hook(&[]);
    app.admin.svix("POST", "/operational-webhook/endpoint", json!({"url": hook.url, "filterTypes": types})).await;
    hook
}

#[tokio::test]
async fn they_tell_of_an_endpoints_changes_but_not_of_imports_or_native_endpoints() {
    let app = shop().await;
    let operator = listen(&app, Value::Null).await;
    app.subscribe(&[]).await;
    endpoint(&app, json!({"importedId": "ep_2NfvGXuB0HzTrJm8WcVqLyKd3aP"}), &[]).await;
    let (_, path) = endpoint(&app, json!({"uid": "main"}), &[]).await;
    app.settle().await;
    app.admin.svix("POST", &format!("{path}/secret/rotate"), json!({})).await;
    app.settle().await;
    app.admin.svix("DELETE", &path, Value::Null).await;
    app.settle().await;

    let told = bodies(&operator);
    assert_eq!(each(&told, "type"), ["endpoint.created", "endpoint.updated", "endpoint.deleted"]);
    let shop = app.admin.read(SHOP).await;
    let about = json!({"appId": shop["id"], "appUid": "shop", "endpointId": id_in(&path), "endpointUid": "main"});
    assert!(told.iter().all(|body| body["data"] == about), "{told:?}");
}

#[tokio::test]
async fn they_tell_of_failing_recovered_and_exhausted_messages_and_of_a_dead_endpoint() {
    let app = shop().await;
    let (hook, path) = endpoint(&app, json!({}), &[500, 500, 500, 500, 200, 404]).await;
    let operator = listen(&app, Value::Null).await;
    let message = send(&app, json!({"eventId": "order-1"})).await;
    outlast_the_retries(&app).await;
    let told = bodies(&operator);
    assert_eq!(each(&told, "type"), ["message.attempt.failing", "message.attempt.recovered"]);
    assert_has(&told[0]["data"], json!({"msgId": id_in(&message), "msgEventId": "order-1"}));
    let attempt = app.admin.read(&format!("{message}/attempt/{}", text(&told[0]["data"]["lastAttempt"]["id"]))).await;
    assert_eq!(attempt["responseStatusCode"], 500);

    let endings = listen(&app, json!(["message.attempt.exhausted", "endpoint.disabled"])).await;
    for is_disabled in [false, true] {
        send(&app, json!({})).await;
        outlast_the_retries(&app).await;
        assert_eq!(app.admin.read(&path).await["disabled"], is_disabled);
        app.advance(120 * HOUR).await;
    }
    assert_eq!(hook.received().len(), 5 + 8 + 8);
    let types = sorted(each(&bodies(&endings), "type"));
    assert_eq!(types, ["endpoint.disabled", "message.attempt.exhausted", "message.attempt.exhausted"]);
}
