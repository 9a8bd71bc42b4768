//! How outcomes move an endpoint through cooldowns, disabling and incidents.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DisabledReason, Endpoint};
use crate::attempt::{ErrorCode, ErrorDetail, Outcome};
use crate::event_type;
use crate::ids::{DeliveryId, IncidentId};
use crate::policy::Policy;
use crate::time::{DAY, SECOND, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    /// Rises when a cooldown begins or is cleared. Attempts from an earlier epoch do not count.
    pub epoch: u32,
    pub failures: u32,
    pub transient_failures: u32,
    pub last_error: Option<ErrorCode>,
    /// Stays set after it has passed, until a probe succeeds.
    pub cooldown_until: Option<Timestamp>,
    pub probe: Option<Probe>,
    /// It is only shown, so it is stored after the endpoint's other fields, where an earlier release drops it.
    #[serde(skip)]
    pub last_failure: Option<Failure>,
}

/// What is known of a failed attempt beside its code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub http_status: Option<u16>,
    pub detail: Option<ErrorDetail>,
}

impl Failure {
    /// Whether nothing answered, or only a gateway to say that nothing is behind it.
    fn means_down(self) -> bool {
        self.http_status.is_none_or(|status| (502..=504).contains(&status))
    }
}

impl Health {
    pub(super) fn reset(&mut self) {
        *self = Self { epoch: self.epoch + 1, ..Self::default() };
    }
}

/// The one delivery that may test the endpoint after a cooldown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub delivery: DeliveryId,
    pub until: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IncidentStatus {
    Open,
    Acknowledged,
    Resolved,
}

crate::json::display_as_serialized!(IncidentStatus);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    pub id: IncidentId,
    pub status: IncidentStatus,
    pub cause: Option<ErrorCode>,
    pub remind_at: Timestamp,
    pub resolved_at: Option<Timestamp>,
}

/// Something to tell the endpoint's owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    Opened,
    Reminder,
    Resolved,
    Disabled,
}

impl Notice {
    pub fn event_type(self) -> &'static str {
        match self {
            Self::Opened => event_type::INCIDENT_OPENED,
            Self::Reminder => event_type::INCIDENT_REMINDER,
            Self::Resolved => event_type::INCIDENT_RESOLVED,
            Self::Disabled => event_type::ENDPOINT_DISABLED,
        }
    }
}

/// An attempt's outcome, and what the endpoint was when it began.
#[derive(Clone, Debug)]
pub struct Report {
    pub outcome: Outcome,
    /// Of no account after a success.
    pub failure: Failure,
    pub generation: u32,
    pub epoch: u32,
    pub is_test: bool,
    /// Ten or more deliveries succeeded in the last minute.
    pub mostly_healthy: bool,
}

impl Endpoint {
    /// Whether an ordinary success would change nothing.
    pub fn is_untroubled(&self) -> bool {
        self.health.failures == 0 && self.unresolved_incident().is_none()
    }

    pub fn unresolved_incident(&self) -> Option<&Incident> {
        self.incident.as_ref().filter(|incident| incident.status != IncidentStatus::Resolved)
    }

    /// Takes in an outcome. A success on a healthy endpoint changes nothing, so it costs no write.
    pub fn record_outcome(&mut self, report: &Report, policy: &Policy, now: Timestamp, random: u64) -> Vec<Notice> {
        let stale_epoch = report.epoch != self.health.epoch;
        // Whoever sent a test is waiting for its verdict, even if a probe failed meanwhile.
        let test_passed = report.is_test && report.outcome == Outcome::Success;
        if report.generation != self.routing.generation || stale_epoch && !test_passed {
            return Vec::new();
        }
        match report.outcome {
            Outcome::Success => {
                self.record_success(report.is_test && policy.schedule.is_none(), now).into_iter().collect()
            }
            Outcome::Transient(code) if policy.schedule.is_some() && !report.failure.means_down() => {
                self.record_rejection(code, report, policy, now, random).into_iter().collect()
            }
            Outcome::Transient(code) | Outcome::Permanent(code) => {
                self.record_failure(code, report, policy, now, random)
            }
            Outcome::OurFault(_) => Vec::new(),
        }
    }

    fn record_success(&mut self, makes_backlog_due: bool, now: Timestamp) -> Option<Notice> {
        self.extras.exhausted_since = None;
        if self.health.cooldown_until.is_some() {
            self.health.reset();
            self.timer.sweep_at(now);
        } else {
            self.health = Health { epoch: self.health.epoch, ..Health::default() };
        }
        if makes_backlog_due {
            self.make_backlog_due(now);
        }
        let incident = self.incident.as_mut().filter(|incident| incident.status != IncidentStatus::Resolved)?;
        incident.status = IncidentStatus::Resolved;
        incident.resolved_at = Some(now);
        Some(Notice::Resolved)
    }

    /// A receiver that is up, and may well take the next event. Once it has an incident, further rejections change
    /// nothing, so that a busy endpoint's attempts do not all race for its row.
    fn record_rejection(
        &mut self,
        code: ErrorCode,
        report: &Report,
        policy: &Policy,
        now: Timestamp,
        random: u64,
    ) -> Option<Notice> {
        let failures = self.health.failures + u32::from(self.health.failures < policy.cooldown_after);
        if self.health.cooldown_until.is_some() {
            self.health.reset();
            self.timer.sweep_at(now);
        }
        self.health.failures = failures;
        self.health.transient_failures = 0;
        self.health.last_error = Some(code);
        self.health.last_failure = Some(report.failure);
        if failures < policy.cooldown_after { None } else { self.open_incident(Some(code), now, random) }
    }

