//! What everyone did and saw. A change happened at some moment between its request and its answer, so the notes can
//! say only what may have been in force at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;
use watchpost_domain::attempt::Reply;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::{EMAIL_REQUESTED, SOURCE_EXPIRED, WORKSPACE_RESUMED, WORKSPACE_SUSPENDED};
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, JobId};
use watchpost_domain::profile::Profile;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Item, Key, Write};
use watchpost_store::records::event::Event;
use watchpost_store::records::event_data::Data;

use crate::customers::ALERTS;
use crate::layer::{Activated, CHANGES};
use crate::market::{MarketNotes, PRICE_CHANGES, PRODUCT};
use crate::received::Received;
use crate::receivers::Mood;
use crate::world::row;

/// An erasure alone counts on a bound to how outdated a read can be. This is the time that DynamoDB calls usual.
pub const REPLICA_LAG: Duration = Duration::from_secs(1);
const MOST_WRITES: u64 = 100_000;
static TRACE: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("SIMULATION_TRACE").ok());

/// How often each fault struck and each situation arose.
pub type Tally = BTreeMap<&'static str, u64>;

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub from: Timestamp,
    pub to: Timestamp,
}

/// Values in the order that they were set, each with the span in which that happened. The first is the default.
#[derive(Clone, Debug)]
pub struct Timeline<T>(pub Vec<(Span, T)>);

impl<T: Default> Default for Timeline<T> {
    fn default() -> Self {
        Self(vec![(Span { from: Timestamp::EPOCH, to: Timestamp::EPOCH }, T::default())])
    }
}

impl<T: Clone> Timeline<T> {
    pub fn latest(&self) -> &T {
        &self.0[self.0.len() - 1].1
    }

    pub fn change(&mut self, during: Span, change: impl FnOnce(&mut T)) {
        let mut value = self.latest().clone();
        change(&mut value);
        self.0.push((during, value));
    }

    /// Each value that may have been in force at some moment of the span.
    pub fn during(&self, span: Span) -> impl Iterator<Item = &T> {
        let possible = move |at: &usize| {
            self.0[*at].0.from <= span.to && self.0.get(at + 1).is_none_or(|(next, _)| span.from <= next.to)
        };
        (0..self.0.len()).filter(possible).map(|at| &self.0[at].1)
    }
}

/// An endpoint as its owner has set it.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub profile: Profile,
    pub attached: bool,
    pub url: String,
    pub secret: String,
    pub paused: bool,
    /// The types of a subscription, or the places of a watch.
    pub topics: BTreeSet<&'static str>,
    pub only_urgent: bool,
    pub rate_limit: Option<u32>,
    /// How many changes have cancelled its queue, and how many of those were deletions.
    pub cancellations: u32,
    pub deletions: u32,
}

/// What failures have done to an endpoint, as its row says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    pub disabled: bool,
    pub cooldown_until: Option<Timestamp>,
}

#[derive(Clone, Debug, Default)]
pub struct Standing {
    pub expired: bool,
    pub over_watch_limit: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Version {
    pub number: u32,
    pub is_cheap: bool,
    pub expires_at: Timestamp,
}

#[derive(Debug)]
pub struct Published {
    pub data: Value,
    /// `None` for a feed event, which is live and goes to every workspace's watches.
    pub tenant: Option<usize>,
    pub topics: Vec<&'static str>,
    pub urgent: bool,
    pub version: Option<u32>,
    pub tag: Option<&'static str>,
    /// How long its data is kept, if a message has asked for less than the deployment's time.
    pub data_lifetime: Option<Duration>,
}

#[derive(Debug)]
pub struct Replay {
    pub job: JobId,
    pub endpoint: EndpointId,
    /// The events that it names. With none, it takes those accepted from `since` on.
    pub events: BTreeSet<EventId>,
    pub since: Timestamp,
    pub asked: Span,
    /// Whether all was calm, and nothing changed afterwards.
    pub was_last: bool,
}

/// A change, an alert, or a notice to the operator. Nobody was given its id, so it is noted as it is written.
#[derive(Debug)]
pub struct OwnEvent {
    pub id: EventId,
    pub event_type: String,
    pub data: Value,
}

#[derive(Debug)]
pub struct Arrival {
    pub delivery: String,
    pub endpoint: String,
    pub url: String,
    pub request: Received,
    /// When the handler that sent it began. Whatever was answered before that binds the attempt.
    pub invoked_at: Timestamp,
    /// Whether its sender had claimed the delivery.
    pub was_claimed: bool,
    pub at: Timestamp,
    pub answered_at: Timestamp,
    pub reply: Reply,
}

#[derive(Default)]
pub struct Notes {
    /// With the position of its tenant.
    pub endpoints: BTreeMap<EndpointId, (usize, Timeline<Setup>)>,
    pub conditions: BTreeMap<EndpointId, Timeline<Condition>>,
    /// By their descriptions.
    pub described: BTreeMap<String, EndpointId>,
    pub newest_delivery: BTreeMap<(EndpointId, EventId), DeliveryId>,
    pub generations: BTreeMap<EndpointId, u32>,
    pub standings: BTreeMap<&'static str, Timeline<Standing>>,
    pub versions: Timeline<Version>,
    pub market: MarketNotes,
    /// When each crossing's mark for an endpoint was first written.
    pub acknowledgements: BTreeMap<Key, Timestamp>,
    /// When each delivery was last written.
    pub written_at: BTreeMap<DeliveryId, Timestamp>,
    pub published: BTreeMap<EventId, Published>,
    /// Oldest first.
    pub layer: Vec<Activated>,
    /// In the order of their commits, which skewed clocks cannot upset.
    pub own_events: Vec<OwnEvent>,
    /// The endpoints whose owners asked for everything to be recovered, once all was calm, and when.
    pub fully_recovered: BTreeMap<EndpointId, Timestamp>,
    pub replays: Vec<Replay>,
    /// By the sort key of each delivery: the rows of its first commit, which tell whether a replay made it.
    pub made_with: BTreeMap<String, Vec<Key>>,
    /// The calls that erased payloads.
    pub erasures: BTreeMap<EventId, Span>,
    pub moods: BTreeMap<String, Mood>,
    pub arrivals: Vec<Arrival>,
    /// By the sort key of their row: how many wake-ups for its creation left a queue with no sign of being repeats.
    pub first_wake_ups: BTreeMap<String, usize>,
    /// The last write of a delivery or of a change, which more work may follow.
    pub last_activity: Timestamp,
    pub fingerprint: u64,
    pub tally: Tally,
}

impl Notes {
    pub fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    /// Whether its data may have been erased, or have expired, by then.
    pub fn may_be_gone(&self, id: &EventId, by: Timestamp) -> bool {
        let lifetime = self.published.get(id).and_then(|event| event.data_lifetime);
        self.erasures.get(id).is_some_and(|call| call.from <= by)
            || lifetime.is_some_and(|it| id.created_at() + it <= by)
    }

