//! Signing in, scopes, and what keeps one site or workspace out of another.

use std::collections::BTreeMap;

use super::*;

/// The address of every form that needs a session.
fn forms(pages: &BTreeMap<String, Page>) -> Vec<String> {
    let mut forms: Vec<_> = pages.values().flat_map(|page| page.values("method=\"post\" action=\"")).collect();
    forms.sort();
    forms.dedup();
    forms
}

async fn portal_token(app: &App, link: Value) -> String {
    let link = app.admin.post("/v1/admin/workspaces/acme/portal-links", link).await;
    text(&link["url"]).split_once("/dashboard/link?token=").unwrap().1.to_owned()
}

#[tokio::test]
async fn every_page_renders_under_a_strict_policy_and_customers_text_stays_text() {
    let app = App::start().await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let empty = browser.crawl().await;
    empty["/dashboard"].assert_shows(200, "Receive your first webhook");
    furnish(&app, "\"></textarea><marquee>").await;
    let mut pages = browser.crawl().await;
    for ending in ["/edit", "/recover", "/delete", "/add", "/webhook", "/payload", "/audit", "?range=week"] {
        assert!(pages.keys().any(|link| link.ends_with(ending)), "nothing links to {ending}");
    }
    pages.retain(|_, page| page.header("content-type").starts_with("text/html"));
    let searches = ["deliveries?event=", "deliveries?endpoint=", "history?q=", "history?watch_id="];
    for link in searches.into_iter().chain(["sign-in?next=", "link?token=", "endpoints/", "nowhere/"]) {
        let link = format!("/dashboard/{link}%22%3E%3Cmarquee%3E");
        pages.insert(link.clone(), browser.get(&link).await);
    }
    for (link, page) in empty.iter().filter(|(link, _)| !link.contains("/assets/")).chain(&pages) {
        let policy = page.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'"), "{link}");
        assert!(!policy.contains("unsafe") && !policy.contains('*'), "{link}");
        assert_eq!((page.header("cache-control"), page.header("x-content-type-options")), ("no-store", "nosniff"));
        for unwanted in ["<marquee", " style=", "<script>", "href=\"http", "src=\"http", "whsec_"] {
            assert!(!page.html.contains(unwanted), "{link} has {unwanted}");
        }
    }
    let shown = pages.values().filter(|page| page.html.split("<main").nth(1).unwrap().contains("&lt;marquee&gt;"));
    assert!(shown.count() > 15);
}

#[tokio::test]
async fn no_form_works_without_its_token_or_from_another_site() {
    let app = App::start().await;
    furnish(&app, "plain").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let other = Browser::with_key(&app, &app.api.key).await;
    let pages = browser.crawl().await;
    let log = app.api.get("/v1/webhook-audit").await;
    let ours = pages["/dashboard"].field("csrf");
    let theirs = other.get("/dashboard").await.field("csrf");
    let elsewhere: [Pairs; 3] = [
        &[("sec-fetch-site", "cross-site")],
        &[("sec-fetch-site", "same-site")],
        &[("host", "hooks.example"), ("origin", "https://other.example")],
    ];
    assert!(forms(&pages).len() > 15);
    for form in forms(&pages) {
        browser.post(&form, &[], &[]).await.assert_shows(403, "reload its page");
        browser.post(&form, &[("csrf", &theirs)], &[]).await.assert_shows(403, "reload its page");
        for headers in elsewhere {
            browser.post(&form, &[("csrf", &ours)], headers).await.assert_shows(403, "from another site");
        }
        assert!(Browser::new(&app).post(&form, &[("csrf", &ours)], &[]).await.asks_to_sign_in(), "{form}");
        browser.get(&format!("{form}?csrf={ours}")).await;
    }
    browser.post("/dashboard/sign-in", &[("key", &app.api.key)], elsewhere[0]).await.assert_shows(403, "another site");
    assert_eq!(app.api.get("/v1/webhook-audit").await, log);
    assert_eq!(browser.crawl().await.len(), pages.len());
}

