//! The metrics that are read at each scrape from where they are kept.

use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use watchpost_domain::time::Timestamp;
use watchpost_embedded::Workers;
use watchpost_service::Service;
use watchpost_service::health::HealthView;
use watchpost_store::Store;
use watchpost_store::records::delivery::deliveries_given_up;

use super::Label;

pub fn add_process(registry: &mut Registry, service: &Service, store: &Store, workers: &Workers) {
    let help = "Events that publishers were answered for";
    registry.register("events_accepted", help, ConstCounter::new(service.events_accepted()));
    let help = "Deliveries that ended as failed";
    registry.register("deliveries_given_up", help, ConstCounter::new(deliveries_given_up(store)));

    let depths = Family::<[Label; 2], Gauge>::default();
    for (queue, counts) in workers.queue_depths() {
        for (state, count) in ["ready", "in_flight", "delayed"].into_iter().zip(counts) {
            depths.get_or_create(&[("queue", queue), ("state", state)]).set(count as i64);
        }
    }
    registry.register("queue_messages", "Events and alarms in the stream, and wake-ups in the queues", depths);
    registry.register("store_bytes", "The store's size on disk", ConstGauge::new(workers.table.disk_bytes()));
    let help = "How far the service's time is ahead of the machine's";
    registry.register("clock_ahead_seconds", help, ConstGauge::new(workers.clock.drift_seconds()));
}

/// Ages are as they were at the survey, since what it saw may have been sent by now.
pub fn add_health(registry: &mut Registry, health: &HealthView, now: Timestamp) {
    let Some(measured_at) = health.measured_at else { return };
    let age = |since: Option<Timestamp>| since.map_or(0, |since| measured_at.since(since).as_secs());
    let HealthView { waiting, unattempted, .. } = health;

    let counts = by_state([("waiting", waiting.count), ("unattempted", unattempted.count)]);
    registry.register("backlog_deliveries", "Deliveries that wait for their endpoint, or for us", counts);
    let ages = by_state([("waiting", age(waiting.oldest_at)), ("unattempted", age(unattempted.oldest_at))]);
    registry.register("backlog_oldest_age_seconds", "The age of the oldest of them", ages);
    let help = "How late the most overdue retry or job is";
    registry.register("overdue_seconds", help, ConstGauge::new(age(health.overdue_since)));
    registry.register("open_incidents", "Endpoints that are failing", ConstGauge::new(health.incidents.count));
    let sources = by_state([("expiring", health.expiring_sources), ("expired", health.expired_sources)]);
    registry.register("late_sources", "Sources that are due for a new version", sources);
    let help = "Time since the backlog, the incidents and the sources were counted";
    registry.register("health_age_seconds", help, ConstGauge::new(now.since(measured_at).as_secs()));
}

fn by_state(values: [(&'static str, u64); 2]) -> Family<[Label; 1], Gauge> {
    let family = Family::<_, Gauge>::default();
    for (state, value) in values {
        family.get_or_create(&[("state", state)]).set(value as i64);
    }
    family
}
