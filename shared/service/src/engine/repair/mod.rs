//! The repair job: the table is the record, so whatever the stream or a queue lost is found again here.
//!
//! It talks to the queue itself, so it works while the stream is down. Its cost follows unfinished work: overdue
//! timers, and events that it has not yet checked.

mod events;
mod timers;
pub(crate) mod watermark;

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EventId, JobId};
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_domain::time::{DAY, HOUR, Timestamp};

use crate::access::Caller;
use crate::jobs::{Counts, Job, Progress, QueuedJob, Work};
use crate::ports::Index;
use crate::store::{Range, Seen, keys};
use crate::{Answer, Error, Result, Service};

/// A repair that waits for nothing to be overdue, after a restart or a purged queue.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FullRepair {
    timers_done: bool,
    after: String,
    /// Later events were accepted after the loss.
    until: Timestamp,
}

impl Service {
    /// The scheduled run. It stops in good time, and the next goes on from its watermark.
    pub async fn repair(&self) -> Result<()> {
        let began = self.now();
        let mut counts = Counts::default();
        let (mut watermark, mut seen) = self.load_watermark().await?;
        if watermark.last_run != Timestamp::EPOCH && began.since(watermark.last_run) > DAY {
            tracing::warn!(since = %watermark.last_run, "the repair job has not run for days, and now catches up");
        }
        self.replace_overdue_timers(watermark.last_run, began, &mut counts).await?;
        watermark.last_run = began;

        let stop_at = began + HANDLER_TIMEOUT * 2 / 3;
        let settled = self.settled_events(&watermark).await?;
        loop {
            let range = Range::all().after(&watermark.event).to(&settled.end);
            let rest = self.check_events(settled.shards.clone(), range, stop_at, &mut counts).await?;
            watermark.event = rest.clone().unwrap_or(settled.end.clone());
            seen = match self.store.put(&watermark, seen).await {
                // Another run is ahead of this one.
                Err(Error::Race) => break,
                other => other?,
            };
            if rest.is_none() {
                break;
            }
            if stop_at <= self.now() {
                if watermark.event < EventId::first_at(began - HOUR) {
                    tracing::error!("the repair job is more than an hour behind the events");
                }
                break;
            }
        }
        if counts.queued > 0 {
            tracing::warn!(woken = counts.queued, "the repair job found overdue work");
        }
        Ok(())
    }

    /// When the oldest work that is still undone was due, or now. It may need any row that has expired since.
    pub async fn caught_up_to(&self) -> Result<Timestamp> {
        let timer = self.store.scan_index(Index::Timers, keys::timers().partitions(), Range::all(), 0).next().await?;
        let (watermark, _) = self.load_watermark().await?;
        let unchecked =
            self.store.scan(keys::events().partitions(), Range::all().after(&watermark.event), 0).next().await?;
        let alarm = timer.map(|timer| keys::alarm_of(&timer.sort));
        let accepted_at = unchecked.and_then(|event| EventId::parse(&event.key.sort)).map(|id| id.created_at());
        Ok(alarm.into_iter().chain(accepted_at).fold(self.now(), Timestamp::min))
    }

    fn full_repair(&self) -> Work {
        Work::Repair(FullRepair { until: self.now(), ..FullRepair::default() })
    }

    pub async fn start_repair(&self, caller: &Caller) -> Result<Answer<QueuedJob>> {
        caller.operator(Scope::Admin)?;
        self.start_job(caller, Scope::Admin, self.full_repair()).await
    }

    /// For a host whose queue lives in memory, when it starts.
    pub async fn rebuild_queue(&self) -> Result<()> {
        let name = JobId::new(self.now(), self.random()).to_string();
        self.store.put(&Job::internal(name, self.full_repair(), self.now()), Seen::ABSENT).await.map(drop)
    }

    pub(crate) async fn repair_page(&self, repair: &mut FullRepair, counts: &mut Counts) -> Result<Progress> {
        if !repair.timers_done {
            let after = self.replace_timers(Range::all().after(&repair.after), counts).await?;
            (repair.timers_done, repair.after) = (after.is_none(), after.unwrap_or_default());
            return Ok(Progress::More);
        }
        let (watermark, _) = self.load_watermark().await?;
        let range = Range::all().after(&watermark.event.max(repair.after.clone()));
        let range = range.to(&EventId::first_at(repair.until + REPAIR_GRACE));
        let stop_at = self.now() + HANDLER_TIMEOUT / 2;
        let after = self.check_events(keys::events().partitions(), range, stop_at, counts).await?;
        repair.after = after.clone().unwrap_or_default();
        Ok(Progress::more_if(after.is_some()))
    }
}
