//! An operator's key on the customers' routes.

use super::support::*;

#[tokio::test]
async fn the_operator_acts_in_one_mode_and_is_seen_in_both_logs() {
    let app = App::start().await;
    let key = app.admin.post("/v1/admin/keys", json!({"scopes": ["admin"], "name": "Night shift"})).await;
    let live = app.admin.with_key(&text(&key["key"])).acting_for("acme");
    let (_, endpoint) = app.subscribe_with(&live, json!({}), &[]).await;
    let (_, sandboxed) = app.subscribe_with(&live.with_header("watchpost-mode", "Test"), json!({}), &[]).await;
    assert_eq!(each(&app.api.get("/v1/webhooks").await, "id"), each(&[&endpoint], "id"));
    assert_eq!(each(&app.sandbox().await.get("/v1/webhooks").await, "id"), each(&[&sandboxed], "id"));
    app.price(300).await;
    let watchlist = live.post("/v1/watchlists", tv_below_250()).await;
    app.watchlist(json!({})).await.result();

    let theirs = app.api.get("/v1/webhook-audit").await;
    assert_eq!(each(&theirs, "target_id"), each(&[&watchlist, &endpoint], "id"));
    assert_eq!(theirs[0]["actor"], format!("operator:{}", text(&key["actor"])));
    let mut ours = app.admin.all("/v1/admin/audit?workspace_id=acme").await;
    ours.retain(|entry| entry["key_name"] == "Night shift");
    assert_eq!(each(&ours, "target_id"), each(&[&watchlist, &sandboxed, &endpoint], "id"));
    assert_has(&ours[1], json!({"action": "endpoint.created", "actor": key["actor"], "mode": "test"}));
}

#[tokio::test]
async fn the_headers_are_refused_wherever_they_could_mislead() {
    let app = App::start().await;
    let list = async |client: Client| client.call("GET", "/v1/webhooks", "").await;
    list(app.api.acting_for("acme")).await.assert_invalid("Watchpost-Workspace");
    list(app.api.with_header("watchpost-mode", "live")).await.assert_invalid("Watchpost-Mode");
    list(app.admin.with_header("watchpost-mode", "test")).await.assert_invalid("Watchpost-Workspace");
    list(app.admin.acting_for("acme").with_header("watchpost-mode", "sandbox")).await.assert_invalid("live or test");
    list(app.admin.acting_for("nobody")).await.assert_refused(404, "not_found");
    assert!(list(app.admin.clone()).await.assert_refused(403, "insufficient_scope").contains("Watchpost-Workspace"));
    let publisher = app.admin.post("/v1/admin/keys", json!({"scopes": ["publish"]})).await;
    list(app.admin.with_key(&text(&publisher["key"])).acting_for("acme"))
        .await
        .assert_refused(403, "insufficient_scope");

    let sandbox = app.admin.acting_for("acme").with_header("watchpost-mode", "test");
    let event = json!({"type": "invoice.paid", "workspace_id": "acme", "data": 1});
    sandbox.call("POST", "/v1/admin/events", event).await.assert_invalid("in the body");
    assert_eq!(sandbox.get("/v1/admin/workspaces/acme").await["id"], "acme");
}

#[tokio::test]
async fn its_history_reads_are_free_even_where_the_plan_has_none() {
    let app = feed_app().await;
    app.detect("news", json!({"keys": ["k"]})).await;
    app.plan(json!({"event_read_limit": 0})).await;
    let operator = app.admin.acting_for("acme");
    assert_eq!(each(&operator.get("/v1/events").await, "data"), ["news"]);
    assert_eq!(operator.post("/v1/events/count", json!({})).await["count"], 1);
    assert_eq!(app.api.get("/v1/usage").await["events_read"], 0);
    app.api.call("GET", "/v1/events", "").await.assert_refused(402, "read_limit_exceeded");
}

#[tokio::test]
async fn an_idempotency_key_stays_with_one_workspace_and_apart_from_the_customers() {
    let app = App::start().await;
    app.workspace("other", json!({})).await;
    let body = json!({"url": app.receivers.hook(&[]).url, "events": ["*"]});
    let create = async |client: &Client| client.idempotent("k").post("/v1/webhooks", body.clone()).await["id"].clone();
    let for_acme = create(&app.admin.acting_for("acme")).await;
    assert_eq!(create(&app.admin.acting_for("acme")).await, for_acme);
    assert_ne!(create(&app.admin.acting_for("other")).await, for_acme);
    assert_ne!(create(&app.api).await, for_acme);
}
