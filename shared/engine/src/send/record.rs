//! Recording an attempt. A plain success is one write; anything else may change the endpoint too.

use watchpost_domain::attempt::{Outcome, Reply};
use watchpost_domain::delivery::{Delivery, Timing};
use watchpost_domain::endpoint::{Endpoint, Report};
use watchpost_domain::policy::Policy;
use watchpost_store::records::delivery::save_delivery;
use watchpost_store::tasks::rare;
use watchpost_store::{Error, Result, Row, Stored};

use super::recent::is_mostly_healthy;
use crate::Engine;
use crate::outcome::commit_outcome;

/// A delivery as its row was when this worker began an attempt.
pub struct Started {
    pub delivery: Stored<Delivery>,
    /// The token of its lease, if it was claimed.
    pub owner: Option<u64>,
}

pub struct Sent {
    pub reply: Reply,
    pub timing: Timing,
}

impl Started {
    pub fn unclaimed(delivery: Stored<Delivery>) -> Self {
        Self { delivery, owner: None }
    }

    /// `row` with this attempt in its history. It has then ended, or has the alarm for its next attempt. `None` if the
    /// attempt has been overtaken, as when its lease was lost.
    fn finish(&self, row: &Delivery, sent: &Sent, endpoint: &Endpoint, policy: &Policy) -> Option<Delivery> {
        let mut finished = row.clone();
        match self.owner {
            Some(owner) if row.is_claimed_by(owner) => finished.finish(&sent.reply, policy, sent.timing),
            Some(_) => {}
            None => finished.finish_unclaimed(endpoint.resume_count, &sent.reply, policy, sent.timing),
        }
        (finished.attempts > row.attempts).then_some(finished)
    }
}

/// `endpoint` is as it was when the attempt began.
pub async fn record_attempt(engine: &Engine, started: &Started, sent: &Sent, endpoint: &Endpoint) -> Result<()> {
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
        if leaves_endpoint_alone && let Some(finished) = started.finish(delivery, sent, endpoint, policy) {
            match save_delivery(&engine.store, delivery, finished).await {
                // The row has changed meanwhile, so it must be read again.
                Err(Error::Race) => {}
                saved => return saved.map(drop),
            }
        }
    }
    rare(record_with_endpoint(engine, started, sent, endpoint, policy, outcome)).await
}

async fn record_with_endpoint(
    engine: &Engine,
    started: &Started,
    sent: &Sent,
    endpoint: &Endpoint,
    policy: &Policy,
    outcome: Outcome,
) -> Result<()> {
    let store = &engine.store;
    let delivery = &started.delivery;
    let finished_at = sent.timing.now;
    let recent = engine.recent.of(&endpoint.id);
    let is_permanent = matches!(outcome, Outcome::Permanent(_));
    let report = Report {
        outcome,
        generation: delivery.generation,
        epoch: endpoint.health.epoch,
        is_test: delivery.jumps_cooldown(),
        mostly_healthy: is_permanent && is_mostly_healthy(store, &recent, delivery, finished_at).await?,
    };
    let record = || async {
        let Some(before) = store.load::<Delivery>(&delivery.key()).await? else { return Ok(()) };
        let Some(finished) = started.finish(&before, sent, endpoint, policy) else { return Ok(()) };
        commit_outcome(store, &before, finished, Some(&report), finished_at).await.map(drop)
    };
    let Some(code) = outcome.error() else { return store.retrying(record).await };

    let status = sent.reply.http_status();
    tracing::info!(delivery = %delivery.id, endpoint = %endpoint.id, %code, status, "an attempt failed");
    recent.begin_failure();
    let recorded = store.retrying(record).await;
    recent.end_failure(store.now());
    recorded
}
