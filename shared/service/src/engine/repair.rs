//! The repair job: the table is the record, so whatever the stream or a queue lost is found again here.
//!
//! It talks to the queue itself, so it works while the stream is down. Its cost follows unfinished work: overdue
//! timers, and events that it has not yet checked.

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{EventId, JobId, sortable};
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_domain::time::Timestamp;

use super::fan_out::{Waking, job_name};
use super::{Router, Target};
use crate::access::Caller;
use crate::events::{Event, Route};
use crate::jobs::{Counts, Job, PAGE, Progress, QueuedJob, Work};
use crate::ports::{Index, Item, Key, Message};
use crate::store::{Range, Row, Seen, Stored, all, keys};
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
        let (horizon, in_time) = (began - REPAIR_GRACE, |share| self.now().since(began) < HANDLER_TIMEOUT * share / 3);
        let (mut counts, mut after) = (Counts::default(), Some(String::new()));
        while let Some(key) = after.filter(|_| in_time(1)) {
            after = self.replace_timers(Range::all().to(&sortable(horizon)).after(&key), &mut counts).await?;
        }
        let (watermark, mut seen) = self.store.slot::<String>(&keys::watermark()).await?;
        let (mut watermark, end) = (watermark.unwrap_or_default(), EventId::first_at(horizon));
        while watermark < end && in_time(2) {
            watermark =
                self.check_events(Range::all().after(&watermark).to(&end), &mut counts).await?.unwrap_or(end.clone());
            let mut tx = self.store.tx();
            tx.put_at(keys::watermark(), &watermark, seen, None);
            seen = tx.seen();
            match self.store.commit(tx).await {
                // Another run is ahead of this one.
                Err(Error::Race) => break,
                other => other?,
            }
        }
        if counts.queued > 0 {
            tracing::warn!(woken = counts.queued, "the repair job found overdue work");
        }
        Ok(())
    }

    /// Every event accepted before this has been fanned out and checked, so expired rows older than it can go.
    pub async fn repaired_until(&self) -> Result<Timestamp> {
        let (watermark, _) = self.store.slot::<String>(&keys::watermark()).await?;
        Ok(watermark.map_or(Timestamp::EPOCH, |id| watchpost_domain::ids::time_at_start(id.trim_start_matches("evt_"))))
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
        let (watermark, _) = self.store.slot::<String>(&keys::watermark()).await?;
        let range = Range::all().after(&watermark.unwrap_or_default().max(repair.after.clone()));
        let after = self.check_events(range.to(&EventId::first_at(repair.until + REPAIR_GRACE)), counts).await?;
        repair.after = after.clone().unwrap_or_default();
        Ok(Progress::more_if(after.is_some()))
    }

    /// A timer that was not lost after all is then doubled, until its row's next alarm ends both.
    async fn replace_timers(&self, range: Range, counts: &mut Counts) -> Result<Option<String>> {
        let (entries, after) =
            self.store.scan_index(Index::Timers, keys::timers().partitions(), range, PAGE).page(PAGE).await?;
        counts.queued += entries.len() as u64;
        self.enqueue(
            entries
                .into_iter()
                .map(|entry| self.first_message(entry.item, Some(keys::alarm_of(&entry.sort))))
                .collect(),
        )
        .await?;
        Ok(after)
    }

    /// Checks that a page of events was fanned out, and that each unfinished delivery has a timer or is parked.
    async fn check_events(&self, range: Range, counts: &mut Counts) -> Result<Option<String>> {
        let (items, after) = self.event_page(range).await?;
        let readable = |item: &Item| {
            let event = self.store.open::<Event>(Some(item));
            event
                .inspect_err(|error| tracing::error!(event = item.key.sort, %error, "cannot repair an event"))
                .ok()
                .flatten()
        };
        let events: Vec<Event> = items.iter().filter_map(readable).map(|stored| stored.row).collect();
        let router = Router::new(self, events.first().map(Event::accepted_at).unwrap_or_default());
        // A few at a time, so that wide fan-outs do not add up to more rows than fit in memory.
        for events in events.chunks(100) {
            let expected: Vec<_> = all(events.iter().map(|event| self.expected_rows(&router, event)))
                .await?
                .into_iter()
                .flatten()
                .collect();
            let keys: Vec<Key> = expected
                .iter()
                .map(|(event, target)| {
                    target.as_ref().map_or_else(|| keys::job(&job_name(&event.id)), |t| t.key(&event.id))
                })
                .collect();
            let found = self.store.items(&keys).await?;
            let unfinished = expected.iter().zip(found).filter(|((_, target), item)| match item {
                None => true,
                // Only an unfinished delivery has neither an expiry nor a timer.
                Some(item) => target.is_some() && item.expires_at.is_none() && item.timer.is_none(),
            });
            let mends =
                unfinished.map(|((event, target), item)| Box::pin(self.mend(&router, event, target.as_ref(), item)));
            let messages: Vec<_> = all(mends).await?.into_iter().flatten().collect();
            counts.queued += messages.len() as u64;
            self.enqueue(messages).await?;
        }
        Ok(after)
    }

    /// The targets that should each have a row. `None` stands for the row of the job that sees to the others.
    async fn expected_rows<'a>(
        &self,
        router: &Router<'_>,
        event: &'a Event,
    ) -> Result<Vec<(&'a Event, Option<Target>)>> {
        let (targets, rest) = self.first_targets(router, event).await?;
        let has_job = rest.is_some() || matches!(event.route, Route::Feed { .. });
        Ok(targets.into_iter().map(Some).chain(has_job.then_some(None)).map(|target| (event, target)).collect())
    }

    async fn mend(
        &self,
        router: &Router<'_>,
        event: &Event,
        target: Option<&Target>,
        item: Option<Item>,
    ) -> Result<Option<Message>> {
        let Some(target) = target else {
            let (_, rest) = self.first_targets(router, event).await?;
            self.leave_to_job(event, Some(rest.unwrap_or_default())).await?;
            let job = self.store.load::<Job>(&keys::job(&job_name(&event.id))).await?;
            return Ok(job.and_then(|job| Some(self.first_message(job.key(), Some(job.alarm()?)))));
        };
        if item.is_none() {
            self.serve(event, std::slice::from_ref(target), Waking::OwnTimer).await?;
        }
        if target.skipped { Ok(None) } else { self.store.retrying(|| self.adopt(target.key(&event.id))).await }
    }

    /// Gives an alarm to a delivery whose first wake-up may be lost, since the watermark will not come by again.
    pub(crate) async fn adopt(&self, key: Key) -> Result<Option<Message>> {
        let Some(delivery): Option<Stored<Delivery>> = self.store.load(&key).await? else { return Ok(None) };
        let alarm = delivery.alarm.or(delivery.lacks_alarm().then(|| self.now()));
        if alarm != delivery.alarm {
            self.store.put(&Delivery { alarm, ..delivery.row }, delivery.seen).await?;
        }
        Ok(alarm.map(|_| self.first_message(key, alarm)))
    }
}
