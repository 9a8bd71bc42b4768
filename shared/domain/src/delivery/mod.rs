//! The life of a delivery: one event on its way to one endpoint.
//!
//! A worker applies these to a row that it has just read, and writes it only if nobody has changed it since.
//! `docs/architecture.md` draws the states.

mod deadline;
mod finish;
mod retry;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::finish::Timing;
pub use self::retry::{RetryConditions, RetryRefusal};
use crate::attempt::{Attempt, ErrorCode, Reply};
use crate::endpoint::{Endpoint, Gate};
use crate::extras::Extras;
use crate::ids::{CrossingId, DeliveryId, EndpointId, EndpointKind, EventId, JobId, Mode, Tenant};
use crate::limits::LEASE;
use crate::policy::Policy;
use crate::price::SourceTie;
use crate::profile::Profile;
use crate::stored::Blob;
use crate::time::{DAY, INSTANT, MINUTE, Timestamp};

pub const MAX_MANUAL_RETRIES: u32 = 3;
/// How long after its creation a delivery can be retried, and after its acceptance an event recovered.
pub const RETRY_WINDOW: Duration = Duration::from_secs(7 * DAY.as_secs());
/// A first attempt that begins this soon after its delivery was made.
pub const PROMPT: Duration = MINUTE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = DeliveryStatus)]
pub enum Status {
    Pending,
    Sending,
    Delivered,
    Failed,
    Cancelled,
}

crate::json::display_as_serialized!(Status);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// A queue message will bring a sender to it: its first one, or the one for its alarm.
    Waiting,
    /// Held until its endpoint can take it, with no alarm of its own.
    Parked,
    /// A sender has claimed it. Only `owner` may record the result, until the lease ends.
    Sending {
        owner: u64,
        started_at: Timestamp,
    },
    Ended {
        status: Status,
        at: Timestamp,
    },
}

