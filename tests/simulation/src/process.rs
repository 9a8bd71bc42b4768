//! One Lambda instance: a service and an engine with caches and a skewed clock of its own, behind ports that fail.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::Notify;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::limits::{HANDLER_TIMEOUT, MAX_QUEUE_DELAY};
use watchpost_domain::time::{MINUTE, SECOND, Timestamp};
use watchpost_engine::Engine;
use watchpost_service::{Options, Service};
use watchpost_store::Store;
use watchpost_store::ports::*;

use crate::memory::{FixedSecrets, index_page};
use crate::receivers;
use crate::time::ClockError;
use crate::world::{MILLISECOND, World, row};

pub struct Process {
    pub service: Service,
    pub engine: Engine,
    host: Arc<Host>,
}

struct Host {
    world: Arc<World>,
    /// Its clock shows the true time less the weather's skew, plus this.
    offset: Duration,
    clock_error: Mutex<ClockError>,
    invoked_at: Mutex<Timestamp>,
    throttled_until: Mutex<Timestamp>,
    /// The ids of the deliveries that it has claimed and not yet sent.
    claims: Mutex<BTreeSet<String>>,
    crashed: Notify,
}

impl Process {
    pub fn start(world: &Arc<World>) -> Self {
        let offset = world.weather.skew * world.below(101) as u32 / 50;
        let host = Arc::new(Host {
            world: world.clone(),
            offset,
            clock_error: Mutex::default(),
            invoked_at: Mutex::default(),
            throttled_until: Mutex::default(),
            claims: Mutex::default(),
            crashed: Notify::new(),
        });
        let table = host.clone();
        let queue = host.clone();
        let secrets = host.clone();
        let ports = Ports { table, queue, secrets, network: host.clone(), clock: host.clone(), random: host.clone() };
        let store = Store::new(&ports);
        Self {
            service: Service::new(store.clone(), &ports, Options::default()),
            engine: Engine::new(store, &ports, "https://hooks.example"),
            host,
        }
    }

    pub fn set_clock(&self, error: ClockError) {
        *self.host.clock_error.lock() = error;
    }

    /// `None` if it crashed or timed out, and a new instance has then taken its place.
    pub async fn invoke<T>(&mut self, handle: impl AsyncFnOnce(&Self) -> T) -> Option<T> {
        *self.host.invoked_at.lock() = self.host.world.now();
        self.host.claims.lock().clear();
        let result = tokio::select! {
            biased;
            () = self.host.crashed.notified() => None,
            () = self.host.world.power_cut.notified() => None,
            result = tokio::time::timeout(HANDLER_TIMEOUT, Box::pin(handle(self))) => result.ok(),
        };
        if result.is_none() {
            *self = Self::start(&self.host.world);
        }
        result
    }
}

impl Host {
    /// The way to or from another machine, on which the process may die.
    async fn travel(&self, weight: f64) {
        let world = &self.world;
        if world.strikes("crash", weight) {
            self.crashed.notify_one();
            std::future::pending::<()>().await;
        }
        if world.strikes("stall", weight / 20.0) {
            tokio::time::sleep(world.up_to(40 * SECOND)).await;
        } else if world.is_stormy() && world.chance(weight) {
            tokio::time::sleep(MILLISECOND + world.up_to(world.weather.latency)).await;
        }
    }

    /// A scan makes dozens of reads, so each has a smaller share of the faults.
    async fn read<T>(&self, weight: f64, read: impl Future<Output = Result<T, TableError>>) -> Result<T, TableError> {
        self.travel(weight).await;
        if self.world.strikes("throttle", weight) {
            return Err(TableError::Throttled);
        }
        let result = read.await;
        self.travel(weight).await;
        result
    }

    async fn commit(&self, writes: &[Write]) -> Result<(), TableError> {
        let world = &self.world;
        let now = self.world.now();
        let olds = world.table.get(&writes.iter().map(|write| write.key().clone()).collect::<Vec<_>>()).await?;
        world.table.write(writes).await?;
        world.notes.lock().see_commit(writes);
        for (write, old) in writes.iter().zip(olds) {
            world.outdated.lock().insert(write.key().clone(), old.clone());
            let new = if let Write::Put(item, _) = write { Some(item) } else { None };
            let entries = |item: Option<&Item>| item.map_or([None, None], |i| [i.listed.clone(), i.timer.clone()]);
            let changes = [Index::Listed, Index::Timers].into_iter().zip(entries(old.as_ref())).zip(entries(new));
            for ((index, old), new) in changes.filter(|((_, old), new)| old != new) {
                let shows_at =
                    now + if world.strikes("stale index", 1.0) { world.up_to(MINUTE) } else { Duration::ZERO };
                let pending = &mut world.indexes.lock().pending;
                pending.extend(old.map(|entry| (shows_at, index, entry, None)));
                pending.extend(new.map(|entry| (shows_at, index, entry, Some(write.key().clone()))));
            }
            let Some(item) = new else { continue };
            world.notes.lock().see_write(item, now);
            if item.key.partition.starts_with("job#many#") {
                world.notes.lock().count("handover of events");
            }
            if item.key.partition.starts_with("d#") && row::<Delivery>(item).status() == Status::Sending {
                self.claims.lock().insert(item.key.sort.clone());
            }
        }
        let signalled = std::mem::take(&mut world.table.0.lock().stream);
        for item in signalled.into_iter().filter(|_| !(world.weather.loses && world.strikes("lost record", 0.5))) {
            let lag = if world.strikes("late record", 1.0) { 4 * MINUTE } else { 250 * MILLISECOND };
            world.stream.push(now + world.up_to(lag), item);
        }
        Ok(())
    }
}

