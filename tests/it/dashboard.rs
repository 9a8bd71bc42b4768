//! The dashboard through the real router. Forms are taken from the pages and sent as a browser would send them.

use std::collections::btree_map::{BTreeMap, Entry};

use axum::http::Request;
use serde_json::{Value, json};
use watchpost_domain::time::{HOUR, MINUTE, SECOND};
use watchpost_tests::app::App;
use watchpost_tests::client::{Client, Reply, text};

type Pairs<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
struct Browser {
    client: Client,
    cookie: String,
}

struct Page {
    reply: Reply,
    html: String,
}

impl Page {
    fn header(&self, name: &str) -> &str {
        self.reply.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The rest of each attribute that begins with `start`.
    fn values(&self, start: &str) -> Vec<String> {
        self.html.split(start).skip(1).map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&")).collect()
    }

    fn field(&self, name: &str) -> String {
        self.values(&format!("name=\"{name}\" value=\"")).pop().unwrap_or_else(|| panic!("no {name}: {}", self.html))
    }

    #[track_caller]
    fn assert_shows(&self, status: u16, words: &str) {
        assert!(self.reply.status == status && self.html.contains(words), "{}: {}", self.reply.status, self.html);
    }

    fn asks_to_sign_in(&self) -> bool {
        self.reply.status == 303 && self.header("location").starts_with("/dashboard/sign-in")
    }
}

impl Browser {
    fn new(app: &App) -> Self {
        Self { client: app.admin.with_key(""), cookie: String::new() }
    }

    async fn with_key(app: &App, key: &str) -> Self {
        Self::new(app).enter("/dashboard/sign-in", &[("key", key)]).await
    }

    async fn enter(self, path: &str, fields: Pairs<'_>) -> Self {
        let page = self.post(path, fields, &[]).await;
        page.assert_shows(303, "");
        Self { cookie: page.header("set-cookie").split(';').next().unwrap().to_owned(), ..self }
    }

    async fn send(&self, method: &str, path: &str, body: String, headers: Pairs<'_>) -> Page {
        let request = Request::builder().method(method).uri(path).header("cookie", &self.cookie);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let reply = self.client.send(request.body(body.into()).unwrap()).await;
        Page { html: String::from_utf8_lossy(&reply.body).into(), reply }
    }

    async fn get(&self, path: &str) -> Page {
        self.send("GET", path, String::new(), &[]).await
    }

    async fn post(&self, path: &str, fields: Pairs<'_>, headers: Pairs<'_>) -> Page {
        self.send("POST", path, encode(fields), headers).await
    }

    /// Posts with the hidden fields of a fresh form, and follows the redirect.
    async fn submit(&self, path: &str, fields: Pairs<'_>) -> Page {
        let form = self.get("/dashboard/usage").await;
        let csrf = form.field("csrf");
        let once = form.field("once");
        let page = self.post(path, &[&[("csrf", &*csrf), ("once", &*once)], fields].concat(), &[]).await;
        if page.reply.status == 303 { self.get(page.header("location")).await } else { page }
    }

