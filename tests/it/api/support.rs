//! What the files here share: imports, short ways to look at answers, and the set-up for feeds and prices.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
pub use futures::future::join_all;
use parking_lot::Mutex;
pub use serde_json::{Value, json};
use watchpost_domain::attempt;
pub use watchpost_domain::time::{DAY, HOUR, MINUTE, SECOND, Timestamp};
use watchpost_store::ports::{
    Clock, Index, IndexEntry, Item, Key, Page, Ports, Query, ReplyBody, Response, SystemClock, Table, TableError, Write,
};
pub use watchpost_tests::app::App;
pub use watchpost_tests::client::{Client, Reply, merged, text};
pub use watchpost_tests::receivers::Hook;

pub const PARCEL: &str = "146510_8.0502.1/3";
pub const NONE: [Value; 0] = [];

/// Where a resource is read, which its id tells.
pub fn path(resource: &Value) -> String {
    let id = text(&resource["id"]);
    match id.split('_').next() {
        Some("wh") => format!("/v1/webhooks/{id}"),
        Some("wd") => format!("/v1/webhook-deliveries/{id}"),
        Some("wch") => format!("/v1/watches/{id}"),
        Some("wl") => format!("/v1/watchlists/{id}"),
        _ => panic!("{id} has no route"),
    }
}

pub fn under(resource: &Value, tail: &str) -> String {
    format!("{}/{tail}", path(resource))
}