#[async_trait]
impl Table for Host {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.read(0.3, self.world.table.get(keys)).await
    }

    async fn get_eventually(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        let mut items = self.get(keys).await?;
        let may_be_outdated = |key: &Key| !self.world.notes.lock().has_long_been_erased(key, self.world.now());
        let reads = keys.iter().zip(&mut items).filter(|(key, _)| may_be_outdated(key));
        for (key, item) in reads.filter(|_| self.world.strikes("outdated read", 2.0)) {
            *item = self.world.outdated.lock().get(key).cloned().flatten();
        }
        Ok(items)
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        self.read(0.03, self.world.table.query(query)).await
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        let read = async {
            let indexes = &mut *self.world.indexes.lock();
            while let Some((_, index, entry, item)) = indexes.pending.pop_front_if(|first| first.0 <= self.world.now())
            {
                let visible = &mut indexes.visible[index as usize];
                match item {
                    Some(item) => visible.insert(entry, item),
                    None => visible.remove(&entry),
                };
            }
            index_page(&indexes.visible[index as usize], query)
        };
        self.read(0.03, read).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        let lost = || Err(TableError::Unknown("no reply".into()));
        self.travel(1.0).await;
        if self.world.strikes("long throttle", 0.1) {
            *self.throttled_until.lock() = self.world.now() + 15 * SECOND;
        }
        if self.world.strikes("throttle", 1.0) || self.world.now() < *self.throttled_until.lock() {
            return Err(TableError::Throttled);
        } else if self.world.strikes("conflict", 1.0) {
            return Err(TableError::Conflict);
        } else if self.world.strikes("lost write", 0.5) {
            return lost();
        }
        let result = self.commit(writes).await;
        assert!(!matches!(result, Err(TableError::Refused(_))), "DynamoDB would refuse this: {result:?}");
        // Even in calm weather a write takes time, so a loop that never ends cannot stop the clock.
        tokio::time::sleep(MILLISECOND).await;
        self.travel(1.0).await;
        if self.world.strikes("lost reply", 1.0) { lost() } else { result }
    }
}

#[async_trait]
impl Queue for Host {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        let world = &self.world;
        self.travel(1.0).await;
        for message in &messages {
            let delay = message.not_before.since(self.now());
            assert!(delay <= MAX_QUEUE_DELAY, "SQS would refuse a delay of {delay:?}");
            if message.wake.unrecorded.is_some() {
                world.notes.lock().count("result in a queue");
            }
        }
        for pack in pack(messages, self.now()) {
            if world.strikes("refused message", 0.5) {
                return Err(Unavailable("part of a batch failed".into()));
            }
            let due = world.now() + SECOND * pack.delay_seconds;
            let lost = world.weather.loses && world.strikes("lost message", 1.0);
            // Each copy goes on as a chain of its own, so an even chance would grow without end over days.
            let doubled = world.strikes("doubled message", 2.0 / f64::from(pack.wakes[0].hops + 1).powi(2));
            for _ in 0..usize::from(!lost) + usize::from(doubled) {
                let lag = if world.strikes("late message", 1.0) { 4 * MINUTE } else { 30 * MILLISECOND };
                world.queues[pack.queue as usize].push(due + MILLISECOND + world.up_to(lag), pack.wakes.clone());
            }
        }
        self.travel(1.0).await;
        Ok(())
    }
}

#[async_trait]
impl Secrets for Host {
    async fn read(&self, name: SecretName) -> Result<Option<String>, Unavailable> {
        if self.world.strikes("secret unavailable", 0.3) {
            return Err(Unavailable("no reply".into()));
        }
        FixedSecrets.read(name).await
    }
}

#[async_trait]
impl Network for Host {
    async fn resolve(&self, _: &str) -> Vec<IpAddr> {
        Vec::new()
    }

    async fn post(&self, post: Post) -> Response {
        let invoked_at = *self.invoked_at.lock();
        let ids = crate::svix::identify(&self.world, &post);
        let was_claimed = self.claims.lock().remove(&ids.0);
        let reply = receivers::answer(&self.world, post, ids, invoked_at, was_claimed).await;
        self.travel(1.0).await;
        reply.into()
    }
}

#[async_trait]
impl Clock for Host {
    fn now(&self) -> Timestamp {
        self.clock_error.lock().applied_to(self.world.now() + self.offset - self.world.weather.skew)
    }

    async fn sleep(&self, duration: Duration) {
        self.world.sleep_until(self.world.now() + duration).await;
    }
}

impl Random for Host {
    fn fill(&self, bytes: &mut [u8]) {
        self.world.fill(bytes);
    }
}
