//! The scope `read`, keys' names and expiry, and the operator's audit log.

use super::support::*;

const AUDIT: &str = "/v1/admin/audit";

/// Every operation that takes a key, with a real id for each parameter that `ids` knows by the segment before it.
fn operations(ids: &Value) -> Vec<(String, String, Value)> {
    let mut found = Vec::new();
    for (template, operations) in watchpost_http::openapi()["paths"].as_object().unwrap() {
        let segments: Vec<_> = template.split('/').collect();
        let filled = segments.windows(2).map(|pair| match pair[1].starts_with('{') {
            true => format!("/{}", ids[pair[0]].as_str().unwrap_or("unknown")),
            false => format!("/{}", pair[1]),
        });
        let path: String = filled.collect();
        let with_key = operations.as_object().unwrap().iter().filter(|(_, operation)| operation["security"].is_array());
        found.extend(with_key.map(|(method, operation)| (method.to_uppercase(), path.clone(), operation.clone())));
    }
    found
}

/// The least that a schema takes, so that a request gets as far as the check of its scope.
fn sample(document: &Value, schema: &Value) -> Value {
    if let Some(pointer) = schema["$ref"].as_str() {
        return sample(document, document.pointer(&pointer[1..]).unwrap());
    }
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("array") => json!([]),
        Some("boolean") => json!(true),
        // It also serves as plain text.
        Some("string") => json!("2030-01-01T00:00:00Z"),
        _ => {
            let required = schema["required"].as_array().into_iter().flatten().map(text);
            Value::Object(required.map(|name| (name.clone(), sample(document, &schema["properties"][name]))).collect())
        }
    }
}

