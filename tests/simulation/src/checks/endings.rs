//! Each delivery has ended, and for a reason that the contract allows.

use watchpost_domain::attempt::ErrorCode::{self, *};
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::EndpointKind;
use watchpost_domain::profile::Profile;
use watchpost_domain::time::HOUR;
use watchpost_store::keys;

use super::{Check, Evidence, ensure};
use crate::notes::{Arrival, Setup, Span};

const ATTEMPTS_IN_A_ROUND: usize = 8;

/// For the tally, which shows that the runs reach each of these.
pub(super) fn situations(delivery: &Delivery) -> impl Iterator<Item = &'static str> {
    let ending = match (delivery.status(), delivery.last_error) {
        (Status::Delivered, _) => "delivered",
        (_, Some(DeadlineExceeded)) => "out of time",
        (Status::Failed, _) if delivery.round_attempts as usize == ATTEMPTS_IN_A_ROUND => "out of attempts",
        (Status::Failed, _) => "rejected",
        (_, Some(SourceSuperseded | SourceExpired)) => "cancelled by its source",
        (_, Some(PayloadErased)) => "cancelled by an erasure",
        (_, Some(AlreadyAcknowledged)) => "told by another delivery",
        _ => "cancelled",
    };
    let is_late = ending == "delivered"
        && delivery.manual_retries == 0
        && delivery.ended_at() > Some(delivery.id.created_at() + 72 * HOUR);
    let is_svix = delivery.extras.profile == Profile::Svix;
    let others = [
        ("interrupted", delivery.history.iter().any(|attempt| attempt.error == Some(Interrupted))),
        ("recovered", delivery.id.created_at() != delivery.event.id.created_at()),
        ("delivered after its first deadline", is_late),
        ("replaced after it failed", delivery.replaced && delivery.status() == Status::Failed),
        ("in the svix profile", is_svix),
        ("retried after a 4xx", is_svix && delivery.history.iter().rev().skip(1).any(|it| it.http_status == Some(400))),
        ("price alert", delivery.event.crossing.is_some()),
        ("to a watch", delivery.id.kind() == EndpointKind::Watch),
    ];
    others.into_iter().filter_map(|(name, holds)| holds.then_some(name)).chain([ending])
}

