//! Each event reached the endpoints that it was meant for when it was accepted, once, and no others.

use std::collections::{BTreeMap, BTreeSet};

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, RETRY_WINDOW, Status};
use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::{DAY, Timestamp};

use super::{Check, Evidence, ensure};
use crate::api::text;
use crate::customers::ALERTS;
use crate::notes::{Arrival, Published, Setup, Span};

pub(super) fn wants(setup: &Setup, event: &Published) -> bool {
    setup.attached
        && event.topics.iter().any(|topic| setup.topics.contains(topic))
        && (event.urgent || !setup.only_urgent)
}

/// A price alert's crossing and version.
pub(super) fn alert_of(arrival: &Arrival) -> (String, u32) {
    let data = &arrival.request.json()["data"];
    (text(&data["crossing_id"]), text(&data["source"]["version"]).parse().expect("versions are numbered"))
}

impl Evidence<'_> {
    pub(super) fn is_addressed_to(&self, event: &Published, id: &EndpointId) -> bool {
        event.tenant.map_or(self.tenant(id).is_live, |tenant| tenant == self.notes.endpoints[id].0)
    }

    pub(super) fn was_meant(&self, delivery: &Delivery) -> Check {
        let (id, carried, accepted) =
            (&delivery.endpoint, &delivery.event, self.around(delivery.event.id.created_at()));
        ensure!(self.notes.endpoints.contains_key(id), "a delivery to an endpoint that nobody was told of");
        if carried.is_test {
            return Ok(());
        }
        let Some(event) = self.notes.published.get(&carried.id) else {
            let is_built_in = carried.event_type == ALERTS || carried.event_type.starts_with("incident.");
            ensure!(is_built_in, "a delivery of an event that was accepted twice");
            ensure!(self.setups(id).latest().topics.contains(ALERTS), "a notice to an endpoint that did not ask");
            return Ok(());
        };
        let is_recovered = delivery.id.created_at() != carried.id.created_at();
        let takes = |setup: &Setup| wants(setup, event) && (is_recovered || !setup.paused);
        ensure!(self.is_addressed_to(event, id), "a delivery across workspaces or modes");
        ensure!(!self.suspensions(id, accepted).all(|suspended| suspended), "a delivery from a suspension");
        if self.descends_from_a_replay(delivery) {
            return self.could_be_replayed(delivery, event);
        }
        ensure!(self.setups(id).during(accepted).any(takes), "a delivery that the endpoint did not want then");
        let was_disabled = self.notes.conditions[id].during(accepted).all(|condition| condition.disabled);
        ensure!(is_recovered || !was_disabled, "a delivery from while the endpoint was disabled");
        Ok(())
    }

    pub(super) fn got_its_events(&self, id: &EndpointId) -> Check {
        let mut by_event = BTreeMap::<_, Vec<&Delivery>>::new();
        for delivery in self.deliveries.values().filter(|delivery| delivery.endpoint == *id) {
            by_event.entry(&delivery.event.id).or_default().push(delivery);
        }
        let stands =
            |delivery: &&&Delivery| !delivery.replaced && delivery.last_error != Some(ErrorCode::EndpointChanged);
        for (event, deliveries) in &by_event {
            let replayed = deliveries.iter().filter(|delivery| self.notes.replay_of(delivery).is_some()).count();
            ensure!(deliveries.iter().filter(stands).count() <= 1 + replayed, "{event} was queued twice");
        }
        for (event_id, event) in self.notes.published.iter().filter(|(_, event)| self.is_addressed_to(event, id)) {
            let (accepted, deliveries) = (self.around(event_id.created_at()), by_event.get(event_id));
            let wanted_in = |span| self.setups(id).during(span).all(|setup| wants(setup, event));
            let is_erased = self.notes.may_be_gone(event_id, self.ended_at);
            if is_erased || !wanted_in(accepted) || self.suspensions(id, accepted).any(|suspended| suspended) {
                continue;
            }
            ensure!(deliveries.is_some() || !self.was_surely_active(id, accepted), "{event_id} was lost");
            // A watch recovers an event only while it has an item that matched, and those may have been replaced.
            let ever_since = Span { to: Timestamp::MAX, ..accepted };
            let keeps_items = self.setups(id).during(ever_since).all(|s| s.topics == self.setups(id).latest().topics);
            let recovered_at = self.notes.fully_recovered.get(id);
            if recovered_at.is_some_and(|at| at.since(accepted.from) < RETRY_WINDOW - DAY)
                && wanted_in(ever_since)
                && keeps_items
                && event.version.is_none()
            {
                let generation = self.notes.generations[id];
                let is_stranded = |d: &Delivery| d.status() == Status::Failed && d.generation != generation;
                let is_recovered = deliveries.is_some_and(|all| all.iter().any(|d| stands(&d) && !is_stranded(d)));
                ensure!(is_recovered, "{event_id} was not recovered");
            }
        }
        Ok(())
    }

    /// Only a fall below the target makes a crossing, and a price that stays there is not kept from the listener.
    pub(super) fn alerts_follow_prices(&self) -> Check {
        let versions: Vec<_> = self.notes.versions.0.iter().map(|(_, version)| version).collect();
        let is_alert = |delivery: &&&Delivery| delivery.event.crossing.is_some() && self.version_of(delivery).is_some();
        let alerts: Vec<_> = self.deliveries.values().filter(is_alert).collect();
        let crossings: BTreeSet<_> = alerts.iter().map(|alert| &alert.event.crossing).collect();
        let falls = versions.windows(2).filter(|pair| !pair[0].is_cheap && pair[1].is_cheap).count();
        ensure!(crossings.len() <= falls, "{} crossings for {falls} falls of the price", crossings.len());
        let ties: BTreeSet<_> = alerts.iter().filter_map(|alert| Some(alert.event.source.as_ref()?.begun_at)).collect();
        ensure!(ties.len() == alerts.len(), "one version fired twice");
        for arrival in alerts.iter().filter_map(|alert| self.arrivals.get(alert.id.as_str())).flatten() {
            ensure!(versions[alert_of(arrival).1 as usize].is_cheap, "an alert for a price at the target");
        }
        let last = self.notes.versions.latest();
        let lasts = self.ended_at < last.expires_at;
        let reached = |alert: &&&Delivery| {
            let acknowledged =
                self.arrivals.get(alert.id.as_str()).is_some_and(|all| all.iter().any(|a| a.succeeded()));
            acknowledged || alert.status() == Status::Failed && self.version_of(alert) == Some(last.number)
        };
        ensure!(
            !(last.is_cheap && lasts && self.never_lapsed()) || alerts.iter().any(reached),
            "an alert was swallowed"
        );
        Ok(())
    }
}
