//! Checking new watch items. One that could never match is refused, since a silent watch is the worst.

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::ItemId;
use watchpost_domain::json::optional_at_most;
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::{Bounds, Gmina, GminaInput, Parcel, Selector, Shape, check_key};
use watchpost_store::Store;
use watchpost_store::records::event_type::{EventType, event_types_after};
use watchpost_store::records::watch::WatchItem;
use watchpost_store::tasks::compute;

use crate::events::{check_has_producer, unknown_type};
use crate::{Error, Result};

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

pub async fn check_items(store: &Store, field: &str, inputs: &[ItemInput]) -> Result<Vec<NewItem>> {
    if inputs.is_empty() {
        return Ok(Vec::new());
    }
    check_count(field, inputs.len())?;
    let types = event_types_after(store, "", usize::MAX).await?;
    let coverage = store.settings().await?.coverage;
    let mut items = Vec::new();
    for (position, input) in inputs.iter().enumerate() {
        let area = match &input.polygon {
            Some(json) => Some(read_area(json.get().to_owned(), coverage).await),
            None => None,
        };
        let item = check_item(store.new_id(ItemId::new), input, area, &types);
        items.push(item.map_err(|invalid| invalid.at(format!("{field}[{position}]")))?);
    }
    Ok(items)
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

fn check_item(
    id: ItemId,
    input: &ItemInput,
    area: Option<Result<Area, Invalid>>,
    known: &[EventType],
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
    let item = WatchItem { id, types, selector, extras: Default::default() };

    let is_watched = |event_type: &&EventType| {
        event_type.audience == Audience::Feed && event_type.has_producer && item.takes(&event_type.name)
    };
    let watched: Vec<_> = known.iter().filter(is_watched).collect();
    let can_match = watched.iter().any(|event_type| item.selector.is_supplied_by(&event_type.subject_fields));
    if !watched.is_empty() && !can_match {
        let reason = "the events of its types carry nothing that this selector could match; see their subject_fields";
        return Err(Invalid::new("selector_not_supplied", reason));
    }
    Ok(NewItem { item, polygon })
}

/// Returns them trimmed, sorted and without repeats. `known` is in order of name.
fn check_types(names: &[String], known: &[EventType]) -> Result<Vec<String>, Invalid> {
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
        check_has_producer(event_type)?;
        checked.push(name.to_owned());
    }
    checked.sort();
    checked.dedup();
    Ok(checked)
}
