//! Who may do what, and that this API opens no way around the native rules.

use super::*;

async fn token(app: &App, options: Value) -> Client {
    app.admin.with_key(&text(&app.admin.svix("POST", "/auth/app-portal-access/shop", options).await["token"]))
}

#[tokio::test]
async fn a_native_workspaces_customer_cannot_leave_the_native_rules() {
    let app = App::start().await;
    app.subscribe_with(&app.api, json!({"headers": {"X-Token": "hidden"}}), &[]).await;
    assert_eq!(app.api.svix_status("POST", "/app/acme/endpoint", json!({"url": "https://a.example:8443/"})).await, 403);
    let path = format!("/app/acme/endpoint/{}", text(&app.api.rows("/app/acme/endpoint").await[0]["id"]));
    for client in [&app.api, &app.admin] {
        assert_eq!(client.svix_status("GET", &format!("{path}/secret"), Value::Null).await, 403);
        assert_eq!(client.svix_status("POST", &format!("{path}/secret/rotate"), json!({})).await, 403);
        assert_eq!(client.svix_status("PATCH", &path, json!({"url": "https://a.example:8443/"})).await, 422);
        assert_eq!(client.read(&format!("{path}/headers")).await, json!({"headers": {}, "sensitive": ["X-Token"]}));
    }
}

#[tokio::test]
async fn an_applications_token_reaches_only_its_own_endpoints_and_messages() {
    let app = shop().await;
    let (_, path) = endpoint(&app, json!({}), &[]).await;
    let message = send(&app, json!({})).await;
    let customer = token(&app, json!({})).await;
    assert_eq!(customer.read(&message).await, app.admin.read(&message).await);
    let body = json!({"name": "a", "description": "", "eventType": "a", "payload": {}, "url": "https://a.example/"});
    let forbidden = ["/app", "/app/shop/msg", "/event-type", "/auth/app-portal-access/shop", "/import/check-url"];
    for path in forbidden.into_iter().chain(["/operational-webhook/endpoint"]) {
        assert_eq!(customer.svix_status("POST", path, body.clone()).await, 403, "{path}");
    }
    let held = json!({"url": "http://10.0.0.1/", "disabled": true, "pausedReason": "x"});
    assert_eq!(customer.svix_status("PATCH", &path, held).await, 403);
    assert_eq!(customer.svix_status("GET", "/app/acme", Value::Null).await, 404);
    for theirs in [&path, &message] {
        assert_eq!(app.api.svix_status("GET", theirs, Value::Null).await, 404);
        assert_eq!(app.api.svix_status("GET", &theirs.replace("shop", "acme"), Value::Null).await, 404);
    }
}

#[tokio::test]
async fn capabilities_and_scopes_hide_secrets_and_refuse_changes() {
    let app = shop().await;
    let (_, path) = endpoint(&app, json!({"url": "https://jo:pass@a.example/", "headers": {"X-T": "1"}}), &[]).await;
    let reader = app.admin.post("/v1/admin/keys", json!({"name": "Support", "scopes": ["read"]})).await;
    for viewer in [token(&app, json!({"capabilities": ["ViewBase"]})).await, app.admin.with_key(&text(&reader["key"]))]
    {
        assert_eq!(viewer.read(&path).await["url"], "https://a.example/");
        assert_eq!(viewer.read(&format!("{path}/headers")).await["sensitive"], json!(["X-T"]));
        assert_eq!(viewer.svix_status("GET", &format!("{path}/secret"), Value::Null).await, 403);
        assert_eq!(viewer.svix_status("DELETE", &path, Value::Null).await, 403);
    }
    let editor = token(&app, json!({"capabilities": ["ViewBase", "ManageEndpoint"]})).await;
    editor.svix("PUT", &path, json!({"url": "https://a.example/", "description": "New"})).await;
    assert_eq!(editor.svix_status("POST", &format!("{path}/secret/rotate"), json!({})).await, 403);
    assert_has(&app.admin.read(&path).await, json!({"url": "https://jo:pass@a.example/", "description": "New"}));
}

#[tokio::test]
async fn tokens_end_on_time_by_session_and_all_at_once() {
    let app = shop().await;
    let brief = token(&app, json!({"expiry": 3600})).await;
    let (jo, al) = (token(&app, json!({"sessionId": "jo"})).await, token(&app, json!({"sessionId": "al"})).await);
    let statuses = async || join_all([&brief, &jo, &al].map(|it| it.svix_status("GET", SHOP, Value::Null))).await;
    assert_eq!(statuses().await, [200, 200, 200]);
    app.admin.svix("POST", "/auth/app/shop/expire-all", json!({"sessionIds": ["jo"]})).await;
    app.advance(MINUTE).await;
    assert_eq!(statuses().await, [200, 401, 200]);
    app.admin.svix("POST", "/auth/app/shop/expire-all", json!({"expiry": 7200})).await;
    app.advance(HOUR).await;
    assert_eq!(statuses().await, [401, 401, 200]);
    app.advance(HOUR + MINUTE).await;
    assert_eq!(statuses().await, [401, 401, 401]);
    assert_eq!(token(&app, json!({})).await.read(SHOP).await["uid"], "shop");
}
