//! One Lambda instance's way to the world: every call takes its processor, a connection and time.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, sleep_until};
use watchpost_domain::time::Timestamp;
use watchpost_simulation::memory::FixedSecrets;
use watchpost_store::ports::*;

use super::assumed::{self, Delay};
use super::cloud::Cloud;
use super::receivers::host_of;
use super::sqs::SqsMessage;
use crate::meter::{index_read_units, item_read_units, page_read_units};

// As in the AWS adapters and the outbound client.
const TABLE_CALLS_AT_ONCE: usize = 64;
const SQS_BATCH: usize = 10;
const AWS_IDLE_TIMEOUT: Duration = Duration::from_secs(20);
const RECEIVER_IDLE_TIMEOUT: Duration = Duration::from_secs(50);
const IDLE_CONNECTIONS: usize = 256;

pub struct Instance {
    cloud: Arc<Cloud>,
    /// How much longer its work takes than on a whole core.
    slowness: f64,
    busy_until: Mutex<Instant>,
    table_calls: Semaphore,
    to_aws: Mutex<Pool>,
    to_receivers: Mutex<Pool>,
}

/// By host, when each idle connection was last used, the latest last.
#[derive(Default)]
struct Pool {
    idle: HashMap<String, Vec<Instant>>,
    count: usize,
}

impl Pool {
    fn take(&mut self, host: &str, timeout: Duration) -> bool {
        let since = self.idle.get_mut(host).and_then(Vec::pop);
        self.count -= usize::from(since.is_some());
        since.is_some_and(|since| since.elapsed() < timeout)
    }

    fn keep(&mut self, host: &str) {
        self.idle.entry(host.to_owned()).or_default().push(Instant::now());
        self.count += 1;
        if self.count > IDLE_CONNECTIONS {
            self.idle.retain(|_, idle| !idle.is_empty());
            self.idle.iter_mut().min_by_key(|(host, idle)| (idle[0], *host)).map(|(_, idle)| idle.remove(0));
            self.count -= 1;
        }
    }
}

impl Instance {
    pub fn new(cloud: Arc<Cloud>, megabytes: f64) -> Arc<Self> {
        Arc::new(Self {
            cloud,
            slowness: (assumed::MEGABYTES_PER_CORE / megabytes).max(1.0),
            busy_until: Instant::now().into(),
            table_calls: Semaphore::new(TABLE_CALLS_AT_ONCE),
            to_aws: Mutex::default(),
            to_receivers: Mutex::default(),
        })
    }

    pub fn ports(self: &Arc<Self>) -> Ports {
        let own = || self.clone();
        Ports { table: own(), queue: own(), secrets: own(), network: own(), clock: own(), random: self.cloud.clone() }
    }

    /// Work waits for the work before it, since the function has one thread.
    pub async fn compute(&self, on_a_whole_core: Duration) {
        let done_at = {
            let mut busy_until = self.busy_until.lock();
            *busy_until = Instant::now().max(*busy_until) + on_a_whole_core.mul_f64(self.slowness);
            *busy_until
        };
        sleep_until(done_at).await;
    }

    async fn call_aws(&self, service: &str, delay: Delay) {
        if !self.to_aws.lock().take(service, AWS_IDLE_TIMEOUT) {
            sleep(assumed::CONNECTING_TO_AWS).await;
            self.compute(assumed::CPU_PER_HANDSHAKE).await;
        }
        self.compute(assumed::CPU_PER_AWS_CALL).await;
        sleep(self.cloud.draw(delay)).await;
        self.to_aws.lock().keep(service);
    }

    async fn call_table(&self, delay: Delay) {
        let _turn = self.table_calls.acquire().await;
        self.call_aws("dynamodb", delay).await;
    }

    async fn take_in(&self, items: usize, units: f64) -> Result<(), TableError> {
        self.cloud.admit_read(units)?;
        if items > 1 {
            self.compute(assumed::CPU_PER_ITEM * items as u32).await;
        }
        Ok(())
    }

