//! A producer who loads versions of a layer of records: in several calls, with corrections, and often in haste.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde_json::json;
use watchpost_domain::ids::JobId;
use watchpost_domain::time::{DAY, Timestamp};
use watchpost_service::parse_json;
use watchpost_store::records::segment::{bucket_of, id_hash};

use crate::api::{Api, input};
use crate::memory::OPERATOR_KEY;
use crate::operator::{PLACES, subject_for};
use crate::world::World;

pub const LAYER: &str = "zones";
pub const CHANGES: &str = "zone.changed";
/// Few ids and few sizes, so that records often come back as they once were.
const IDS: [&str; 5] = ["a", "b", "c", "d", "e"];
const SIZES: usize = 2;

/// More records in one bucket than one step publishes. A call with all of them is still too small to be handed to
/// another thread, whose timing no seed decides.
static CROWD: LazyLock<Vec<String>> = LazyLock::new(|| {
    (0..).map(|number| format!("crowd{number}")).filter(|id| bucket_of(&id_hash(id)) == 3).take(100).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zone {
    pub size: usize,
    /// `None` is one that nobody watches.
    pub place: Option<&'static str>,
}

pub type Zones = BTreeMap<&'static str, Zone>;

/// A version that became current.
#[derive(Clone)]
pub struct Activated {
    pub zones: Zones,
    pub job: JobId,
    pub asked_at: Timestamp,
}

pub async fn load_versions(world: &Arc<World>) {
    let mut zones = Zones::new();
    let versions = world.pick(&[0, 0, 0, 0, 0, 3, 3, 5]);
    let crowded_version = world.chance(0.15).then(|| 1 + world.below(2));
    for number in 0..versions {
        if world.chance(0.4) {
            world.pause(4).await;
        }
        if world.chance(0.2) {
            world.notes.lock().count("abandoned version");
            load(world, &format!("abandoned{number}"), &[("stray", any_zone(world)), ("a", any_zone(world))]).await;
        }
        edit(world, &mut zones);
        if crowded_version == Some(number) {
            zones.extend(CROWD.iter().map(|id| (id.as_str(), Zone { size: 0, place: None })));
        }
        load_in_parts(world, &number.to_string(), &zones).await;
        activate(world, &number.to_string(), &zones).await;
    }
}

fn any_zone(world: &World) -> Zone {
    Zone { size: world.below(SIZES), place: PLACES.get(world.below(PLACES.len() + 2)).copied() }
}

/// Adds, resizes, moves and removes. A version cannot be empty, so the first id stays.
fn edit(world: &World, zones: &mut Zones) {
    for id in IDS {
        match (zones.get_mut(id), world.below(8)) {
            (None, draw) if draw < 4 || id == IDS[0] => drop(zones.insert(id, any_zone(world))),
            (Some(zone), 0 | 1) => zone.size = (zone.size + 1) % SIZES,
            (Some(zone), 2) => zone.place = any_zone(world).place,
            (Some(_), 3) if id != IDS[0] => drop(zones.remove(id)),
            _ => {}
        }
    }
}

async fn load_in_parts(world: &Arc<World>, version: &str, zones: &Zones) {
    let records: Vec<_> = zones.iter().map(|(id, zone)| (*id, *zone)).collect();
    if world.chance(0.3) {
        world.notes.lock().count("replaced record");
        let (id, zone) = world.pick(&records);
        load(world, version, &[(id, Zone { size: SIZES, ..zone })]).await;
        // Calls are ordered by the clocks of those who take them, and these must agree that it came first.
        world.outwait_skew().await;
    }
    for part in records.chunks(records.len().div_ceil(1 + world.below(3))) {
        load(world, version, part).await;
    }
}

/// Each call reaches another process, with another clock.
async fn load(world: &Arc<World>, version: &str, records: &[(&str, Zone)]) {
    let records: Vec<_> = records.iter().map(|(id, zone)| spell(world, id, zone)).collect();
    let body = format!(r#"{{"records":[{}]}}"#, records.join(","));
    let records = || parse_json(body.as_bytes()).expect("the records are well formed");
    Api::new(world, OPERATOR_KEY).call(async |s, c| s.load_records(c, LAYER, version, records()).await).await;
}

/// In one of two ways that are equal as JSON.
fn spell(world: &World, id: &str, Zone { size, place }: &Zone) -> String {
    let subject = subject_for(place.as_slice());
    if world.chance(0.7) {
        format!(r#"{{"id":"{id}","subject":{subject},"data":{{"size":{size},"use":"a"}}}}"#)
    } else {
        format!(r#"{{"id":"{id}","subject":{subject:#},"data":{{ "use": "\u0061", "size": {size}.0 }}}}"#)
    }
}

async fn activate(world: &Arc<World>, version: &str, zones: &Zones) {
    let mut api = Api::new(world, OPERATOR_KEY);
    // Later than any downtime ends.
    let body = json!({"type": CHANGES, "expires_at": world.now() + 90 * DAY, "expected_count": zones.len()});
    let job = api.call(async |s, c| s.activate_version(c, LAYER, version, &input(body.clone())).await).await;
    let is_hasty = world.unpublished_versions() > 1;
    let mut notes = world.notes.lock();
    if is_hasty {
        notes.count("hasty version");
    }
    notes.layer.push(Activated { zones: zones.clone(), job: job.value.job_id, asked_at: api.last_call.from });
}
