//! Checking new watch items. One that could never match is refused, since a silent watch is the worst.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::ItemId;
use watchpost_domain::json::optional_at_most;
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::{Bounds, Gmina, GminaInput, Parcel, Place, Selector, Shape, check_key};
use watchpost_domain::{Invalid, text};
use watchpost_store::Store;
use watchpost_store::records::place::load_places;
use watchpost_store::records::watch::WatchItem;
use watchpost_store::tasks::compute;

use super::reach::Reach;
use crate::events::{TypeSummary, check_is_published, unknown_type};
use crate::{Caller, Error, Result, Service};

const MAX_TYPES: usize = 200;

/// Has exactly one of `parcel_id`, `gmina_teryt`, `polygon` and `key`.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewWatchItem)]
pub struct ItemInput {
    /// Feed types; all of them if left out.
    #[serde(default, deserialize_with = "optional_at_most::<MAX_TYPES, _, _>")]
    pub types: Option<Vec<String>>,
    pub parcel_id: Option<String>,
    /// A municipality code of six or seven digits.
    #[schema(value_type = Option<String>)]
    pub gmina_teryt: Option<GminaInput>,
    /// GeoJSON in WGS 84.
    #[schema(value_type = Option<Object>)]
    pub polygon: Option<Box<RawValue>>,
    pub key: Option<String>,
    /// Your own words for it, which a delivery's `matched` repeats.
    pub label: Option<String>,
}

/// An item that has passed every check, with its polygon as GeoJSON.
pub struct NewItem {
    pub item: WatchItem,
    pub polygon: Option<String>,
}

pub fn check_count(field: &str, count: usize) -> Result<()> {
    if (1..=MAX_WATCH_ITEMS).contains(&count) {
        return Ok(());
    }
    Err(Error::invalid_field(field, format!("a watch has 1 to {MAX_WATCH_ITEMS} items, and this would have {count}")))
}

impl Service {
    /// Every item that would be refused, with its position. It stores nothing.
    pub async fn check_watch_items(&self, caller: &Caller, inputs: &[ItemInput]) -> Result<Vec<(usize, Invalid)>> {
        caller.customer(Scope::WatchesWrite)?;
        let checked = check_each(&self.store, inputs).await?.into_iter().enumerate();
        Ok(checked.filter_map(|(position, item)| Some((position, item.err()?))).collect())
    }
}

pub async fn check_items(store: &Store, field: &str, inputs: &[ItemInput]) -> Result<Vec<NewItem>> {
    if inputs.is_empty() {
        return Ok(Vec::new());
    }
    check_count(field, inputs.len())?;
    let checked = check_each(store, inputs).await?.into_iter().enumerate();
    checked.map(|(position, item)| item.map_err(|invalid| invalid.at(format!("{field}[{position}]")).into())).collect()
}

async fn check_each(store: &Store, inputs: &[ItemInput]) -> Result<Vec<Result<NewItem, Invalid>>> {
    let reach = Reach::load(store).await?;
    let coverage = store.settings().await?.coverage;
    let mut items = Vec::new();
    for input in inputs {
        let area = match &input.polygon {
            Some(json) => Some(read_area(json.get().to_owned(), coverage).await),
            None => None,
        };
        items.push(read_item(store.new_id(ItemId::new), input, area, &reach.types));
    }

    let places = items.iter().flatten().filter_map(|new| new.item.selector.place());
    let places: Vec<_> = places.filter(|place| reach.directory.may_have(place)).collect();
    let rows = load_places(store, &places).await?;
    let outlined = places.into_iter().zip(rows).filter(|(place, row)| row.extent_of(place).is_some());
    let outlined: BTreeSet<_> = outlined.map(|(place, _)| place).collect();
    let check = |new: NewItem| {
        let has_outline = new.item.selector.place().is_some_and(|place| outlined.contains(&place));
        check_reach(&reach, &new.item, has_outline).map(|()| new)
    };
    Ok(items.into_iter().map(|item| item.and_then(check)).collect())
}

fn check_reach(reach: &Reach, item: &WatchItem, has_outline: bool) -> Result<(), Invalid> {
    if let Some(place) = item.selector.place().filter(|_| reach.is_unknown(&item.selector, has_outline)) {
        let (field, reason) = match place {
            Place::Parcel(_) => {
                ("parcel_id", "parcels; check the id, which changes when a parcel is divided or merged")
            }
            Place::Gmina(gmina) if gmina.city().is_some() => {
                ("gmina_teryt", "municipalities; watch its city, or an area")
            }
            Place::Gmina(_) => ("gmina_teryt", "municipalities; check the code"),
        };
        return Err(Invalid::new("unknown_place", format!("{place} is not among the known {reason}")).at(field));
    }
    let reach = reach.of(item, has_outline);
    if reach.is_nil() || (item.types.is_some() && !reach.unreached.is_empty()) {
        let reason = format!(
            "the events of {} carry nothing that this selector could match; see their subject_fields, \
             and leave them out or use another selector",
            reach.unreached[..reach.unreached.len().min(10)].join(", ")
        );
        return Err(Invalid::new("selector_not_supplied", reason));
    }
    Ok(())
}

/// A polygon that has passed its checks.
struct Area {
    bounds: Bounds,
    geojson: String,
}

async fn read_area(json: String, coverage: Bounds) -> Result<Area, Invalid> {
    let area_of = |shape: Shape| Area { bounds: shape.bounds(), geojson: shape.area_as_geojson() };
    compute(json.len(), move || Shape::parse_area(&json, &coverage).map(area_of)).await
}

fn read_item(
    id: ItemId,
    input: &ItemInput,
    area: Option<Result<Area, Invalid>>,
    known: &[TypeSummary],
) -> Result<NewItem, Invalid> {
    let mut polygon = None;
    let selector = match (&input.parcel_id, &input.gmina_teryt, area, &input.key) {
        (Some(id), None, None, None) => Selector::Parcel(Parcel::parse(id).map_err(|e| e.at("parcel_id"))?),
        (None, Some(code), None, None) => Selector::Gmina(Gmina::from_json(code).map_err(|e| e.at("gmina_teryt"))?),
        (None, None, Some(area), None) => {
            let Area { bounds, geojson } = area.map_err(|e| e.at("polygon"))?;
            polygon = Some(geojson);
            Selector::Area(bounds)
        }
        (None, None, None, Some(key)) => Selector::Key(check_key(key).map_err(|e| e.at("key"))?),
        _ => return Err(Invalid::request("give exactly one of parcel_id, gmina_teryt, polygon and key")),
    };
    let types = input.types.as_ref().map(|names| check_types(names, known)).transpose().map_err(|e| e.at("types"))?;
    let mut item = WatchItem { id, types, selector, extras: Default::default() };
    item.extras.label = text::optional_line("label", input.label.as_deref())?;
    Ok(NewItem { item, polygon })
}

/// Returns them trimmed, sorted and without repeats. `known` is in order of name.
fn check_types(names: &[String], known: &[TypeSummary]) -> Result<Vec<String>, Invalid> {
    if names.is_empty() {
        return Err(Invalid::request("give at least one, or leave it out for all"));
    }
    let mut checked = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        let position = known.binary_search_by(|known| known.name.as_str().cmp(name));
        let event_type = &known[position.map_err(|_| unknown_type(name))?];
        if event_type.audience != Audience::Feed {
            return Err(Invalid::request(format!("{name} is a workspace type; subscribe to it at /v1/webhooks")));
        }
        check_is_published(event_type)?;
        checked.push(name.to_owned());
    }
    checked.sort();
    checked.dedup();
    Ok(checked)
}
