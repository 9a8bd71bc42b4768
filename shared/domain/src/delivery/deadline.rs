//! The end of a round's time. A round runs out while the receiver fails or its endpoint is held, but never because we
//! were down or behind: a delivery that we reach too late gets back the time in which it could have been sent.

use super::{Delivery, Status};
use crate::attempt::ErrorCode;
use crate::endpoint::Endpoint;
use crate::limits::REPAIR_GRACE;
use crate::time::Timestamp;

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
        let held_since = endpoint.held_since(suspended);
        let sendable_until = held_since.map_or(self.round_deadline, |since| since.min(self.round_deadline));
        let lateness = sendable_until.since(due_at);
        // Every delivery waits a little for its turn, so a hold that began in that time is the endpoint's doing.
        let was_our_fault = if held_since.is_some() { lateness > REPAIR_GRACE } else { !lateness.is_zero() };
        if was_our_fault {
            self.due_at = now;
            self.round_deadline = now + lateness;
        } else if !endpoint.owes_probe(suspended, due_at, self.round_deadline) {
            self.end(Status::Failed, Some(ErrorCode::DeadlineExceeded), now);
        }
    }
}
