//! The console: who gets in, its pages for workspaces and keys, and viewing a customer's dashboard.

use super::*;

#[tokio::test]
async fn only_an_admin_or_a_reader_gets_in_and_no_session_serves_both_sites() {
    let app = App::start().await;
    let publisher = text(&app.admin.post("/v1/admin/keys", json!({"scopes": ["publish"]})).await["key"]);
    for key in [&publisher, &app.api.key, "wp_admin_unknown"] {
        Browser::new(&app).post("/console/sign-in", &[("key", key)], &[]).await.assert_shows(401, "Operator key");
    }
    let entered =
        Browser::new(&app).post("/console/sign-in", &[("key", &app.admin.key), ("next", "//a.example")], &[]).await;
    assert_eq!(entered.header("location"), "/console");
    assert!(["Path=/console", "HttpOnly"].iter().all(|part| entered.header("set-cookie").contains(part)));

    let console = Browser::in_console(&app, &app.admin.key).await;
    let customer = Browser::with_key(&app, &app.api.key).await;
    let viewing = view_as(&console, ACME).await;
    for browser in [&customer, &viewing] {
        let cookie = browser.cookie.replace("dashboard_session", "watchpost_console");
        assert!(Browser { cookie, ..console.clone() }.get(ACME).await.asks_to_sign_in());
    }
    let cookie = console.cookie.replace("watchpost_console", "dashboard_session");
    assert!(Browser { cookie, ..customer }.get("/dashboard/usage").await.asks_to_sign_in());

    let edit = format!("{ACME}/edit");
    let csrf = console.get(&edit).await.field("csrf");
    console.post(&edit, &[("name", "Forged")], &[]).await.assert_shows(403, "Back to the console");
    let from_elsewhere = [("sec-fetch-site", "cross-site")];
    console
        .post(&edit, &[("name", "Forged"), ("csrf", &csrf)], &from_elsewhere)
        .await
        .assert_shows(403, "another site");
    assert_eq!(app.admin.get("/v1/admin/workspaces/acme").await["name"], "acme");
}

#[tokio::test]
async fn every_page_keeps_text_as_text_and_a_reader_sees_them_and_can_change_nothing() {
    let app = App::start().await;
    let words = "\"></textarea><marquee>";
    furnish(&app, words).await;
    app.admin
        .post("/v1/admin/workspaces", json!({"id": "auth0|a+b@c", "name": words, "metadata": {words: words}}))
        .await;
    let (_, admin) = operator(&app, json!({"scopes": ["admin"], "name": words})).await;
    let (_, reader) = operator(&app, json!({"scopes": ["read"]})).await;
    let mut pages = admin.crawl().await;
    pages.retain(|_, page| page.header("content-type").starts_with("text/html"));
    pages["/console/workspaces/auth0%7Ca%2Bb%40c/edit"].assert_shows(200, "&lt;marquee&gt;");
    for (link, page) in &pages {
        assert!(
            link.starts_with("/console") && page.header("content-security-policy").starts_with("default-src 'none'"),
            "{link}"
        );
        for unwanted in ["<marquee", " style=", "whsec_", &admin.cookie, &app.admin.key] {
            assert!(!page.html.contains(unwanted), "{link} has {unwanted}");
        }
    }

    let changes = |form: &String| !form.ends_with("/sign-out") && !form.ends_with("/view-as");
    let forms = |page: &Page| page.values("method=\"post\" action=\"").into_iter().filter(changes);
    let seen = reader.crawl().await;
    assert!(seen.keys().any(|link| link.contains("/endpoints/wh_")));
    assert_eq!(seen.values().flat_map(forms).next(), None);
    let logged = app.admin.get("/v1/admin/audit").await;
    for form in std::collections::BTreeSet::from_iter(pages.values().flat_map(forms)) {
        assert_eq!(reader.submit(&form, &[("name", "x"), ("scopes", "admin")]).await.reply.status, 403, "{form}");
    }
    assert_eq!(app.admin.get("/v1/admin/audit").await, logged);
}

