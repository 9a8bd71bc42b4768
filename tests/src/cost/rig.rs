//! The service and the engine, driven as Lambda drives it, on a table in memory, with every request counted and timed.
//!
//! The service's clock moves a tick at a time. Tokio's clock must be paused, and only times the invocations.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use watchpost_domain::attempt::Reply;
use watchpost_domain::limits::{REPAIR_INTERVAL, SEND_BATCH};
use watchpost_domain::time::Timestamp;
use watchpost_engine::Engine;
use watchpost_service::{Options, Service};
use watchpost_store::Store;
use watchpost_store::ports::*;

use crate::client::{Client, text};
use crate::meter::{Meter, Reading};
use watchpost_simulation::memory::{FixedSecrets, MemoryTable, OPERATOR_KEY};

/// How often Lambda polls a shard of the stream.
pub const TICK: Duration = Duration::from_millis(250);
const STREAM_BATCH: usize = 100;
const READ: Duration = Duration::from_millis(5);
const WRITE: Duration = Duration::from_millis(8);
const TRANSACTION: Duration = Duration::from_millis(16);
const ENQUEUE: Duration = Duration::from_millis(10);
const RECEIVER: Duration = Duration::from_millis(200);
/// Signing and TLS on a seventh of a core, which calls made side by side do not share.
const PROCESSING_PER_CALL: Duration = Duration::from_millis(2);
const FUNCTION_GIGABYTES: f64 = 0.25;
const WORKER_GIGABYTES: f64 = 0.5;

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub ports: Reading,
    pub gateway_requests: u64,
    pub invocations: u64,
    pub gigabyte_seconds: f64,
    /// A receive and a delete for each batch.
    pub queue_polls: u64,
    pub posts: u64,
}

struct Cloud {
    table: MemoryTable,
    messages: Mutex<Vec<Message>>,
    now: Mutex<Timestamp>,
    status: Mutex<u16>,
    usage: Mutex<Usage>,
}

pub struct Rig {
    pub admin: Client,
    /// The live client of the workspace `acme`.
    pub api: Client,
    store: Arc<Store>,
    ports: Ports,
    cloud: Arc<Cloud>,
    meter: Arc<Meter>,
    dice: Xoshiro256PlusPlus,
}

impl Rig {
    /// The workspace `acme` has this many subscriptions to `invoice.paid`.
    pub async fn start(endpoints: usize) -> Self {
        let cloud = Arc::new(Cloud {
            table: MemoryTable::default(),
            messages: Mutex::default(),
            now: Timestamp::from_secs(1_800_000_000).into(),
            status: 200.into(),
            usage: Mutex::default(),
        });
        let table = cloud.clone();
        let queue = cloud.clone();
        let network = cloud.clone();
        let clock = cloud.clone();
        let ports =
            Ports { table, queue, network, clock, secrets: Arc::new(FixedSecrets), random: Arc::new(SystemRandom) };
        let meter = Arc::new(Meter::default());
        let ports = meter.around(ports);
        let store = Store::new(&ports);
        let service = Service::new(store.clone(), &ports, Options::default());
        let admin = Client::new(watchpost_http::router(service, axum::Router::new()), OPERATOR_KEY);
        admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"})).await;
        admin.post("/v1/admin/workspaces", json!({"id": "acme", "name": "Acme"})).await;
        let api =
            admin.with_key(&text(&admin.post("/v1/admin/workspaces/acme/keys", json!({"mode": "live"})).await["key"]));
        for number in 0..endpoints {
            let url = format!("https://receiver{number}.example/webhooks/watchpost");
            api.post("/v1/webhooks", json!({"url": url, "events": ["invoice.paid"]})).await;
        }
        meter.start();
        Self { admin, api, store, ports, cloud, meter, dice: Xoshiro256PlusPlus::seed_from_u64(0) }
    }

    pub fn answer(&self, status: u16) {
        *self.cloud.status.lock() = status;
    }

    /// What has been used since the last call.
    pub fn take_usage(&self) -> Usage {
        let usage = Usage { ports: self.meter.stop(), ..std::mem::take(&mut self.cloud.usage.lock()) };
        self.meter.start();
        usage
    }