    pub fn has_long_been_erased(&self, row: &Key, now: Timestamp) -> bool {
        let erasure = EventId::parse(&row.sort).and_then(|id| self.erasures.get(&id));
        erasure.is_some_and(|call| call.to + REPLICA_LAG < now)
    }

    pub fn see_commit(&mut self, writes: &[Write]) {
        for key in writes.iter().map(Write::key).filter(|key| key.partition.starts_with("d#")) {
            self.made_with.entry(key.sort.clone()).or_insert_with(|| writes.iter().map(Write::key).cloned().collect());
        }
    }

    pub fn see_write(&mut self, item: &Item, now: Timestamp) {
        self.count("write");
        assert!(self.tally["write"] < MOST_WRITES, "the work never ends: {:?} at {now}", item.key);
        let mut hasher = DefaultHasher::new();
        (self.fingerprint, now, &item.key, &item.body).hash(&mut hasher);
        self.fingerprint = hasher.finish();
        let decoded: Box<dyn Debug> = match item.key.partition.split('#').next() {
            Some("d") => {
                self.last_activity = now;
                let delivery: Delivery = row(item);
                self.written_at.insert(delivery.id.clone(), now);
                let pair = (delivery.endpoint.clone(), delivery.event.id.clone());
                let newest = self.newest_delivery.entry(pair).or_insert_with(|| delivery.id.clone());
                *newest = delivery.id.clone().max(newest.clone());
                delivery.in_line_at.inspect(|_| self.count("wait for a turn"));
                Box::new(delivery)
            }
            Some("sub" | "hook") => {
                let endpoint = row(item);
                self.see_endpoint(&endpoint, now);
                Box::new(endpoint)
            }
            Some("job") if item.key.partition.starts_with("job#queued#") => {
                self.count("queue check");
                Box::new(&item.key)
            }
            Some("ack") => {
                self.acknowledgements.entry(item.key.clone()).or_insert(now);
                Box::new(&item.key)
            }
            Some("ev") => {
                self.see_event(row(item), now);
                Box::new(&item.key)
            }
            _ => Box::new(&item.key),
        };
        if TRACE.as_ref().is_some_and(|text| item.key.partition.contains(text) || item.key.sort.contains(text)) {
            println!("{now} {decoded:?}");
        }
    }

    fn see_event(&mut self, Event { id, event_type, data, .. }: Event, now: Timestamp) {
        let Data::Inline(data) = data else { return self.count("event with staged data") };
        if data.is_empty() {
            return self.count("voided event");
        }
        let noted =
            [CHANGES, PRICE_CHANGES, ALERTS, WORKSPACE_SUSPENDED, WORKSPACE_RESUMED, SOURCE_EXPIRED, EMAIL_REQUESTED];
        let Some(name) = noted.into_iter().find(|name| *name == event_type) else { return };
        self.count(name);
        if name == CHANGES {
            self.last_activity = now;
        }
        let data: Value = serde_json::from_slice(&data).expect("data is JSON");
        // After a long downtime an event is written again, to be kept longer.
        let is_trigger = name == ALERTS && data["canonical_product_id"] == PRODUCT;
        if is_trigger && self.market.triggers.insert(id.clone(), data.clone()).is_some() {
            return;
        }
        self.own_events.push(OwnEvent { id, event_type, data });
    }

    fn see_endpoint(&mut self, endpoint: &Endpoint, now: Timestamp) {
        self.generations.insert(endpoint.id.clone(), endpoint.routing.generation);
        self.described.extend(endpoint.description.clone().map(|text| (text, endpoint.id.clone())));
        let timeline = self.conditions.entry(endpoint.id.clone()).or_default();
        let disabled = endpoint.routing.disabled.is_some();
        let cooldown_until = endpoint.health.cooldown_until;
        let from = if disabled == timeline.latest().disabled { now } else { now.min(endpoint.routing_since) };
        if *timeline.latest() != (Condition { disabled, cooldown_until }) {
            timeline.0.push((Span { from, to: now }, Condition { disabled, cooldown_until }));
            self.count(if disabled { "disabling" } else { "change of cooldown" });
        }
    }
}