    /// For a delivery whose round has run out of attempts or time.
    pub fn record_exhaustion(
        &mut self,
        cause: Option<ErrorCode>,
        policy: &Policy,
        now: Timestamp,
        random: u64,
    ) -> Vec<Notice> {
        let mut notices = Vec::from_iter(self.open_incident(cause, now, random));
        if let Some(schedule) = policy.schedule
            && self.routing.is_active()
            && *self.extras.exhausted_since.get_or_insert(now) + schedule.disable_after < now
        {
            self.health.epoch += 1;
            self.health.cooldown_until = None;
            self.reroute(now, |routing| routing.disabled = Some(DisabledReason::ConsecutiveFailures));
            notices.push(Notice::Disabled);
        }
        notices
    }

    fn record_failure(
        &mut self,
        code: ErrorCode,
        report: &Report,
        policy: &Policy,
        now: Timestamp,
        random: u64,
    ) -> Vec<Notice> {
        let is_permanent = matches!(report.outcome, Outcome::Permanent(_));
        let was_cooling = self.health.cooldown_until.is_some();
        self.health.failures += 1;
        self.health.transient_failures = if is_permanent { 0 } else { self.health.transient_failures + 1 };
        self.health.last_error = Some(code);
        self.health.last_failure = Some(report.failure);
        // A failed test leaves the automatic probe's lease alone, so that no second probe joins one in flight.
        if !report.is_test {
            self.health.probe = None;
        }

        let cooldown = self.cooldown_after_failure(report, policy, now);
        let disabled = self.disabling_after_failure(report, policy);
        if cooldown.is_none() && disabled.is_none() {
            if was_cooling {
                // Only the operator's endpoints get here. One mail that its bridge refuses says nothing about the
                // bridge, so the next delivery probes at once.
                self.timer.ring_by(now);
            }
            return Vec::new();
        }
        self.health.epoch += 1;
        self.health.cooldown_until = if disabled.is_some() { None } else { cooldown.map(|cooldown| now + cooldown) };
        self.timer.allow_parking(now);
        self.timer.ring_by(now + cooldown.unwrap_or_default());
        self.reroute(now, |routing| routing.disabled = disabled);

        let mut notices = Vec::from_iter(self.open_incident(Some(code), now, random));
        if disabled.is_some() {
            notices.push(Notice::Disabled);
        }
        notices
    }

    /// For a failure that `health` has already counted.
    fn cooldown_after_failure(&self, report: &Report, policy: &Policy, now: Timestamp) -> Option<Duration> {
        let was_cooling = self.health.cooldown_until.is_some();
        match report.outcome {
            Outcome::Transient(_) if was_cooling || self.health.transient_failures >= policy.cooldown_after => {
                let growing = policy.wait(self.health.failures, 0.0);
                let cooldown = policy.cooldown_seconds.map_or(growing, |seconds| SECOND * seconds);
                if policy.schedule.is_none() {
                    return Some(cooldown);
                }
                let outage = self.failing_since().map_or(Duration::ZERO, |since| now.since(since));
                Some((outage / 10).clamp(SECOND * policy.first_wait_seconds, cooldown))
            }
            Outcome::Permanent(_) if !self.tenant.is_operator() && (was_cooling || !report.mostly_healthy) => {
                policy.permanent_cooldown_seconds.map(|seconds| SECOND * seconds)
            }
            _ => None,
        }
    }

    /// For a failure that `health` has already counted.
    fn disabling_after_failure(&self, report: &Report, policy: &Policy) -> Option<DisabledReason> {
        let disables_at_once = policy.permanent_cooldown_seconds.is_none();
        let has_failed_too_often = policy.disable_after.is_some_and(|most| self.health.failures >= most);
        match report.outcome {
            Outcome::Permanent(ErrorCode::BlockedDestination) if disables_at_once => {
                Some(DisabledReason::UnsafeDestination)
            }
            Outcome::Permanent(_) if disables_at_once => Some(DisabledReason::ConsecutiveFailures),
            _ => has_failed_too_often.then_some(DisabledReason::ConsecutiveFailures),
        }
    }

    /// Opens an incident, unless one is unresolved.
    pub fn open_incident(&mut self, cause: Option<ErrorCode>, now: Timestamp, random: u64) -> Option<Notice> {
        if self.unresolved_incident().is_some() {
            return None;
        }
        self.note_trouble(!self.routing.is_active(), now);
        let id = IncidentId::new(now, random);
        let remind_at = now + DAY;
        self.incident = Some(Incident { id, status: IncidentStatus::Open, cause, remind_at, resolved_at: None });
        self.timer.ring_by(remind_at);
        Some(Notice::Opened)
    }

    pub fn next_reminder(&self) -> Option<Timestamp> {
        let open = self.incident.as_ref().filter(|incident| incident.status == IncidentStatus::Open)?;
        self.routing.attached.then_some(open.remind_at)
    }

    /// One reminder, however many days were missed.
    pub fn remind(&mut self, now: Timestamp) -> Option<Notice> {
        let due = self.next_reminder().filter(|due| *due <= now)?;
        let days_late = (now.since(due).as_secs() / DAY.as_secs()) as u32;
        self.incident.as_mut()?.remind_at = due + DAY * (days_late + 1);
        Some(Notice::Reminder)
    }
}
