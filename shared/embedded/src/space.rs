//! Frees the disk of what has expired: every few hours, and all the time while the disk is short of room.

use std::sync::Arc;
use std::time::{Duration, Instant};

use watchpost_domain::time::{DAY, HOUR, MINUTE, SECOND, Timestamp};
use watchpost_engine::Engine;
use watchpost_store::ports::{Clock, TableError};

use crate::purge::Purger;
use crate::queue::LocalQueues;
use crate::{LocalClock, LocalTable};

const LOOK_INTERVAL: Duration = Duration::from_secs(10);
const SWEEP_INTERVAL: Duration = Duration::from_secs(6 * HOUR.as_secs());
/// A store that stays full rests this many times as long as a sweep took, before the next.
const REST_PER_SWEEP: u32 = 10;
/// How long a sweep waits for the work that a start or a leap of the clock has made due.
const SETTLING: Duration = Duration::from_secs(10 * MINUTE.as_secs());

pub struct Sweeper {
    engine: Arc<Engine>,
    clock: Arc<LocalClock>,
    table: Arc<LocalTable>,
    queues: Arc<LocalQueues>,
    /// Since when work that is days overdue has put the sweep off.
    put_off_since: Option<Instant>,
    /// What the items took at the last compaction, or their most since.
    most_bytes: u64,
    /// What the store took after the last compaction, or its least since.
    least_stored: u64,
}

impl Sweeper {
    pub fn new(engine: Arc<Engine>, clock: Arc<LocalClock>, table: Arc<LocalTable>, queues: Arc<LocalQueues>) -> Self {
        Self { engine, clock, table, queues, put_off_since: None, most_bytes: 0, least_stored: 0 }
    }

    pub async fn run(mut self) {
        let mut due = self.clock.now() + SETTLING;
        let mut rested_at = Timestamp::EPOCH;
        let mut last_sweep = Timestamp::EPOCH;
        let mut purger = Purger::default();
        loop {
            self.clock.wait_until(self.clock.now() + LOOK_INTERVAL).await;
            // This also opens the store again if one of its own threads has failed.
            let _ = self.table.check_health().await;
            let is_short = self.table.is_short_of_room();
            if is_short && let Err(error) = self.table.free_dead_files().await {
                tracing::error!(%error, "cannot free disk space");
            }
            let is_due = self.clock.now() >= if is_short { rested_at } else { due };
            if is_due && self.clock.now().since(last_sweep) > DAY {
                self.settle().await;
            }
            // It takes turns with the sweep, since the disk may not hold two rewrites at once.
            purger.run_if_due(&self.table, self.clock.now()).await;
            if !is_due {
                continue;
            }
            let began = Instant::now();
            let may_drop = self.has_caught_up().await;
            if let Err(error) = self.sweep(may_drop, is_short).await {
                tracing::error!(%error, "cannot free disk space");
            }
            last_sweep = self.clock.now();
            rested_at = last_sweep + REST_PER_SWEEP * began.elapsed();
            due = rested_at.max(last_sweep + if may_drop { SWEEP_INTERVAL } else { MINUTE });
        }
    }

    async fn settle(&self) {
        let until = self.clock.now() + SETTLING;
        while !self.queues.are_idle() && self.clock.now() < until {
            tokio::time::sleep(SECOND / 10).await;
        }
    }

    /// After weeks of downtime, waiting deliveries need events that have expired. Handling them keeps those longer.
    async fn has_caught_up(&mut self) -> bool {
        let is_behind = async || !self.engine.caught_up_to().await.is_ok_and(|time| self.clock.now() < time + DAY);
        // The newest events are checked by the second run that sees them.
        if !is_behind().await || self.engine.repair().await.is_ok() && !is_behind().await {
            self.put_off_since = None;
            return true;
        }
        // Work that a day has not finished is stuck, and must not fill the disk.
        self.put_off_since.get_or_insert_with(Instant::now).elapsed() > DAY
    }

    async fn sweep(&mut self, may_drop: bool, is_short: bool) -> Result<(), TableError> {
        if !may_drop && !is_short {
            return Ok(());
        }
        // The margin lets a repair that is under way still find the rows of the events that it has read.
        let cutoff = if may_drop { self.clock.now() - HOUR } else { Timestamp::EPOCH };
        let census = self.table.drop_expired(cutoff).await?;
        tracing::debug!(dropped = census.expired, "dropped expired rows");
        // A busy store rewrites its files as it goes. A quiet or a full one needs telling, once it is worth the work.
        let stored = self.table.stored_bytes();
        self.most_bytes = self.most_bytes.max(census.kept_bytes);
        self.least_stored = self.least_stored.min(stored);
        let has_shrunk = census.kept_bytes < self.most_bytes / 20 * 19;
        // A row that is written again leaves its old value in the files.
        let has_swollen = stored > self.least_stored / 20 * 21;
        let is_worth_it = census.expired > census.kept / 3 || is_short && (has_shrunk || has_swollen);
        if is_worth_it && self.table.compact(census.kept_bytes).await? {
            self.most_bytes = census.kept_bytes;
            self.least_stored = self.table.stored_bytes();
        }
        self.table.hold_reserve();
        Ok(())
    }
}
