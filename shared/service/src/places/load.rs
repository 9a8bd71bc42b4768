//! Loading outlines. The request writes them, and a job then files the watch items that they concern.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::JobId;
use watchpost_domain::json::at_most;
use watchpost_domain::limits::{MAX_PLACES, REPAIR_GRACE};
use watchpost_domain::matching::{Bounds, GminaInput, Place, Shape};
use watchpost_domain::time::HOUR;
use watchpost_domain::{Invalid, text};
use watchpost_store::ports::Key;
use watchpost_store::records::cursors::PlaceFiling;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::place::{MAX_OUTLINES_IN_A_ROW, NewOutline, PlaceRow, save_outlines};
use watchpost_store::tasks::{compute_in_bulk, concurrently};
use watchpost_store::{Row, Seen, Store, Stored, keys};

use crate::command::{Change, command};
use crate::jobs::{QueuedJob, add_job};
use crate::{Answer, Caller, Error, Result, Service};

const WRITES_AT_ONCE: usize = 250;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPlaces {
    #[schema(min_items = 1, max_items = 1000)]
    #[serde(deserialize_with = "at_most::<MAX_PLACES, _, _>")]
    pub places: Vec<NewPlace>,
}

/// Has exactly one of `parcel_id` and `gmina_teryt`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPlace {
    pub parcel_id: Option<String>,
    #[schema(value_type = Option<String>)]
    pub gmina_teryt: Option<GminaInput>,
    /// A GeoJSON Polygon or MultiPolygon in WGS 84, of up to 100,000 vertices.
    #[schema(value_type = Object)]
    pub geometry: Box<RawValue>,
    pub name: Option<String>,
}

type ByRow = BTreeMap<Key, Vec<NewOutline>>;

impl NewPlace {
    fn read(&self, coverage: &Bounds) -> Result<NewOutline, Invalid> {
        let place = Place::from_json(self.parcel_id.as_deref(), self.gmina_teryt.as_ref())?;
        let name = text::optional_line("name", self.name.as_deref())?;
        let shape = Shape::parse_outline(self.geometry.get(), coverage).map_err(|invalid| invalid.at("geometry"))?;
        Ok(NewOutline::new(place, name, &shape))
    }
}

fn read_all(inputs: &[NewPlace], coverage: &Bounds) -> Result<ByRow, Invalid> {
    if inputs.is_empty() {
        return Err(Invalid::field("places", format!("give 1 to {MAX_PLACES} a call")));
    }
    let mut rows = ByRow::new();
    for (position, input) in inputs.iter().enumerate() {
        let at = |invalid: Invalid| invalid.at(format!("places[{position}]"));
        let outline = input.read(coverage).map_err(at)?;
        let row = rows.entry(keys::place(&outline.place)).or_default();
        match row.iter().find(|earlier| outline.place.replaces(&earlier.place)) {
            None => row.push(outline),
            Some(earlier) if earlier.is_equal_to(&outline) => {}
            Some(_) => {
                let reason = format!("{} is given twice; join its parts into one MultiPolygon", outline.place);
                return Err(at(Invalid::request(reason)));
            }
        }
    }
    Ok(rows)
}

impl Service {
    pub async fn load_places(&self, caller: &Caller, input: NewPlaces) -> Result<Answer<QueuedJob>> {
        caller.operator(Scope::Publish)?;
        let store = &self.store;
        let inputs = Arc::new(input.places);
        let change = || async {
            let coverage = store.settings().await?.coverage;
            let bytes = inputs.iter().map(|place| place.geometry.get().len()).sum();
            let inputs = inputs.clone();
            let rows = compute_in_bulk(bytes, move || read_all(&inputs, &coverage)).await?;
            let (places, stand_by) = save_changed(store, &rows).await?;
            let mut tx = store.tx();
            stand_by.into_iter().for_each(|job| tx.delete(job, Seen::ANYTHING));
            let queued = add_job(store, &mut tx, store.new_id(JobId::new), caller, Scope::Publish, filing_of(places));
            Ok(Change::new(tx, queued))
        };
        command(store, caller, change).await
    }
}

fn filing_of(places: Vec<Place>) -> Work {
    Work::FilePlaces(PlaceFiling { places, ..PlaceFiling::default() })
}

/// The outlines of one row that differ from those it has.
struct Update<'a> {
    key: &'a Key,
    before: Option<Stored<PlaceRow>>,
    changed: Vec<&'a NewOutline>,
}

/// Returns the places that a job must see to, and the key of one that would if this request died.
async fn save_changed(store: &Store, rows: &ByRow) -> Result<(Vec<Place>, Option<Key>)> {
    let stored = store.load_many::<PlaceRow>(&Vec::from_iter(rows.keys().cloned())).await?;
    let mut places = Vec::new();
    let mut updates = Vec::new();
    for ((key, outlines), before) in rows.iter().zip(stored) {
        let is_new = |outline: &&NewOutline| !before.as_ref().is_some_and(|row| outline.is_stored_in(row));
        let changed: Vec<_> = outlines.iter().filter(is_new).collect();
        // This may repeat a request whose job has yet to run, and the caller will wait only for ours.
        let is_recent = before.as_ref().is_some_and(|row| store.now() < row.since + HOUR);
        if is_recent || !changed.is_empty() {
            places.push(outlines[0].place.clone());
        }
        if changed.len() + before.iter().flat_map(|row| row.kept_beside(&changed)).count() > MAX_OUTLINES_IN_A_ROW {
            let reason = format!("{} is on more than {MAX_OUTLINES_IN_A_ROW} map sheets", outlines[0].place);
            return Err(Error::invalid_field("places", reason));
        }
        if !changed.is_empty() {
            updates.push(Update { key, before, changed });
        }
    }
    if updates.is_empty() {
        return Ok((places, None));
    }

    store.check_room()?;
    let name = format!("places#{}", store.new_id(JobId::new));
    let stand_by = Job::new(name, filing_of(places.clone()), store.now() + REPAIR_GRACE);
    store.put(&stand_by, Seen::ABSENT).await?;
    let saves = updates.iter().map(|it| save_outlines(store, it.key, it.before.as_ref(), &it.changed));
    store.bulk_step(updates.len(), concurrently(WRITES_AT_ONCE, saves)).await.into_iter().collect::<Result<(), _>>()?;
    Ok((places, Some(stand_by.key())))
}
