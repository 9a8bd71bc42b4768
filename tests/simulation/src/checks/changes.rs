//! The layer's events are the differences between its versions, each once and in the versions' order.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use watchpost_service::jobs::JobStatus;
use watchpost_store::HISTORY_LIFETIME;

use super::{Check, ensure};
use crate::api::Api;
use crate::layer::{CHANGES, LAYER, Zone, Zones};
use crate::memory::OPERATOR_KEY;
use crate::notes::{Notes, Published};
use crate::world::World;

struct Difference {
    id: &'static str,
    before: Option<Zone>,
    after: Option<Zone>,
}

/// In order of id.
fn differences(old: &Zones, new: &Zones) -> Vec<Difference> {
    let ids: BTreeSet<_> = old.keys().chain(new.keys()).copied().collect();
    let all = ids.into_iter().map(|id| Difference { id, before: old.get(id).copied(), after: new.get(id).copied() });
    all.filter(|difference| difference.before != difference.after).collect()
}

impl Difference {
    fn kind(&self) -> &'static str {
        match (self.before, self.after) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        }
    }

    fn data(&self) -> Value {
        let side = |zone: Option<Zone>| zone.map(|zone| json!({"size": zone.size as f64, "use": "a"}));
        json!({"change": self.kind(), "record_id": self.id, "before": side(self.before), "after": side(self.after)})
    }

    fn places(&self) -> BTreeSet<&'static str> {
        self.before.iter().chain(&self.after).filter_map(|zone| zone.place).collect()
    }
}

/// `Value` tells 1 from 1.0.
fn with_floats(mut data: Value) -> Value {
    for pointer in ["/before/size", "/after/size"] {
        if let Some(size) = data.pointer_mut(pointer) {
            *size = json!(size.as_f64());
        }
    }
    data
}

/// Also notes each event as published, with its old and new place, so that the checks of routing take it in.
pub(super) fn events_are_the_differences(notes: &mut Notes) -> Check {
    let mut events = notes.own_events.iter().filter(|event| event.event_type == CHANGES);
    let mut situations = Vec::new();
    for number in 1..notes.layer.len() {
        let expected = differences(&notes.layer[number - 1].zones, &notes.layer[number].zones);
        let mut found: Vec<_> = events.by_ref().take(expected.len()).collect();
        found.sort_by_cached_key(|event| event.data["record_id"].as_str());
        ensure!(found.len() == expected.len(), "version {number} has {} of {} changes", found.len(), expected.len());
        situations.extend((expected.len() >= 100).then_some("crowded bucket"));
        for (event, difference) in found.into_iter().zip(expected) {
            let (data, wanted) = (event.data.clone(), difference.data());
            ensure!(with_floats(data.clone()) == wanted, "version {number} published {data} in place of {wanted}");
            let topics = Vec::from_iter(difference.places());
            let earlier = number.checked_sub(2).and_then(|number| notes.layer[number].zones.get(difference.id));
            situations.extend(earlier.filter(|zone| Some(**zone) == difference.after).map(|_| "change back"));
            situations.extend((topics.len() == 2).then_some("moved record"));
            situations.extend((difference.after.is_none()).then_some("removed record"));
            let published =
                Published { data, tenant: None, topics, urgent: true, version: None, tag: None, data_lifetime: None };
            notes.published.insert(event.id.clone(), published);
        }
    }
    let extra: Vec<_> = events.collect();
    ensure!(extra.is_empty(), "events that no difference explains: {extra:?}");
    situations.into_iter().for_each(|situation| notes.count(situation));
    Ok(())
}

pub(super) async fn jobs_show_the_counts(world: &Arc<World>) -> Check {
    let versions = world.notes.lock().layer.clone();
    let mut api = Api::new(world, OPERATOR_KEY);
    for (number, version) in versions.iter().enumerate() {
        let Ok(job) = api.try_call(async |s, c| s.get_job(c, version.job.as_str()).await).await else {
            let is_old = version.asked_at + HISTORY_LIFETIME < world.now() + 2 * world.weather.skew;
            ensure!(is_old, "the job of version {number} is missing");
            continue;
        };
        // The baseline is held against itself.
        let differences = differences(&versions[number.saturating_sub(1)].zones, &version.zones);
        let count = |kind| differences.iter().filter(|difference| difference.kind() == kind).count();
        let [added, changed, removed] = ["added", "changed", "removed"].map(count);
        let expected = json!({"added": added, "changed": changed, "removed": removed,
            "unchanged": version.zones.len() - added - changed, "baseline": number == 0});
        let agrees = job.status == JobStatus::Done && json!(job.changes) == expected;
        ensure!(agrees, "version {number} has {expected}, against {job:?}");
    }
    Ok(())
}

/// Rows are named after the time that their version was begun. By a fast clock, an abandoned one may have been begun
/// after the current one, and could then still be activated.
pub(super) fn only_current_records_are_kept(world: &World) -> Check {
    let table = world.table.0.lock();
    let snapshots = format!("snap#{LAYER}");
    let Some(current) = table.items.keys().rfind(|key| key.partition == snapshots) else { return Ok(()) };
    for kind in ["seg", "blk", "ids"] {
        let prefix = format!("{kind}#{LAYER}#");
        let oldest = table.items.keys().find_map(|key| key.partition.strip_prefix(&prefix));
        let is_current = oldest.is_some_and(|oldest| oldest.starts_with(&current.sort));
        ensure!(is_current, "the oldest {kind} rows are of {oldest:?}, and the current version is {}", current.sort);
    }
    Ok(())
}