    /// Every page that links lead to, by its address. Each must open.
    async fn crawl(&self) -> BTreeMap<String, Page> {
        let mut pages = BTreeMap::new();
        let mut links = vec!["/dashboard".to_owned()];
        while let Some(link) = links.pop() {
            if let Entry::Vacant(unseen) = pages.entry(link.clone()) {
                let page = self.get(&link).await;
                assert!(matches!(page.reply.status, 200 | 303) && !page.asks_to_sign_in(), "{link}: {}", page.html);
                links.extend(page.values("href=\"/").into_iter().map(|rest| format!("/{rest}")));
                links.extend(page.reply.headers.contains_key("location").then(|| page.header("location").to_owned()));
                unseen.insert(page);
            }
        }
        pages
    }
}

fn encode(fields: Pairs<'_>) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

fn page_of(endpoint: &Value, page: &str) -> String {
    format!("/dashboard/endpoints/{}{page}", text(&endpoint["id"]))
}

/// Gives `acme` one of everything, with `words` wherever text is taken, and a failed delivery with its incident.
async fn furnish(app: &App, words: &str) {
    let admin = &app.admin;
    let api = &app.api;
    admin.patch("/v1/admin/workspaces/acme", json!({"name": words, "plan": {"watch_item_limit": 9}})).await;
    admin.put("/v1/admin/event-types/flood.changed", json!({"audience": "feed", "description": words})).await;
    let url = format!("{}?{words}", app.receivers.hook(&[200, 404]).url);
    let filter = format!("event.type != r'''{words}'''");
    let subscription = json!({"url": url, "events": ["*"], "description": words, "filter": filter});
    let endpoint = api.post("/v1/webhooks", subscription).await;
    api.post(&format!("/v1/webhooks/{}/secret-rotation", text(&endpoint["id"])), json!({})).await;
    app.publish(1).await;
    app.publish(json!({words: [words]})).await;

    let polygon = json!({"type": "Polygon", "coordinates": [[[21, 52], [22, 52], [22, 53], [21, 52]]]});
    let watch = api.post("/v1/watches", json!({"items": [{"key": words}, {"polygon": polygon}]})).await;
    let url = format!("{}?{words}", app.receivers.hook(&[]).url);
    api.put(&format!("/v1/watches/{}/webhook", text(&watch["id"])), json!({"url": url})).await;
    api.post("/v1/watches", json!({"items": [{"gmina_teryt": "146501_1"}]})).await;
    admin.post("/v1/admin/events", json!({"type": "flood.changed", "subject": {"keys": [words]}, "data": 1})).await;

    load_price(app, words).await;
    let watchlist =
        json!({"canonical_product_id": words, "condition": "target_price", "target_price": 5, "channel": "webhook"});
    api.post("/v1/watchlists", watchlist).await;
    app.advance(MINUTE).await;
}

async fn load_price(app: &App, product: &str) {
    let prices = json!({"observations": [{"canonical_product_id": product, "price": 9, "currency": "EUR"}]});
    app.admin.post("/v1/admin/sources/shops/versions/1/observations", prices).await;
    app.admin.post("/v1/admin/sources/shops/versions/1/activate", json!({"expires_at": "2100-01-01T00:00:00Z"})).await;
    app.settle().await;
}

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
    for link in ["deliveries?event=", "deliveries?endpoint=", "sign-in?next=", "link?token=", "endpoints/", "nowhere/"]
    {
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
        ("events:read", "/dashboard/usage"),
    ] {
        let key = app.client("acme", json!({"mode": "live", "scopes": [scope]})).await.key;
        let token = portal_token(&app, json!({"scopes": [scope]})).await;
        let by_link = Browser::new(&app).enter("/dashboard/link", &[("token", &token)]).await;
        for browser in [Browser::with_key(&app, &key).await, by_link] {
            assert_eq!(forms(&browser.crawl().await), ["/dashboard/sign-out"], "{scope}");
            for list in ["/dashboard/endpoints", "/dashboard/watches", "/dashboard/watchlists"] {
                assert_eq!(browser.get(list).await.reply.status, if list == section { 200 } else { 403 }, "{scope}");
            }
            for form in forms(&all).iter().filter(|form| !form.ends_with("sign-out")) {
                let status = browser.submit(form, FILLED_IN).await.reply.status;
                assert_eq!(status, 403, "{scope} {form}");
            }
        }
    }
    assert_eq!((app.api.get("/v1/webhook-audit").await, app.api.get("/v1/watchlists").await), (log, watchlists));
}

/// Enough for any form to reach the service.
const FILLED_IN: Pairs = &[
    ("url", "https://receiver.example/"),
    ("events", "*"),
    ("confirm", "yes"),
    ("enabled", "false"),
    ("key", "a"),
    ("canonical_product_id", "plain"),
    ("target_price", "1"),
    ("since", "2020-01-01T00:00"),
    ("include", "failed"),
];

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
            assert!(!page.html.contains("confidential") && (page.reply.status == 404 || !has_id(&link)), "{link}");
        }
        for form in forms(&pages).iter().filter(has_id) {
            assert_eq!(browser.submit(form, FILLED_IN).await.reply.status, 404, "{form}");
        }
    }
    assert_eq!(app.api.get("/v1/webhook-audit").await, log);
    assert_eq!(owner.crawl().await.len(), pages.len());
}

#[tokio::test]
async fn a_form_that_is_sent_twice_has_one_effect() {
    let app = App::start().await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let path = "/dashboard/endpoints/new";
    let form = browser.get(path).await;
    let csrf = form.field("csrf");
    let once = form.field("once");
    let fields = [&[("csrf", &*csrf), ("once", &*once)], FILLED_IN].concat();
    for _ in 0..2 {
        browser.post(path, &fields, &[]).await.assert_shows(200, "whsec_");
    }
    assert_eq!(app.api.all("/v1/webhooks").await.len(), 1);
}

