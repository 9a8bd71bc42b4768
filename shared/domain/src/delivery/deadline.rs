//! The end of a round's time. A round runs out while the receiver fails or its endpoint is held, but never because we
//! were down or behind: a delivery that we reach too late gets back the time in which it could have been sent.

use std::time::Duration;

use super::{Delivery, Status};
use crate::attempt::ErrorCode;
use crate::endpoint::Endpoint;
use crate::limits::REPAIR_GRACE;
use crate::time::Timestamp;

/// How long the endpoint would have taken a delivery, between its due time and its deadline, while we sent nothing.
fn lateness(endpoint: &Endpoint, suspended: bool, due_at: Timestamp, deadline: Timestamp) -> Duration {
    let Some(held_since) = endpoint.held_since(suspended) else { return deadline.since(due_at) };
    let before_the_hold = held_since.min(deadline).since(due_at);
    // A probe that was owed cannot go out once its owner has paused the endpoint.
    let before_the_pause = match endpoint.health.cooldown_until {
        Some(until) if endpoint.routing.paused => endpoint.routing_since.min(deadline).since(until.max(due_at)),
        _ => Duration::ZERO,
    };
    // Every delivery waits a little for its turn, so a hold that began in that time is the endpoint's doing.
    Some(before_the_hold.max(before_the_pause)).filter(|lateness| *lateness > REPAIR_GRACE).unwrap_or_default()
}

impl Delivery {
    pub fn is_past_its_deadline(&self, now: Timestamp) -> bool {
        self.status() == Status::Pending && self.round_deadline <= now
    }

    /// Once its time is up, this ends it, lengthens its round, or leaves it to wait for a probe that is owed.
    pub fn check_deadline(&mut self, endpoint: &Endpoint, suspended: bool, now: Timestamp) {
        if !self.is_past_its_deadline(now) {
            return;
        }
        let due_at = self.due_at.max(self.id.created_at());
        let lateness = lateness(endpoint, suspended, due_at, self.round_deadline);
        if !lateness.is_zero() {
            self.due_at = now;
            self.round_deadline = now + lateness;
        } else if !endpoint.owes_probe(suspended, due_at, self.round_deadline) {
            self.end(Status::Failed, Some(ErrorCode::DeadlineExceeded), now);
        }
    }
}
