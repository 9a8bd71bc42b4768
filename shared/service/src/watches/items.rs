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
use watchpost_store::records::event_type::{EventType, all_event_types};
use watchpost_store::records::watch::WatchItem;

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
    let types = all_event_types(store).await?;
    let coverage = store.settings().await?.coverage;
    let mut items = Vec::new();
    for (position, input) in inputs.iter().enumerate() {
        let item = check_item(store.new_id(ItemId::new), input, &types, &coverage);
        items.push(item.map_err(|invalid| invalid.at(format!("{field}[{position}]")))?);
        if input.polygon.is_some() {
            tokio::task::yield_now().await;
        }
    }
    Ok(items)
}

fn check_item(id: ItemId, input: &ItemInput, known: &[EventType], coverage: &Bounds) -> Result<NewItem, Invalid> {
    let mut polygon = None;
    let selector = match (&input.parcel_id, &input.gmina_teryt, &input.polygon, &input.key) {
        (Some(id), None, None, None) => Selector::Parcel(Parcel::parse(id).map_err(|e| e.at("parcel_id"))?),
        (None, Some(code), None, None) => Selector::Gmina(Gmina::from_json(code).map_err(|e| e.at("gmina_teryt"))?),
        (None, None, Some(json), None) => {
            let shape = Shape::parse_area(json.get(), coverage).map_err(|e| e.at("polygon"))?;
            polygon = Some(shape.area_as_geojson());
            Selector::Area(shape.bounds())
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

/// Returns them trimmed, sorted and without repeats.
fn check_types(names: &[String], known: &[EventType]) -> Result<Vec<String>, Invalid> {
    if names.is_empty() {
        return Err(Invalid::request("give at least one, or leave it out for all"));
    }
    let mut checked = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        let event_type = known.iter().find(|known| known.name == name).ok_or_else(|| unknown_type(name))?;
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
