//! The end of a round's time. A round runs out while the receiver fails or its endpoint is held, but never because we
//! were down or behind: a delivery that we reach too late gets back the time in which it could have been sent.

use std::time::Duration;

use super::{Delivery, State, Status};
use crate::attempt::ErrorCode;
use crate::endpoint::Endpoint;
use crate::limits::{LEASE, REPAIR_GRACE};
use crate::time::{HOUR, Timestamp};

/// By the default policies.
const LONGEST_COOLDOWN: Duration = HOUR;

impl Delivery {
    pub fn is_past_its_deadline(&self, now: Timestamp) -> bool {
        self.status() == Status::Pending && self.round_deadline <= now
    }

    /// Once its time is up, this ends it or lengthens its round.
    pub fn check_deadline(&mut self, endpoint: &Endpoint, suspended: bool, now: Timestamp) {
        if !self.is_past_its_deadline(now) {
            return;
        }
        let lateness = if suspended { Duration::ZERO } else { self.lateness(endpoint, now) };
        if lateness.is_zero() {
            self.end(Status::Failed, Some(ErrorCode::DeadlineExceeded), now);
        } else {
            self.due_at = now;
            self.round_deadline = now + lateness;
        }
    }

    /// For how long, between its due time and its deadline, it could have been sent and was not.
    fn lateness(&self, endpoint: &Endpoint, now: Timestamp) -> Duration {
        let due_at = self.due_at.max(self.id.created_at());
        let inactive_since = (!endpoint.routing.is_active()).then_some(endpoint.routing_since);
        let until_inactive = inactive_since.map_or(self.round_deadline, |since| since.min(self.round_deadline));
        let stayed_active = until_inactive == self.round_deadline;
        // After a downtime, a new cooldown may begin before we reach the delivery. That one did not hold it.
        let began_after_the_deadline = |until: &Timestamp| self.round_deadline + LONGEST_COOLDOWN < now.min(*until);
        let cooldown_until = endpoint.health.cooldown_until.filter(|until| !began_after_the_deadline(until));
        if stayed_active && cooldown_until.is_none() {
            return until_inactive.since(due_at);
        }
        // Cooldowns follow each other from the start of an incident. One that is not parked has not met them yet.
        let failing_since = if self.state == State::Parked { endpoint.failing_since() } else { None };
        let before_the_hold = failing_since.map_or(until_inactive, |since| since.min(until_inactive)).since(due_at);
        let after_the_cooldown = cooldown_until.map(|until| until_inactive.since(until.max(due_at)));
        let lateness = before_the_hold.max(after_the_cooldown.unwrap_or_default());
        // However near the deadline a cooldown ended, the probe that was due then is still owed.
        let probe_due = cooldown_until.map(|until| until.max(due_at)).filter(|due| *due < self.round_deadline);
        if stayed_active && probe_due.is_some_and(|due| due + REPAIR_GRACE < now) {
            return lateness.max(LEASE);
        }
        // Every delivery waits a little for its turn, so a hold that began in that time is the endpoint's doing.
        if lateness > REPAIR_GRACE { lateness } else { Duration::ZERO }
    }
}
