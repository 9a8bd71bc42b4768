//! Checking that each event was fanned out, and that each of its unfinished deliveries has a timer or is parked.
//!
//! No event is passed over, however old. One whose check fails or takes too long becomes a job, so that it holds up no
//! other.

use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, select};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::EventId;
use watchpost_domain::time::Timestamp;

use crate::engine::fan_out::{Cursor, Waking, job_name};
use crate::engine::{Router, Target};
use crate::events::{Event, Route};
use crate::jobs::{Counts, Job, Work};
use crate::ports::{Item, Key, Message};
use crate::store::{Range, Row, Stored, all, concurrently, keys};
use crate::{Error, Result, Service};

/// Few enough that wide fan-outs do not add up to more rows than fit in memory.
const GROUP: usize = 100;
/// How long working out the targets of one group may take.
const ROUTING_TIME: Duration = Duration::from_secs(10);

/// The rows that an event's fan-out leaves.
struct Expected {
    event: Event,
    /// Those that the dispatcher serves itself. Each has a row.
    targets: Vec<Target>,
    /// Where a job goes on, if one does.
    rest: Option<Cursor>,
}

impl Expected {
    fn keys(&self) -> impl Iterator<Item = Key> {
        let job = self.rest.as_ref().map(|_| keys::job(&job_name(&self.event.id)));
        self.targets.iter().map(|target| target.key(&self.event.id)).chain(job)
    }
}

/// An ended delivery has an expiry, and a waiting one a timer. Any other is parked or on its first wake-up.
fn is_looked_after(item: &Item) -> bool {
    item.expires_at.is_some() || item.timer.is_some()
}

impl Service {
    /// Checks a page of events, or as many as there is time for. Returns the key to go on after.
    pub(super) async fn check_events(
        &self,
        shards: Vec<String>,
        range: Range,
        stop_at: Timestamp,
        counts: &mut Counts,
    ) -> Result<Option<String>> {
        let (items, after) = self.event_page(shards, range).await?;
        let events: Vec<_> = items.iter().filter_map(|item| Some((EventId::parse(&item.key.sort)?, item))).collect();
        let router = Router::new(self, events.first().map(|(id, _)| id.created_at()).unwrap_or_default());
        for group in events.chunks(GROUP) {
            let messages = self.check_group(&router, group).await?;
            counts.queued += messages.len() as u64;
            self.enqueue(messages).await?;
            if stop_at <= self.now() {
                return Ok(group.last().map(|(id, _)| id.to_string()));
            }
        }
        Ok(after)
    }

    async fn check_group(&self, router: &Router<'_>, group: &[(EventId, &Item)]) -> Result<Vec<Message>> {
        let out_of_time = self.ports.clock.sleep(ROUTING_TIME).shared();
        let routings = group.iter().map(|(_, item)| async {
            match select(out_of_time.clone(), Box::pin(self.expected_rows(router, item))).await {
                Either::Left(_) => Err(Error::Unavailable("routing it takes too long".into())),
                Either::Right((expected, _)) => expected,
            }
        });
        let expected = concurrently(GROUP, routings).await;

        let keys: Vec<Key> = expected.iter().flatten().flat_map(Expected::keys).collect();
        let mut found = self.store.items(&keys).await?.into_iter();
        let mends = group.iter().zip(expected).map(|((id, _), expected)| {
            let rows = expected.as_ref().map_or(0, |expected| expected.targets.len() + expected.rest.iter().len());
            let found: Vec<_> = found.by_ref().take(rows).collect();
            async move {
                let mended = async { self.mend(&expected?, found).await };
                match mended.await {
                    Ok(messages) => Ok(messages),
                    Err(error) => Box::pin(self.leave_check_to_job(id, &error)).await,
                }
            }
        });
        Ok(all(mends).await?.into_iter().flatten().collect())
    }

    async fn expected_rows(&self, router: &Router<'_>, item: &Item) -> Result<Expected> {
        let event = Stored::<Event>::of(item)?.row;
        let (targets, rest) = match event.route {
            Route::Feed { .. } => (Vec::new(), Some(Cursor::default())),
            _ => self.first_targets(router, &event).await?,
        };
        Ok(Expected { event, targets, rest })
    }

    /// `found` is what the table has at each of the expected keys.
    async fn mend(&self, expected: &Expected, mut found: Vec<Option<Item>>) -> Result<Vec<Message>> {
        let Expected { event, targets, rest } = expected;
        let mut messages = Vec::new();
        if let Some(rest) = rest
            && found.pop().flatten().is_none()
        {
            messages.extend(Box::pin(self.start_fan_out_job(job_name(&event.id), &event.id, rest.clone())).await?);
        }
        let unfinished = targets.iter().zip(found).filter(|(_, item)| !item.as_ref().is_some_and(is_looked_after));
        let mends = unfinished.map(|(target, item)| Box::pin(self.mend_target(event, target, item.is_none())));
        for mended in concurrently(4, mends).await {
            messages.extend(mended?);
        }
        Ok(messages)
    }

    async fn mend_target(&self, event: &Event, target: &Target, is_missing: bool) -> Result<Option<Message>> {
        if is_missing {
            self.serve(event, std::slice::from_ref(target), Waking::OwnTimer).await?;
        }
        if target.skipped { Ok(None) } else { self.store.retrying(|| self.adopt(target.key(&event.id))).await }
    }

    /// The job repeats the whole fan-out, which creates what is missing and gives a timer to what lacks one.
    async fn leave_check_to_job(&self, event: &EventId, error: &Error) -> Result<Vec<Message>> {
        tracing::warn!(%event, %error, "an event's check becomes a job");
        Ok(self.start_fan_out_job(format!("check#{event}"), event, Cursor::default()).await?.into_iter().collect())
    }

    /// Returns its wake-up, since the stream may be down.
    async fn start_fan_out_job(&self, name: String, event: &EventId, from: Cursor) -> Result<Option<Message>> {
        let job = Job::internal(name, Work::FanOut(event.clone(), from), event.created_at());
        self.create_job(&job).await?;
        let timer = self.store.item(&job.key()).await?.and_then(|item| item.timer);
        Ok(timer.map(|timer| self.first_message(job.key(), Some(keys::alarm_of(&timer.sort)))))
    }

    /// Gives an alarm to a delivery whose first wake-up may be lost, since the watermark will not come by again.
    pub(crate) async fn adopt(&self, key: Key) -> Result<Option<Message>> {
        let Some(delivery): Option<Stored<Delivery>> = self.store.load(&key).await? else { return Ok(None) };
        // It has been due since then, whatever this process's clock says.
        let alarm = delivery.alarm.or(delivery.lacks_alarm().then(|| delivery.id.created_at()));
        if alarm != delivery.alarm {
            self.store.put(&Delivery { alarm, ..delivery.row }, delivery.seen).await?;
        }
        Ok(alarm.map(|_| self.first_message(key, alarm)))
    }
}
