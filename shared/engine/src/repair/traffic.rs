//! Counting the traffic from the rows that repair has read.

use std::collections::BTreeMap;

use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{EndpointKind, EventId, Mode};
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::Item;
use watchpost_store::records::traffic::{JobTraffic, TrafficCounts};
use watchpost_store::{Result, Store, Stored};

/// The live events of one page.
pub struct PageTraffic(BTreeMap<EventId, TrafficCounts>);

impl PageTraffic {
    /// Takes the events with their stream sources. Nothing is known of their deliveries yet.
    pub fn of<'a>(events: impl Iterator<Item = (&'a EventId, &'a str)>) -> Self {
        let unknown = TrafficCounts { events: 1, is_approximate: true, ..TrafficCounts::default() };
        let live = events.filter(|(_, source)| source.ends_with(Mode::Live.as_str()));
        Self(live.map(|(id, _)| (id.clone(), unknown)).collect())
    }

    pub fn set_deliveries(&mut self, event: &EventId, deliveries: Option<TrafficCounts>) {
        if let (Some(counts), Some(deliveries)) = (self.0.get_mut(event), deliveries) {
            *counts = TrafficCounts { events: 1, ..deliveries };
        }
    }

    /// The events as far as the page was checked.
    pub fn up_to(self, last: Option<&str>) -> Vec<(EventId, TrafficCounts)> {
        self.0.into_iter().take_while(|(id, _)| last.is_none_or(|last| id.as_str() <= last)).collect()
    }
}

pub fn status_of(delivery: &Item) -> Option<Status> {
    Some(Stored::<Delivery>::of(delivery).ok()?.status())
}

/// Of the rows that a job made, only those for watches: repair finds the others by routing their event again.
pub async fn count_for_watches(store: &Store, rows: &[Item]) -> Result<()> {
    let is_for_a_watch = |row: &&Item| {
        keys::kind_of(&row.key) == Some(Kind::Delivery) && EndpointKind::of(&row.key.sort) == EndpointKind::Watch
    };
    let mut traffic = JobTraffic::default();
    for delivery in store.readable::<Delivery>(rows.iter().filter(is_for_a_watch)) {
        if delivery.tenant.mode == Mode::Live {
            traffic.count_delivery(delivery.id.created_at(), delivery.status());
        }
    }
    traffic.save(store).await
}
