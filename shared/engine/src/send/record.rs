//! Recording an attempt. A plain success is one write; anything else may change the endpoint too.

use watchpost_domain::attempt::{ErrorDetail, Outcome, Reply};
use watchpost_domain::delivery::{Delivery, Timing};
use watchpost_domain::endpoint::{Endpoint, Failure, Report};
use watchpost_domain::policy::Policy;
use watchpost_store::ports::{AttemptStart, ReplyBody, UnrecordedAttempt};
use watchpost_store::records::delivery::save_success;
use watchpost_store::records::event::Event;
use watchpost_store::records::reply::{SealedReply, add_reply};
use watchpost_store::tasks::rare;
use watchpost_store::{Error, Result, Row, Stored};

use super::recent::is_mostly_healthy;
use super::replies::prepare_reply;
use crate::destination::Destination;
use crate::operational::has_been_failing;
use crate::outcome::commit_outcome;
use crate::queues::Next;
use crate::{EndedAttempt, Engine};

/// A delivery as its row was when an attempt began.
pub struct Started {
    pub delivery: Stored<Delivery>,
    start: AttemptStart,
}

pub struct Sent {
    pub reply: Reply,
    pub detail: Option<ErrorDetail>,
    pub body: Option<ReplyBody>,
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
        if finished.attempts == row.attempts {
            return None;
        }
        finished.history.last_mut()?.detail = sent.detail;
        Some(finished)
    }

    /// The reply's body is left behind, since a queue is no place for it.
    fn unrecorded(&self, sent: &Sent) -> UnrecordedAttempt {
        let mut reply = sent.reply.clone();
        if let Reply::Answered { retry_after, .. } = &mut reply {
            *retry_after = sent.reply.retry_after(sent.timing.wall).map(|wait| wait.as_secs().to_string());
        }
        let Timing { started_at, now, .. } = sent.timing;
        UnrecordedAttempt { start: self.start, reply, detail: sent.detail, started_at, finished_at: now }
    }
}

/// `to` is as it was when the attempt began. If the attempt failed, its row then has the alarm for the retry.
pub async fn record_attempt(
    engine: &Engine,
    started: &Started,
    event: &Event,
    sent: &Sent,
    to: &Destination,
) -> Result<Next> {
    match record_now(engine, started, event, sent, to).await {
        Err(Error::Unavailable(why)) => {
            tracing::warn!(delivery = %started.delivery.id, why, "an attempt's result waits in the queue");
            Ok(Next::Record(Box::new(started.unrecorded(sent))))
        }
        recorded => recorded.map(|()| Next::Done),
    }
}

/// For a result that has waited in the queue. If it was recorded after all, nothing changes.
pub async fn record_late(engine: &Engine, delivery: Stored<Delivery>, attempt: &UnrecordedAttempt) -> Result<Next> {
    let UnrecordedAttempt { start, reply, detail, started_at, finished_at } = attempt.clone();
    let timing = Timing { started_at, now: finished_at, wall: finished_at, jitter: engine.store.random().fraction() };
    let settings = engine.store.settings().await?;
    let policy = settings.policy_of(&delivery);
    let sent = Sent { reply, detail, body: None, timing };
    record_with_endpoint(engine, &Started { delivery, start }, &sent, None, policy).await?;
    Ok(Next::Done)
}

async fn record_now(engine: &Engine, started: &Started, event: &Event, sent: &Sent, to: &Destination) -> Result<()> {
    let endpoint = &to.endpoint;
    let settings = engine.store.settings().await?;
    let policy = settings.policy_of(&started.delivery);
    let outcome = sent.reply.outcome(policy);
    let Timing { started_at, now, .. } = sent.timing;
    let delivery = &started.delivery;
    let attempt = EndedAttempt {
        delivery,
        event,
        endpoint,
        workspace_id: &to.workspace_id,
        started_at,
        finished_at: now,
        error: outcome.error(),
        http_status: sent.reply.http_status(),
        detail: sent.detail,
    };
    attempt.report_to(engine);

    if outcome == Outcome::Success {
        let recent = engine.recent.of(&endpoint.id);
        recent.note_success(now);
        let leaves_endpoint_alone =
            !delivery.jumps_cooldown() && endpoint.is_untroubled() && !recent.has_failed_lately(now);
        let is_plain = leaves_endpoint_alone && sent.body.is_none() && !has_been_failing(delivery);
        if is_plain && let Some(finished) = started.finish(delivery, sent, policy) {
            match save_success(&engine.store, delivery, finished).await {
                // The row has changed meanwhile, so it must be read again.
                Err(Error::Race) => {}
                saved => return saved.map(drop),
            }
        }
    }
    let kept = match &sent.body {
        Some(body) => rare(prepare_reply(&engine.store, delivery, body, to)).await,
        None => None,
    };
    rare(record_with_endpoint(engine, started, sent, kept.as_ref(), policy)).await
}

async fn record_with_endpoint(
    engine: &Engine,
    started: &Started,
    sent: &Sent,
    kept: Option<&SealedReply>,
    policy: &Policy,
) -> Result<()> {
    let store = &engine.store;
    let delivery = &started.delivery;
    let finished_at = sent.timing.now;
    let recent = engine.recent.of(&delivery.endpoint);
    let outcome = sent.reply.outcome(policy);
    let is_permanent = matches!(outcome, Outcome::Permanent(_));
    let report = Report {
        outcome,
        failure: Failure { http_status: sent.reply.http_status(), detail: sent.detail },
        generation: delivery.generation,
        epoch: started.start.epoch,
        is_test: delivery.jumps_cooldown(),
        mostly_healthy: is_permanent && is_mostly_healthy(store, &recent, delivery, finished_at).await?,
    };
    let record = || async {
        let Some(before) = store.load::<Delivery>(&delivery.key()).await? else { return Ok(()) };
        let Some(finished) = started.finish(&before, sent, policy) else { return Ok(()) };
        let mut tx = store.tx();
        if let Some(reply) = kept {
            add_reply(&mut tx, &finished, reply, &*store.settings().await?);
        }
        commit_outcome(store, tx, &before, finished, Some(&report), finished_at).await.map(drop)
    };
    if outcome == Outcome::Success {
        return store.retrying(record).await;
    }
    recent.begin_failure();
    let recorded = store.retrying(record).await;
    recent.end_failure(store.now());
    recorded
}
