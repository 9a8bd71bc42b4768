//! From an event to its deliveries. It may run late and any number of times: a delivery's id follows from its event
//! and endpoint, and it is created only if absent.

use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, Tenant};

use super::{Router, Target};
use crate::deliveries::recover::Missed;
use crate::events::{Event, Route};
use crate::jobs::{Job, Progress, Work};
use crate::ports::{Key, Message};
use crate::store::{Row, Seen, concurrently, keys};
use crate::watches::matching::FeedCursor;
use crate::{Error, Result, Service};

/// How far an event's fan-out has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// Which workspace of the audience, and the subscription to go on after.
    tenant: usize,
    after: String,
    feed: FeedCursor,
}

/// Who makes sure that a new delivery is woken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Waking {
    /// We enqueue it, and the repair job looks for it behind the watermark. This writes the least.
    Enqueued,
    /// It gets an alarm, because repeating this fan-out to check on it would cost more.
    OwnTimer,
}

impl Target {
    /// The row that shows that this target has been served.
    pub fn key(&self, event: &EventId) -> Key {
        match self.skipped {
            true => keys::missed(&self.endpoint).key(event.as_str()),
            false => keys::delivery(&self.tenant, &DeliveryId::of(event, &self.endpoint, event.created_at())),
        }
    }
}

pub(super) fn job_name(event: &EventId) -> String {
    format!("fan#{event}")
}

impl Service {
    pub(super) async fn fan_out(&self, events: &[Event]) -> Vec<Result<()>> {
        let router = Router::new(self, events.iter().map(Event::accepted_at).min().unwrap_or_default());
        let mut results = concurrently(128, events.iter().map(|event| self.begin_fan_out(&router, event))).await;
        let messages = results.iter_mut().flatten().flat_map(std::mem::take).collect();
        let enqueued = self.enqueue(messages).await;
        let settled = events.iter().zip(results).map(|(event, result)| {
            let result = enqueued.clone().and(result);
            async move {
                let Err(error) = result else { return Ok(()) };
                // A job tries again, so that this event does not hold up the rest of its shard of the stream.
                tracing::warn!(event = %event.id, %error, "a fan-out failed and becomes a job");
                Box::pin(self.leave_to_job(&event.id, Some(Cursor::default()))).await
            }
        });
        concurrently(128, settled).await
    }

    /// Does the first page, which for most events is all, and leaves the rest to a job.
    pub(super) async fn begin_fan_out(&self, router: &Router<'_>, event: &Event) -> Result<Vec<Message>> {
        if let Route::Feed { .. } = event.route {
            let mut cursor = Cursor::default();
            let more = Box::pin(self.feed_page(router, event, &mut cursor.feed)).await?;
            // Even when there is no more, the job's row tells the repair job so.
            return Box::pin(self.leave_to_job(&event.id, more.then_some(cursor))).await.map(|()| Vec::new());
        }
        let (targets, rest) = self.first_targets(router, event).await?;
        let messages = self.serve(event, &targets, Waking::Enqueued).await?;
        if rest.is_some() {
            Box::pin(self.leave_to_job(&event.id, rest)).await?;
        }
        Ok(messages)
    }

    /// The targets that the dispatcher serves itself, and where a job must go on.
    pub(super) async fn first_targets(
        &self,
        router: &Router<'_>,
        event: &Event,
    ) -> Result<(Vec<Target>, Option<Cursor>)> {
        let mut targets = Vec::new();
        for (position, tenant) in Router::audience(event).iter().enumerate() {
            let (page, after) = router.subscription_targets(event, tenant, "").await?;
            targets.extend(page);
            if let Some(after) = after {
                return Ok((targets, Some(Cursor { tenant: position, after, ..Cursor::default() })));
            }
        }
        Ok((targets, None))
    }

    pub(super) async fn leave_to_job(&self, event: &EventId, rest: Option<Cursor>) -> Result<()> {
        let is_finished = rest.is_none();
        let mut job = Job::internal(job_name(event), Work::FanOut(event.clone(), rest.unwrap_or_default()), self.now());
        if is_finished {
            job.finish(self.now());
        }
        self.create_job(&job).await
    }

    /// Gives an endpoint whose rows cannot be read a job of its own, so that the event goes on to the others.
    pub(crate) async fn put_off(&self, event: &EventId, tenant: &Tenant, endpoint: &EndpointId) -> Result<()> {
        let work = Work::FanOutTo(event.clone(), tenant.clone(), endpoint.clone());
        self.create_job(&Job::internal(format!("later#{event}#{endpoint}"), work, event.created_at())).await
    }