#[tokio::test]
async fn a_workspace_is_created_and_an_edit_changes_only_what_was_typed_of_its_plan() {
    let app = App::start().await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    let create = async |limit| {
        let fields = [("name", "New"), ("id", "new"), ("watch_item_limit", limit), ("metadata", r#"{"crm": "7"}"#)];
        console.submit("/console/new-workspace", &fields).await
    };
    create("many").await.assert_shows(400, "Give a whole number");
    create("5").await.assert_shows(200, "Created.");
    let created = app.admin.get("/v1/admin/workspaces/new").await;
    assert_eq!((&created["plan"]["watch_item_limit"], &created["metadata"]), (&json!(5), &json!({"crm": "7"})));

    app.plan(json!({"expires_at": "2100-01-01T12:00:00Z"})).await;
    let before_the_renewal = [("expires_at", "2099-01-01"), ("shown_expires_at", "2099-01-01")];
    let typed = [("name", "Acme"), ("endpoint_limit", ""), ("shown_endpoint_limit", "50")];
    console
        .submit(&format!("{ACME}/edit"), &[&typed[..], &before_the_renewal].concat())
        .await
        .assert_shows(200, "1 Jan 2100, 12:00:00");
    assert_eq!(app.api.get("/v1/usage").await["endpoint_limit"], Value::Null);
}

#[tokio::test]
async fn a_key_is_shown_once_and_revoked() {
    let app = App::start().await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    let fields = [("name", "CI"), ("mode", "test"), ("scopes", "webhooks:read"), ("expires_at", "2100-01-01")];
    let made = console.submit(&format!("{ACME}/keys/new"), &fields).await;
    let client = app.admin.with_key(&format!("wp_test_{}", &made.html.split_once("wp_test_").unwrap().1[..48]));
    client.get("/v1/webhooks").await;
    let listed = &app.admin.get("/v1/admin/workspaces/acme/keys").await[0];
    assert_eq!((&listed["name"], &listed["scopes"]), (&json!("CI"), &json!(["webhooks:read"])));
    let page = console.get(ACME).await;
    page.assert_lacks("wp_test_");
    console.press(&page, "Revoke for good").await.assert_shows(303, "");
    client.call("GET", "/v1/webhooks", "").await.assert_refused(401, "unauthorized");
}

#[tokio::test]
async fn viewing_as_a_customer_is_logged_as_the_operators_and_ends_with_its_key_or_its_sign_in() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[]).await;
    let (key, console) = operator(&app, json!({"scopes": ["admin"]})).await;
    let viewing = view_as(&console, ACME).await;
    viewing.submit(&page_of(&endpoint, "/pause"), &[]).await.assert_shows(200, "as the operator");
    let log = app.api.get("/v1/webhook-audit").await;
    for (entry, action) in [(&log[0], "endpoint.paused"), (&log[1], "dashboard.viewed")] {
        assert_eq!(
            (text(&entry["action"]), text(&entry["actor"])),
            (action.into(), format!("operator:{}", text(&key["actor"])))
        );
    }
    assert_eq!(app.admin.get("/v1/admin/audit").await[1]["action"], "dashboard.viewed");
    app.admin.delete(&format!("/v1/admin/keys/{}", text(&key["id"]))).await;
    assert!(viewing.get("/dashboard").await.asks_to_sign_in() && console.get("/console").await.asks_to_sign_in());

    let (_, reader) = operator(&app, json!({"scopes": ["read"]})).await;
    let viewing = view_as(&reader, ACME).await;
    viewing.submit(&page_of(&endpoint, "/resume"), &[]).await.assert_shows(403, "Your key only reads");
    reader.submit("/console/sign-out", &[]).await;
    assert!(viewing.get("/dashboard").await.asks_to_sign_in());
}