    /// Each stored byte, with DynamoDB's 100 for each item and index entry, times the months until it expires.
    pub fn gigabyte_months(&self) -> f64 {
        let byte_seconds = |item: &Item| {
            let entry = item.listed.as_ref().map_or(0, |entry| 100 + 2 * (entry.partition.len() + entry.sort.len()));
            let lifetime = item.expires_at.unwrap_or_default().since(self.cloud.now());
            (100 + item.size() + entry) as f64 * lifetime.as_secs_f64()
        };
        self.cloud.table.0.lock().items.values().map(byte_seconds).sum::<f64>() / 1e9 / (30.0 * 86_400.0)
    }

    /// A new one for each invocation, since the next seldom runs in a process that has just read the same event.
    fn engine(&self) -> Engine {
        Engine::new(self.store.clone(), &self.ports)
    }

    async fn invoke<T>(&self, gigabytes: f64, handler: impl Future<Output = T>) -> T {
        let calls = || self.meter.calls() + self.cloud.usage.lock().posts;
        let began = Instant::now();
        let calls_before = calls();
        let result = handler.await;
        let duration = began.elapsed() + PROCESSING_PER_CALL * (1 + calls() - calls_before) as u32;
        let mut usage = self.cloud.usage.lock();
        usage.invocations += 1;
        usage.gigabyte_seconds += gigabytes * duration.as_secs_f64();
        result
    }

    pub async fn post(&self, client: &Client, path: &str, body: Value) {
        self.cloud.usage.lock().gateway_requests += 1;
        self.invoke(FUNCTION_GIGABYTES, client.post(path, body)).await;
    }

    /// Does all the work that comes due in this time.
    pub async fn run_for(&mut self, time: Duration) {
        let end = self.cloud.now() + time;
        while self.cloud.now() < end {
            let before = self.cloud.now();
            let is_busy = !self.cloud.table.0.lock().stream.is_empty();
            let next_message = self.cloud.messages.lock().iter().map(|message| message.not_before).min();
            let next_repair = before.floor(REPAIR_INTERVAL) + REPAIR_INTERVAL;
            let next = if is_busy { before } else { next_message.unwrap_or(end).min(next_repair).min(end) };
            *self.cloud.now.lock() = next.max(before + TICK);
            if next_repair <= self.cloud.now() {
                self.invoke(WORKER_GIGABYTES, self.engine().repair()).await.expect("the table does not fail");
            }
            self.work().await;
        }
    }

    async fn work(&mut self) {
        let items = std::mem::take(&mut self.cloud.table.0.lock().stream);
        for batch in items.chunks(STREAM_BATCH) {
            assert!(self.invoke(FUNCTION_GIGABYTES, self.engine().dispatch(batch)).await.is_empty());
        }
        let now = self.cloud.now();
        let mut due: Vec<_> = self.cloud.messages.lock().extract_if(.., |message| message.not_before <= now).collect();
        // SQS keeps no order, so a batch seldom shares the reads of one event.
        due.shuffle(&mut self.dice);
        let triggers = [(QueueName::Sends, SEND_BATCH, FUNCTION_GIGABYTES), (QueueName::Jobs, 1, WORKER_GIGABYTES)];
        for (queue, batch, gigabytes) in triggers {
            let wakes: Vec<_> = due.iter().filter(|m| m.queue == queue).map(|message| message.wake.clone()).collect();
            for wakes in wakes.chunks(batch) {
                self.cloud.usage.lock().queue_polls += 2;
                assert!(self.invoke(gigabytes, self.engine().wake(wakes)).await.is_empty());
            }
        }
    }
}

#[async_trait]
impl Table for Cloud {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        sleep(READ).await;
        self.table.get(keys).await
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        sleep(READ).await;
        self.table.query(query).await
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        sleep(READ).await;
        self.table.query_index(index, query).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        sleep(if writes.len() > 1 { TRANSACTION } else { WRITE }).await;
        self.table.write(writes).await
    }
}

#[async_trait]
impl Queue for Cloud {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        sleep(ENQUEUE).await;
        self.messages.lock().extend(messages);
        Ok(())
    }
}

#[async_trait]
impl Network for Cloud {
    async fn resolve(&self, _: &str) -> Vec<std::net::IpAddr> {
        Vec::new()
    }

    async fn post(&self, _: Post) -> Reply {
        self.usage.lock().posts += 1;
        sleep(RECEIVER).await;
        Reply::status(*self.status.lock())
    }
}

impl Clock for Cloud {
    fn now(&self) -> Timestamp {
        *self.now.lock()
    }
}