    pub(crate) async fn fan_out_to(&self, event: &EventId, tenant: &Tenant, endpoint: &EndpointId) -> Result<Progress> {
        let Some(event) = self.load_event(event).await? else { return Ok(Progress::Done) };
        let router = Router::new(self, event.accepted_at());
        let target = match endpoint.watch() {
            Some(watch) => self.single_watch_target(&router, &event, tenant, &watch).await?,
            None => router.single_subscription_target(&event, tenant, endpoint).await?,
        };
        self.enqueue(self.serve(&event, target.as_slice(), Waking::OwnTimer).await?).await?;
        Ok(Progress::Done)
    }

    pub(crate) async fn fan_out_page(&self, id: &EventId, cursor: &mut Cursor) -> Result<Progress> {
        let Some(event) = self.load_event(id).await? else {
            // A younger one can only have been erased.
            if id.created_at() + self.settings().await?.payload_lifetime() < self.now() {
                tracing::error!(event = %id, "an event had expired before its fan-out ended");
            }
            return Ok(Progress::Done);
        };
        let (router, audience) = (Router::new(self, event.accepted_at()), Router::audience(&event));
        let Some(tenant) = audience.get(cursor.tenant) else {
            return self.feed_page(&router, &event, &mut cursor.feed).await.map(Progress::more_if);
        };
        let (targets, after) = router.subscription_targets(&event, tenant, &cursor.after).await?;
        self.enqueue(self.serve(&event, &targets, Waking::OwnTimer).await?).await?;
        cursor.tenant += usize::from(after.is_none());
        cursor.after = after.unwrap_or_default();
        Ok(Progress::more_if(cursor.tenant < audience.len()))
    }

    /// Creates each target's row unless it exists, and returns the wake-ups to enqueue.
    pub(crate) async fn serve(&self, event: &Event, targets: &[Target], waking: Waking) -> Result<Vec<Message>> {
        let width = if waking == Waking::Enqueued { 16 } else { 64 };
        let served =
            concurrently(width, targets.iter().map(|target| Box::pin(self.serve_one(event, target, waking)))).await;
        served.into_iter().filter_map(Result::transpose).collect()
    }

    async fn serve_one(&self, event: &Event, target: &Target, waking: Waking) -> Result<Option<Message>> {
        let (settings, mut tx) = (self.settings().await?, self.store.tx());
        let matched = match target.matched.clone() {
            Some(matched) => {
                let until = Some(event.accepted_at() + settings.payload_lifetime());
                Some(
                    Box::pin(self.store.stage(
                        keys::chunks(event.id.as_str()),
                        target.endpoint.as_str(),
                        matched,
                        until,
                    ))
                    .await?,
                )
            }
            None => None,
        };
        let (endpoint, generation, cargo) = (target.endpoint.clone(), target.generation, event.cargo(matched));
        if target.skipped {
            tx.put(&Missed { endpoint, generation, cargo, recovered_by: None }, Seen::ABSENT);
            return Box::pin(self.store.commit_unless_present(tx)).await.map(|()| None);
        }
        if target.may_have_been_skipped {
            let key = keys::missed(&endpoint).key(event.id.as_str());
            match Box::pin(self.store.slot::<Missed>(&key)).await? {
                (Some(Missed { recovered_by: Some(_), .. }), _) => return Ok(None),
                (_, seen) => tx.delete(key, seen),
            }
        }
        let policy = settings.policy(endpoint.kind());
        let delivery = Delivery::new(target.tenant.clone(), (endpoint, generation), cargo, event.accepted_at(), policy);
        let delivery = if waking == Waking::OwnTimer { delivery.with_own_timer() } else { delivery };
        let key = delivery.key();
        let message = delivery.ended_at().is_none().then(|| self.first_message(key.clone(), None));
        match self.commit_delivery(tx, None, delivery).await {
            Ok(_) => Ok(message.filter(|_| waking == Waking::Enqueued)),
            // Its first wake-up may be what the last run did not get to, so it is enqueued even if present.
            Err(Error::Race) if !target.may_have_been_skipped || self.store.item(&key).await?.is_some() => match waking
            {
                Waking::Enqueued => Ok(message),
                Waking::OwnTimer => Box::pin(self.store.retrying(|| self.adopt(key.clone()))).await,
            },
            Err(error) => Err(error),
        }
    }
}