#[tokio::test]
async fn a_change_that_cancels_the_queue_is_saved_only_after_a_warning() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500]).await;
    let api_path = format!("/v1/webhooks/{}", text(&endpoint["id"]));
    app.api.patch(&api_path, json!({"headers": {"X-Team": "billing"}})).await;
    app.publish_many(2).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let edit = page_of(&endpoint, "/edit");
    let same = [("url", hook.url.as_str()), ("events", "invoice.paid")];
    browser.submit(&edit, &[same[0], same[1], ("description", "Billing")]).await.assert_shows(200, "Saved.");
    assert_eq!(app.api.get(&api_path).await["header_names"].as_array().unwrap().len(), 1);

    let changes: [Pairs; 3] = [
        &[("url", "https://moved.example/"), same[1]],
        &[same[0], ("patterns", "invoice.*")],
        &[same[0], same[1], ("filter", "event.data > 0")],
    ];
    for change in changes {
        browser.submit(&edit, change).await.assert_shows(200, "2 queued deliveries will be cancelled");
    }
    browser.get(&page_of(&endpoint, "/delete")).await.assert_shows(200, "2 queued deliveries will be cancelled");
    assert_eq!(app.deliveries(&endpoint).await[0]["status"], "pending");
    browser.submit(&edit, &[changes[0], &[("confirm", "yes")]].concat()).await.assert_shows(200, "moved.example");
    assert_eq!(app.deliveries(&endpoint).await[0]["last_error_code"], "endpoint_changed");
    browser.submit(&page_of(&endpoint, "/delete"), &[]).await.assert_shows(200, "No endpoints yet");
}

#[tokio::test]
async fn a_watch_gains_and_loses_items_and_its_webhook_is_edited_like_any_endpoint() {
    let app = App::start().await;
    furnish(&app, "plain").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let watch = app.api.get("/v1/watches").await[1].take();
    let page = format!("/dashboard/watches/{}", text(&watch["id"]));
    let webhook = &watch["webhook"];
    let add = format!("{page}/add");
    let change = format!("{page}/change");
    browser.submit(&add, &[("polygon", "POLYGON((21 52, 22 52, 22 53))")]).await.assert_shows(400, "not GeoJSON");
    browser.submit(&add, &[("key", &"k\n".repeat(1001))]).await.assert_shows(400, "at most 1,000 items");
    browser.submit(&add, &[("key", &"k\n".repeat(200_000))]).await.assert_shows(413, "at most 256 KiB");
    browser.submit(&add, &[("key", "k"); 2000]).await.assert_shows(413, "at most 2,000 fields");
    browser.submit(&add, &[("key", "k"), ("types", "gone")]).await.assert_shows(400, "no longer offered");
    let pasted = [("gmina_teryt", "146501_1;\r\n\r\n0663011\r\n")];
    browser.submit(&add, &pasted).await.assert_shows(200, "and 3 more items");
    browser.submit(&change, &[("remove", &text(&watch["items"][0]["id"]))]).await.assert_shows(200, "and 2 more items");

    let url = text(&webhook["url"]);
    for limit in ["1.000", "1,5"] {
        let edit = [("url", url.as_str()), ("rate_limit_per_second", limit)];
        browser.submit(&page_of(webhook, "/edit"), &edit).await.assert_shows(400, "a whole number from 1 to 10000");
    }
    let edit = [("url", url.as_str()), ("description", "Floods"), ("rate_limit_per_second", "7")];
    browser.submit(&page_of(webhook, "/edit"), &edit).await.assert_shows(200, "7 a second");
    browser.submit(&change, &[("enabled", "false")]).await.assert_shows(200, "Resume");
    browser.get(&page_of(webhook, "")).await.assert_shows(200, "This endpoint is paused");
    browser.submit(&page_of(webhook, "/delete"), &[]).await.assert_shows(200, "This watch has no webhook");
    browser.submit(&format!("{page}/delete"), &[]).await.assert_shows(200, "Deleted.");
    assert_eq!(app.api.all("/v1/watches").await.len(), 1);
}

#[tokio::test]
async fn recovery_is_offered_when_an_endpoint_comes_back_until_it_has_run() {
    const OFFER: &str = "Recover what it missed";
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[404, 200]).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let page = page_of(&endpoint, "");
    app.publish("lost").await;
    assert!(!browser.get(&page).await.html.contains(OFFER));
    browser.submit(&page_of(&endpoint, "/test"), &[]).await.assert_shows(200, "A test event has been queued");
    app.settle().await;
    browser.get(&page).await.assert_shows(200, OFFER);

    let since = browser.get(&page_of(&endpoint, "/recover")).await.values("type=\"datetime-local\" value=\"").remove(0);
    browser.submit(&page_of(&endpoint, "/recover"), &[("since", &since), ("include", "failed")]).await;
    app.settle().await;
    assert_eq!(hook.data(), [json!("lost"), json!({"test": true}), json!("lost")]);
    assert!(!browser.get(&page).await.html.contains(OFFER));
}

