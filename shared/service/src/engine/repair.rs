//! The repair job: the table is the record, so whatever the stream or a queue lost is found again here.
//!
//! It talks to the queue itself, so it works while the stream is down. Its cost follows unfinished work: overdue
//! timers, and events that it has not yet checked.

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{EventId, JobId, sortable};
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_domain::time::{HOUR, Timestamp};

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

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Watermark {
    /// The events up to this one have been checked.
    event: String,
    last_run: Timestamp,
}

/// The first alarm, from this one on, that a run should take for lost. An overdue timer may only be waiting in a long
/// queue, so it is replaced when it becomes 2, 4, 8... minutes late and then every two hours, and not by every run.
fn next_suspect(alarm: Timestamp, last_run: Timestamp, now: Timestamp) -> Timestamp {
    let graces = (now.since(alarm).as_secs() / REPAIR_GRACE.as_secs()).max(1) as u32;
    let lateness = REPAIR_GRACE * if graces < 64 { 1 << graces.ilog2() } else { graces / 64 * 64 };
    alarm.max(last_run - lateness)
}

impl Service {
    /// The scheduled run. It stops in good time, and the next goes on from its watermark.
    pub async fn repair(&self) -> Result<()> {
        let (began, mut counts) = (self.now(), Counts::default());
        let in_time = |share| self.now().since(began) < HANDLER_TIMEOUT * share / 3;
        let (watermark, mut seen) = self.store.slot::<Watermark>(&keys::watermark()).await?;
        let Watermark { mut event, last_run } = watermark.unwrap_or_default();
        let overdue = Range::all().to(&sortable(began - REPAIR_GRACE));
        let mut timers = self.store.scan_index(Index::Timers, keys::timers().partitions(), overdue, 0);
        while timers.peek().await?.is_some() && in_time(1) {
            let mut messages = Vec::new();
            while messages.len() < PAGE
                && let Some(timer) = timers.next().await?
            {
                let alarm = keys::alarm_of(&timer.sort);
                match next_suspect(alarm, last_run, began) {
                    suspect if suspect <= alarm => messages.push(self.first_message(timer.item, Some(alarm))),
                    suspect => timers.skip_to(&sortable(suspect)),
                }
            }
            counts.queued += messages.len() as u64;
            self.enqueue(messages).await?;
        }
        let end = EventId::first_at(began - REPAIR_GRACE);
        while event < end && in_time(2) {
            event = self.check_events(Range::all().after(&event).to(&end), &mut counts).await?.unwrap_or(end.clone());
            let mut tx = self.store.tx();
            tx.put_at(keys::watermark(), &Watermark { event: event.clone(), last_run: began }, seen, None);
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
        if !in_time(2) && event < EventId::first_at(began - HOUR) {
            tracing::error!("the repair job is more than an hour behind the events");
        }
        Ok(())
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
        let (watermark, _) = self.store.slot::<Watermark>(&keys::watermark()).await?;
        let range = Range::all().after(&watermark.unwrap_or_default().event.max(repair.after.clone()));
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
        // An older event's deliveries may have expired, and would be made again.
        let oldest = self.now() - self.settings().await?.delivery_retention();
        let events = items.iter().filter_map(readable).map(|stored| stored.row);
        let events: Vec<Event> = events.filter(|event| oldest < event.accepted_at()).collect();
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

#[cfg(test)]
mod tests {
    use watchpost_domain::time::{MINUTE, SECOND};

    use super::*;

    #[test]
    fn a_timer_that_stays_overdue_is_replaced_less_and_less_often() {
        let (start, alarm) = (Timestamp::from_secs(1_000_000), Timestamp::from_secs(1_000_000) - SECOND);
        let is_replaced =
            |minute: &u32| next_suspect(alarm, start + MINUTE * (minute - 1), start + MINUTE * *minute) == alarm;
        assert_eq!(Vec::from_iter((2..400).filter(is_replaced)), [2, 4, 8, 16, 32, 64, 128, 256, 384]);
        assert_eq!(next_suspect(alarm, start, start + 5 * HOUR), alarm, "after a pause between runs");
    }
}
