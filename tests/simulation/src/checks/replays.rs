//! A replay queues each event that it may take once, and no other.

use std::collections::BTreeSet;
use std::sync::Arc;

use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{EndpointKind, EventId};
use watchpost_service::jobs::JobStatus;
use watchpost_store::keys;

use super::routing::wants;
use super::{Check, Evidence, ensure};
use crate::api::Api;
use crate::notes::{Notes, Published, Replay, Span};
use crate::operator::Tenant;
use crate::world::World;

impl Notes {
    pub(super) fn replay_of(&self, delivery: &Delivery) -> Option<&Replay> {
        let rows = &self.made_with[delivery.id.as_str()];
        let mark = |replay: &Replay| keys::dedupe(&["replay", replay.job.as_str(), delivery.event.id.as_str()]);
        self.replays.iter().find(|replay| replay.endpoint == delivery.endpoint && rows.contains(&mark(replay)))
    }

    fn made_by<'a>(&self, replay: &Replay, deliveries: impl Iterator<Item = &'a Delivery>) -> Vec<&'a EventId> {
        let is_its = |delivery: &&Delivery| self.replay_of(delivery).is_some_and(|other| other.job == replay.job);
        deliveries.filter(is_its).map(|delivery| &delivery.event.id).collect()
    }
}

pub(super) async fn jobs_show_the_counts(world: &Arc<World>, tenants: &[Tenant], deliveries: &[Delivery]) -> Check {
    let count = world.notes.lock().replays.len();
    for position in 0..count {
        let (id, tenant, made, was_last) = {
            let notes = world.notes.lock();
            let replay = &notes.replays[position];
            let made = notes.made_by(replay, deliveries.iter()).len() as u64;
            (replay.job.clone(), notes.endpoints[&replay.endpoint].0, made, replay.was_last)
        };
        let mut api = Api::new(world, &tenants[tenant].key);
        // It may have expired since.
        let Ok(job) = api.try_call(async |service, caller| service.get_job(caller, id.as_str()).await).await else {
            continue;
        };
        ensure!(matches!(job.status, JobStatus::Done), "a replay never ended: {job:?}");
        // It does not count its second look, a page that a deletion interrupts, or the loser of two runs at once.
        ensure!(
            job.queued == made || job.queued < made && !was_last,
            "a replay made {made} deliveries, against {job:?}"
        );
        ensure!(job.skipped == job.skipped_by_reason.values().sum::<u64>(), "a skip has no reason: {job:?}");
    }
    Ok(())
}

impl Evidence<'_> {
    /// A recovery may replace a delivery that a replay has made.
    pub(super) fn descends_from_a_replay(&self, delivery: &Delivery) -> bool {
        let is_later = delivery.id.created_at() != delivery.event.id.created_at();
        let is_sibling =
            |other: &&&Delivery| other.endpoint == delivery.endpoint && other.event.id == delivery.event.id;
        is_later && self.deliveries.values().filter(is_sibling).any(|other| self.notes.replay_of(other).is_some())
    }

    pub(super) fn could_be_replayed(&self, delivery: &Delivery, event: &Published) -> Check {
        let wanted = self.setups_at_creation(delivery).any(|setup| wants(setup, event));
        ensure!(wanted, "a replay of what the endpoint does not want");
        let mut then = self.setups(&delivery.endpoint).during(self.around(delivery.event.id.created_at()));
        let matched = then.any(|setup| event.topics.iter().any(|topic| setup.topics.contains(topic)));
        ensure!(matched || delivery.id.kind() == EndpointKind::Subscription, "a replay of history to a watch");
        Ok(())
    }

    pub(super) fn queued_its_events(&self, replay: &Replay) -> Check {
        let made = self.notes.made_by(replay, self.deliveries.values().copied());
        let queued = BTreeSet::from_iter(made.iter().copied());
        ensure!(queued.len() == made.len(), "one job queued an event twice");
        let period = replay.since..=replay.asked.to + self.skew;
        let is_selected = |id: &EventId| match replay.events.is_empty() {
            true => period.contains(&id.created_at()),
            false => replay.events.contains(id),
        };
        for id in &queued {
            ensure!(is_selected(id), "{id} was not asked for");
            let was_erased = self.notes.erasures.get(*id).is_some_and(|call| call.to < replay.asked.from);
            ensure!(!was_erased, "{id} had been erased");
        }
        let owed = self.notes.published.iter().filter(|(id, event)| is_selected(id) && self.owes(replay, id, event));
        let left_out = Vec::from_iter(owed.map(|(id, _)| id).filter(|id| !queued.contains(id)));
        ensure!(left_out.is_empty(), "{left_out:?} were left out");
        Ok(())
    }

    /// Only a replay that nothing disturbed is held to be complete.
    fn owes(&self, replay: &Replay, id: &EventId, event: &Published) -> bool {
        let (endpoint, accepted) = (&replay.endpoint, self.around(id.created_at()));
        let setups = self.setups(endpoint);
        // A watch must have had, ever since, the very items that matched.
        let still_matches = || {
            let mut ever_since = setups.during(Span { to: replay.asked.to, ..accepted });
            ever_since.all(|setup| setup.topics == setups.latest().topics && wants(setup, event))
        };
        replay.was_last
            && self.is_addressed_to(event, endpoint)
            && wants(setups.latest(), event)
            && event.version.is_none()
            && !self.notes.may_be_gone(id, self.ended_at)
            && !self.suspensions(endpoint, accepted).any(|suspended| suspended)
            && (endpoint.kind() == EndpointKind::Subscription || still_matches())
    }
}
