//! An endpoint: a URL with a secret, what it takes, and whether anything may be sent to it now.

mod health;
mod sealed;
mod speed;
mod svix;
mod timer;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::health::{Failure, Health, Incident, IncidentStatus, Notice, Probe, Report};
pub use self::sealed::SealedField;
pub use self::speed::SLOW_ATTEMPT;
pub use self::timer::EndpointTimer;
use crate::attempt::ErrorCode;
use crate::delivery::{Addressee, Delivery};
use crate::event_type::pattern_matches;
use crate::extras::Extras;
use crate::ids::{EndpointId, RotationId, Tenant};
use crate::limits::LEASE;
use crate::metadata::Metadata;
use crate::profile::Profile;
use crate::stored::Sealed;
use crate::time::{HOUR, INSTANT, Timestamp};

/// How long a probe may wait in a queue past its lease. A later one means that we were down, and is chosen again once
/// the backlog has got its time back: if it failed first, the backlog would look overdue through the receiver.
const PROBE_GRACE: Duration = HOUR;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EndpointStatus)]
pub enum Status {
    Active,
    Paused,
    Disabled,
    Suspended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DisabledReason {
    ConsecutiveFailures,
    UnsafeDestination,
}

crate::json::display_as_serialized!(Status, DisabledReason);

/// All that decides which events an endpoint gets. Its earlier values are kept for a late fan-out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routing {
    /// Rises with each change that cancels the pending deliveries.
    pub generation: u32,
    /// False once deleted, and for a watch until it is given a webhook.
    pub attached: bool,
    pub paused: bool,
    pub disabled: Option<DisabledReason>,
    pub events: Vec<String>,
    pub filter: Option<String>,
    /// A release that knows no profiles cannot read this, and so sends a `svix` endpoint nothing in the wrong form.
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<RoutingExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoutingExtras {
    pub profile: Profile,
    /// If it has any, it gets only the events that share one.
    pub channels: Vec<String>,
}

impl Routing {
    pub fn is_active(&self) -> bool {
        !self.paused && self.disabled.is_none()
    }

    /// Whether one of its names or wildcards takes in this type.
    pub fn names(&self, event_type: &str) -> bool {
        // A message may have the name of one of our notices, which a `svix` endpoint never gets.
        let takes_all = |pattern: &str| pattern == "*" && self.extras.profile == Profile::Svix;
        self.events.iter().any(|pattern| takes_all(pattern) || pattern_matches(pattern, event_type))
    }