/// One field of each row.
pub fn each(rows: &(impl serde::Serialize + ?Sized), field: &str) -> Vec<Value> {
    json!(rows).as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// For what comes in no promised order.
pub fn sorted(mut values: Vec<Value>) -> Vec<Value> {
    values.sort_by_key(|value| (value.as_u64(), value.to_string()));
    values
}

pub fn bodies(hook: &Hook) -> Vec<Value> {
    hook.received().iter().map(|request| request.json()).collect()
}

#[track_caller]
pub fn assert_has(value: &Value, fields: Value) {
    for (name, expected) in fields.as_object().unwrap() {
        assert_eq!(value.get(name), Some(expected), "{name} of {value}");
    }
}

#[track_caller]
pub fn time(value: &Value) -> Timestamp {
    text(value).parse().unwrap()
}

pub fn with_retry_after(status: u16, wait: &str) -> attempt::Reply {
    attempt::Reply::Answered { status, retry_after: Some(wait.into()) }
}

/// What a receiver says, which is read only for an endpoint that keeps replies.
pub fn saying(status: u16, text: &str) -> Response {
    Response { body: Some(ReplyBody { text: text.into(), truncated: false }), ..attempt::Reply::status(status).into() }
}

/// The answers with this status.
pub fn count(replies: &[Reply], status: u16) -> usize {
    replies.iter().filter(|reply| reply.status == status).count()
}

pub fn square(west: f64, south: f64, side: f64) -> Value {
    let east = west + side;
    let north = south + side;
    json!({"type": "Polygon", "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]]})
}

pub fn point(longitude: f64, latitude: f64) -> Value {
    json!({"type": "Point", "coordinates": [longitude, latitude]})
}

/// An app with Poland as its coverage, two feed types, and no limit on items or reads.
pub async fn feed_app() -> App {
    with_feed(App::start().await).await
}

pub async fn with_feed(app: App) -> App {
    app.admin.patch("/v1/admin/settings", json!({"coverage": [14, 49, 24.2, 55]})).await;
    for name in ["flood.changed", "mpzp.changed"] {
        app.admin.put(&format!("/v1/admin/event-types/{name}"), json!({"audience": "feed"})).await;
    }
    app.plan(json!({"watch_item_limit": null, "event_read_limit": null})).await;
    app
}

/// The steps that many tests take, for `acme` unless they take a client.
pub trait Steps {
    async fn sandbox(&self) -> Client;
    async fn scoped(&self, scopes: &[&str]) -> Client;
    /// The resource as it reads now.
    async fn read(&self, resource: &Value) -> Value;
    /// An endpoint's newest delivery.
    async fn latest(&self, endpoint: &Value) -> Value;
    async fn enable(&self, resource: &Value, enabled: bool) -> Value;
    async fn send_test(&self, endpoint: &Value) -> Value;
    /// Moves the clock just past a time that an answer gave.
    async fn advance_to(&self, moment: &Value);
    /// Returns the receiver, the watch and its webhook.
    async fn watch(&self, items: Value, statuses: &[u16]) -> (Hook, Value, Value);
    /// Publishes a `flood.changed`, settles, and returns its id.
    async fn detect(&self, data: &str, subject: Value) -> String;
    async fn detect_with(&self, fields: Value) -> String;
    /// Loads outlines by id, and settles. An id with a dot is a parcel's.
    async fn places(&self, outlines: &[(&str, Value)]);
    /// Loads prices into a version of the source `shop`.
    async fn load(&self, version: &str, observations: Value) -> Reply;
    async fn activate(&self, version: &str, valid_for: Duration) -> Reply;
    /// Makes current a new version in which the product `tv` has this price in euros, and returns its name.
    async fn price(&self, price: impl Into<Value>) -> String;
    /// Makes current a new version of a source, and returns its job. Each offer is of `tv` in euros, unless it says
    /// otherwise. It does not settle.
    async fn begin_offers(&self, source: &str, offers: Value, activation: Value) -> String;
    /// The same for a day, and settles.
    async fn offers(&self, source: &str, offers: Value);
    /// Asks for a webhook when `tv` falls below 250, with these fields added or replaced.
    async fn watchlist(&self, fields: Value) -> Reply;
}

impl Steps for App {
    async fn sandbox(&self) -> Client {
        self.client("acme", json!({"mode": "test"})).await
    }

    async fn scoped(&self, scopes: &[&str]) -> Client {
        self.client("acme", json!({"mode": "live", "scopes": scopes})).await
    }

    async fn read(&self, resource: &Value) -> Value {
        self.api.get(&path(resource)).await
    }

    async fn latest(&self, endpoint: &Value) -> Value {
        self.deliveries(endpoint).await.remove(0)
    }

    async fn enable(&self, resource: &Value, enabled: bool) -> Value {
        let changed = self.api.patch(&path(resource), json!({"enabled": enabled})).await;
        self.settle().await;
        changed
    }

    async fn send_test(&self, endpoint: &Value) -> Value {
        let queued = self.api.post(&under(endpoint, "test"), json!({"confirm": true})).await;
        self.settle().await;
        queued
    }

    async fn advance_to(&self, moment: &Value) {
        self.advance(time(moment).since(self.service.now()) + SECOND).await;
    }

    async fn watch(&self, items: Value, statuses: &[u16]) -> (Hook, Value, Value) {
        let hook = self.receivers.hook(statuses);
        let watch = self.api.post("/v1/watches", json!({"items": items})).await;
        let endpoint = self.api.put(&under(&watch, "webhook"), json!({"url": hook.url})).await;
        (hook, watch, endpoint)
    }

    async fn detect(&self, data: &str, subject: Value) -> String {
        self.detect_with(json!({"data": data, "subject": subject})).await
    }

    async fn detect_with(&self, fields: Value) -> String {
        self.publish_with(merged(json!({"type": "flood.changed", "workspace_id": null}), fields)).await
    }

    async fn places(&self, outlines: &[(&str, Value)]) {
        let places = outlines.iter().map(|(id, geometry)| merged(place(id), json!({"geometry": geometry})));
        self.admin.post("/v1/admin/places", json!({"places": Vec::from_iter(places)})).await;
        self.settle().await;
    }

    async fn load(&self, version: &str, observations: Value) -> Reply {
        let route = format!("/v1/admin/sources/shop/versions/{version}/observations");
        self.admin.call("POST", &route, json!({"observations": observations})).await
    }

    async fn activate(&self, version: &str, valid_for: Duration) -> Reply {
        let route = format!("/v1/admin/sources/shop/versions/{version}/activate");
        let reply = self.admin.call("POST", &route, json!({"expires_at": self.service.now() + valid_for})).await;
        self.settle().await;
        reply
    }

    async fn price(&self, price: impl Into<Value>) -> String {
        let version = self.service.now().micros().to_string();
        self.load(&version, json!([observation("tv", price)])).await.result();
        self.activate(&version, DAY).await.result();
        version
    }

    async fn begin_offers(&self, source: &str, offers: Value, activation: Value) -> String {
        let version = format!("/v1/admin/sources/{source}/versions/{}", self.service.now().micros());
        let offers = offers.as_array().unwrap().iter().map(|offer| merged(observation("tv", 0), offer.clone()));
        for offers in Vec::from_iter(offers).chunks(1000) {
            self.admin.post(&format!("{version}/observations"), json!({"observations": offers})).await;
        }
        let activation = merged(json!({"expires_at": self.service.now() + DAY, "allow_shrink": true}), activation);
        format!("/v1/jobs/{}", text(&self.admin.post(&format!("{version}/activate"), activation).await["job_id"]))
    }

    async fn offers(&self, source: &str, offers: Value) {
        self.begin_offers(source, offers, json!({})).await;
        self.settle().await;
    }

    async fn watchlist(&self, fields: Value) -> Reply {
        self.api.call("POST", "/v1/watchlists", merged(tv_below_250(), fields)).await
    }
}

/// As a watch item, or as the start of an outline.
pub fn place(id: &str) -> Value {
    json!({if id.contains('.') { "parcel_id" } else { "gmina_teryt" }: id})
}

pub fn observation(product: &str, price: impl Into<Value>) -> Value {
    json!({"canonical_product_id": product, "price": price.into(), "currency": "EUR"})
}

pub fn tv_below_250() -> Value {
    json!({"canonical_product_id": "tv", "condition": "target_price", "target_price": 250, "channel": "webhook"})
}

pub async fn listen(app: &App, statuses: &[u16]) -> (Hook, Value) {
    app.subscribe_with(&app.api, json!({"events": ["watchlist.triggered"]}), statuses).await
}

pub async fn bridge(app: &App, statuses: &[u16]) -> (Hook, Value, Client) {
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let (hook, endpoint) = app.subscribe_with(&operator, json!({"events": ["email.requested"]}), statuses).await;
    (hook, endpoint, operator)
}

/// Moves only when it is read.
struct TickingClock {
    micros: AtomicU64,
    tick: u64,
}

impl Clock for TickingClock {
    fn now(&self) -> Timestamp {
        Timestamp::from_micros(self.micros.fetch_add(self.tick, Relaxed))
    }
}

/// An app whose time moves by this many microseconds at each reading, however slow the machine is.
pub async fn app_ticking_by(tick: u64) -> App {
    let clock = Arc::new(TickingClock { micros: SystemClock.now().micros().into(), tick });
    App::start_with(|ports| Ports { clock, ..ports }).await
}

/// A table that remembers everything that was ever put in it.
pub struct Recorder {
    table: Arc<dyn Table>,
    written: Mutex<Vec<Item>>,
}

pub async fn recorded_app() -> (App, Arc<Recorder>) {
    let mut recorder = None;
    let record = |ports: Ports| {
        let table = recorder.insert(Arc::new(Recorder { table: ports.table, written: Mutex::default() })).clone();
        Ports { table, ..ports }
    };
    (App::start_with(record).await, recorder.unwrap())
}

fn mentions(item: &Item, words: &str) -> bool {
    format!("{:?} {}", item.key, String::from_utf8_lossy(&item.body)).contains(words)
}

impl Recorder {
    pub fn ever_held(&self, words: &str) -> bool {
        self.written.lock().iter().any(|item| mentions(item, words))
    }

    /// The rows that have these words now, expired or not.
    pub async fn holding(&self, words: &str) -> Vec<Key> {
        let keys: std::collections::BTreeSet<_> = self.written.lock().iter().map(|item| item.key.clone()).collect();
        let mut found = Vec::new();
        for keys in Vec::from_iter(keys).chunks(100) {
            let items = self.table.get(keys).await.unwrap().into_iter().flatten();
            found.extend(items.filter(|item| mentions(item, words)).map(|item| item.key));
        }
        found
    }
}

#[async_trait]
impl Table for Recorder {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.table.get(keys).await
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        self.table.query(query).await
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        self.table.query_index(index, query).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        let puts =
            writes.iter().filter_map(|write| if let Write::Put(item, _) = write { Some(item.clone()) } else { None });
        self.written.lock().extend(puts);
        self.table.write(writes).await
    }
}
