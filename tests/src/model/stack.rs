//! A deployed stack, with its customers and its publishers.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};
use watchpost_domain::time::{SECOND, Timestamp};
use watchpost_service::{Options, Service};
use watchpost_simulation::memory::OPERATOR_KEY;
use watchpost_store::Store;
use watchpost_store::ports::{Clock, Item, Random};

use super::assumed::{BYTES_PER_EXCHANGE, FRONT_DOOR, MEGABYTES_PER_CORE};
use super::cloud::{Cloud, Usage};
use super::instance::Instance;
use super::lambda::Function;
use super::receivers::{Arrivals, Behaviour, data_of};
use super::template::Template;
use super::{logs, triggers};
use crate::client::{Client, merged, text};

pub const DATA_BYTES: usize = 500;

#[derive(Clone)]
pub struct Stack {
    cloud: Arc<Cloud>,
    admin: Rc<Function>,
    /// For setting a scenario up, in a process of its own. Its calls are billed like any other.
    pub operator: Client,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    None,
    Idempotency,
    Dedupe,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    Native,
    /// With messages, applications and `svix` endpoints. The number is each message's `payloadRetentionPeriod`.
    Svix(u32),
}

/// What each request of a publisher is like.
#[derive(Clone, Copy)]
pub struct Publishing {
    /// Names the workspaces `KIND-0`, `KIND-1` and so on, and their receivers. `feed` is the feed.
    pub kind: &'static str,
    /// Each event is for one of these, at random.
    pub workspaces: usize,
    pub events_per_request: usize,
    pub keys: Keys,
    pub api: Api,
}

impl Publishing {
    pub const fn singly(kind: &'static str) -> Self {
        Self { kind, workspaces: 1, events_per_request: 1, keys: Keys::None, api: Api::Native }
    }
}

impl Stack {
    /// It has the workspace type `invoice.paid` and the feed type `thing.changed`.
    pub async fn deploy(template: &Template) -> Self {
        let cloud = Arc::new(Cloud::new(template));
        triggers::start(&cloud, template);
        let ports = Instance::new(cloud.clone(), MEGABYTES_PER_CORE).ports();
        let service = Service::new(Store::new(&ports), &ports, Options::default());
        let router =
            watchpost_http::router(service.clone(), axum::Router::new()).merge(watchpost_svix::router(service));
        let operator = Client::new(router, OPERATOR_KEY);
        operator.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"})).await;
        operator.put("/v1/admin/event-types/thing.changed", json!({"audience": "feed"})).await;
        Self { admin: Function::new(&cloud, template, "Admin"), cloud, operator }
    }

    /// Returns its live client.
    pub async fn add_workspace(&self, id: &str) -> Client {
        let workspace = json!({"id": id, "name": id, "plan": {"watch_item_limit": null}});
        self.operator.post("/v1/admin/workspaces", workspace).await;
        let key = self.operator.post(&format!("/v1/admin/workspaces/{id}/keys"), json!({"mode": "live"})).await;
        self.operator.with_key(&text(&key["key"]))
    }

    /// Makes the workspaces that it publishes for, each with this many subscriptions that have these further fields.
    /// Returns the last one's client.
    pub async fn subscribe(&self, publishing: Publishing, endpoints: usize, fields: Value) -> Client {
        let kind = publishing.kind;
        let mut customer = self.operator.clone();
        for workspace in 0..publishing.workspaces {
            customer = self.add_workspace(&format!("{kind}-{workspace}")).await;
            for endpoint in 0..endpoints {
                let url = format!("https://{kind}.{workspace}-{endpoint}.example/webhooks/watchpost");
                let body = merged(json!({"url": url, "events": ["invoice.paid"]}), fields.clone());
                match publishing.api {
                    Api::Native => customer.post("/v1/webhooks", body).await,
                    Api::Svix(_) => self.operator.post(&format!("/api/v1/app/{kind}-{workspace}/endpoint"), body).await,
                };
            }
        }
        customer
    }

    /// Makes this many watches, in a workspace each, that match every event of the feed.
    pub async fn watch(&self, watches: usize) {
        for number in 0..watches {
            let customer = self.add_workspace(&format!("feed-{number}")).await;
            let watch = customer.post("/v1/watches", json!({"items": [{"key": "thing"}]})).await;
            let url = format!("https://feed.{number}.example/webhooks/watchpost");
            customer.put(&format!("/v1/watches/{}/webhook", text(&watch["id"])), json!({"url": url})).await;
        }
    }

    pub fn now(&self) -> Timestamp {
        self.cloud.now()
    }

    pub fn set_receivers(&self, kind: &str, behaviour: Behaviour) {
        self.cloud.receivers.kinds.lock().entry(kind.into()).or_default().0 = behaviour;
    }

    pub fn arrivals(&self, kind: &str) -> Arrivals {
        self.cloud.receivers.kinds.lock().entry(kind.into()).or_default().1.clone()
    }

    /// Returns once this many deliveries have had a first attempt, or none has for an hour.
    pub async fn until_attempted(&self, kind: &str, deliveries: usize) {
        let attempted = || self.cloud.receivers.kinds.lock().get(kind).map_or(0, |(_, got)| got.first_attempts.len());
        let mut seconds_without = 0;
        while attempted() < deliveries && seconds_without < 3600 {
            let before = attempted();
            sleep(SECOND).await;
            seconds_without = if attempted() == before { seconds_without + 1 } else { 0 };
        }
    }

