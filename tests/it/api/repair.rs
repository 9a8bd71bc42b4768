//! The scheduled repair, on a table whose stream loses everything and with a clock that a test sets.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use watchpost_domain::ids::time_at_start;
use watchpost_engine::Engine;
use watchpost_service::{Options, Service};
use watchpost_simulation::memory::{FixedSecrets, MemoryTable, OPERATOR_KEY};
use watchpost_store::Store;
use watchpost_store::ports::*;
use watchpost_tests::receivers::Receivers;

use super::support::{Client, DAY, HOUR, Hook, MINUTE, Timestamp, json, sorted, text};

#[derive(Default)]
struct Host {
    now: Mutex<Timestamp>,
    table: MemoryTable,
    queued: Mutex<Vec<Message>>,
    /// Queries of partitions that start so are never answered.
    hanging: Mutex<Option<&'static str>>,
}

impl Clock for Host {
    fn now(&self) -> Timestamp {
        let mut now = self.now.lock();
        *now = *now + Duration::from_micros(1);
        *now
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
        self.table.write(writes).await
    }
}

struct Rig {
    host: Arc<Host>,
    engine: Engine,
    admin: Client,
    hook: Hook,
}

impl Rig {
    /// The workspaces `acme` and `other` have one subscription each, to the same receiver.
    async fn start() -> Self {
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
        let service = Service::new(store.clone(), &ports, Options::default());
        let engine = Engine::new(store, &ports);
        let admin = Client::new(watchpost_http::router(service, axum::Router::new()), OPERATOR_KEY);
        admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"})).await;
        for id in ["acme", "other"] {
            admin.post("/v1/admin/workspaces", json!({"id": id, "name": id})).await;
            let key = admin.post(&format!("/v1/admin/workspaces/{id}/keys"), json!({"mode": "live"})).await;
            admin.with_key(&text(&key["key"])).post("/v1/webhooks", json!({"url": hook.url, "events": ["*"]})).await;
        }
        Self { host, engine, admin, hook }
    }

    async fn publish(&self, workspace: &str, data: &str) -> String {
        let event = json!({"type": "invoice.paid", "workspace_id": workspace, "data": data});
        text(&self.admin.post("/v1/admin/events", event).await["id"])
    }

    fn set_time(&self, time: Timestamp) {
        *self.host.now.lock() = time;
    }

    /// A client of `acme`.
    async fn customer(&self) -> Client {
        let key = self.admin.post("/v1/admin/workspaces/acme/keys", json!({"mode": "live"})).await;
        self.admin.with_key(&text(&key["key"]))
    }

    /// Fans an event out as the stream would, and returns how many deliveries that woke. The wake-ups are lost.
    async fn dispatch(&self, event: &str) -> usize {
        let item = self.host.table.0.lock().items.values().find(|item| item.key.sort == event).unwrap().clone();
        assert!(self.engine.dispatch(&[item]).await.is_empty());
        self.lose_wake_ups()
    }

    /// Empties the queues, and returns how many deliveries had a wake-up there.
    fn lose_wake_ups(&self) -> usize {
        self.host.queued.lock().drain(..).filter(|message| message.wake.row.partition.starts_with("d#")).count()
    }

