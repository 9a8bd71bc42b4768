//! The whole product on the embedded store, with receivers in memory and a meter at the ports.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use serde_json::{Value, json};
use tempfile::TempDir;
use watchpost_embedded::{ADMIN_KEY_FILE, Config, Embedded, Workers};
use watchpost_engine::Engine;
use watchpost_service::{Options, Service};
use watchpost_store::Store;
use watchpost_store::ports::Ports;

use crate::client::{Client, merged, text};
use crate::meter::Meter;
use crate::receivers::{Hook, Receivers};

pub const PUBLIC_URL: &str = "https://hooks.example";
pub const STRIPE_SECRET: &str = "whsec_stripe_secret_for_tests";
/// Only so that a test whose work never ends fails instead of hanging.
const LONGEST_SETTLING: Duration = Duration::from_secs(600);

pub struct App {
    pub admin: Client,
    /// The live client of the workspace `acme`.
    pub api: Client,
    pub service: Service,
    pub store: Arc<Store>,
    pub workers: Workers,
    pub receivers: Arc<Receivers>,
    pub meter: Arc<Meter>,
    pub folder: Arc<TempDir>,
}

impl App {
    /// Starts with the type `invoice.paid` and the workspace `acme`.
    pub async fn start() -> Self {
        Self::start_with(|ports| ports).await
    }

    /// The same, on the ports that `adapt` makes of the embedded ones. A restart does not keep them.
    pub async fn start_with(adapt: impl FnOnce(Ports) -> Ports) -> Self {
        let mut app = Self::open_with(Arc::new(TempDir::new().expect("a folder")), Arc::default(), adapt);
        app.admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"})).await;
        app.api = app.workspace("acme", json!({})).await;
        app.settle().await;
        app
    }

    /// Opens a data folder as it is. `api` has no key yet.
    pub fn open(folder: Arc<TempDir>, receivers: Arc<Receivers>) -> Self {
        Self::open_with(folder, receivers, |ports| ports)
    }

    fn open_with(folder: Arc<TempDir>, receivers: Arc<Receivers>, adapt: impl FnOnce(Ports) -> Ports) -> Self {
        let config = Config { stripe_secret: Some(STRIPE_SECRET.into()), ..Config::default() };
        let embedded = Embedded::open(folder.path(), config).expect("the folder opens");
        let meter = Arc::new(Meter::default());
        let ports = meter.around(adapt(embedded.ports(receivers.clone())));
        let store = Store::new(&ports);
        let service = Service::new(store.clone(), &ports, Options::default());
        let router = watchpost_http::router(service.clone(), Router::new())
            .merge(watchpost_svix::router(service.clone()))
            .merge(watchpost_dashboard::router(service.clone()))
            .merge(watchpost_dashboard::console_router(service.clone()));
        let key = std::fs::read_to_string(folder.path().join(ADMIN_KEY_FILE)).expect("a key");
        let admin = Client::new(router, key.trim());
        Self {
            api: admin.with_key(""),
            admin,
            workers: embedded.start(Engine::new(store.clone(), &ports, PUBLIC_URL)),
            store,
            service,
            receivers,
            meter,
            folder,
        }
    }

    /// Stops the workers and opens the folder again, so the queues and caches start empty. No clone of a client may
    /// be left, since it would keep the folder locked.
    pub async fn restart(self) -> Self {
        self.restart_after(Duration::ZERO).await
    }

    /// The same, after being down for this long.
    pub async fn restart_after(self, downtime: Duration) -> Self {
        self.workers.stop().await;
        self.workers.clock.advance(downtime.as_secs()).expect("the clock is saved");
        let folder = self.folder.clone();
        let receivers = self.receivers.clone();
        let key = self.api.key.clone();
        let table = Arc::downgrade(&self.workers.table);
        drop(self);
        while table.strong_count() > 0 {
            tokio::task::yield_now().await;
        }
        let app = Self::open(folder, receivers);
        app.settle().await;
        Self { api: app.admin.with_key(&key), ..app }
    }

    /// Returns once all the work that is due has been done.
    pub async fn settle(&self) {
        let idle = async {
            while !self.workers.are_idle() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::time::timeout(LONGEST_SETTLING, idle).await.expect("the work never ends");
    }

    /// Moves the clock in one jump, settling before and after.
    pub async fn advance(&self, time: Duration) {
        self.settle().await;
        self.workers.clock.advance(time.as_secs()).expect("the clock is saved");
        tokio::task::yield_now().await;
        self.settle().await;
    }

    /// Creates a workspace with these fields of a plan, and returns its live client.
    pub async fn workspace(&self, id: &str, plan: Value) -> Client {
        self.admin.post("/v1/admin/workspaces", json!({"id": id, "name": id, "plan": plan})).await;
        self.client(id, json!({"mode": "live"})).await
    }

    pub async fn client(&self, workspace: &str, key: Value) -> Client {
        self.admin
            .with_key(&text(&self.admin.post(&format!("/v1/admin/workspaces/{workspace}/keys"), key).await["key"]))
    }

    /// Merges into the plan of `acme`.
    pub async fn plan(&self, fields: Value) {
        self.admin.patch("/v1/admin/workspaces/acme", json!({"plan": fields})).await;
    }

    /// Subscribes `acme` to `invoice.paid`, with a receiver that gives these statuses in turn.
    pub async fn subscribe(&self, statuses: &[u16]) -> (Hook, Value) {
        self.subscribe_with(&self.api, json!({}), statuses).await
    }

    /// The same for any client, with these fields added or replaced.
    pub async fn subscribe_with(&self, client: &Client, fields: Value, statuses: &[u16]) -> (Hook, Value) {
        let hook = self.receivers.hook(statuses);
        let endpoint =
            client.post("/v1/webhooks", merged(json!({"url": hook.url, "events": ["invoice.paid"]}), fields)).await;
        (hook, endpoint)
    }

    /// Publishes an `invoice.paid` for `acme`, settles, and returns the event's id.
    pub async fn publish(&self, data: impl Into<Value>) -> String {
        self.publish_with(json!({"data": data.into()})).await
    }

    /// The same, with these fields added or replaced.
    pub async fn publish_with(&self, fields: Value) -> String {
        let event = merged(json!({"type": "invoice.paid", "workspace_id": "acme", "data": null}), fields);
        let id = text(&self.admin.post("/v1/admin/events", event).await["id"]);
        self.settle().await;
        id
    }

    /// Publishes this many in batches, with their numbers as data, and settles.
    pub async fn publish_many(&self, count: usize) {
        let events: Vec<_> =
            (0..count).map(|n| json!({"type": "invoice.paid", "workspace_id": "acme", "data": n})).collect();
        for batch in events.chunks(100) {
            self.admin.post("/v1/admin/events/batch", json!({"events": batch})).await;
        }
        self.settle().await;
    }

    /// An endpoint's deliveries, newest first.
    pub async fn deliveries(&self, endpoint: &Value) -> Vec<Value> {
        self.api.all(&format!("/v1/webhook-deliveries?subscription_id={}", text(&endpoint["id"]))).await
    }
}
