//! What the result of an attempt does to its delivery.

use super::{Delivery, State, Status};
use crate::attempt::{Attempt, ErrorCode, Outcome, Reply};
use crate::extras::Extras;
use crate::policy::Policy;
use crate::time::{MINUTE, SECOND, Timestamp};

/// Only unusual policies or a crash loop reach this; the row must still fit in the table.
const MAX_HISTORY: usize = 1000;

#[derive(Clone, Copy)]
pub struct Timing {
    pub started_at: Timestamp,
    pub now: Timestamp,
    /// The receiver's idea of the time, for a `Retry-After` date.
    pub wall: Timestamp,
    /// From 0 to 1.
    pub jitter: f64,
}

impl Delivery {
    /// Records the attempt in flight, and ends the delivery or sets its next timer.
    pub fn finish(&mut self, reply: &Reply, policy: &Policy, timing: Timing) {
        if self.status() != Status::Sending {
            return;
        }
        let outcome = reply.outcome(policy);
        let Timing { started_at, now, .. } = timing;
        self.attempts += 1;
        self.round_attempts += u32::from(!matches!(outcome, Outcome::OurFault(_)));
        self.last_error = outcome.error();
        self.held_until = None;
        let exhausted =
            self.extras.resend.is_some() || policy.max_attempts.is_some_and(|most| self.round_attempts >= most);
        match outcome {
            Outcome::Success => self.end(Status::Delivered, None, now),
            Outcome::Permanent(code) => self.end(Status::Failed, Some(code), now),
            Outcome::Transient(code) if exhausted => self.end(Status::Failed, Some(code), now),
            Outcome::Transient(_) => {
                let asked = reply.retry_after(timing.wall).filter(|_| policy.schedule.is_none());
                let wait = match asked {
                    Some(asked) if asked >= policy.wait(self.round_attempts, 0.0) => asked,
                    _ => policy.wait(self.round_attempts, timing.jitter),
                };
                self.held_until = asked.map(|asked| now + asked);
                self.wait_until(now + wait);
            }
            Outcome::OurFault(code) => self.try_again_after_our_fault(code, started_at, now),
        }
        if self.history.len() == MAX_HISTORY {
            self.history.remove(0);
        }
        self.history.push(Attempt {
            started_at,
            finished_at: now.max(started_at),
            error: outcome.error(),
            http_status: reply.http_status(),
            next_attempt_at: self.ended_at().is_none().then_some(self.due_at),
            outcome: Some(outcome),
            detail: None,
            extras: Extras::default(),
        });
    }

    /// Records a first attempt that was made without a claim, so anything may have happened to the row meanwhile. A
    /// success always counts. A failure counts unless another attempt has overtaken it, and undoes no ending.
    pub fn finish_unclaimed(&mut self, resume_count: u32, reply: &Reply, policy: &Policy, timing: Timing) {
        let succeeded = reply.outcome(policy) == Outcome::Success;
        let is_overtaken = self.attempts > 0 || self.status() == Status::Sending;
        if self.status() == Status::Delivered || (is_overtaken && !succeeded) {
            return;
        }
        let state = self.state.clone();
        let last_error = self.last_error;
        self.claim(0, resume_count, timing.started_at);
        self.finish(reply, policy, timing);
        if let State::Ended { status, at } = state
            && !succeeded
        {
            self.end(status, last_error, at);
        }
    }

    /// One dead worker is chance, so the next try is at once. Repeats back off, staying within ten minutes.
    fn try_again_after_our_fault(&mut self, code: ErrorCode, started_at: Timestamp, now: Timestamp) {
        const MANY: usize = 5;
        let repeats = self.history.iter().rev().take(MANY).take_while(|attempt| attempt.error == Some(code)).count();
        let steps = repeats as u32 + u32::from(code != ErrorCode::Interrupted);
        let due_at = now + (30 * SECOND * (2_u32.pow(steps) - 1)).min(7 * MINUTE);
        // The attempt is still owed, unless this delivery seems to be what kills the workers.
        if code == ErrorCode::Interrupted && repeats < MANY && self.round_deadline <= due_at {
            self.round_deadline = due_at + self.round_deadline.since(started_at).max(MINUTE);
        }
        self.wait_until(due_at);
    }
}
