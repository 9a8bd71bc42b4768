//! The contract, held against a finished run. Each check gives the service the benefit of any doubt about timing.

mod attempts;
mod changes;
mod crossings;
mod endings;
mod erasures;
mod event_log;
mod health;
mod notices;
mod replays;
mod reports;
mod routing;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{EndpointId, EndpointKind};
use watchpost_domain::profile::Profile;
use watchpost_domain::time::Timestamp;

use super::notes::{Arrival, Notes, Setup, Span, Timeline};
use super::operator::{Operator, Tenant};
use super::world::World;

/// What a check has found wrong.
type Check = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($why:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($why)+));
        }
    };
}
use ensure;

struct Evidence<'a> {
    notes: &'a Notes,
    tenants: &'a [Tenant],
    deliveries: BTreeMap<&'a str, &'a Delivery>,
    /// By delivery, oldest first.
    arrivals: BTreeMap<&'a str, Vec<&'a Arrival>>,
    /// How far apart two clocks may be.
    skew: Duration,
    ended_at: Timestamp,
}

pub async fn all(world: &Arc<World>, operator: &Operator) -> Vec<String> {
    let (deliveries, mut checks) = (world.deliveries(), Vec::new());
    for (position, tenant) in operator.tenants.iter().enumerate() {
        checks.push(reports::lists_and_metrics_agree(world, (position, tenant), &deliveries).await);
        checks.push(event_log::lists_what_was_published(world, (position, tenant)).await);
    }
    checks.push(erasures::left_no_data(world).await);
    checks.push(replays::jobs_show_the_counts(world, &operator.tenants, &deliveries).await);
    checks.push(health::incidents_are_listed(world).await);
    checks.push(changes::jobs_show_the_counts(world).await);
    checks.push(changes::only_current_records_are_kept(world));
    let ended_at = world.now();
    let mut notes = world.notes.lock();
    checks.push(changes::events_are_the_differences(&mut notes));
    deliveries.iter().flat_map(endings::situations).for_each(|situation| notes.count(situation));
    let replayed = deliveries.iter().filter(|delivery| notes.replay_of(delivery).is_some()).count();
    (0..replayed).for_each(|_| notes.count("replayed"));
    let mut evidence = Evidence {
        notes: &notes,
        tenants: &operator.tenants,
        deliveries: deliveries.iter().map(|delivery| (delivery.id.as_str(), delivery)).collect(),
        arrivals: BTreeMap::new(),
        skew: 2 * world.weather.skew,
        ended_at,
    };
    notes.arrivals.iter().for_each(|arrival| evidence.arrivals.entry(arrival.delivery()).or_default().push(arrival));
    for delivery in &deliveries {
        let check = evidence.was_meant(delivery).and(evidence.ended_as_allowed(delivery));
        checks.push(check.map_err(|why| format!("{why}: {delivery:?}")));
    }
    for arrival in &notes.arrivals {
        let check = evidence.was_allowed(arrival).and(evidence.came_before_any_erasure(arrival));
        checks.push(check.map_err(|why| format!("{why}: {} at {}", arrival.delivery(), arrival.at)));
    }
    for id in notes.endpoints.keys() {
        let check = evidence.got_its_events(id).and(evidence.had_one_probe(id)).and(evidence.kept_its_limit(id));
        checks.push(check.map_err(|why| format!("{why}, for {id}")));
    }
    for replay in &notes.replays {
        checks.push(evidence.queued_its_events(replay).map_err(|why| format!("{why}, for {replay:?}")));
    }
    checks.extend([
        evidence.alerts_follow_prices(),
        evidence.watchlists_follow_the_shops(),
        evidence.last_crossings_arrived(),
        evidence.no_crossing_was_told_again(),
        evidence.price_changes_are_the_differences(),
    ]);
    checks.extend(notes.standings.keys().map(|workspace| evidence.suspensions_were_announced(workspace)));
    checks.push(evidence.expiries_were_announced());
    checks.into_iter().filter_map(Result::err).collect()
}

impl Arrival {
    fn delivery(&self) -> &str {
        &self.delivery
    }

    fn is_to(&self, endpoint: &EndpointId) -> bool {
        self.endpoint == endpoint.as_str()
    }

    /// Its attempt started at some moment in this.
    fn start(&self) -> Span {
        Span { from: self.invoked_at, to: self.at }
    }

    fn succeeded(&self) -> bool {
        self.reply.http_status().is_some_and(|status| status < 300)
    }
}

impl Evidence<'_> {
    /// The true times that a time on some process's clock may stand for on another's.
    fn around(&self, time: Timestamp) -> Span {
        Span { from: time - self.skew, to: time + self.skew }
    }

    fn setups(&self, id: &EndpointId) -> &Timeline<Setup> {
        &self.notes.endpoints[id].1
    }

    fn is_svix(&self, id: &EndpointId) -> bool {
        self.setups(id).latest().profile == Profile::Svix
    }

    fn tenant(&self, id: &EndpointId) -> &Tenant {
        &self.tenants[self.notes.endpoints[id].0]
    }

    /// Whether it was suspended, for each standing that may have been in force.
    fn suspensions(&self, id: &EndpointId, span: Span) -> impl Iterator<Item = bool> {
        let is_watch = id.kind() == EndpointKind::Watch;
        let standings = self.notes.standings[self.tenant(id).workspace].during(span);
        standings.map(move |standing| standing.expired || is_watch && standing.over_watch_limit)
    }

    /// Whether it was neither paused, disabled, suspended nor deleted at any moment of the span.
    fn was_surely_active(&self, id: &EndpointId, span: Span) -> bool {
        self.setups(id).during(span).all(|setup| setup.attached && !setup.paused)
            && self.notes.conditions[id].during(span).all(|condition| !condition.disabled)
            && !self.suspensions(id, span).any(|suspended| suspended)
    }

    /// The setups that a delivery may have been made under. A job or a test reads the endpoint a while earlier.
    fn setups_at_creation(&self, delivery: &Delivery) -> impl Iterator<Item = &Setup> {
        let mut span = self.around(delivery.id.created_at());
        if delivery.id.created_at() != delivery.event.id.created_at() {
            span.from = span.from - watchpost_domain::limits::HANDLER_TIMEOUT;
        }
        self.setups(&delivery.endpoint).during(span).filter(|setup| setup.attached)
    }

    /// The number of the version of the source `shop` that a delivery is tied to.
    fn version_of(&self, delivery: &Delivery) -> Option<u32> {
        let tie = delivery.event.source.as_ref().filter(|tie| tie.source == "shop")?;
        let earlier = |(activation, _): &&(Span, _)| activation.to + self.skew < tie.begun_at;
        let published = self.notes.published.get(&delivery.event.id).and_then(|event| event.version);
        let alert = || self.arrivals.get(delivery.id.as_str()).map(|arrivals| routing::alert_of(arrivals[0]).1);
        published.or_else(alert).or(Some(self.notes.versions.0.iter().filter(earlier).count() as u32))
    }
}