#[tokio::test]
async fn a_read_key_gets_all_that_an_admin_key_does_and_no_secret_and_changes_nothing() {
    let app = feed_app().await;
    let (_, endpoint) = app.subscribe_with(&app.api, json!({"headers": {"X-Token": "hidden value"}}), &[400]).await;
    let event = app.publish(1).await;
    app.api.post(&under(&endpoint, "secret-rotation"), json!({})).await;
    let recovery = json!({"since": endpoint["created_at"], "include": ["missed"], "confirm": true});
    let job = app.api.post(&under(&endpoint, "recover"), recovery).await;
    let (_, watch, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    app.price(300).await;
    let ids = json!({
        "webhooks": endpoint["id"], "webhook-deliveries": app.latest(&endpoint).await["id"], "watches": watch["id"],
        "watchlists": app.watchlist(json!({})).await.result()["id"], "jobs": job["job_id"], "events": event,
        "workspaces": "acme", "event-types": "invoice.paid",
    });
    let key = app.admin.post("/v1/admin/keys", json!({"scopes": ["read"]})).await;
    let reader = app.admin.with_key(&text(&key["key"])).acting_for("acme");
    let admin = app.admin.acting_for("acme");
    let logged = app.admin.get(AUDIT).await;

    let document = watchpost_http::openapi();
    let mut answered = 0;
    for (method, path, operation) in operations(&ids) {
        let body = sample(&document, &operation["requestBody"]["content"]["application/json"]["schema"]);
        let reply = reader.call(&method, &path, body).await;
        let shown = String::from_utf8_lossy(&reply.body);
        if method == "GET" {
            assert_eq!(reply.status, admin.call("GET", &path, "").await.status, "{path}: {shown}");
            assert!(!["whsec_", "hidden value", "wp_"].iter().any(|secret| shown.contains(secret)), "{path}: {shown}");
            assert_ne!(reply.status, 403, "{path}");
            answered += usize::from(reply.status == 200);
        } else {
            let expected = match path.as_str() {
                "/v1/events/query" | "/v1/events/count" => 200,
                // It lacks the signatures, and its own test covers its scope.
                "/v1/doctor/sink" => 400,
                _ => 403,
            };
            assert_eq!(reply.status, expected, "{method} {path}: {shown}");
        }
    }
    assert!(answered > 20, "{answered}");
    assert_eq!(app.admin.get(AUDIT).await, logged);
    let repair = app.admin.post("/v1/admin/repair", json!({})).await;
    app.admin.with_key(&reader.key).get(&format!("/v1/jobs/{}", text(&repair["job_id"]))).await;
}

#[tokio::test]
async fn a_key_stops_at_its_expiry_also_for_a_release_that_knows_of_none() {
    let (app, table) = recorded_app().await;
    let keys = "/v1/admin/workspaces/acme/keys";
    let past = json!({"mode": "live", "expires_at": app.service.now() - SECOND});
    app.admin.call("POST", keys, past).await.assert_invalid("expires_at");
    let expires_at = json!(app.service.now() + 10 * SECOND);
    let client = app.client("acme", json!({"mode": "live", "name": " Contractor ", "expires_at": expires_at})).await;
    client.get("/v1/webhooks").await;
    let session = app.service.sign_in_with_key(&client.key, None).await.unwrap();
    assert!(app.service.session(&session).await.is_ok());

    app.advance_to(&expires_at).await;
    client.call("GET", "/v1/webhooks", "").await.assert_refused(401, "unauthorized");
    assert!(app.service.session(&session).await.is_err());
    assert_has(&app.admin.get(keys).await[0], json!({"name": "Contractor", "expires_at": expires_at}));
    // Every release leaves out a row from the whole second after its expiry. The one that is left is the session's.
    app.advance(SECOND).await;
    let mut rows = table.holding("Contractor").await;
    rows.retain(|key| key.partition.starts_with("auth#"));
    let rows = watchpost_store::ports::Table::get(&*table, &rows).await.unwrap();
    assert_eq!(rows.iter().flatten().filter(|row| row.expires_at.is_none_or(|at| at > app.service.now())).count(), 1);
}

#[tokio::test]
async fn each_of_the_operators_commands_is_logged_once_for_a_year_and_publishing_is_not() {
    let app = App::start().await;
    let admin = &app.admin;
    let before = admin.all(AUDIT).await.len();
    for _ in 0..2 {
        admin.idempotent("k").post("/v1/admin/workspaces", json!({"id": "gone", "name": "Private name"})).await;
    }
    admin.call("PATCH", "/v1/admin/workspaces/gone", json!({"name": ""})).await.assert_invalid("name");
    admin.patch("/v1/admin/workspaces/gone", json!({"plan": {"endpoint_limit": 1}})).await;
    admin.post("/v1/admin/workspaces/gone/portal-links", json!({})).await;
    let key = admin.post("/v1/admin/workspaces/gone/keys", json!({"mode": "live"})).await;
    admin.delete(&format!("/v1/admin/workspaces/gone/keys/{}", text(&key["id"]))).await;
    admin.delete("/v1/admin/workspaces/gone").await;
    admin.patch("/v1/admin/settings", json!({})).await;
    admin.post("/v1/admin/reseal", json!({})).await;
    app.publish_many(2).await;
    app.price(1).await;
    app.subscribe(&[]).await;
    app.advance(10 * MINUTE).await;

    let of_gone = [
        "workspace.deleted",
        "key.revoked",
        "key.created",
        "portal_link.created",
        "workspace.updated",
        "workspace.created",
    ];
    assert_eq!(each(&admin.get(&format!("{AUDIT}?workspace_id=gone")).await, "action"), of_gone);
    let log = admin.all(AUDIT).await;
    assert_eq!(
        each(&log[..log.len() - before], "action"),
        [&["reseal.started", "settings.updated"][..], &of_gone].concat()
    );
    assert!(!json!(log).to_string().contains("wp_"));
    app.api.call("GET", AUDIT, "").await.assert_refused(403, "insufficient_scope");
    app.advance(364 * DAY).await;
    assert_eq!(admin.all(AUDIT).await, log);
    app.advance(DAY).await;
    assert_eq!(admin.all(AUDIT).await, NONE);
}

#[tokio::test]
async fn the_operators_log_is_paged_with_and_without_its_filter() {
    let app = App::start().await;
    for _ in 0..110 {
        app.plan(json!({})).await;
    }
    assert_eq!(app.admin.get(AUDIT).await.as_array().unwrap().len(), 100);
    assert_eq!(app.admin.all(AUDIT).await.len(), 113);
    assert_eq!(app.admin.all(&format!("{AUDIT}?workspace_id=acme")).await.len(), 112);
}
