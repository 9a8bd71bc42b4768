//! What one run shares: its dice, its true time, its table and queues, and how rough its weather is.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::de::DeserializeOwned;
use tokio::sync::{Notify, RwLock};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::sortable;
use watchpost_domain::time::{DAY, HOUR, MINUTE, SECOND, Timestamp};
use watchpost_store::ports::{Index, Item, Key, Wake};
use watchpost_store::records::snapshot::Snapshot;

use crate::mailbox::Mailbox;
use crate::memory::{IndexContents, MemoryTable};
use crate::notes::Notes;
use crate::time::Time;

pub const MILLISECOND: Duration = Duration::from_millis(1);

/// Drawn anew for each seed, since a bug that one mix of faults hides shows in another.
#[derive(Debug)]
pub struct Weather {
    /// The chance of each kind of fault, for each write, message or batch.
    pub faults: f64,
    pub crashes: f64,
    /// Whether messages and stream records get lost. If not, there is no repair job to cover up a missing timer.
    pub loses: bool,
    pub repair_interval: Duration,
    /// How far a process's clock may be from the true time.
    pub skew: Duration,
    pub latency: Duration,
    /// How long people and receivers go on changing things.
    pub length: Duration,
    /// How often the wall clock is set wrong by hours.
    pub clock_steps: u32,
    pub goes_down: bool,
}

/// The indexes as queries see them, and the changes that have yet to show.
#[derive(Default)]
pub struct StaleIndexes {
    pub visible: [IndexContents; 2],
    pub pending: VecDeque<(Timestamp, Index, Key, Option<Key>)>,
}

pub struct World {
    dice: Mutex<Xoshiro256PlusPlus>,
    pub time: Mutex<Time>,
    /// Each request to the API holds it shared.
    pub requests: RwLock<()>,
    pub power_cut: Notify,
    stormy: AtomicBool,
    pub weather: Weather,
    pub table: MemoryTable,
    pub indexes: Mutex<StaleIndexes>,
    pub stream: Mailbox<Item>,
    /// What each item was before its last write, which a read that need not be consistent may still get.
    pub outdated: Mutex<BTreeMap<Key, Option<Item>>>,
    /// By `QueueName`.
    pub queues: [Mailbox<Vec<Wake>>; 3],
    pub notes: Mutex<Notes>,
}