impl Evidence<'_> {
    pub(super) fn ended_as_allowed(&self, delivery: &Delivery) -> Check {
        let arrivals = self.arrivals.get(delivery.id.as_str()).map_or(&[][..], Vec::as_slice);
        let is_subscription = delivery.id.kind() == EndpointKind::Subscription;
        let counted = delivery.history.iter().filter(|attempt| attempt.error != Some(Interrupted)).count();
        ensure!(counted <= arrivals.len(), "an attempt was recorded and never made");
        let (claimed, unclaimed): (Vec<&Arrival>, Vec<_>) = arrivals.iter().partition(|arrival| arrival.was_claimed);
        ensure!(claimed.len() <= delivery.history.len(), "a claimed attempt was never recorded");
        ensure!(unclaimed.len() <= self.first_wake_ups(delivery), "an attempt that had to be claimed was not");
        let rounds = 1 + delivery.manual_retries as usize;
        ensure!(!is_subscription || counted <= rounds * ATTEMPTS_IN_A_ROUND && rounds <= 4, "too many attempts");
        ensure!(claimed.windows(2).all(|two| two[0].answered_at <= two[1].at), "two claimed attempts at once");
        ensure!(arrivals.windows(2).all(|two| two[0].request.body == two[1].request.body), "the body changed");
        // An unclaimed attempt may be overtaken, so its outcome can be recorded after a later one's or not at all.
        let deciding = || claimed.last().into_iter().chain(&unclaimed);
        let was_rejected = |arrival: &&Arrival| {
            !self.is_svix(&delivery.endpoint) && matches!(arrival.reply.http_status(), Some(400 | 410))
        };
        let allowed = match (delivery.status(), delivery.last_error) {
            (Status::Pending | Status::Sending, _) => return Err("a delivery never ended".into()),
            (Status::Delivered, _) => deciding().any(|arrival| arrival.succeeded()),
            (Status::Failed, Some(DeadlineExceeded)) => self.was_kept_from_its_deadline(delivery),
            (Status::Failed, Some(PayloadExpired)) => {
                self.notes.may_be_gone(&delivery.event.id, delivery.ended_at().unwrap_or_default() + self.skew)
            }
            (Status::Failed, _) => is_subscription && (deciding().any(was_rejected) || counted >= ATTEMPTS_IN_A_ROUND),
            (Status::Cancelled, code) => self.had_cause(delivery, code),
        };
        ensure!(allowed, "a delivery ended without cause");
        Ok(())
    }

    /// One, unless the stream or a queue made copies.
    fn first_wake_ups(&self, delivery: &Delivery) -> usize {
        self.notes.first_wake_ups.get(delivery.id.as_str()).copied().unwrap_or(0)
    }

    /// Running out of time is no excuse if the delivery was due, and its receiver ready, for the last hours. Nor may
    /// our own lateness cost it an attempt that came due in time.
    fn was_kept_from_its_deadline(&self, delivery: &Delivery) -> bool {
        let (id, deadline) = (&delivery.endpoint, delivery.round_deadline);
        let round = HOUR * if id.kind() == EndpointKind::Watch { 24 } else { 72 };
        let ended_at = delivery.ended_at().unwrap_or_default();
        let in_time = delivery.id.created_at() + round <= deadline + self.skew && deadline <= ended_at;

        let end = self.around(deadline);
        let was_cooling = self.notes.conditions[id].during(end).any(|condition| condition.cooldown_until.is_some());
        let last_hours = Span { from: deadline - 6 * HOUR, to: ended_at + self.skew };
        let failed = |arrival: &Arrival| {
            arrival.is_to(id) && !arrival.succeeded() && (last_hours.from..=last_hours.to).contains(&arrival.at)
        };
        let was_failing = was_cooling && self.notes.arrivals.iter().any(failed);
        // The service cannot tell when a suspension began.
        let was_suspended = self.suspensions(id, self.around(ended_at)).any(|suspended| suspended);
        in_time && (deadline <= delivery.due_at || !self.was_surely_active(id, end) || was_failing || was_suspended)
    }

    fn had_cause(&self, delivery: &Delivery, code: Option<ErrorCode>) -> bool {
        let (id, mut ended) = (&delivery.endpoint, self.around(delivery.ended_at().unwrap_or_default()));
        // After an attempt it ends at the time of the reply, though its fate is read when that is recorded.
        if delivery.attempts > 0 {
            ended.to = ended.to.max(self.notes.written_at[&delivery.id]);
        }
        let changed = |count: fn(&Setup) -> u32| {
            self.setups_at_creation(delivery).map(count).min() < self.setups(id).during(ended).map(count).max()
        };
        let (version, mut current) = (self.version_of(delivery), self.notes.versions.during(ended));
        match code {
            Some(TestMode) => !self.tenant(id).is_live,
            Some(PayloadErased) => self.notes.may_be_gone(&delivery.event.id, ended.to),
            Some(EndpointChanged) => changed(|setup| setup.cancellations - setup.deletions),
            Some(EndpointDeleted) => changed(|setup| setup.deletions),
            Some(SourceSuperseded) if let Some(was) = self.shop_was_current(delivery, ended) => was.contains(&false),
            Some(AlreadyAcknowledged) => {
                delivery.event.crossing.as_ref().is_some_and(|crossing| {
                    self.notes.acknowledgements.contains_key(&keys::acknowledgement(crossing, id))
                })
            }
            Some(SourceSuperseded) => version.is_some_and(|tied| current.any(|current| tied < current.number)),
            Some(SourceExpired) => {
                version.is_some() && self.notes.versions.0[1..].iter().any(|(_, v)| v.expires_at <= ended.to)
            }
            _ => false,
        }
    }
}