    async fn get_at(&self, keys: &[Key], price: f64) -> Result<Vec<Option<Item>>, TableError> {
        self.call_table(assumed::READ).await;
        let items = self.cloud.table.items.get(keys).await?;
        self.take_in(items.len(), price * item_read_units(&items)).await.map(|()| items)
    }
}

#[async_trait]
impl Clock for Instance {
    fn now(&self) -> Timestamp {
        self.cloud.now()
    }

    /// A timer fires late while the processor is busy.
    async fn sleep(&self, duration: Duration) {
        sleep(duration).await;
        self.compute(Duration::ZERO).await;
    }
}

#[async_trait]
impl Table for Instance {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.get_at(keys, 1.0).await
    }

    async fn get_eventually(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.get_at(keys, 0.5).await
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        self.call_table(assumed::READ).await;
        let page = self.cloud.table.items.query(query).await?;
        self.take_in(page.items.len(), page_read_units(&page)).await.map(|()| page)
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        self.call_table(assumed::READ).await;
        let page = self.cloud.table.items.query_index(index, query).await?;
        self.take_in(page.items.len(), index_read_units(query, &page)).await.map(|()| page)
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        self.call_table(if writes.len() > 1 { assumed::TRANSACTION } else { assumed::WRITE }).await;
        self.cloud.write(writes).await
    }
}

#[async_trait]
impl Queue for Instance {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        let cloud = &self.cloud;
        let packs = pack(messages, cloud.now());
        let batches = packs.chunk_by(|a, b| a.queue == b.queue).flat_map(|queue| queue.chunks(SQS_BATCH));
        let send = async |batch: &[Pack]| {
            self.call_aws("sqs", assumed::ENQUEUE).await;
            cloud.usage.lock().queue_requests += 1;
            for Pack { queue, group, delay_seconds, wakes } in batch {
                let shows_at =
                    Instant::now() + Duration::from_secs((*delay_seconds).into()) + cloud.draw(assumed::QUEUE);
                let message = SqsMessage { group: group.clone(), wakes: wakes.clone(), receives: 0 };
                cloud.queues[*queue as usize].send(message, shows_at);
            }
        };
        let mut sends = Vec::new();
        for batch in batches {
            sends.push(send(batch));
        }
        futures::future::join_all(sends).await;
        Ok(())
    }
}

#[async_trait]
impl Secrets for Instance {
    async fn read(&self, name: SecretName) -> Result<Option<String>, Unavailable> {
        if self.cloud.now() < *self.cloud.secrets_down_until.lock() {
            sleep(assumed::NO_ANSWER).await;
            return Err(Unavailable("Secrets Manager does not answer".into()));
        }
        self.call_aws("secretsmanager", assumed::SECRET).await;
        self.cloud.usage.lock().secret_reads += 1;
        FixedSecrets.read(name).await
    }
}

#[async_trait]
impl Network for Instance {
    async fn resolve(&self, _: &str) -> Vec<IpAddr> {
        Vec::new()
    }

    async fn post(&self, post: Post) -> Response {
        let host = host_of(&post);
        let head: usize = post.headers.iter().map(|(name, value)| name.len() + value.len() + 4).sum();
        let mut bytes = assumed::BYTES_PER_EXCHANGE + head + post.body.iter().map(|part| part.len()).sum::<usize>();
        let behaviour = self.cloud.receivers.note(&post, self.cloud.now());
        self.compute(assumed::CPU_PER_POST).await;
        if !self.to_receivers.lock().take(host, RECEIVER_IDLE_TIMEOUT) {
            sleep(assumed::CONNECTING_TO_A_RECEIVER).await;
            self.compute(assumed::CPU_PER_HANDSHAKE).await;
            bytes += assumed::BYTES_PER_HANDSHAKE;
        }
        self.cloud.usage.lock().bytes_out += bytes as u64;
        let reply = behaviour.reply().await;
        if reply.http_status().is_some() {
            self.to_receivers.lock().keep(host);
        }
        reply.into()
    }
}