#[tokio::test]
async fn the_cookie_is_hidden_from_scripts_and_secure_except_on_plain_http_nearby() {
    let app = App::start().await;
    let cases: [(Pairs, bool); 5] = [
        (&[("host", "hooks.example.com")], true),
        (&[("host", "10.0.0.5"), ("x-forwarded-proto", "https")], true),
        (&[("host", "localhost"), ("origin", "https://localhost")], true),
        (&[("host", "127.0.0.1:8080")], false),
        (&[("host", "nas.local:8080")], false),
    ];
    for (headers, secure) in cases {
        let page = Browser::new(&app).post("/dashboard/sign-in", &[("key", &app.api.key)], headers).await;
        let cookie = page.header("set-cookie");
        assert!(["HttpOnly", "SameSite=Lax", "Path=/dashboard"].iter().all(|part| cookie.contains(part)), "{cookie}");
        assert_eq!((cookie.contains("; Secure"), cookie.contains(&app.api.key)), (secure, false), "{headers:?}");
    }
}

#[tokio::test]
async fn signing_in_takes_a_workspaces_key_and_leads_only_into_the_dashboard() {
    let app = App::start().await;
    let browser = Browser::new(&app);
    let path = "/dashboard/sign-in";
    assert_eq!(
        browser.get("/dashboard/audit").await.header("location"),
        "/dashboard/sign-in?next=%2Fdashboard%2Faudit"
    );
    browser.post(path, &[("key", &app.admin.key)], &[]).await.assert_shows(401, "operator");
    browser.post(path, &[("key", "wp_live_unknown")], &[]).await.assert_shows(401, "API key");
    browser.post(path, &[("key", &"k".repeat(9000))], &[]).await.assert_shows(413, "at most 8 KiB");
    let pasted = format!(" {}\n", app.api.key);
    for (next, expected) in
        [("/dashboard/audit", "/dashboard/audit"), ("//other.example", "/dashboard"), ("/dashboard.x", "/dashboard")]
    {
        assert_eq!(browser.post(path, &[("key", &pasted), ("next", next)], &[]).await.header("location"), expected);
    }
    let session = Browser::with_key(&app, &app.api.key).await.cookie;
    let as_key = app.api.with_key(session.split_once('=').unwrap().1);
    as_key.call("GET", "/v1/webhooks", "").await.assert_refused(401, "unauthorized");
}

#[tokio::test]
async fn a_sign_in_ends_on_revocation_sign_out_erasure_and_after_twelve_hours() {
    let app = App::start().await;
    let key = app.admin.post("/v1/admin/workspaces/acme/keys", json!({"mode": "live"})).await;
    let revoked = Browser::with_key(&app, &text(&key["key"])).await;
    let left = Browser::with_key(&app, &app.api.key).await;
    let erased = Browser::with_key(&app, &app.workspace("other", json!({})).await.key).await;
    let idle = Browser::with_key(&app, &app.api.key).await;
    for browser in [&revoked, &left, &erased] {
        browser.get("/dashboard").await.assert_shows(200, "Overview");
    }
    app.admin.delete(&format!("/v1/admin/workspaces/acme/keys/{}", text(&key["id"]))).await;
    left.submit("/dashboard/sign-out", &[]).await.assert_shows(200, "API key");
    app.admin.delete("/v1/admin/workspaces/other").await;
    for browser in [&revoked, &left, &erased] {
        assert!(browser.get("/dashboard").await.asks_to_sign_in());
    }
    app.advance(12 * HOUR - MINUTE).await;
    idle.get("/dashboard").await.assert_shows(200, "Overview");
    app.advance(MINUTE + SECOND).await;
    assert!(idle.get("/dashboard").await.asks_to_sign_in());
}