    pub fn throttle_all_writes_for(&self, time: Duration) {
        *self.cloud.table.all_writes_throttled_until.lock() = self.now() + time;
    }

    pub fn stop_secrets_manager_for(&self, time: Duration) {
        *self.cloud.secrets_down_until.lock() = self.now() + time;
    }

    /// What has been used since the last call.
    pub fn take_usage(&self) -> Usage {
        let mut usage = std::mem::take(&mut *self.cloud.usage.lock());
        let (bytes, errors) = logs::take_counts();
        usage.log_bytes += bytes;
        usage.errors_logged += errors;
        usage
    }

    /// Each stored byte that will expire, with DynamoDB's 100 for each item and index entry, times the months until then.
    pub fn gigabyte_months(&self) -> f64 {
        let byte_seconds = |item: &Item| {
            let entry = item.listed.as_ref().map_or(0, |entry| 100 + 2 * (entry.partition.len() + entry.sort.len()));
            let lifetime = item.expires_at.unwrap_or_default().since(self.now());
            (100 + item.size() + entry) as f64 * lifetime.as_secs_f64()
        };
        self.cloud.table.items.0.lock().items.values().map(byte_seconds).sum::<f64>() / 1e9 / (30.0 * 86_400.0)
    }

    fn random_key(&self) -> String {
        format!("{:032x}", u128::from_le_bytes((&*self.cloud as &dyn Random).bytes()))
    }

    fn event(&self, publishing: Publishing) -> Value {
        let mut event = json!({"data": data_of(DATA_BYTES, self.now())});
        if publishing.kind == "feed" {
            event["type"] = "thing.changed".into();
            event["subject"] = json!({"keys": ["thing"]});
        } else {
            let workspace = ((1.0 - self.cloud.fraction()) * publishing.workspaces as f64) as usize;
            event["type"] = "invoice.paid".into();
            event["workspace_id"] = format!("{}-{workspace}", publishing.kind).into();
        }
        if publishing.keys == Keys::Dedupe {
            event["dedupe_key"] = self.random_key().into();
        }
        event
    }

    /// Makes one request, and sends it again until all of it is accepted.
    pub async fn publish(&self, publishing: Publishing) {
        let (path, body) = match (publishing.api, publishing.events_per_request) {
            (Api::Svix(days), _) => {
                let payload = json!({"a": data_of(DATA_BYTES - r#"{"a":}"#.len(), self.now())});
                let message = json!({"eventType": "invoice.paid", "payload": payload, "payloadRetentionPeriod": days});
                (format!("/api/v1/app/{}/msg", text(&self.event(publishing)["workspace_id"])), message)
            }
            (_, 1) => ("/v1/admin/events".to_owned(), self.event(publishing)),
            (_, count) => {
                let events: Vec<_> = (0..count).map(|_| self.event(publishing)).collect();
                ("/v1/admin/events/batch".to_owned(), json!({"events": events}))
            }
        };
        let key = self.random_key();
        loop {
            sleep(self.cloud.draw(FRONT_DOOR)).await;
            let request = self.admin.invoke(publishing.events_per_request, async |process| match publishing.keys {
                Keys::Idempotency => process.operator().idempotent(&key).call("POST", &path, &body).await,
                Keys::None | Keys::Dedupe => process.operator().call("POST", &path, &body).await,
            });
            let reply = request.await;
            {
                let mut usage = self.cloud.usage.lock();
                usage.api_requests += 1;
                usage.bytes_out += (BYTES_PER_EXCHANGE + reply.as_ref().map_or(0, |reply| reply.body.len())) as u64;
            }
            match reply {
                Some(reply) if reply.status < 500 && !reply.result().to_string().contains("unavailable") => return,
                _ => sleep(SECOND).await,
            }
        }
    }

    /// Starts requests at random moments, this many a second on average, for as long as `goes_on` says. Returns how
    /// many events they had, once all are accepted.
    pub async fn publish_steadily(&self, publishing: Publishing, per_second: f64, goes_on: impl Fn() -> bool) -> usize {
        let mut requests = JoinSet::new();
        let mut events = 0;
        let mut next = Instant::now();
        while goes_on() {
            let stack = self.clone();
            requests.spawn_local(async move { stack.publish(publishing).await });
            events += publishing.events_per_request;
            while let Some(done) = requests.try_join_next() {
                done.expect("the request is accepted");
            }
            next += SECOND.mul_f64(-self.cloud.fraction().ln() / per_second);
            sleep_until(next).await;
        }
        requests.join_all().await;
        events
    }

    pub async fn publish_for(&self, time: Duration, publishing: Publishing, per_second: f64) -> usize {
        let until = self.now() + time;
        self.publish_steadily(publishing, per_second, || self.now() < until).await
    }

    /// As an import does: this many requests at once, each sent as soon as the last is answered.
    pub async fn import(&self, publishing: Publishing, events: usize, at_once: usize) {
        let requests = (0..events / publishing.events_per_request).map(|_| self.publish(publishing));
        watchpost_store::tasks::concurrently(at_once, requests).await;
    }
}
