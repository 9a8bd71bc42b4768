//! The dashboard through the real router. Forms are taken from the pages and sent as a browser would send them.

mod access;
mod browser;
mod console;
mod console_events;
mod console_overview;
mod console_search;
mod deliveries;
mod event_types;
mod explain;
mod forms;
mod history;
mod import;
mod languages;
mod overview;
mod portal;
mod svix;
mod unsubscribe;
mod watches;
mod watchlist_import;
mod watchlists;

use serde_json::{Value, json};
use watchpost_domain::attempt::Reply;
use watchpost_domain::time::{DAY, HOUR, MINUTE, SECOND, Timestamp};
use watchpost_store::ports::{ReplyBody, Response};
use watchpost_tests::app::App;
use watchpost_tests::client::{merged, text};
use watchpost_tests::receivers::Hook;

use self::browser::{Browser, Page, Pairs};

const ACME: &str = "/console/workspaces/acme";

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

fn page_of(endpoint: &Value, page: &str) -> String {
    format!("/dashboard/endpoints/{}{page}", text(&endpoint["id"]))
}

/// The path of a new portal link to `acme`.
async fn portal_link(app: &App, options: Value) -> String {
    path_of(&app.admin.post("/v1/admin/workspaces/acme/portal-links", options).await["url"])
}

fn path_of(url: &Value) -> String {
    let url = text(url);
    url[url.find("/dashboard").unwrap()..].to_owned()
}

/// Opens a link and presses its button. Returns the page that it leads to.
async fn open_link(browser: &mut Browser, link: &str) -> Page {
    let entered = browser.press(&browser.get(link).await, "primary").await;
    entered.assert_shows(303, "");
    browser.cookie = entered.header("set-cookie").split(';').next().unwrap().to_owned();
    let mut page = entered;
    while page.reply.status == 303 {
        page = browser.get(page.header("location")).await;
    }
    page
}

async fn by_link(app: &App, options: Value) -> Browser {
    let mut browser = Browser::new(app);
    open_link(&mut browser, &portal_link(app, options).await).await.assert_shows(200, "");
    browser
}

async fn set_portal(app: &App, portal: Value) -> Value {
    app.admin.patch("/v1/admin/settings", json!({"portal": portal})).await["portal"].take()
}

fn story_of(event_id: &str) -> String {
    format!("/console/events/{event_id}")
}

/// To the minute, as a time field takes it in any language.
fn as_typed(time: Timestamp) -> String {
    time.to_string()[..16].to_owned()
}

/// A new operator key, and a browser that has signed in with it.
async fn operator(app: &App, key: Value) -> (Value, Browser) {
    let key = app.admin.post("/v1/admin/keys", key).await;
    let browser = Browser::in_console(app, &text(&key["key"])).await;
    (key, browser)
}

async fn view_as(console: &Browser, page: &str) -> Browser {
    let reply = console.press(&console.get(page).await, "View as this customer").await;
    assert!(reply.header("set-cookie").contains("Path=/dashboard"));
    Browser { cookie: reply.header("set-cookie").split(';').next().unwrap().into(), ..console.clone() }
}

/// Presses a button of this page, and follows the redirect once the work that it began is done.
async fn press_and_settle(app: &App, browser: &Browser, page: &str, words: &str) -> Page {
    let pressed = browser.press(&browser.get(page).await, words).await;
    pressed.assert_shows(303, "");
    app.settle().await;
    browser.get(pressed.header("location")).await
}

/// A subscription that keeps replies, and whose receiver answers 422 with this one.
async fn refusing(app: &App, reply: &str) -> Value {
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"keep_replies": true}), &[]).await;
    hook.reply([answer(422, reply)]);
    endpoint
}

fn answer(status: u16, body: &str) -> Response {
    Response { body: Some(ReplyBody { text: body.to_owned(), truncated: false }), ..Reply::status(status).into() }
}

