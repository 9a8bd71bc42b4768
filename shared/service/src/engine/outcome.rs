//! Recording what became of a delivery, together with what that does to its endpoint and the notices that follow.

use watchpost_domain::attempt::{ErrorCode, Outcome, Reply};
use watchpost_domain::delivery::{Delivery, Status, Timing};
use watchpost_domain::endpoint::{Endpoint, Report};
use watchpost_domain::time::Timestamp;

use crate::deliveries::Fates;
use crate::store::{Row, Stored};
use crate::{Error, Result, Service};

impl Service {
    /// `endpoint` is as it was when the attempt began, and `due_at` is when it should have begun.
    pub(super) async fn record_attempt(
        &self,
        claimed: Stored<Delivery>,
        owner: u64,
        endpoint: &Endpoint,
        reply: &Reply,
        (timing, due_at): (Timing, Timestamp),
    ) -> Result<()> {
        let settings = self.settings().await?;
        let (policy, recent) = (settings.policy(endpoint.id.kind()), self.recent(&endpoint.id));
        let (outcome, is_test) = (reply.outcome(policy), claimed.jumps_cooldown());
        self.stats.count_attempt(outcome.error(), timing.now.since(timing.started_at), timing.started_at.since(due_at));
        let uneventful = outcome == Outcome::Success && {
            let mut recent = recent.lock();
            recent.note_success(timing.now);
            !is_test && endpoint.is_untroubled() && !recent.has_failed_lately(timing.now)
        };
        if uneventful {
            let mut delivered = claimed.row.clone();
            delivered.finish(reply, policy, timing);
            match self.commit_delivery(self.store.tx(), Some(&claimed), delivered).await {
                Err(Error::Race) => {}
                other => return other.map(drop),
            }
        }

        let mostly_healthy =
            matches!(outcome, Outcome::Permanent(_)) && Box::pin(self.is_mostly_healthy(&claimed, timing.now)).await?;
        let report =
            Report { outcome, generation: claimed.generation, epoch: endpoint.health.epoch, is_test, mostly_healthy };
        let record = || async {
            // A worker that has lost its lease writes nothing.
            let current = self.store.load::<Delivery>(&claimed.key()).await?;
            let Some(before) = current.filter(|delivery| delivery.is_claimed_by(owner)) else { return Ok(()) };
            let mut after = before.row.clone();
            after.finish(reply, policy, timing);
            self.conclude(&before, after, Some((&report, timing.now))).await.map(drop)
        };
        let Some(code) = outcome.error() else { return Box::pin(self.store.retrying(record)).await };
        tracing::info!(delivery = %claimed.id, endpoint = %endpoint.id, %code, status = reply.http_status(), "an attempt failed");
        recent.lock().begin_failure();
        let recorded = Box::pin(self.store.retrying(record)).await;
        recent.lock().end_failure(self.now());
        recorded
    }

    /// Applies a dead worker or a cancellation to a delivery, and then `also`, which may end its round.
    pub(crate) async fn catch_up(
        &self,
        before: Stored<Delivery>,
        cancellation: Option<ErrorCode>,
        also: impl FnOnce(&mut Delivery),
    ) -> Result<Stored<Delivery>> {
        let (settings, mut after) = (self.settings().await?, before.row.clone());
        let policy = settings.policy(after.id.kind());
        after.catch_up(cancellation, policy, self.now());
        also(&mut after);
        if after == before.row {
            Ok(before)
        } else if after.ran_out(policy) {
            self.conclude(&before, after, None).await
        } else {
            self.commit_delivery(self.store.tx(), Some(&before), after).await
        }
    }

    /// Commits a delivery's new state with its effect on the endpoint as that is now.
    async fn conclude(
        &self,
        before: &Stored<Delivery>,
        mut after: Delivery,
        heard: Option<(&Report, Timestamp)>,
    ) -> Result<Stored<Delivery>> {
        let (settings, mut tx) = (self.settings().await?, self.store.tx());
        let (policy, now) = (settings.policy(after.id.kind()), heard.map_or(self.now(), |(_, at)| at));
        let endpoint = self.load_endpoint(&after.tenant, &after.endpoint).await?;
        after.cancel_for(self.cancellation(&after, endpoint.as_deref(), &Fates::default()).await?, now);
        if let Some(endpoint) = endpoint {
            let (mut changed, mut notices) = (endpoint.row.clone(), Vec::new());
            if endpoint.cancels(&after).is_none() {
                notices
                    .extend(heard.into_iter().flat_map(|(report, _)| changed.hear(report, policy, now, self.random())));
                if after.ran_out(policy) {
                    notices.extend(changed.open_incident(after.last_error, now, self.random()));
                }
            }
            Box::pin(self.backdate_trouble(&endpoint, &mut changed)).await?;
            if after.status() != Status::Delivered {
                changed.note_undelivered(after.cargo.event.created_at());
            }
            if changed != endpoint.row {
                changed.date_routing_from(&endpoint, self.now());
                tx.save_endpoint(&endpoint, &changed);
                self.announce(&mut tx, &changed, &notices, after.cargo.notice_depth).await?;
            }
        }
        self.commit_delivery(tx, Some(before), after).await
    }
}
