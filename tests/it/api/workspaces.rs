//! `/v1/admin/workspaces`, and what plans allow.

use super::support::*;

const LIST: &str = "/v1/admin/workspaces";
const ACME: &str = "/v1/admin/workspaces/acme";

#[tokio::test]
async fn a_workspace_starts_with_the_default_plan_and_a_patch_merges() {
    let app = App::start().await;
    let made = app.admin.post(LIST, json!({"name": "Nowak", "contact_email": " it@nowak.example "})).await;
    let plan = json!({"entitlements": ["webhooks:manage"], "endpoint_limit": 50, "watch_item_limit": 0,
        "watchlist_limit": 1000, "event_read_limit": 0, "expires_at": null});
    assert_has(&made, json!({"plan": plan, "contact_email": "it@nowak.example"}));

    let route = format!("{LIST}/{}", text(&made["id"]));
    app.admin.patch(&route, json!({"plan": {"endpoint_limit": null}})).await;
    app.admin.patch(&route, json!({"plan": {"expires_at": "2999-01-01T02:00:00+02:00"}, "contact_email": null})).await;
    let plan = merged(plan, json!({"endpoint_limit": null, "expires_at": "2999-01-01T00:00:00Z"}));
    assert_has(&app.admin.get(&route).await, json!({"name": "Nowak", "plan": plan, "contact_email": null}));
    assert_eq!(each(&app.admin.all(LIST).await, "name"), ["Nowak", "acme", "operator"]);
}

#[tokio::test]
async fn bad_workspaces_are_refused_by_field() {
    let app = App::start().await;
    for (fields, words) in [
        (json!({"name": " "}), "name"),
        (json!({"id": "a/b"}), "id"),
        (json!({"contact_email": "a@b.example, c@d.example"}), "contact_email"),
        (json!({"plan": {"endpoints": 5}}), "plan.endpoints"),
        (json!({"plan": {"endpoint_limit": -1}}), "plan.endpoint_limit"),
        (json!({"plan": {"expires_at": "2027-01-01"}}), "plan.expires_at"),
    ] {
        app.admin.call("POST", LIST, merged(json!({"name": "n"}), fields)).await.assert_invalid(words);
    }
    for id in [" acme ", "operator"] {
        app.admin.call("POST", LIST, json!({"name": "n", "id": id})).await.assert_refused(409, "workspace_exists");
    }
    app.admin.call("DELETE", &format!("{LIST}/operator"), "").await.assert_invalid("built in");
}

#[tokio::test]
async fn an_id_used_again_inherits_nothing() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[500]).await;
    let event = app.publish_with(json!({"dedupe_key": "row-1"})).await;
    app.admin.delete(ACME).await;
    app.admin.call("GET", ACME, "").await.assert_refused(404, "not_found");

    let successor = app.workspace("acme", json!({})).await;
    app.api.call("GET", "/v1/webhooks", "").await.assert_refused(401, "unauthorized");
    assert_ne!(app.publish_with(json!({"dedupe_key": "row-1"})).await, event);
    app.advance(HOUR).await;
    assert_eq!(hook.received().len(), 1);
    for list in ["/v1/webhooks", "/v1/webhook-deliveries", "/v1/webhook-audit"] {
        assert_eq!(successor.all(list).await, NONE);
    }
}

#[tokio::test]
async fn deleting_a_workspace_erases_its_rows_and_nobody_elses() {
    let (app, table) = recorded_app().await;
    let app = with_feed(app).await;
    let other = app.workspace("other", json!({})).await;
    let (_, kept) = app.subscribe_with(&other, json!({}), &[]).await;
    app.publish_with(json!({"workspace_id": "other", "data": "the other's payload"})).await;

    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"description": "private note"}), &[500, 400]).await;
    let (_, watch, webhook) =
        app.watch(json!([{"key": "private key"}, {"polygon": square(21.0, 52.0, 0.1)}]), &[500]).await;
    app.price(300).await;
    let watchlist = app.watchlist(json!({})).await.result();
    app.publish("private payload").await;
    app.publish("private payload").await;
    app.detect("public", json!({"geometry": point(21.05, 52.05)})).await;
    app.enable(&endpoint, false).await;
    app.publish("private payload").await;
    app.advance(MINUTE).await;

    app.admin.delete(ACME).await;
    app.advance(5 * MINUTE).await;
    app.advance(5 * MINUTE).await;
    let ids = each(&[endpoint, watch, webhook, watchlist], "id");
    for trace in ids.iter().map(text).chain([hook.url, "private".into(), "acme".into()]) {
        assert!(table.ever_held(&trace), "{trace}");
        let mut holding = table.holding(&trace).await;
        // The operator's log keeps the id that the operator gave it.
        holding.retain(|key| trace != "acme" || !key.partition.starts_with("acts#"));
        assert_eq!(holding, [], "{trace}");
    }
    assert_eq!(table.holding("the other's payload").await.len(), 1);
    assert_eq!(other.get(&path(&kept)).await["status"], "active");
}

