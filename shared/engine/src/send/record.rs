//! Recording an attempt. A plain success is one write; anything else may change the endpoint too.

use watchpost_domain::attempt::{Outcome, Reply};
use watchpost_domain::delivery::{Delivery, Timing};
use watchpost_domain::endpoint::{Endpoint, Report};
use watchpost_domain::policy::Policy;
use watchpost_store::ports::{AttemptStart, UnrecordedAttempt};
use watchpost_store::records::delivery::save_success;
use watchpost_store::tasks::rare;
use watchpost_store::{Error, Result, Row, Stored};

use super::recent::is_mostly_healthy;
use crate::Engine;
use crate::outcome::commit_outcome;
use crate::queues::Next;

/// A delivery as its row was when an attempt began.
pub struct Started {
    pub delivery: Stored<Delivery>,
    start: AttemptStart,
}

pub struct Sent {
    pub reply: Reply,
    pub timing: Timing,
}

impl Started {
    /// `owner` is the token of its lease, if it was claimed.
    pub fn new(delivery: Stored<Delivery>, owner: Option<u64>, endpoint: &Endpoint) -> Self {
        Self {
            delivery,
            start: AttemptStart { owner, epoch: endpoint.health.epoch, resume_count: endpoint.resume_count },
        }
    }

    /// For an attempt that has read its endpoint again since the claim.
    pub fn bound_by(self, endpoint: &Endpoint) -> Self {
        Self::new(self.delivery, self.start.owner, endpoint)
    }

    /// `row` with this attempt in its history. It has then ended, or has the alarm for its next attempt. `None` if the
    /// attempt has been overtaken, as when its lease was lost.
    fn finish(&self, row: &Delivery, sent: &Sent, policy: &Policy) -> Option<Delivery> {
        let mut finished = row.clone();
        match self.start.owner {
            Some(owner) if row.is_claimed_by(owner) => finished.finish(&sent.reply, policy, sent.timing),
            Some(_) => {}
            None => finished.finish_unclaimed(self.start.resume_count, &sent.reply, policy, sent.timing),
        }
        (finished.attempts > row.attempts).then_some(finished)
    }

    fn unrecorded(&self, sent: &Sent) -> UnrecordedAttempt {
        let mut reply = sent.reply.clone();
        if let Reply::Answered { retry_after, .. } = &mut reply {
            *retry_after = sent.reply.retry_after(sent.timing.wall).map(|wait| wait.as_secs().to_string());
        }
        UnrecordedAttempt { start: self.start, reply, started_at: sent.timing.started_at, finished_at: sent.timing.now }
    }
}

/// `endpoint` is as it was when the attempt began. If the attempt failed, its row then has the alarm for the retry.
pub async fn record_attempt(engine: &Engine, started: &Started, sent: &Sent, endpoint: &Endpoint) -> Result<Next> {
    match record_now(engine, started, sent, endpoint).await {
        Err(Error::Unavailable(why)) => {
            tracing::warn!(delivery = %started.delivery.id, why, "an attempt's result waits in the queue");
            Ok(Next::Record(Box::new(started.unrecorded(sent))))
        }
        recorded => recorded.map(|()| Next::Done),
    }
}

/// For a result that has waited in the queue. If it was recorded after all, nothing changes.
pub async fn record_late(engine: &Engine, delivery: Stored<Delivery>, attempt: &UnrecordedAttempt) -> Result<Next> {
    let UnrecordedAttempt { start, reply, started_at, finished_at } = attempt.clone();
    let timing = Timing { started_at, now: finished_at, wall: finished_at, jitter: engine.store.random().fraction() };
    let settings = engine.store.settings().await?;
    let policy = settings.policy(delivery.id.kind());
    record_with_endpoint(engine, &Started { delivery, start }, &Sent { reply, timing }, policy).await?;
    Ok(Next::Done)
}

async fn record_now(engine: &Engine, started: &Started, sent: &Sent, endpoint: &Endpoint) -> Result<()> {
    let settings = engine.store.settings().await?;
    let policy = settings.policy(endpoint.id.kind());
    let outcome = sent.reply.outcome(policy);
    let Timing { started_at, now, .. } = sent.timing;
    let delivery = &started.delivery;
    let due_at = delivery.alarm.unwrap_or(delivery.id.created_at());
    engine.stats.count_attempt(outcome.error(), now.since(started_at), started_at.since(due_at));

    if outcome == Outcome::Success {
        let recent = engine.recent.of(&endpoint.id);
        recent.note_success(now);
        let leaves_endpoint_alone =
            !delivery.jumps_cooldown() && endpoint.is_untroubled() && !recent.has_failed_lately(now);
        if leaves_endpoint_alone && let Some(finished) = started.finish(delivery, sent, policy) {
            match save_success(&engine.store, delivery, finished).await {
                // The row has changed meanwhile, so it must be read again.
                Err(Error::Race) => {}
                saved => return saved.map(drop),
            }
        }
    }
    rare(record_with_endpoint(engine, started, sent, policy)).await
}

async fn record_with_endpoint(engine: &Engine, started: &Started, sent: &Sent, policy: &Policy) -> Result<()> {
    let store = &engine.store;
    let delivery = &started.delivery;
    let finished_at = sent.timing.now;
    let recent = engine.recent.of(&delivery.endpoint);
    let outcome = sent.reply.outcome(policy);
    let is_permanent = matches!(outcome, Outcome::Permanent(_));
    let report = Report {
        outcome,
        generation: delivery.generation,
        epoch: started.start.epoch,
        is_test: delivery.jumps_cooldown(),
        mostly_healthy: is_permanent && is_mostly_healthy(store, &recent, delivery, finished_at).await?,
    };
    let record = || async {
        let Some(before) = store.load::<Delivery>(&delivery.key()).await? else { return Ok(()) };
        let Some(finished) = started.finish(&before, sent, policy) else { return Ok(()) };
        commit_outcome(store, &before, finished, Some(&report), finished_at).await.map(drop)
    };
    let Some(code) = outcome.error() else { return store.retrying(record).await };

    let status = sent.reply.http_status();
    tracing::info!(delivery = %delivery.id, endpoint = %delivery.endpoint, %code, status, "an attempt failed");
    recent.begin_failure();
    let recorded = store.retrying(record).await;
    recent.end_failure(store.now());
    recorded
}