    pub fn listens_to(&self, channels: &[String]) -> bool {
        self.extras.channels.is_empty() || self.extras.channels.iter().any(|own| channels.contains(own))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rotation {
    pub id: RotationId,
    pub secret: Sealed,
    pub expires_at: Timestamp,
}

/// The secret that a rotation has replaced. It signs beside the new one until it expires.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreviousSecret {
    pub secret: Sealed,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint {
    pub tenant: Tenant,
    pub id: EndpointId,
    pub url: String,
    pub description: Option<String>,
    pub secret: Option<Sealed>,
    pub rotation: Option<Rotation>,
    pub headers: Option<Sealed>,
    pub header_names: Vec<String>,
    pub rate_limit: Option<u32>,
    pub routing: Routing,
    pub routing_since: Timestamp,
    /// Deliveries of this generation or older were cancelled by a deletion and not by a change.
    pub deleted_generation: u32,
    /// When the subscription or the watch itself was deleted.
    pub retired_at: Option<Timestamp>,
    /// When its latest trouble began, or the oldest event that this kept from it was accepted.
    pub missed_since: Option<Timestamp>,
    pub last_test_at: Option<Timestamp>,
    /// Rises each time its owner enables it or a test succeeds, which makes every pending delivery due.
    pub resume_count: u32,
    pub health: Health,
    pub incident: Option<Incident>,
    pub timer: EndpointTimer,
    /// Since when it has been known to answer slowly. It only chooses a queue, and is stored after the other fields.
    #[serde(skip)]
    pub slow_since: Option<Timestamp>,
    /// Stored after the other fields too, so a release that would not end the overlap drops it instead.
    #[serde(skip)]
    pub previous_secret: Option<PreviousSecret>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<EndpointExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EndpointExtras {
    pub metadata: Metadata,
    /// Whether the start of each failed attempt's reply is kept.
    pub keep_replies: bool,
    // Only a `svix` endpoint has the rest.
    /// Its owner's name for it.
    pub uid: Option<String>,
    /// Its id on the Svix server that it was copied from.
    pub imported_id: Option<String>,
    /// A number that Svix's API stores and shows.
    pub version: Option<u16>,
    /// Without it, `rate_limit` is its application's.
    pub own_rate_limit: Option<u16>,
    pub updated_at: Option<Timestamp>,
    /// What its rotations have replaced, the oldest first.
    pub earlier_secrets: Vec<PreviousSecret>,
    /// The `user:password` of its URL, as it was written there.
    pub credentials: Option<Sealed>,
    /// Its last few, each with when it was replaced, so that an attempt shows where it went.
    pub earlier_urls: Vec<(Timestamp, String)>,
    /// When the first round ran out since its last success.
    pub exhausted_since: Option<Timestamp>,
    /// Why an import left it paused.
    pub paused_reason: Option<String>,
    /// An import's own note of what it last copied, with hashes of its secrets.
    pub import_note: Option<Sealed>,
}

/// Whether deliveries may go out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Open,
    /// Paused, disabled or suspended.
    Inactive,
    /// In a cooldown, or waiting for the result of its probe.
    Cooling,
    /// The cooldown is over and no probe is out.
    WantsProbe,
}

impl Endpoint {
    /// An endpoint with no URL yet.
    pub fn new(tenant: Tenant, id: EndpointId) -> Self {
        Self {
            tenant,
            routing_since: id.created_at(),
            id,
            url: String::new(),
            description: None,
            secret: None,
            rotation: None,
            headers: None,
            header_names: Vec::new(),
            rate_limit: None,
            routing: Routing::default(),
            deleted_generation: 0,
            retired_at: None,
            missed_since: None,
            last_test_at: None,
            resume_count: 0,
            health: Health::default(),
            incident: None,
            timer: EndpointTimer::default(),
            slow_since: None,
            previous_secret: None,
            extras: Extras::default(),
        }
    }

    pub fn profile(&self) -> Profile {
        self.routing.extras.profile
    }

    /// For a delivery that is made for it as it is now.
    pub fn addressee(&self) -> Addressee {
        let generation = self.routing.generation;
        Addressee { tenant: self.tenant.clone(), endpoint: self.id.clone(), generation, profile: self.profile() }
    }

    pub fn status(&self, suspended: bool) -> Status {
        match self.routing {
            _ if suspended => Status::Suspended,
            Routing { paused: true, .. } => Status::Paused,
            Routing { disabled: Some(_), .. } => Status::Disabled,
            _ => Status::Active,
        }
    }

    pub fn gate(&self, suspended: bool, now: Timestamp) -> Gate {
        let probing = self.health.probe.as_ref().is_some_and(|probe| now < probe.until);
        match self.health.cooldown_until {
            _ if self.status(suspended) != Status::Active => Gate::Inactive,
            None => Gate::Open,
            Some(until) if now < until || probing => Gate::Cooling,
            Some(_) => Gate::WantsProbe,
        }
    }

    /// When its unresolved incident opened.
    pub fn failing_since(&self) -> Option<Timestamp> {
        self.unresolved_incident().map(|incident| incident.id.created_at())
    }

    /// Whether the cooldown is over and this delivery has been chosen as its probe.
    pub fn is_probed_by(&self, delivery: &Delivery, now: Timestamp) -> bool {
        let is_chosen = |probe: &Probe| probe.delivery == delivery.id && now < probe.until + PROBE_GRACE;
        self.health.cooldown_until.is_some_and(|until| until <= now)
            && self.health.probe.as_ref().is_some_and(is_chosen)
    }

    /// Why the endpoint no longer wants this delivery.
    pub fn cancels(&self, delivery: &Delivery) -> Option<ErrorCode> {
        if delivery.generation <= self.deleted_generation {
            Some(ErrorCode::EndpointDeleted)
        } else {
            (delivery.generation != self.routing.generation).then_some(ErrorCode::EndpointChanged)
        }
    }

    /// Changes the routing from `now` on. Every change of routing goes through here.
    fn reroute(&mut self, now: Timestamp, change: impl FnOnce(&mut Routing)) {
        let before = self.routing.clone();
        change(&mut self.routing);
        if self.routing != before {
            self.routing_since = now.max(self.routing_since + INSTANT);
        }
        if before.is_active() && !self.routing.is_active() {
            self.note_trouble(self.unresolved_incident().is_some(), now);
        }
    }

    /// A pause, a disabling and an incident that overlap are one trouble.
    fn note_trouble(&mut self, is_under_way: bool, now: Timestamp) {
        if !is_under_way || self.missed_since.is_none() {
            self.missed_since = Some(now);
        }
    }

    /// False if its latest change of routing cannot have ended a pause or a disabling.
    pub fn may_have_resumed(&self) -> bool {
        self.missed_since.is_some_and(|since| since <= self.routing_since || self.resume_count > 0)
    }

    /// Whether its owner has just revived it or given it a new URL, while a trouble was under way.
    pub fn is_mended_since(&self, before: &Self) -> bool {
        let was_in_trouble =
            before.routing.attached && (!before.routing.is_active() || before.failing_since().is_some());
        was_in_trouble && (self.resume_count, &self.url) != (before.resume_count, &before.url)
    }

    /// Moves `missed_since` back to an undelivered event, so that a recovery from then takes it in.
    pub fn note_undelivered(&mut self, accepted_at: Timestamp) {
        self.missed_since = self.missed_since.map(|since| since.min(accepted_at));
    }

    /// A change of routing that was decided earlier takes effect only when it is written.
    pub fn date_routing_from(&mut self, before: &Self, now: Timestamp) {
        if self.routing_since != before.routing_since {
            self.routing_since = self.routing_since.max(now);
        }
    }

    fn cancel_pending(&mut self, now: Timestamp) {
        // A brand-new endpoint has no deliveries to tidy.
        if self.routing.generation > 0 {
            self.timer.tidy_at(now);
        }
        self.health.probe = None;
        self.reroute(now, |routing| routing.generation += 1);
    }

    /// Points it at a URL with a clean record. In the native profile that cancels what was queued for the last.
    pub fn attach(&mut self, url: String, now: Timestamp) {
        if self.routing.attached && self.profile() == Profile::Svix {
            return self.move_with_queue(url, now);
        }
        self.url = url;
        self.cancel_pending(now);
        self.reroute(now, |routing| (routing.attached, routing.disabled) = (true, None));
        self.health.reset();
    }

    /// `events` is sorted, so the same choice in another order changes nothing.
    pub fn choose(&mut self, events: Vec<String>, filter: Option<String>, now: Timestamp) {
        if (&events, &filter) != (&self.routing.events, &self.routing.filter) {
            self.reroute(now, |routing| (routing.events, routing.filter) = (events, filter));
            if self.profile() == Profile::Native {
                self.cancel_pending(now);
            }
        }
    }

    pub fn pause(&mut self, now: Timestamp) {
        self.reroute(now, |routing| routing.paused = true);
    }

    /// Resumes and revives it, and makes every pending delivery due.
    pub fn enable(&mut self, now: Timestamp) {
        self.reroute(now, |routing| (routing.paused, routing.disabled) = (false, None));
        self.health.reset();
        self.extras.exhausted_since = None;
        self.extras.paused_reason = None;
        self.make_backlog_due(now);
    }

    /// Those waiting in line under the old limit ask for a turn again, now and after the senders that read it have ended.
    pub fn limit_rate(&mut self, per_second: Option<u32>, now: Timestamp) {
        if std::mem::replace(&mut self.rate_limit, per_second).is_some_and(|old| Some(old) != per_second) {
            self.timer.next_sweep_at = Some(now + LEASE);
            self.timer.sweep_at(now);
        }
    }

    fn make_backlog_due(&mut self, now: Timestamp) {
        self.resume_count += 1;
        self.timer.sweep_at(now);
    }

    /// Takes away its URL and secrets, and cancels its pending deliveries.
    pub fn detach(&mut self, now: Timestamp) {
        self.deleted_generation = self.routing.generation;
        self.cancel_pending(now);
        self.reroute(now, |routing| (routing.attached, routing.disabled, routing.filter) = (false, None, None));
        self.health.reset();
        self.url.clear();
        self.header_names.clear();
        self.secret = None;
        self.rotation = None;
        self.previous_secret = None;
        self.headers = None;
        self.rate_limit = None;
        // Its past attempts go on showing this id.
        *self.extras = EndpointExtras { imported_id: self.extras.imported_id.take(), ..EndpointExtras::default() };
    }

    /// Marks a detached endpoint as gone for good.
    pub fn retire(&mut self) {
        self.retired_at = Some(self.routing_since);
        self.description = None;
    }

    pub fn pending_rotation(&self, now: Timestamp) -> Option<&Rotation> {
        self.rotation.as_ref().filter(|rotation| now < rotation.expires_at)
    }

    /// The replaced secrets that still sign.
    pub fn overlapping_secrets(&self, now: Timestamp) -> impl Iterator<Item = &PreviousSecret> {
        self.previous_secret
            .iter()
            .chain(&self.extras.earlier_secrets)
            .filter(move |previous| now < previous.expires_at)
    }
}

#[cfg(test)]
mod tests;
