//! Frees the disk of what has expired: every few hours, and all the time while the disk is short of room.

use std::sync::Arc;
use std::time::{Duration, Instant};

use watchpost_domain::time::{DAY, HOUR, MINUTE, SECOND, Timestamp};
use watchpost_service::Service;
use watchpost_service::ports::TableError;

use crate::queue::LocalQueues;
use crate::{LocalClock, LocalTable};

const LOOK_INTERVAL: Duration = Duration::from_secs(10);
const SWEEP_INTERVAL: Duration = Duration::from_secs(6 * HOUR.as_secs());
/// How long a sweep waits for the work that a start or a leap of the clock has made due.
const SETTLING: Duration = Duration::from_secs(10 * MINUTE.as_secs());

pub struct Sweeper {
    service: Service,
    clock: Arc<LocalClock>,
    table: Arc<LocalTable>,
    queues: Arc<LocalQueues>,
    /// Since when work that is days overdue has put the sweep off.
    put_off_since: Option<Instant>,
    /// What the items took at the last compaction, or their most since.
    most_bytes: u64,
}

impl Sweeper {
    pub fn new(service: Service, clock: Arc<LocalClock>, table: Arc<LocalTable>, queues: Arc<LocalQueues>) -> Self {
        Self { service, clock, table, queues, put_off_since: None, most_bytes: u64::MAX }
    }

    pub async fn run(mut self) {
        let mut due = self.service.now() + SETTLING;
        let mut pause = LOOK_INTERVAL;
        let mut last_sweep = Timestamp::EPOCH;
        loop {
            self.clock.wait_until(self.service.now() + pause).await;
            pause = LOOK_INTERVAL;
            // This also opens the store again if one of its own threads has failed.
            let _ = self.table.check_health().await;
            let is_short = self.table.is_short_of_room();
            if !is_short && self.service.now() < due {
                continue;
            }
            if self.service.now().since(last_sweep) > DAY {
                self.settle().await;
            }
            let began = Instant::now();
            let may_drop = self.has_caught_up().await;
            if let Err(error) = self.sweep(may_drop, is_short).await {
                tracing::error!(%error, "cannot free disk space");
            }
            last_sweep = self.service.now();
            due = last_sweep + if may_drop { SWEEP_INTERVAL } else { MINUTE };
            pause = pause.max(10 * began.elapsed());
        }
    }

    async fn settle(&self) {
        let until = self.service.now() + SETTLING;
        while !self.queues.are_idle() && self.service.now() < until {
            tokio::time::sleep(SECOND / 10).await;
        }
    }

    /// After weeks of downtime, waiting deliveries need events that have expired. Handling them keeps those longer.
    async fn has_caught_up(&mut self) -> bool {
        let is_behind = async || !self.service.caught_up_to().await.is_ok_and(|time| self.service.now() < time + DAY);
        // The newest events are checked by the second run that sees them.
        if !is_behind().await || self.service.repair().await.is_ok() && !is_behind().await {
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
        let cutoff = if may_drop { self.service.now() - HOUR } else { Timestamp::EPOCH };
        let census = self.table.drop_expired(cutoff).await?;
        tracing::debug!(dropped = census.expired, "dropped expired rows");
        if is_short {
            self.table.free_replaced_files().await?;
            self.table.shed_journal().await?;
        }
        // A busy store rewrites its files as it goes. A quiet or a full one needs telling, once it is worth the work.
        self.most_bytes = self.most_bytes.max(census.kept_bytes);
        let has_shrunk = census.kept_bytes < self.most_bytes / 20 * 19;
        if (census.expired > census.kept / 3 || is_short && has_shrunk) && self.table.compact(census).await? {
            self.most_bytes = census.kept_bytes;
        }
        self.table.hold_reserve();
        Ok(())
    }
}