    /// Fires the timers of the rows in the partitions that start so, and no others.
    async fn fire_timers(&self, prefix: &str) {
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
    async fn repair_for(&self, minutes: u32) {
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

#[tokio::test(start_paused = true)]
async fn a_run_with_a_clock_that_is_ahead_passes_no_event_that_is_yet_to_come() {
    let rig = Rig::start().await;
    rig.publish("acme", "before").await;
    let true_time = rig.host.now();
    rig.set_time(true_time + 5 * HOUR);
    rig.engine.repair().await.unwrap();
    rig.set_time(true_time);
    rig.publish("acme", "after").await;
    rig.repair_for(4).await;
    assert_eq!(sorted(rig.hook.data()), ["after", "before"]);
}

#[tokio::test(start_paused = true)]
async fn events_behind_a_watermark_that_lies_in_the_future_are_found() {
    let rig = Rig::start().await;
    let true_time = rig.host.now();
    rig.set_time(true_time + 30 * DAY);
    rig.publish("acme", "from the future").await;
    rig.repair_for(4).await;
    rig.set_time(true_time);
    rig.publish("acme", "after").await;
    rig.repair_for(4).await;
    assert_eq!(rig.hook.data(), ["from the future", "after"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_that_is_weeks_old_is_still_fanned_out() {
    let rig = Rig::start().await;
    rig.publish("acme", "old").await;
    rig.set_time(rig.host.now() + 40 * DAY);
    rig.repair_for(2).await;
    assert_eq!(rig.hook.data(), ["old"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_whose_routing_never_ends_becomes_a_job() {
    let rig = Rig::start().await;
    rig.publish("acme", "slow").await;
    rig.publish("other", "quick").await;
    *rig.host.hanging.lock() = Some("sub#");
    rig.repair_for(5).await;
    assert_eq!(sorted(rig.hook.data()), ["quick", "slow"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_that_cannot_be_read_waits_alone() {
    let rig = Rig::start().await;
    let id = rig.publish("acme", "spoilt").await;
    let swap_body = |body: Bytes| {
        let mut table = rig.host.table.0.lock();
        std::mem::replace(&mut table.items.values_mut().find(|item| item.key.sort == id).unwrap().body, body)
    };
    let body = swap_body(Bytes::from_static(b"\x02from the future"));
    rig.publish("acme", "sound").await;
    rig.repair_for(5).await;
    assert_eq!(rig.hook.data(), ["sound"]);
    swap_body(body);
    rig.repair_for(15).await;
    assert_eq!(rig.hook.data(), ["sound", "spoilt"]);
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_was_chosen_before_a_downtime_does_not_end_the_backlog_by_failing() {
    let rig = Rig::start().await;
    rig.hook.answer(&[400, 503, 200]);
    rig.publish("acme", "starts a cooldown").await;
    rig.repair_for(4).await;
    for data in ["a", "b", "c"] {
        rig.publish("acme", data).await;
    }
    rig.repair_for(4).await;
    rig.set_time(rig.host.now() + HOUR);
    rig.fire_timers("sub#").await;
    assert_eq!(rig.hook.data(), ["starts a cooldown"]);

    rig.set_time(rig.host.now() + 10 * DAY);
    rig.fire_timers("d#").await;
    rig.repair_for(60).await;
    assert_eq!(sorted(rig.hook.data().split_off(2)), ["a", "b", "c"]);
}

/// Makes a delivery whose wake-up is lost, and then an edit that is dated just before its event and so disowns it.
async fn race_a_fan_out_with(edit: &str) -> (Rig, String) {
    let rig = Rig::start().await;
    let customer = rig.customer().await;
    let endpoint = format!("/v1/webhooks/{}", text(&customer.all("/v1/webhooks").await[0]["id"]));
    let edited_at = rig.host.now() + HOUR;
    rig.set_time(edited_at + MINUTE);
    let event = rig.publish("acme", "raced").await;
    assert_eq!(rig.dispatch(&event).await, 1);

    rig.set_time(edited_at);
    match edit {
        "retype" => drop(customer.patch(&endpoint, json!({"events": ["other.*"]})).await),
        "pause" => drop(customer.patch(&endpoint, json!({"enabled": false})).await),
        "delete" => customer.delete(&endpoint).await,
        _ => drop(rig.admin.patch("/v1/admin/workspaces/acme", json!({"plan": {"expires_at": edited_at}})).await),
    }
    rig.set_time(edited_at + 2 * MINUTE);
    (rig, event)
}

#[tokio::test(start_paused = true)]
async fn a_delivery_that_raced_with_an_edit_is_woken_by_a_replay_or_by_repair() {
    for edit in ["retype", "pause", "delete", "suspend"] {
        let (rig, event) = race_a_fan_out_with(edit).await;
        assert_eq!(rig.dispatch(&event).await, 1, "a replay after {edit}");

        let (rig, _) = race_a_fan_out_with(edit).await;
        rig.set_time(rig.host.now() + 5 * MINUTE);
        rig.engine.repair().await.unwrap();
        rig.engine.repair().await.unwrap();
        assert_eq!(rig.lose_wake_ups(), 1, "repair after {edit}");
    }
}

#[tokio::test(start_paused = true)]
async fn deletions_push_no_lost_delivery_out_of_the_page_that_repair_checks() {
    let rig = Rig::start().await;
    rig.admin.patch("/v1/admin/workspaces/acme", json!({"plan": {"endpoint_limit": null}})).await;
    let customer = rig.customer().await;
    let mut endpoints = Vec::new();
    for _ in 1..105 {
        endpoints.push(customer.post("/v1/webhooks", json!({"url": rig.hook.url, "events": ["*"]})).await);
    }
    let event = rig.publish("acme", "wide").await;
    assert_eq!(rig.dispatch(&event).await, 100);
    for endpoint in endpoints.iter().rev().take(3) {
        customer.delete(&format!("/v1/webhooks/{}", text(&endpoint["id"]))).await;
    }
    rig.repair_for(10).await;
    assert_eq!(rig.hook.data().len(), 102);
}

#[tokio::test(start_paused = true)]
async fn a_deleted_endpoints_backlog_is_tidied_after_a_downtime_that_outlasts_its_row() {
    let rig = Rig::start().await;
    let backlog = || rig.host.table.0.lock().items.keys().filter(|key| key.partition.starts_with("back#")).count();
    rig.hook.answer(&[400]);
    for data in ["starts a cooldown", "parked"] {
        rig.publish("acme", data).await;
        rig.repair_for(4).await;
    }
    assert_eq!(backlog(), 1);
    let customer = rig.customer().await;
    customer.delete(&format!("/v1/webhooks/{}", text(&customer.all("/v1/webhooks").await[0]["id"]))).await;
    rig.set_time(rig.host.now() + 35 * DAY);
    rig.repair_for(5).await;
    assert_eq!(backlog(), 0);
}
