//! The dashboard as a part of the operator's product: its brand, its frame, its links and its sections.

use super::*;

const LOGO: &str = "data:image/png;base64,iVBORw0KGgo=";
const END_SESSIONS: &str = "/v1/admin/workspaces/acme/portal-sessions";

fn policy(page: &Page) -> &str {
    page.header("content-security-policy")
}

#[tokio::test]
async fn a_named_portal_shows_no_trace_of_watchpost() {
    let app = App::start().await;
    furnish(&app, "plain").await;
    set_portal(&app, json!({"name": "Rahti <Oy>", "logo": LOGO, "accent": "#fe0"})).await;
    let stranger = Browser::new(&app);
    let browser = by_link(&app, json!({"return_url": "https://app.example/back"})).await;
    let mut pages = browser.crawl().await;
    assert!(pages.len() > 25 && pages.keys().any(|path| path.starts_with("/dashboard/theme.css")));
    for path in ["/dashboard/sign-in", "/dashboard/link?token=a", "/dashboard/nowhere", "/dashboard/unsubscribe"] {
        pages.insert(path.to_owned(), stranger.get(path).await);
    }
    for script in ["script.js", "map.js"] {
        pages.insert(script.to_owned(), stranger.get(&format!("/dashboard/assets/{script}")).await);
    }
    for (path, page) in &pages {
        let all = format!("{:?} {} {}", page.reply.headers, page.html, browser.cookie).to_lowercase();
        assert!(!all.contains("watchpost") && !all.contains("icon.svg"), "{path}: {all}");
    }
    pages["/dashboard"].assert_shows(200, "<title>Overview · Rahti &lt;Oy&gt;</title>");
    pages["/dashboard"].assert_shows(200, r#"href="https://app.example/back" target="_top""#);
    Browser::in_console(&app, &app.admin.key).await.get("/console").await.assert_shows(200, "Overview · Watchpost");
}

#[tokio::test]
async fn the_logo_is_stored_kept_by_other_changes_and_cannot_run_a_script() {
    let app = App::start().await;
    let browser = Browser::new(&app);
    set_portal(&app, json!({"logo": LOGO})).await;
    assert_eq!(set_portal(&app, json!({"name": "Rahti"})).await["logo"], LOGO);
    let address = browser.get("/dashboard/sign-in").await.values(r#"<img src=""#).remove(0);
    let logo = browser.get(&address).await;
    assert_eq!((logo.header("content-type"), &logo.reply.body[..4]), ("image/png", &b"\x89PNG"[..]));
    assert!(policy(&logo).ends_with("sandbox"));

    set_portal(&app, json!({"logo": null})).await;
    browser.get(&address).await.assert_shows(404, "");
    browser.get("/dashboard/sign-in").await.assert_lacks("<img");
}

#[tokio::test]
async fn a_bad_setting_or_link_is_refused_by_its_field() {
    let app = App::start().await;
    let too_large = format!("data:image/png;base64,iVBORw0KGgoA{}", "A".repeat(176_000));
    for (field, value) in [
        ("logo", json!("https://example.com/logo.png")),
        ("logo", json!("data:image/png;base64,PGh0bWw+")),
        ("logo", json!(too_large)),
        ("accent", json!("red; color: blue")),
        ("frame_ancestors", json!(["*"])),
        ("language", json!("de")),
        ("name", json!("two\nlines")),
    ] {
        app.admin.call("PATCH", "/v1/admin/settings", json!({"portal": {field: value}})).await.assert_invalid(field);
    }
    for (field, value) in
        [("return_url", "javascript:a()"), ("time_zone", "Warsaw"), ("language", "sv"), ("user", "a\nb")]
    {
        app.admin
            .call("POST", "/v1/admin/workspaces/acme/portal-links", json!({field: value}))
            .await
            .assert_invalid(field);
    }
}

#[tokio::test]
async fn only_the_listed_origins_may_frame_the_dashboard_and_none_the_console() {
    let app = App::start().await;
    let browser = Browser::new(&app);
    assert!(policy(&browser.get("/dashboard/sign-in").await).ends_with("frame-ancestors 'none'"));
    set_portal(&app, json!({"frame_ancestors": ["https://App.example/", "http://localhost:3000"]})).await;
    for path in ["/dashboard/sign-in", "/dashboard/nowhere"] {
        assert!(
            policy(&browser.get(path).await).ends_with("frame-ancestors https://app.example http://localhost:3000")
        );
    }
    assert!(policy(&browser.get("/console/sign-in").await).ends_with("frame-ancestors 'none'"));
}

#[tokio::test]
async fn a_frame_gets_a_partitioned_cookie_which_forges_no_form() {
    let app = App::start().await;
    set_portal(&app, json!({"frame_ancestors": ["https://app.example"]})).await;
    let link = portal_link(&app, json!({})).await;
    let mut browser = Browser::new(&app);
    browser.headers.push(("sec-fetch-dest", "iframe"));
    let entered = browser.press(&browser.get(&link).await, "primary").await;
    let cookies = entered.reply.headers.get_all("set-cookie");
    let cookie = cookies.iter().map(|it| it.to_str().unwrap()).find(|it| it.contains("SameSite=None")).unwrap();
    assert!(["Partitioned", "Secure", "HttpOnly"].iter().all(|flag| cookie.contains(flag)), "{cookie}");
    browser.cookie = cookie.split(';').next().unwrap().to_owned();
    assert_eq!(browser.get(&link).await.header("location"), "/dashboard", "a reloaded frame stays signed in");

    let csrf = browser.get("/dashboard/endpoints/new").await.field("csrf");
    for (csrf, site) in [(csrf.as_str(), "cross-site"), (&csrf, "same-site"), ("", "same-origin")] {
        let form = [FILLED_IN, &[("csrf", csrf)]].concat();
        browser.post("/dashboard/endpoints/new", &form, &[("sec-fetch-site", site)]).await.assert_shows(403, "");
    }
    assert_eq!(app.api.get("/v1/webhooks").await, json!([]));
    let link_of_another = portal_link(&app, json!({})).await;
    browser.get(&link_of_another).await.assert_shows(200, "data-send-if-framed");
}

#[tokio::test]
async fn the_audit_log_names_a_links_user() {
    let app = App::start().await;
    let browser = by_link(&app, json!({"user": "<ola>@example.com"})).await;
    browser.submit("/dashboard/endpoints/new", &[("url", &app.receivers.hook(&[]).url), ("events", "*")]).await;
    assert_eq!(app.api.get("/v1/webhook-audit").await[0]["user"], "<ola>@example.com");
    load_price(&app, "tea").await;
    browser.submit("/dashboard/watchlists/new", &[("canonical_product_id", "tea"), ("target_price", "1")]).await;
    let log = browser.get("/dashboard/audit").await;
    log.assert_shows(200, "&lt;ola&gt;@example.com");
    log.assert_shows(200, "Created a watchlist");
}

#[tokio::test]
async fn ending_the_sessions_ends_every_link_and_sign_in_of_that_workspace_so_far() {
    let app = App::start().await;
    app.admin.post("/v1/admin/workspaces", json!({"id": "other", "name": "Other"})).await;
    let other = Browser::with_key(&app, &app.client("other", json!({"mode": "live"})).await.key).await;
    let unused = portal_link(&app, json!({})).await;
    let token = text(&app.admin.call("POST", "/api/v1/auth/app-portal-access/acme", "{}").await.json()["token"]);
    let browsers = [
        by_link(&app, json!({})).await,
        by_link(&app, json!({"mode": "test"})).await,
        Browser::with_key(&app, &app.api.key).await,
        Browser::with_key(&app, &token).await,
    ];
    app.api.call("DELETE", END_SESSIONS, "").await.assert_refused(403, "insufficient_scope");
    app.admin.delete(END_SESSIONS).await;

    for browser in &browsers {
        assert!(browser.get("/dashboard").await.asks_to_sign_in());
    }
    let stranger = Browser::new(&app);
    stranger.press(&stranger.get(&unused).await, "primary").await.assert_shows(401, "expired");
    app.api.with_key(&token).call("GET", "/v1/webhooks", "").await.assert_refused(401, "unauthorized");
    for browser in [other, by_link(&app, json!({})).await, Browser::with_key(&app, &app.api.key).await] {
        browser.get("/dashboard").await.assert_shows(200, "Overview");
    }
}

#[tokio::test]
async fn an_ended_session_or_link_says_so_in_its_language_and_leads_back() {
    let app = App::start().await;
    let options = json!({"language": "pl", "return_url": "https://app.example/back"});
    let browser = by_link(&app, options.clone()).await;
    let unused = portal_link(&app, options).await;
    app.admin.delete(END_SESSIONS).await;
    let stranger = Browser::new(&app);
    for page in [browser.get("/dashboard/sign-in").await, stranger.press(&stranger.get(&unused).await, "primary").await]
    {
        assert!(
            page.html.contains("Wróć do dostawcy") && page.html.contains("https://app.example/back"),
            "{}",
            page.html
        );
    }
}

#[tokio::test]
async fn a_key_still_signs_in_after_a_session_that_led_back() {
    let app = App::start().await;
    let browser = by_link(&app, json!({"return_url": "https://app.example/back"})).await;
    app.admin.delete(END_SESSIONS).await;
    let with_key = "/dashboard/sign-in?with=key";
    assert!(browser.get("/dashboard/sign-in").await.html.contains(&format!(r#"href="{with_key}""#)));
    browser.get(with_key).await.assert_shows(200, "API key");
    let typed = |key| [("with", "key"), ("key", key)];
    let refused = browser.post("/dashboard/sign-in", &typed("wp_live_wrong"), &[]).await;
    assert!(refused.html.contains(r#"name="key""#), "{}", refused.html);
    let browser = browser.enter("/dashboard/sign-in", &typed(&app.api.key)).await;
    browser.get("/dashboard").await.assert_shows(200, "Overview");
}

#[tokio::test]
async fn customers_see_only_what_the_deployment_offers() {
    let app = App::start().await;
    app.plan(json!({"watch_item_limit": 5, "event_read_limit": 5})).await;
    let browser = by_link(&app, json!({})).await;
    let words_seen = || async {
        let pages = browser.crawl().await;
        let pages = pages.iter().filter(|(path, _)| !path.contains("/assets/"));
        let text = pages.flat_map(|(_, page)| page.texts()).collect::<String>().to_lowercase();
        ["watches", "history", "watchlist", "parcel", "municipalit"].map(|word| text.contains(word))
    };
    assert_eq!(words_seen().await, [false; 5]);
    app.admin.put("/v1/admin/event-types/ship.moved", json!({"audience": "feed", "subject_fields": ["keys"]})).await;
    assert_eq!(words_seen().await, [true, true, false, false, false]);
    load_price(&app, "tea").await;
    assert_eq!(words_seen().await, [true, true, true, false, false]);
    app.admin
        .put("/v1/admin/event-types/plan.made", json!({"audience": "feed", "subject_fields": ["parcel_ids"]}))
        .await;
    assert_eq!(words_seen().await, [true; 5]);
}

#[tokio::test]
async fn a_link_from_svixs_api_takes_its_portals_options() {
    let app = App::start().await;
    let svix = async |path: &str, body: Value| app.admin.call("POST", &format!("/api/v1{path}"), body).await.json();
    let endpoint = svix("/app/acme/endpoint", json!({"url": app.receivers.hook(&[]).url, "description": "Till"})).await;
    let message = svix("/app/acme/msg", json!({"eventType": "rare.type", "payload": {}})).await;
    app.settle().await;
    let open = async |options: &str| {
        let link = path_of(&svix("/auth/app-portal-access/acme", json!({})).await["url"]);
        open_link(&mut Browser::new(&app), &format!("{link}&{options}")).await
    };
    for (next, words) in [
        (format!("/endpoints/{}", text(&endpoint["id"])), "<h1>Till"),
        (format!("/messages/{}", text(&message["id"])), "rare.type"),
        ("/endpoints/new".into(), "<h1>New endpoint"),
        ("/endpoints/gone".into(), "<h1>Endpoints"),
        ("/event-types".into(), "<h1>Event types"),
        ("//elsewhere.example/".into(), "<h1>Overview"),
    ] {
        open(&format!("next={next}")).await.assert_shows(200, words);
    }
    open("").await.assert_shows(200, r#"data-theme="light""#);
    let page = open("darkMode=true&icon=https://cdn.example/a.png&primaryColorDark=22cc91&fontFamily=Open+Sans").await;
    page.assert_shows(200, r#"data-theme="dark""#);
    page.assert_shows(200, r#"<img src="https://cdn.example/a.png""#);
    assert!(policy(&page).contains("img-src 'self' https://cdn.example;"));
    let theme =
        Browser::new(&app).get(&format!("/dashboard/theme.css{}", page.values("/dashboard/theme.css")[0])).await;
    theme.assert_shows(200, "--solid: light-dark(#22cc91, #22cc91)");
    theme.assert_shows(200, r#"--font: "Open Sans""#);
    open("hideNavigation=true").await.assert_lacks("<aside");
}