#[tokio::test]
async fn the_offered_recovery_sends_what_failed_to_a_corrected_url_and_owns_up_to_what_it_skips() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[404]).await;
    let corrected = app.receivers.hook(&[]);
    let browser = Browser::with_key(&app, &app.api.key).await;
    let page = page_of(&endpoint, "");
    app.publish("wanted").await;
    app.publish("no longer wanted").await;
    let change = json!({"url": corrected.url, "filter": "event.data == 'wanted'"});
    app.api.patch(&format!("/v1/webhooks/{}", text(&endpoint["id"])), change).await;
    let link = browser.get(&page).await.values("href=\"").into_iter().find(|link| link.contains("/recover?since="));

    let since = browser.get(&link.unwrap()).await.values("type=\"datetime-local\" value=\"").remove(0);
    let form = [("since", since.as_str()), ("include", "failed"), ("include", "missed")];
    browser.submit(&page_of(&endpoint, "/recover"), &form).await;
    app.settle().await;
    assert_eq!(corrected.data(), ["wanted"]);

    let again = json!({"since": "2020-01-01T00:00:00Z", "include": ["missed"], "confirm": true});
    let job = app.api.post(&format!("/v1/webhooks/{}/recover", text(&endpoint["id"])), again).await;
    app.settle().await;
    let progress = browser.get(&page_of(&endpoint, &format!("/recovery?job={}", text(&job["job_id"])))).await;
    progress.assert_shows(200, "1 could not be sent again");
}

#[tokio::test]
async fn the_list_of_deliveries_pages_and_keeps_its_filter() {
    let app = App::start().await;
    let (_, wanted) = app.subscribe(&[]).await;
    let _ = app.subscribe(&[]).await;
    app.publish_many(30).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let first = browser.get(&format!("/dashboard/deliveries?status=delivered&endpoint={}", text(&wanted["id"]))).await;
    let second = browser.get(&first.values("rel=\"next\" href=\"")[0]).await;
    let shown = [first, second].map(|page| page.values("href=\"/dashboard/deliveries/")).concat();
    assert_eq!(shown, app.deliveries(&wanted).await.iter().map(|row| text(&row["id"])).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_watchlist_is_created_changed_and_deleted() {
    let app = App::start().await;
    load_price(&app, "headphones").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let new = "/dashboard/watchlists/new";
    let product = ("canonical_product_id", " headphones ");
    browser.submit(new, &[product, ("target_price", "cheap")]).await.assert_shows(400, "aria-invalid");
    browser.submit(new, &[product, ("target_price", "7.50")]).await.assert_shows(200, "Watching");
    let page = format!("/dashboard/watchlists/{}", text(&app.api.get("/v1/watchlists").await[0]["id"]));
    browser.submit(&page, &[("target_price", "6.25")]).await.assert_shows(200, "6.25 EUR");
    browser.submit(&page, &[("enabled", "false")]).await.assert_shows(200, "Paused");
    browser.submit(&format!("{page}/delete"), &[]).await.assert_shows(200, "No watchlists yet");
}

#[tokio::test]
async fn a_typed_target_means_what_was_meant_or_is_questioned() {
    let app = App::start().await;
    load_price(&app, "tv").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let create = async |target| {
        browser.submit("/dashboard/watchlists/new", &[("canonical_product_id", "tv"), ("target_price", target)]).await
    };
    create("1.249").await.assert_shows(400, "write 1249, or 1.2490");
    create("249,90 zł").await.assert_shows(400, "is in EUR, not in PLN");
    create("249,90 €").await.assert_shows(200, "249.90 EUR");

    let id = text(&app.api.get("/v1/watchlists").await[0]["id"]).to_owned();
    let page = format!("/dashboard/watchlists/{id}");
    for (typed, saved) in [("1 249", "1249 EUR"), ("1.299,-", "1299 EUR"), ("1,249.50", "1249.50 EUR")] {
        browser.submit(&page, &[("target_price", typed)]).await.assert_shows(200, saved);
    }
    browser.submit(&page, &[("target_price", "1,249")]).await.assert_shows(400, "write 1249, or 1,2490");
    browser.submit(&page, &[("target_price", "$5")]).await.assert_shows(400, "is in EUR, not in USD");

    for target in ["1.249", "19.989999999999998"] {
        app.api.patch(&format!("/v1/watchlists/{id}"), json!({"target_price": target})).await;
        let filled_in = browser.get(&page).await.values("name=\"target_price\" type=\"text\" value=\"").remove(0);
        browser.submit(&page, &[("target_price", &filled_in)]).await.assert_shows(200, &format!("{target} EUR"));
    }
}
