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

#[tokio::test]
async fn those_about_a_deleted_application_are_erased_with_it() {
    let (app, table) = recorded_app().await;
    let operator = listen(&app, Value::Null).await;
    for uid in ["leaver", "stayer"] {
        let id = text(&app.admin.svix("POST", "/app", json!({"name": "Shop", "uid": uid})).await["id"]);
        app.admin.svix("POST", &format!("/app/{uid}/endpoint"), json!({"url": app.receivers.hook(&[]).url})).await;
        let lapsed = json!({"plan": {"expires_at": "2020-01-01T00:00:00Z"}});
        app.admin.patch(&format!("/v1/admin/workspaces/{id}"), lapsed).await;
        app.advance(MINUTE).await;
    }
    let told = each(&bodies(&operator), "data");
    assert_eq!(each(&told, "appUid"), ["leaver", "stayer"]);
    let events_about = async |data: &Value| {
        table.holding(&text(&data["appId"])).await.iter().filter(|key| key.partition.starts_with("ev#")).count()
    };
    // The other is the notice of its suspension.
    assert_eq!(events_about(&told[0]).await, 2);

    app.admin.svix("DELETE", "/app/leaver", Value::Null).await;
    app.advance(5 * MINUTE).await;
    assert_eq!((events_about(&told[0]).await, events_about(&told[1]).await), (0, 2));
    assert_eq!(table.holding("leaver").await, []);
}