/// The event that a delivery carries, without its payload. None of it changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventRef {
    pub id: EventId,
    pub event_type: String,
    pub source: Option<SourceTie>,
    pub crossing: Option<CrossingId>,
    /// For a watch: the `matched` array of the body, as JSON.
    pub matched: Option<Blob>,
    /// How many notices lie behind the event, which bounds a chain of them.
    pub notice_depth: u8,
    pub is_test: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    pub id: DeliveryId,
    pub tenant: Tenant,
    pub endpoint: EndpointId,
    /// The endpoint's generation when the event was accepted. Any other reads as cancelled.
    pub generation: u32,
    pub event: EventRef,
    pub state: State,
    /// `None` while the first wake-up is on its way, and while parked.
    pub alarm: Option<Timestamp>,
    pub due_at: Timestamp,
    /// The end of a `Retry-After`, which resuming the endpoint does not cut short.
    pub held_until: Option<Timestamp>,
    /// The endpoint's `resume_count` when the last attempt began.
    pub resume_count: u32,
    /// The rate limit under which it waits for a turn, until `due_at`.
    pub in_line_at: Option<u32>,
    pub round_deadline: Timestamp,
    pub round_attempts: u32,
    pub attempts: u32,
    pub manual_retries: u32,
    pub last_error: Option<ErrorCode>,
    pub history: Vec<Attempt>,
    /// Whether it has left the happy path, after which its endpoint's timer must be able to find it.
    pub in_backlog: bool,
    /// The recovery that last retried or replaced it.
    pub recovered_by: Option<JobId>,
    /// Its endpoint has changed, and a recovery has made a new delivery in its place.
    pub replaced: bool,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<DeliveryExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeliveryExtras {
    /// Its endpoint's.
    pub profile: Profile,
    /// Set if it was asked for through Svix's API, which makes one attempt of it.
    pub resend: Option<Resend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resend {
    /// Someone is waiting for its result, as for a test's.
    Single,
    InBulk,
}

/// Whom a new delivery is for.
#[derive(Clone, Debug)]
pub struct Addressee {
    pub tenant: Tenant,
    pub endpoint: EndpointId,
    /// When the event was accepted.
    pub generation: u32,
    pub profile: Profile,
}

impl Delivery {
    pub fn new(to: Addressee, event: EventRef, created_at: Timestamp, policy: &Policy) -> Self {
        let Addressee { tenant, endpoint, generation, profile } = to;
        let mut delivery = Self {
            id: DeliveryId::of(&event.id, &endpoint, created_at),
            tenant,
            endpoint,
            generation,
            event,
            state: State::Waiting,
            alarm: None,
            due_at: Timestamp::EPOCH,
            held_until: None,
            resume_count: 0,
            in_line_at: None,
            round_deadline: created_at + policy.round(),
            round_attempts: 0,
            attempts: 0,
            manual_retries: 0,
            last_error: None,
            history: Vec::new(),
            in_backlog: false,
            recovered_by: None,
            replaced: false,
            extras: Extras::default(),
        };
        delivery.extras.profile = profile;
        if delivery.tenant.mode == Mode::Test {
            delivery.end(Status::Cancelled, Some(ErrorCode::TestMode), created_at);
        }
        delivery
    }

    /// For a new delivery that the dispatcher is not about to enqueue.
    pub fn with_own_timer(mut self) -> Self {
        if self.state == State::Waiting {
            self.wake_at(self.id.created_at());
        }
        self
    }

    /// A native endpoint gives it a whole round, as it does everything.
    pub fn resent(mut self, resend: Resend) -> Self {
        if self.extras.profile == Profile::Svix {
            self.extras.resend = Some(resend);
        }
        self
    }

    pub fn status(&self) -> Status {
        match self.state {
            State::Waiting | State::Parked => Status::Pending,
            State::Sending { .. } => Status::Sending,
            State::Ended { status, .. } => status,
        }
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        match self.state {
            State::Ended { at, .. } => Some(at),
            _ => None,
        }
    }

    pub fn lease_until(&self) -> Option<Timestamp> {
        match self.state {
            State::Sending { started_at, .. } => Some(started_at + LEASE),
            _ => None,
        }
    }

    /// Whether only its first wake-up, which may have been lost, would bring a worker to it.
    pub fn lacks_alarm(&self) -> bool {
        self.alarm.is_none() && matches!(self.state, State::Waiting | State::Sending { .. })
    }

    /// Makes sure that it has an alarm, which differs from any that it was created with. It has been due since its
    /// creation, whatever this process's clock says.
    pub fn give_late_alarm(&mut self) {
        self.alarm = Some(self.id.created_at() + INSTANT);
    }

    /// Whether it has only been given a late alarm, so that its first wake-up is still good if it comes after all.
    pub fn has_only_a_late_alarm(&self) -> bool {
        self.is_untried() && self.alarm == Some(self.id.created_at() + INSTANT)
    }

    /// Whether it is as its fan-out made it. Then only one wake-up has been sent for it on purpose.
    pub fn is_fresh(&self) -> bool {
        self.is_untried() && self.alarm.is_none_or(|alarm| alarm == self.id.created_at())
    }

    /// Whether it waits for its first attempt, and for nothing but us.
    pub fn is_untried(&self) -> bool {
        self.state == State::Waiting && self.attempts == 0 && self.manual_retries == 0 && !self.in_backlog
    }

    /// The first attempt of a test event or a single resend goes out at once, even in a cooldown.
    pub fn jumps_cooldown(&self) -> bool {
        let is_awaited = self.event.is_test || self.extras.resend == Some(Resend::Single);
        is_awaited && self.round_attempts == 0 && self.manual_retries == 0
    }

    pub fn end(&mut self, status: Status, error: Option<ErrorCode>, now: Timestamp) {
        self.state = State::Ended { status, at: now };
        self.last_error = error;
        self.alarm = None;
        self.in_backlog = false;
    }

    /// Ends it if it is pending and there is a `cancellation`. A request on the wire keeps its true outcome.
    pub fn cancel_for(&mut self, cancellation: Option<ErrorCode>, now: Timestamp) {
        if cancellation.is_some() && self.status() == Status::Pending {
            self.end(Status::Cancelled, cancellation, now);
        }
    }

    /// Applies what time and others' changes have done: a dead worker, or a cancellation.
    pub fn catch_up(&mut self, cancellation: Option<ErrorCode>, policy: &Policy, now: Timestamp) {
        if let Some(until) = self.lease_until().filter(|until| *until <= now) {
            let timing = Timing { started_at: until - LEASE, now, wall: now, jitter: 0.0 };
            self.finish(&Reply::Failed(ErrorCode::Interrupted), policy, timing);
        }
        self.cancel_for(cancellation, now);
    }

    /// Gives it a timer for when it is due. The alarm always differs from the last, whose timers then die.
    pub fn wake_at(&mut self, time: Timestamp) {
        let time = time.min(self.round_deadline);
        self.state = State::Waiting;
        self.alarm = Some(if self.alarm == Some(time) { time + INSTANT } else { time });
    }

    pub fn park(&mut self) {
        // If it was released and is held again, the first hold was not our lateness.
        self.due_at = self.due_at.max(self.alarm.unwrap_or_default());
        self.state = State::Parked;
        self.alarm = None;
        self.in_backlog = true;
    }

    /// For an open endpoint: wakes it if it is parked. Its wait is also cut short if the endpoint was resumed since its
    /// last attempt, or if it waits under a rate limit that has changed.
    fn release(&mut self, endpoint: &Endpoint, now: Timestamp) {
        let soonest = self.held_until.map_or(now, |held| held.max(now));
        let was_resumed = endpoint.resume_count != self.resume_count;
        let limit_has_changed = self.in_line_at.is_some() && self.in_line_at != endpoint.rate_limit;
        let is_due_sooner =
            self.status() == Status::Pending && (was_resumed || limit_has_changed) && soonest < self.due_at;
        if is_due_sooner {
            self.due_at = soonest;
            self.resume_count = endpoint.resume_count;
            self.in_line_at = None;
        }
        if is_due_sooner || self.state == State::Parked {
            self.wake_at(self.due_at.max(now));
        }
    }

    /// What an endpoint does for a delivery in its backlog: it ends the round on time, and releases it once open.
    pub fn review(&mut self, endpoint: &Endpoint, suspended: bool, now: Timestamp) {
        self.check_deadline(endpoint, suspended, now);
        if endpoint.gate(suspended, now) == Gate::Open {
            self.release(endpoint, now);
        }
    }

    /// Takes the lease. The alarm stays, so the wake-up that led here is still good if it comes back.
    pub fn claim(&mut self, owner: u64, resume_count: u32, now: Timestamp) {
        self.state = State::Sending { owner, started_at: now };
        self.resume_count = resume_count;
        self.in_line_at = None;
    }

    /// In the backlog a cancellation finds it, and so does a change of the limit.
    pub fn stand_in_line(&mut self, endpoint: &Endpoint, until: Timestamp) {
        self.resume_count = endpoint.resume_count;
        self.in_line_at = endpoint.rate_limit;
        self.wait_until(until);
    }

    /// Whether its round ran out of attempts or time, which opens an incident.
    pub fn ran_out(&self, policy: &Policy) -> bool {
        let attempts = policy.max_attempts.is_some_and(|most| self.round_attempts >= most);
        self.status() == Status::Failed && (attempts || self.last_error == Some(ErrorCode::DeadlineExceeded))
    }

    /// Each with its number, which counts from 1 through all its rounds.
    pub fn numbered_attempts(&self) -> impl DoubleEndedIterator<Item = (u32, &Attempt)> {
        let first = self.attempts + 1 - self.history.len() as u32;
        self.history.iter().enumerate().map(move |(position, attempt)| (first + position as u32, attempt))
    }

    /// Whether an attempt has a line in its endpoint's log. Of a `svix` endpoint's, a prompt first success needs none:
    /// the list of deliveries has it in nearly the right place.
    pub fn is_logged(&self, number: u32, attempt: &Attempt) -> bool {
        let is_plain = number == 1 && attempt.error.is_none() && attempt.started_at < self.id.created_at() + PROMPT;
        self.endpoint.kind() == EndpointKind::Watch || (self.extras.profile == Profile::Svix && !is_plain)
    }

    pub fn is_claimed_by(&self, worker: u64) -> bool {
        matches!(self.state, State::Sending { owner, .. } if owner == worker)
    }

    fn wait_until(&mut self, time: Timestamp) {
        self.due_at = time;
        self.in_backlog = true;
        self.wake_at(time);
    }
}

#[cfg(test)]
mod tests;