#[tokio::test]
async fn limits_hold_under_racing_requests_and_a_deletion_frees_a_slot() {
    let app = feed_app().await;
    app.price(300).await;
    app.plan(json!({"endpoint_limit": 3, "watch_item_limit": 7, "watchlist_limit": 3})).await;
    for (list, body) in [
        ("/v1/webhooks", json!({"url": "https://a.example/", "events": ["*"]})),
        ("/v1/watches", json!({"items": [{"key": "a"}, {"key": "b"}]})),
        ("/v1/watchlists", tv_below_250()),
    ] {
        let replies = join_all((0..10).map(|_| app.api.call("POST", list, &body))).await;
        assert_eq!((count(&replies, 201), count(&replies, 403)), (3, 7), "{list}");
        let doomed = path(&app.api.get(list).await[0]);
        let deletions = join_all((0..4).map(|_| app.api.call("DELETE", &doomed, ""))).await;
        assert_eq!((count(&deletions, 204), count(&deletions, 404)), (1, 3), "{list}");
        app.api.post(list, body.clone()).await;
        app.api.call("POST", list, body).await.assert_refused(403, "plan_limit_exceeded");
    }
}

#[tokio::test]
async fn without_the_entitlement_a_subscription_can_only_be_read_paused_and_deleted() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.plan(json!({"entitlements": []})).await;
    for change in
        [json!({"url": "https://a.example/"}), json!({"events": ["*"]}), json!({"enabled": false, "description": "x"})]
    {
        app.api.call("PATCH", &path(&endpoint), change).await.assert_refused(403, "plan_required");
    }
    app.api
        .call("POST", "/v1/webhooks", json!({"url": hook.url, "events": ["*"]}))
        .await
        .assert_refused(403, "plan_required");
    app.publish("still sent").await;
    assert_eq!(hook.data(), ["still sent"]);
    assert_eq!(app.enable(&endpoint, false).await["status"], "paused");
    app.api.call("PATCH", &path(&endpoint), json!({"enabled": true})).await.assert_refused(403, "plan_required");
    app.api.delete(&path(&endpoint)).await;

    app.plan(json!({"entitlements": [" webhooks:manage "]})).await;
    app.subscribe(&[]).await;
}

#[tokio::test]
async fn an_expired_plan_holds_the_queue_skips_new_events_and_reads_no_history() {
    let app = feed_app().await;
    let (hook, endpoint) = app.subscribe(&[500, 200]).await;
    app.publish("queued").await;
    app.plan(json!({"expires_at": app.service.now() + 10 * SECOND})).await;
    app.advance(HOUR).await;
    app.publish("during").await;
    assert_eq!((app.read(&endpoint).await["status"].take(), hook.received().len()), (json!("suspended"), 1));
    app.api.call("GET", "/v1/events", "").await.assert_refused(403, "plan_required");
    app.api
        .call("POST", &under(&endpoint, "test"), json!({"confirm": true}))
        .await
        .assert_refused(409, "endpoint_inactive");

    app.plan(json!({"expires_at": null})).await;
    app.settle().await;
    assert_eq!(hook.data(), ["queued", "queued"]);
}

#[tokio::test]
async fn erasing_a_workspace_erases_the_mail_about_it_and_no_other() {
    let (app, table) = recorded_app().await;
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let (bridge, _) = app.subscribe_with(&operator, json!({"events": ["email.requested"]}), &[]).await;
    let cause_mail = async |id: &str, person: &str| {
        let client = app.workspace(id, json!({})).await;
        app.admin.patch(&format!("{LIST}/{id}"), json!({"contact_email": format!("{person}@it.example")})).await;
        app.subscribe_with(&client, json!({}), &[404]).await;
        app.publish_with(json!({"workspace_id": id})).await;
        let by_mail = json!({"channel": "email", "email": format!("{person}@home.example")});
        app.price(300).await;
        client.post("/v1/watchlists", merged(tv_below_250(), by_mail)).await;
        app.price(200).await;
    };
    cause_mail("stays", "stayer").await;
    cause_mail("leaves", "leaver").await;
    app.admin.delete(&format!("{LIST}/leaves")).await;
    cause_mail("leaves", "successor").await;
    app.advance(5 * MINUTE).await;

    assert_eq!(each(&bridge.data(), "to").iter().filter(|to| text(to).starts_with("leaver@")).count(), 2);
    assert_eq!(table.holding("leaver@").await, []);
    for address in ["stayer@it", "stayer@home", "successor@it", "successor@home"] {
        assert!(table.holding(address).await.iter().any(|key| key.partition.starts_with("ev#")), "{address}");
    }
}

#[tokio::test]
async fn erasing_reaches_events_that_an_earlier_retention_keeps() {
    let (app, table) = recorded_app().await;
    app.admin.patch("/v1/admin/settings", json!({"retention": {"delivery_days": 365}})).await;
    app.publish("private payload").await;
    app.advance(100 * DAY).await;
    app.admin.patch("/v1/admin/settings", json!({"retention": {"delivery_days": 7}})).await;
    assert_eq!(table.holding("private payload").await.len(), 1);
    app.admin.delete(ACME).await;
    app.advance(5 * MINUTE).await;
    assert_eq!(table.holding("private payload").await, []);
}
