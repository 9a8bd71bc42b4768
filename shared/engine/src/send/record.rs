//! Recording an attempt. A plain success is one write; anything else may change the endpoint too.

use watchpost_domain::attempt::{Outcome, Reply};
use watchpost_domain::delivery::{Delivery, Timing};
use watchpost_domain::endpoint::{Endpoint, Report};
use watchpost_domain::policy::Policy;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::delivery::save_delivery;
use watchpost_store::tasks::rare;
use watchpost_store::{Error, Result, Row, Stored};

use super::recent::is_mostly_healthy;
use crate::Engine;
use crate::outcome::commit_outcome;

/// A delivery that this worker holds the lease on.
pub struct Claim {
    pub delivery: Stored<Delivery>,
    pub owner: u64,
    /// When the attempt should have begun.
    pub due_at: Timestamp,
}

pub struct Sent {
    pub reply: Reply,
    pub timing: Timing,
}

impl Sent {
    /// The delivery with this attempt in its history. It has then ended, or has the alarm for its next attempt.
    fn applied_to(&self, delivery: &Delivery, policy: &Policy) -> Delivery {
        let mut delivery = delivery.clone();
        delivery.finish(&self.reply, policy, self.timing);
        delivery
    }
}

/// `endpoint` is as it was when the attempt began.
pub async fn record_attempt(engine: &Engine, claim: &Claim, sent: &Sent, endpoint: &Endpoint) -> Result<()> {
    let settings = engine.store.settings().await?;
    let policy = settings.policy(endpoint.id.kind());
    let outcome = sent.reply.outcome(policy);
    let Timing { started_at, now, .. } = sent.timing;
    engine.stats.count_attempt(outcome.error(), now.since(started_at), started_at.since(claim.due_at));

    if outcome == Outcome::Success {
        let recent = engine.recent.of(&endpoint.id);
        recent.note_success(now);
        let is_test = claim.delivery.jumps_cooldown();
        if !is_test && endpoint.is_untroubled() && !recent.has_failed_lately(now) {
            match save_delivery(&engine.store, &claim.delivery, sent.applied_to(&claim.delivery, policy)).await {
                // The row has changed under the lease, so it must be read again.
                Err(Error::Race) => {}
                saved => return saved.map(drop),
            }
        }
    }
    rare(record_with_endpoint(engine, claim, sent, endpoint, policy, outcome)).await
}

async fn record_with_endpoint(
    engine: &Engine,
    claim: &Claim,
    sent: &Sent,
    endpoint: &Endpoint,
    policy: &Policy,
    outcome: Outcome,
) -> Result<()> {
    let store = &engine.store;
    let claimed = &claim.delivery;
    let finished_at = sent.timing.now;
    let recent = engine.recent.of(&endpoint.id);
    let is_permanent = matches!(outcome, Outcome::Permanent(_));
    let report = Report {
        outcome,
        generation: claimed.generation,
        epoch: endpoint.health.epoch,
        is_test: claimed.jumps_cooldown(),
        mostly_healthy: is_permanent && is_mostly_healthy(store, &recent, claimed, finished_at).await?,
    };
    let record = || async {
        let current = store.load::<Delivery>(&claimed.key()).await?;
        // A worker that has lost its lease writes nothing.
        let Some(before) = current.filter(|delivery| delivery.is_claimed_by(claim.owner)) else { return Ok(()) };
        commit_outcome(store, &before, sent.applied_to(&before, policy), Some(&report), finished_at).await.map(drop)
    };
    let Some(code) = outcome.error() else { return store.retrying(record).await };

    let status = sent.reply.http_status();
    tracing::info!(delivery = %claimed.id, endpoint = %endpoint.id, %code, status, "an attempt failed");
    recent.begin_failure();
    let recorded = store.retrying(record).await;
    recent.end_failure(store.now());
    recorded
}