/// Gives `acme` one of everything, with `words` wherever text is taken, and a failed delivery with its incident.
async fn furnish(app: &App, words: &str) {
    let admin = &app.admin;
    let api = &app.api;
    admin.patch("/v1/admin/workspaces/acme", json!({"name": words, "plan": {"watch_item_limit": 9}})).await;
    let schema =
        json!({"properties": {words: {"description": words, "not": {"const": words}}, "e": {"enum": [words]}}});
    let flood = json!({"audience": "feed", "description": words, "schema": schema, "examples": [[words]]});
    admin.put("/v1/admin/event-types/flood.changed", flood).await;
    let url = format!("{}?{words}", app.receivers.hook(&[200, 404]).url);
    let filter = format!("event.type != r'''{words}'''");
    let subscription = json!({"url": url, "events": ["*"], "description": words, "filter": filter});
    let endpoint = api.post("/v1/webhooks", subscription).await;
    api.post(&format!("/v1/webhooks/{}/secret-rotation", text(&endpoint["id"])), json!({})).await;
    app.publish(1).await;
    app.publish_with(json!({"data": {words: [words]}, "tags": [words], "dedupe_key": words})).await;

    let polygon = json!({"type": "Polygon", "coordinates": [[[21, 52], [22, 52], [22, 53], [21, 52]]]});
    let items = json!([{"key": words}, {"polygon": polygon, "label": words}]);
    let watch = api.post("/v1/watches", json!({"name": words, "items": items})).await;
    let url = format!("{}?{words}", app.receivers.hook(&[]).url);
    api.put(&format!("/v1/watches/{}/webhook", text(&watch["id"])), json!({"url": url})).await;
    api.post("/v1/watches", json!({"items": [{"gmina_teryt": "146501_1"}]})).await;
    announce(app, json!({"keys": [words], "label": words, "geometry": polygon})).await;

    load_price(app, words).await;
    let watchlist =
        json!({"canonical_product_id": words, "condition": "target_price", "target_price": 5, "channel": "webhook"});
    api.post("/v1/watchlists", watchlist).await;
    app.advance(MINUTE).await;
}

async fn load_price(app: &App, product: &str) {
    load_offers(app, "1", json!([offer(product, 9)])).await;
}

fn offer(product: &str, price: u32) -> Value {
    json!({"canonical_product_id": product, "price": price, "currency": "EUR"})
}

async fn load_offers(app: &App, version: &str, offers: Value) {
    let version = format!("/v1/admin/sources/shops/versions/{version}");
    app.admin.post(&format!("{version}/observations"), json!({"observations": offers})).await;
    app.admin.post(&format!("{version}/activate"), json!({"expires_at": "2100-01-01T00:00:00Z"})).await;
    app.settle().await;
}

/// Subscribes the operator's e-mail bridge.
async fn mail_bridge(app: &App) -> Hook {
    let operator = app.client("operator", json!({"mode": "live"})).await;
    app.subscribe_with(&operator, json!({"events": ["email.requested"]}), &[]).await.0
}

/// An app with the feed type `flood.changed` and a plan with room for watches, and a browser signed in to `acme`.
async fn on_land() -> (App, Browser) {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/flood.changed", json!({"audience": "feed"})).await;
    app.plan(json!({"watch_item_limit": 2000, "event_read_limit": 1000})).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    (app, browser)
}

fn square(west: f64, south: f64, side: f64) -> Value {
    let (east, north) = (west + side, south + side);
    json!({"type": "Polygon", "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]]})
}

async fn load_places(app: &App, places: Value) {
    app.admin.post("/v1/admin/places", json!({"places": places})).await;
    app.settle().await;
}

/// Publishes a `flood.changed`, settles, and returns its id.
async fn announce(app: &App, subject: Value) -> String {
    let event =
        app.admin.post("/v1/admin/events", json!({"type": "flood.changed", "subject": subject, "data": 1})).await;
    app.settle().await;
    text(&event["id"])
}

/// Creates a watch with a webhook, and returns the address of its page and the webhook.
async fn watch(app: &App, items: Value) -> (String, Value) {
    let id = text(&app.api.post("/v1/watches", json!({"name": "Land bank", "items": items})).await["id"]);
    let webhook = app.api.put(&format!("/v1/watches/{id}/webhook"), json!({"url": app.receivers.hook(&[]).url})).await;
    (format!("/dashboard/watches/{id}"), webhook)
}

async fn reads(app: &App) -> u64 {
    app.api.get("/v1/usage").await["events_read"].as_u64().unwrap()
}