#[tokio::test]
async fn a_link_survives_being_fetched_signs_in_once_and_expires() {
    let app = App::start().await;
    let token = portal_token(&app, json!({})).await;
    let late = portal_token(&app, json!({})).await;
    let browser = Browser::new(&app);
    let path = "/dashboard/link";
    for method in ["GET", "HEAD", "GET"] {
        let page = browser.send(method, &format!("{path}?token={token}"), String::new(), &[]).await;
        assert_eq!((page.reply.status, page.header("set-cookie")), (200, ""));
    }
    app.api.with_key(&token).call("GET", "/v1/webhooks", "").await.assert_refused(401, "unauthorized");
    let form = [("token", token.as_str())];
    let racing = futures::future::join_all((0..8).map(|_| browser.post(path, &form, &[]))).await;
    let mut statuses: Vec<_> = racing.iter().map(|page| page.reply.status).collect();
    statuses.sort();
    assert_eq!(statuses, [303, 401, 401, 401, 401, 401, 401, 401]);
    app.advance(10 * MINUTE + SECOND).await;
    browser.post(path, &[("token", &late)], &[]).await.assert_shows(401, "used or has expired");
}

#[tokio::test]
async fn a_sign_in_has_the_scopes_of_its_key_or_link() {
    let app = App::start().await;
    furnish(&app, "plain").await;
    let all = Browser::with_key(&app, &app.api.key).await.crawl().await;
    let log = app.api.get("/v1/webhook-audit").await;
    let watchlists = app.api.get("/v1/watchlists").await;
    for (scope, section) in [
        ("webhooks:read", "/dashboard/endpoints"),
        ("watches:read", "/dashboard/watches"),
        ("watchlists:read", "/dashboard/watchlists"),
        ("events:read", "/dashboard/history"),
    ] {
        let key = app.client("acme", json!({"mode": "live", "scopes": [scope]})).await.key;
        let token = portal_token(&app, json!({"scopes": [scope]})).await;
        let by_link = Browser::new(&app).enter("/dashboard/link", &[("token", &token)]).await;
        for browser in [Browser::with_key(&app, &key).await, by_link] {
            // A search of the history is a form, because it is metered.
            let is_allowed = |form: &String| form.ends_with("sign-out") || form == section && scope == "events:read";
            assert!(forms(&browser.crawl().await).iter().all(is_allowed), "{scope}");
            for list in ["/dashboard/endpoints", "/dashboard/watches", "/dashboard/watchlists", "/dashboard/history"] {
                assert_eq!(browser.get(list).await.reply.status, if list == section { 200 } else { 403 }, "{scope}");
            }
            for form in forms(&all).iter().filter(|form| !is_allowed(form)) {
                let status = browser.submit(form, FILLED_IN).await.reply.status;
                assert_eq!(status, 403, "{scope} {form}");
            }
        }
    }
    assert_eq!((app.api.get("/v1/webhook-audit").await, app.api.get("/v1/watchlists").await), (log, watchlists));
}

#[tokio::test]
async fn another_workspace_and_the_other_mode_see_and_change_nothing() {
    let app = App::start().await;
    furnish(&app, "confidential").await;
    app.admin.patch("/v1/admin/workspaces/acme", json!({"name": "Acme"})).await;
    app.admin.put("/v1/admin/event-types/flood.changed", json!({"audience": "feed"})).await;
    let owner = Browser::with_key(&app, &app.api.key).await;
    let pages = owner.crawl().await;
    let log = app.api.get("/v1/webhook-audit").await;
    let has_id = |link: &&String| ["/wh_", "/wd_", "/wch_", "/wl_"].iter().any(|prefix| link.contains(prefix));
    let stranger = Browser::with_key(&app, &app.workspace("other", json!({})).await.key).await;
    let tester = Browser::with_key(&app, &app.client("acme", json!({"mode": "test"})).await.key).await;
    tester.get("/dashboard").await.assert_shows(200, "Test mode.");
    for browser in [stranger, tester] {
        for link in pages.keys() {
            let page = browser.get(link).await;
            // A filter's box repeats what was asked for.
            let shown = page.html.replace("name=\"tag\" value=\"confidential\"", "").replace("tag=confidential", "");
            assert!(!shown.contains("confidential") && (page.reply.status == 404 || !has_id(&link)), "{link}");
        }
        for form in forms(&pages).iter().filter(has_id) {
            assert_eq!(browser.submit(form, FILLED_IN).await.reply.status, 404, "{form}");
        }
    }
    assert_eq!(app.api.get("/v1/webhook-audit").await, log);
    assert_eq!(owner.crawl().await.len(), pages.len());
}
