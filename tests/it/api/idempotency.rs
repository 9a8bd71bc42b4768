//! `Idempotency-Key`.

use super::support::*;

fn subscription() -> Value {
    json!({"url": "https://a.example/", "events": ["invoice.paid"]})
}

#[tokio::test]
async fn a_body_equal_as_json_gets_the_first_answer_for_a_day_and_across_a_restart() {
    let app = App::start().await;
    let first = app.api.idempotent("k").call("POST", "/v1/webhooks", subscription()).await;
    assert_eq!((first.status, first.header("idempotency-replayed")), (201, None));

    let app = app.restart().await;
    app.advance(23 * HOUR).await;
    let respelt = r#" { "url" : "https:\/\/a.example\/", "events" : [ "invoice.paid" ] } "#;
    let again = app.scoped(&["webhooks:write"]).await.idempotent("k").call("POST", "/v1/webhooks", respelt).await;
    assert_eq!((again.status, again.header("idempotency-replayed"), &again.body), (201, Some("true"), &first.body));

    app.advance(HOUR + MINUTE).await;
    assert_ne!(app.api.idempotent("k").post("/v1/webhooks", subscription()).await["id"], first.result()["id"]);
}

#[tokio::test]
async fn another_body_or_path_is_a_conflict() {
    let app = App::start().await;
    let client = app.api.idempotent("k");
    let admin = app.admin.idempotent("k");
    let endpoint = client.post("/v1/webhooks", subscription()).await;
    let described = merged(subscription(), json!({"description": "another"}));
    client.call("POST", "/v1/webhooks", described).await.assert_refused(409, "idempotency_conflict");
    client.call("POST", &under(&endpoint, "secret-rotation"), "").await.assert_refused(409, "idempotency_conflict");

    let event = |number: &str| format!(r#"{{"type": "invoice.paid", "workspace_id": "acme", "data": {number}}}"#);
    admin.call("POST", "/v1/admin/events", event("9007199254740992")).await.result();
    admin.call("POST", "/v1/admin/events", event("9007199254740993")).await.assert_refused(409, "idempotency_conflict");
}

#[tokio::test]
async fn a_key_belongs_to_one_workspace_and_mode_and_a_replay_needs_the_scope() {
    let app = App::start().await;
    for client in [app.api.clone(), app.sandbox().await, app.workspace("other", json!({})).await] {
        let reply = client.idempotent("k").call("POST", "/v1/webhooks", subscription()).await;
        assert_eq!((reply.status, reply.header("idempotency-replayed")), (201, None));
    }
    let reader = app.scoped(&["webhooks:read"]).await.idempotent("k");
    reader.call("POST", "/v1/webhooks", subscription()).await.assert_refused(403, "insufficient_scope");
}

#[tokio::test]
async fn a_refused_request_does_not_use_up_its_key() {
    let app = App::start().await;
    let client = app.api.idempotent("k");
    client
        .call("POST", "/v1/webhooks", json!({"url": "nowhere", "events": ["*"]}))
        .await
        .assert_refused(400, "invalid_url");
    app.plan(json!({"endpoint_limit": 0})).await;
    client.call("POST", "/v1/webhooks", subscription()).await.assert_refused(403, "plan_limit_exceeded");
    app.plan(json!({"endpoint_limit": 1})).await;
    let created = client.post("/v1/webhooks", subscription()).await;
    assert_eq!(client.post("/v1/webhooks", subscription()).await, created, "the limit does not refuse a replay");
}

#[tokio::test]
async fn a_key_has_1_to_255_characters() {
    let app = App::start().await;
    for key in [String::new(), "k".repeat(256)] {
        app.api.idempotent(&key).call("POST", "/v1/webhooks", subscription()).await.assert_invalid("Idempotency-Key");
    }
    app.api.idempotent(&"k".repeat(255)).post("/v1/webhooks", subscription()).await;
}

#[tokio::test]
async fn racing_twins_have_one_effect_and_one_answer() {
    let app = feed_app().await;
    app.plan(json!({"endpoint_limit": 2, "watch_item_limit": 1})).await;
    let (hook, _) = app.subscribe(&[]).await;
    let event = |data: &str| json!({"type": "invoice.paid", "workspace_id": "acme", "data": data});
    for (client, route, body) in [
        (&app.api, "/v1/webhooks", subscription()),
        (&app.api, "/v1/watches", json!({"items": [{"key": "k"}]})),
        (&app.admin, "/v1/admin/workspaces", json!({"id": "twin", "name": "Twin"})),
        (&app.admin, "/v1/admin/events", event("single")),
        (&app.admin, "/v1/admin/events/batch", json!({"events": [event("a"), event("b")]})),
    ] {
        let client = client.idempotent(route);
        let replies = join_all((0..8).map(|_| client.call("POST", route, &body))).await;
        assert!(replies.iter().all(|reply| reply.result() == replies[0].result()), "{replies:?}");
        assert_eq!(replies.iter().filter(|reply| reply.header("idempotency-replayed").is_none()).count(), 1, "{route}");
    }
    app.settle().await;
    assert_eq!(sorted(hook.data()), ["a", "b", "single"]);
    assert_has(&app.api.get("/v1/usage").await, json!({"endpoints": 2, "watch_items": 1}));
}

#[tokio::test]
async fn what_has_been_deleted_is_gone_and_is_not_made_again() {
    let app = feed_app().await;
    app.price(300).await;
    for (client, list, body) in [
        (&app.api, "/v1/webhooks", subscription()),
        (&app.api, "/v1/watches", json!({"items": [{"key": "k"}]})),
        (&app.api, "/v1/watchlists", tv_below_250()),
        (&app.admin, "/v1/admin/workspaces", json!({"id": "gone", "name": "Gone"})),
        (&app.admin, "/v1/admin/keys", json!({"scopes": ["publish"]})),
        (&app.admin, "/v1/admin/workspaces/acme/keys", json!({"mode": "test"})),
    ] {
        let before = client.all(list).await;
        let client = client.idempotent(list);
        let created = client.post(list, body.clone()).await;
        client.delete(&format!("{list}/{}", text(&created["id"]))).await;
        client.call("POST", list, body).await.assert_refused(410, "resource_deleted");
        assert_eq!(client.all(list).await, before);
    }
}

#[tokio::test]
async fn a_replayed_put_or_rotation_makes_no_second_secret() {
    let app = feed_app().await;
    let (hook, watch, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    let calls = [
        ("PUT", under(&watch, "webhook"), json!({"url": hook.url})),
        ("POST", under(&watch, "webhook/rotate"), json!({})),
    ];
    for (method, route, body) in &calls {
        let client = app.api.idempotent(method);
        let first = client.call(method, route, body).await.result();
        assert_eq!(client.call(method, route, body).await.result(), first);
        app.detect(method, json!({"keys": ["k"]})).await;
        assert!(hook.received().pop().unwrap().is_signed_with(&text(&first["secret"])));
    }
    app.api.delete(&under(&watch, "webhook")).await;
    app.api.idempotent("PUT").call("PUT", &calls[0].1, &calls[0].2).await.assert_refused(410, "resource_deleted");
}