fn pick<T: Copy>(dice: &mut Xoshiro256PlusPlus, choices: &[T]) -> T {
    choices[dice.random_range(0..choices.len() as u32) as usize]
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        let length = match dice.random_range(0..20) {
            0 => 74 * HOUR,
            _ => pick(&mut dice, &[3 * SECOND, 30 * SECOND, 5 * MINUTE, 20 * MINUTE, 2 * HOUR]),
        };
        let weather = Weather {
            faults: pick(&mut dice, &[0.0, 0.01, 0.03, 0.1][..if length > DAY { 2 } else { 4 }]),
            crashes: pick(&mut dice, &[0.0, 0.005, 0.02, 0.06][..if length > DAY { 2 } else { 4 }]),
            loses: dice.random_bool(0.6),
            repair_interval: (length / 30).clamp(MINUTE, 30 * MINUTE),
            skew: pick(&mut dice, &[Duration::ZERO, Duration::ZERO, 20 * MILLISECOND, 2 * SECOND]),
            latency: pick(&mut dice, &[3 * MILLISECOND, 20 * MILLISECOND, 200 * MILLISECOND]),
            length,
            clock_steps: pick(&mut dice, &[0, 0, 0, 0, 1, 2]),
            goes_down: dice.random_bool(0.2),
        };
        Self {
            dice: dice.into(),
            time: Time::new().into(),
            requests: RwLock::default(),
            power_cut: Notify::new(),
            stormy: false.into(),
            weather,
            table: MemoryTable::default(),
            indexes: Mutex::default(),
            stream: Mailbox::default(),
            outdated: Mutex::default(),
            queues: Default::default(),
            notes: Mutex::default(),
        }
    }

    pub fn now(&self) -> Timestamp {
        self.time.lock().now()
    }

    /// The shared time runs slow while it works off a leap, so one sleep may not be enough.
    pub async fn sleep_until(&self, time: Timestamp) {
        while self.now() < time {
            tokio::time::sleep(time.since(self.now())).await;
        }
    }

    /// After this, every clock agrees that what has happened so far is past.
    pub async fn outwait_skew(&self) {
        self.sleep_until(self.now() + 2 * self.weather.skew + MILLISECOND).await;
    }

    pub fn crash_everything(&self) {
        self.power_cut.notify_waiters();
    }

    /// Has them look at the time again.
    pub fn ring_the_queues(&self) {
        self.now();
        self.stream.ring();
        self.queues.iter().for_each(Mailbox::ring);
    }

    pub fn set_stormy(&self, stormy: bool) {
        self.stormy.store(stormy, Relaxed);
    }

    pub fn is_stormy(&self) -> bool {
        self.stormy.load(Relaxed)
    }

    pub fn fill(&self, bytes: &mut [u8]) {
        self.dice.lock().fill(bytes);
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.dice.lock().random_bool(probability)
    }

    pub fn below(&self, bound: usize) -> usize {
        self.dice.lock().random_range(0..bound as u32) as usize
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        pick(&mut self.dice.lock(), choices)
    }

    /// A time up to `longest`, mostly much shorter.
    pub fn up_to(&self, longest: Duration) -> Duration {
        longest.mul_f64(self.dice.lock().random::<f64>().powi(3))
    }

    /// Whether this fault strikes now. `weight` scales the weather's chance of it.
    pub fn strikes(&self, fault: &'static str, weight: f64) -> bool {
        let chance = if fault == "crash" { self.weather.crashes } else { self.weather.faults };
        let strikes = self.is_stormy() && self.chance(chance * weight);
        if strikes {
            self.notes.lock().count(fault);
        }
        strikes
    }

    /// The pause between two of an actor's `steps`, so that all actors take about the weather's length.
    pub async fn pause(&self, steps: u32) {
        let pause = self.up_to(self.weather.length * 3 / steps);
        let left = self.weather.length.saturating_sub(self.time.lock().uptime());
        tokio::time::sleep(pause.min(left + SECOND)).await;
    }

    pub fn deliveries(&self) -> Vec<Delivery> {
        let table = self.table.0.lock();
        table.items.range(Key::new("d#", "")..Key::new("d$", "")).map(|(_, item)| row(item)).collect()
    }

    /// Its message may be lost, and the repair job can take two hours to replace one that is long overdue.
    pub fn has_overdue_job(&self) -> bool {
        let table = self.table.0.lock();
        let now = sortable(self.now());
        let mut jobs = table.items.range(Key::new("job#", "")..Key::new("job$", ""));
        // A recount that a process with a wrong clock has asked for may be hours away.
        jobs.any(|(key, job)| {
            job.timer.as_ref().is_some_and(|timer| timer.sort < now || key.partition.starts_with("job#count#"))
        })
    }

    /// Those of the layer whose changes are not all out. One that waits for its turn has no overdue job.
    pub fn unpublished_versions(&self) -> usize {
        let table = self.table.0.lock();
        let snapshots = table.items.range(Key::new("snap#", "")..Key::new("snap$", ""));
        snapshots.filter(|(_, item)| !row::<Snapshot>(item).is_published()).count()
    }

    /// Whether the repair job, in a run that has one, has yet to come to an event.
    pub fn has_unchecked_event(&self) -> bool {
        let table = self.table.0.lock();
        let (watermark, _) = table.items.get(&Key::new("watermark", "-")).map(row::<(String, u64)>).unwrap_or_default();
        let mut events = table.items.range(Key::new("ev#", "")..Key::new("ev$", ""));
        self.weather.loses && events.any(|(key, _)| watermark < key.sort)
    }
}

pub fn row<R: DeserializeOwned>(item: &Item) -> R {
    rmp_serde::from_slice(&item.body[1..]).expect("a row follows its format byte")
}
