//! The service and the engine on a table in memory, where a test itself moves the clock, the stream and the queues.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use watchpost_domain::ids::time_at_start;
use watchpost_engine::Engine;
use watchpost_service::{Options, Service};
use watchpost_simulation::memory::{FixedSecrets, MemoryTable, OPERATOR_KEY};
use watchpost_store::Store;
use watchpost_store::ports::*;
use watchpost_tests::receivers::Receivers;

use super::support::{Client, Hook, MINUTE, Timestamp, json, text};

#[derive(Default)]
pub struct Host {
    now: Mutex<Timestamp>,
    pub table: MemoryTable,
    pub queued: Mutex<Vec<Message>>,
    /// Queries of partitions that start so are never answered.
    pub hanging: Mutex<Option<&'static str>>,
    /// The next write to a partition that starts so fails.
    pub refusing: Mutex<Option<&'static str>>,
    /// The keys of each write, in order.
    pub writes: Mutex<Vec<Vec<Key>>>,
}

#[async_trait]
impl Clock for Host {
    fn now(&self) -> Timestamp {
        let mut now = self.now.lock();
        *now = *now + Duration::from_micros(1);
        *now
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
        let mut now = self.now.lock();
        *now = *now + duration;
    }
}

#[async_trait]
impl Queue for Host {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        self.queued.lock().extend(messages);
        Ok(())
    }
}

#[async_trait]
impl Table for Host {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.table.get(keys).await
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        let hangs = self.hanging.lock().take_if(|prefix| query.partition.starts_with(*prefix)).is_some();
        if hangs { std::future::pending().await } else { self.table.query(query).await }
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        self.table.query_index(index, query).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        if self.refusing.lock().take_if(|prefix| writes[0].key().partition.starts_with(*prefix)).is_some() {
            return Err(TableError::Refused("as the test asked".into()));
        }
        self.writes.lock().push(writes.iter().map(|write| write.key().clone()).collect());
        self.table.write(writes).await
    }
}

pub struct Rig {
    pub host: Arc<Host>,
    pub engine: Engine,
    pub admin: Client,
    pub hook: Hook,
    ports: Ports,
}

fn operator_of(service: Service) -> Client {
    Client::new(watchpost_http::router(service, axum::Router::new()), OPERATOR_KEY)
}

impl Rig {
    /// The workspaces `acme` and `other` have one subscription each, to the same receiver.
    pub async fn start() -> Self {
        let host = Arc::new(Host { now: Timestamp::from_secs(1_800_000_000).into(), ..Host::default() });
        let receivers = Arc::new(Receivers::default());
        let hook = receivers.hook(&[]);
        let ports = Ports {
            table: host.clone(),
            queue: host.clone(),
            secrets: Arc::new(FixedSecrets),
            network: receivers,
            clock: host.clone(),
            random: Arc::new(SystemRandom),
        };
        let store = Store::new(&ports);
        let admin = operator_of(Service::new(store.clone(), &ports, Options::default()));
        let engine = Engine::new(store, &ports, watchpost_tests::app::PUBLIC_URL);
        admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"})).await;
        for id in ["acme", "other"] {
            admin.post("/v1/admin/workspaces", json!({"id": id, "name": id})).await;
            let key = admin.post(&format!("/v1/admin/workspaces/{id}/keys"), json!({"mode": "live"})).await;
            admin.with_key(&text(&key["key"])).post("/v1/webhooks", json!({"url": hook.url, "events": ["*"]})).await;
        }
        Self { host, engine, admin, hook, ports }
    }

    /// The operator's client of another process, with caches of its own.
    pub fn another_process(&self, options: Options) -> Client {
        operator_of(Service::new(Store::new(&self.ports), &self.ports, options))
    }

    /// How many rows have been written to the partitions that start so, since the last call.
    pub fn take_writes_to(&self, prefix: &str) -> usize {
        self.host.writes.lock().drain(..).flatten().filter(|key| key.partition.starts_with(prefix)).count()
    }

    /// Hands the dispatcher all that the stream holds.
    pub async fn run_stream(&self) {
        let items = std::mem::take(&mut self.host.table.0.lock().stream);
        assert!(self.engine.dispatch(&items).await.is_empty());
    }

    /// Runs the stream and the queues, in order and one wake-up at a time, until nothing is due.
    pub async fn settle(&self) {
        loop {
            self.run_stream().await;
            let now = self.host.now();
            let due: Vec<_> = self.host.queued.lock().extract_if(.., |message| message.not_before <= now).collect();
            if due.is_empty() {
                return;
            }
            for message in due {
                assert!(self.engine.wake(&[message.wake]).await.is_empty());
            }
        }
    }

    pub async fn publish(&self, workspace: &str, data: &str) -> String {
        let event = json!({"type": "invoice.paid", "workspace_id": workspace, "data": data});
        text(&self.admin.post("/v1/admin/events", event).await["id"])
    }

    pub fn set_time(&self, time: Timestamp) {
        *self.host.now.lock() = time;
    }

    /// A client of `acme`.
    pub async fn customer(&self) -> Client {
        let key = self.admin.post("/v1/admin/workspaces/acme/keys", json!({"mode": "live"})).await;
        self.admin.with_key(&text(&key["key"]))
    }

    /// Fans an event out as the stream would, and returns how many deliveries that woke. The wake-ups are lost.
    pub async fn dispatch(&self, event: &str) -> usize {
        let item = self.host.table.0.lock().items.values().find(|item| item.key.sort == event).unwrap().clone();
        assert!(self.engine.dispatch(&[item]).await.is_empty());
        self.lose_wake_ups()
    }

    /// Empties the queues, and returns how many deliveries had a wake-up there.
    pub fn lose_wake_ups(&self) -> usize {
        self.host.queued.lock().drain(..).filter(|message| message.wake.row.partition.starts_with("d#")).count()
    }

    /// Fires the timers of the rows in the partitions that start so, and no others.
    pub async fn fire_timers(&self, prefix: &str) {
        let mut wakes = Vec::new();
        for item in self.host.table.0.lock().items.values().filter(|item| item.key.partition.starts_with(prefix)) {
            if let Some(timer) = &item.timer {
                wakes.push(Wake::new(item.key.clone(), Some(time_at_start(&timer.sort))));
            }
        }
        assert!(!wakes.is_empty(), "no timer in {prefix}");
        self.engine.wake(&wakes).await;
    }

    /// One run a minute, and the work that each queues.
    pub async fn repair_for(&self, minutes: u32) {
        for _ in 0..minutes {
            self.set_time(self.host.now() + MINUTE);
            self.engine.repair().await.unwrap();
            for _ in 0..2 {
                let wakes: Vec<Wake> = self.host.queued.lock().drain(..).map(|message| message.wake).collect();
                self.engine.wake(&wakes).await;
            }
        }
    }
}
