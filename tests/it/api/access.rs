//! Keys, scopes, and the walls between workspaces and modes.

use axum::body::Body;
use axum::http::Request;

use super::support::*;

/// Every method and route with a key, from the OpenAPI document, so that a new route is covered at once.
fn routes() -> Vec<(String, String)> {
    let document = watchpost_http::openapi();
    let paths = document["paths"].as_object().unwrap().iter().filter(|(route, _)| !route.starts_with("/v1/billing"));
    let with_methods = |(route, methods): (&String, &Value)| {
        let route = route.replace(['{', '}'], "");
        methods.as_object().unwrap().keys().map(|method| (method.to_uppercase(), route.clone())).collect::<Vec<_>>()
    };
    paths.flat_map(with_methods).collect()
}

/// One of everything in `acme`, and a valid call of each route that names it, with the scope that the call needs.
async fn calls_on_resources(app: &App) -> Vec<(&'static str, String, Value, String)> {
    let (_, subscription) = app.subscribe(&[]).await;
    let (_, watch, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    app.price(300).await;
    let watchlist = app.watchlist(json!({})).await.result();
    let mut calls = Vec::new();
    let mut add = |family: &str, method, route, body| {
        calls.push((method, route, body, format!("{family}:{}", if method == "GET" { "read" } else { "write" })));
    };
    for (family, endpoint) in [("webhooks", &subscription), ("watches", &webhook)] {
        let delivery = json!({"id": app.send_test(endpoint).await["delivery_id"]});
        for route in [path(endpoint), under(endpoint, "incidents"), path(&delivery), under(&delivery, "payload")] {
            add(family, "GET", route, json!({}));
        }
        add(family, "POST", under(&delivery, "retry"), json!({}));
        for (tail, body) in [
            ("test", json!({"confirm": true})),
            ("recover", json!({"since": "2020-01-01T00:00:00Z", "include": ["failed"], "confirm": true})),
            ("secret-rotation", json!({})),
            ("secret-rotation/activate", json!({"rotation_id": "wr_1", "confirm": true})),
            ("secret-rotation/cancel", json!({"rotation_id": "wr_1"})),
        ] {
            add(family, "POST", under(endpoint, tail), body);
        }
        add(family, "PATCH", path(endpoint), json!({"description": "mine"}));
    }
    for route in [path(&watch), under(&watch, "webhook"), under(&watch, "attempts"), under(&watch, "webhook/attempts")]
    {
        add("watches", "GET", route, json!({}));
    }
    add("watches", "POST", under(&watch, "webhook/rotate"), json!({}));
    add("watches", "PUT", under(&watch, "webhook"), json!({"url": "https://a.example/"}));
    add("watches", "DELETE", under(&watch, "webhook"), json!({}));
    add("watchlists", "GET", path(&watchlist), json!({}));
    for (family, resource) in [("webhooks", &subscription), ("watches", &watch), ("watchlists", &watchlist)] {
        add(family, "PATCH", path(resource), json!({"enabled": false}));
        add(family, "DELETE", path(resource), json!({}));
    }
    calls
}

#[tokio::test]
async fn every_route_needs_a_key_and_no_customer_reaches_the_operators() {
    let app = App::start().await;
    assert!(routes().len() > 50);
    for (method, route) in routes() {
        let reply = app.api.with_key("wp_live_unknown").call(&method, &route, "").await;
        reply.assert_refused(401, "unauthorized");
        assert_eq!(reply.header("www-authenticate"), Some("Bearer"));
        if route.starts_with("/v1/admin/") {
            app.api.call(&method, &route, "").await.assert_refused(403, "insufficient_scope");
        }
    }
}

#[tokio::test]
async fn the_scheme_ignores_case_and_spacing_but_must_be_there() {
    let app = App::start().await;
    let key = &app.api.key;
    for (header, status) in [(format!("bearer  {key} "), 200), (key.clone(), 401), (format!("Basic {key}"), 401)] {
        let request = Request::get("/v1/webhooks").header("authorization", header).body(Body::empty()).unwrap();
        assert_eq!(app.api.send(request).await.status, status);
    }
}

#[tokio::test]
async fn another_workspace_and_the_other_mode_find_nothing() {
    let app = feed_app().await;
    let calls = calls_on_resources(&app).await;
    let filtered =
        format!("/v1/webhook-deliveries?subscription_id={}", text(&app.api.get("/v1/webhooks").await[0]["id"]));
    app.advance(MINUTE).await;
    for stranger in [app.workspace("other", json!({})).await, app.sandbox().await] {
        for (method, route, body, _) in &calls {
            stranger.call(method, route, body).await.assert_refused(404, "not_found");
        }
        for list in
            ["/v1/webhooks", "/v1/watches", "/v1/watchlists", "/v1/webhook-deliveries", "/v1/webhook-audit", &filtered]
        {
            assert_eq!(stranger.all(list).await, NONE, "{list}");
        }
        assert_eq!(stranger.get("/v1/webhook-metrics").await["total"], 0);
    }
}

#[tokio::test]
async fn each_call_needs_its_own_scope_and_no_other() {
    let app = feed_app().await;
    let all = ["webhooks", "watches", "watchlists"]
        .map(|family| [format!("{family}:read"), format!("{family}:write")])
        .concat();
    for (method, route, body, scope) in calls_on_resources(&app).await {
        let implies = |other: &&String| **other == scope || **other == scope.replace("read", "write");
        let others: Vec<_> = all.iter().filter(|other| !implies(other)).map(String::as_str).collect();
        let detail =
            app.scoped(&others).await.call(method, &route, &body).await.assert_refused(403, "insufficient_scope");
        assert!(detail.contains(&scope), "{route}: {detail}");
        let reply = app.scoped(&[&scope]).await.call(method, &route, &body).await;
        assert!(![401, 403, 404].contains(&reply.status) && reply.status < 500, "{method} {route}: {reply:?}");
    }
}

#[tokio::test]
async fn a_shared_list_shows_only_the_kinds_that_the_key_may_read() {
    let app = feed_app().await;
    let (_, subscription) = app.subscribe(&[]).await;
    let (_, _, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    app.publish(1).await;
    app.detect("1", json!({"keys": ["k"]})).await;
    app.advance(MINUTE).await;
    for (scope, endpoint) in [("webhooks:write", &subscription), ("watches:write", &webhook)] {
        let client = app.scoped(&[scope]).await;
        assert_eq!(each(&client.all("/v1/webhook-deliveries").await, "subscription_id"), [text(&endpoint["id"])]);
        assert_eq!(client.get("/v1/webhook-metrics").await["total"], 1);
        client.call("GET", "/v1/events", "").await.assert_refused(403, "insufficient_scope");
    }
    let reader = app.scoped(&["events:read"]).await;
    reader.call("GET", "/v1/webhook-deliveries", "").await.assert_refused(403, "insufficient_scope");
}

#[tokio::test]
async fn a_publish_key_reaches_events_sources_places_and_their_jobs_only() {
    let app = App::start().await;
    let publisher =
        app.admin.with_key(&text(&app.admin.post("/v1/admin/keys", json!({"scopes": ["publish"]})).await["key"]));
    publisher.post("/v1/admin/events", json!({"type": "invoice.paid", "workspace_id": "acme", "data": 1})).await;
    publisher
        .post("/v1/admin/sources/s/versions/1/observations", json!({"observations": [observation("tv", 1)]}))
        .await;
    let job =
        publisher.post("/v1/admin/sources/s/versions/1/activate", json!({"expires_at": "2999-01-01T00:00:00Z"})).await;
    let job = format!("/v1/jobs/{}", text(&job["job_id"]));
    publisher.get(&job).await;
    app.api.call("GET", &job, "").await.assert_refused(404, "not_found");

    let repair = format!("/v1/jobs/{}", text(&app.admin.post("/v1/admin/repair", json!({})).await["job_id"]));
    let is_open =
        |route: &str| ["events", "sources", "places"].iter().any(|it| route.starts_with(&format!("/v1/admin/{it}")));
    let closed = routes().into_iter().filter(|(_, route)| route.starts_with("/v1/admin/") && !is_open(route));
    for (method, route) in closed.chain([repair, "/v1/webhooks".into()].map(|route| ("GET".into(), route))) {
        publisher.call(&method, &route, "").await.assert_refused(403, "insufficient_scope");
    }
}

#[tokio::test]
async fn a_key_is_shown_once_with_its_prefix_and_stops_when_revoked() {
    let app = App::start().await;
    let acme = "/v1/admin/workspaces/acme/keys";
    for (list, body, prefix) in [
        (acme, json!({"mode": "live"}), "wp_live_"),
        (acme, json!({"mode": "test"}), "wp_test_"),
        ("/v1/admin/keys", json!({"scopes": ["admin"]}), "wp_admin_"),
    ] {
        let made = app.admin.post(list, body).await;
        let key = text(&made["key"]);
        let listed = app.admin.get(list).await;
        assert!(key.starts_with(prefix) && listed[0]["id"] == made["id"] && !listed.to_string().contains(&key));
        app.api.with_key(&key).get("/v1/event-types").await;

        let id = text(&made["id"]);
        let elsewhere = format!("/v1/admin/workspaces/operator/keys/{id}");
        app.admin.call("DELETE", &elsewhere, "").await.assert_refused(404, "not_found");
        app.admin.delete(&format!("{list}/{id}")).await;
        app.api.with_key(&key).call("GET", "/v1/event-types", "").await.assert_refused(401, "unauthorized");
    }
}

#[tokio::test]
async fn a_key_cannot_be_given_the_other_sides_scopes() {
    let app = App::start().await;
    for scopes in [json!(["admin"]), json!([]), json!(["webhooks"])] {
        let body = json!({"mode": "live", "scopes": scopes});
        app.admin.call("POST", "/v1/admin/workspaces/acme/keys", body).await.assert_invalid("scopes");
    }
    app.admin.call("POST", "/v1/admin/keys", json!({"scopes": ["events:read"]})).await.assert_invalid("scopes");
}

#[tokio::test]
async fn the_first_operator_key_stays_revoked_however_it_is_spelt() {
    let app = App::start().await;
    let first = text(&app.admin.get("/v1/admin/keys").await[0]["id"]);
    app.admin.delete(&format!("/v1/admin/keys/{first}")).await;
    let app = app.restart().await;
    let secret = app.admin.key.strip_prefix("wp_admin_").unwrap();
    for prefix in ["wp_admin_", " wp_admin_", "wp_admin_ ", "wp_admin_\t", "wp_admin_wp_admin_", "WP_ADMIN_", ""] {
        let respelt = app.admin.with_key(&format!("{prefix}{secret}"));
        respelt.call("GET", "/v1/admin/keys", "").await.assert_refused(401, "unauthorized");
    }
}
