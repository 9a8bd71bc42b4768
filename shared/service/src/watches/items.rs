//! Watch items on their way in and out. One that could never match is refused, since a silent watch is the worst.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::ItemId;
use watchpost_domain::json::optional_at_most;
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::{Bounds, Gmina, GminaInput, Parcel, Selector, Shape, check_key};

use super::Item;
use crate::events::{EventType, unknown_type};
use crate::{Error, Result, Service};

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

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = WatchItem)]
pub struct ItemView {
    pub id: ItemId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub types: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parcel_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gmina_teryt: Option<String>,
    /// A GeoJSON Polygon or MultiPolygon. Past 2 MiB of them in one watch, only `bbox` is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub polygon: Option<Box<RawValue>>,
    /// A polygon's `[west, south, east, north]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bbox: Option<Bounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

impl Item {
    /// Its id and, unless it is a polygon, its selector: what a delivery's `matched` shows.
    pub(super) fn brief_view(&self) -> ItemView {
        let mut view = ItemView {
            id: self.id.clone(),
            types: None,
            parcel_id: None,
            gmina_teryt: None,
            polygon: None,
            bbox: None,
            key: None,
        };
        match &self.selector {
            Selector::Parcel(parcel) => view.parcel_id = Some(parcel.as_str().to_owned()),
            Selector::Gmina(gmina) => view.gmina_teryt = Some(gmina.to_string()),
            Selector::Key(key) => view.key = Some(key.clone()),
            Selector::Area(_) => {}
        }
        view
    }
}

/// An item that has passed every check, with its polygon as GeoJSON.
pub(super) struct NewItem {
    pub item: Item,
    pub polygon: Option<String>,
}

pub(super) fn check_count(field: &str, count: usize) -> Result<()> {
    match count {
        1..=MAX_WATCH_ITEMS => Ok(()),
        _ => Err(Error::invalid(format!(
            "{field}: a watch has 1 to {MAX_WATCH_ITEMS} items, and this would have {count}"
        ))),
    }
}

impl Service {
    pub(super) async fn check_items(&self, field: &str, inputs: &[ItemInput]) -> Result<Vec<NewItem>> {
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        check_count(field, inputs.len())?;
        let (types, coverage) = (self.all_event_types().await?, self.settings().await?.coverage);
        let mut items = Vec::new();
        for (position, input) in inputs.iter().enumerate() {
            let id = ItemId::new(self.now(), self.random());
            items.push(
                check_item(id, input, &types, &coverage)
                    .map_err(|invalid| invalid.at(format!("{field}[{position}]")))?,
            );
            if input.polygon.is_some() {
                tokio::task::yield_now().await;
            }
        }
        Ok(items)
    }
}

fn check_item(id: ItemId, input: &ItemInput, known: &[EventType], coverage: &Bounds) -> Result<NewItem, Invalid> {
    let (selector, polygon) = match (&input.parcel_id, &input.gmina_teryt, &input.polygon, &input.key) {
        (Some(id), None, None, None) => (Selector::Parcel(Parcel::parse(id).map_err(|e| e.at("parcel_id"))?), None),
        (None, Some(code), None, None) => {
            (Selector::Gmina(Gmina::from_json(code).map_err(|e| e.at("gmina_teryt"))?), None)
        }
        (None, None, Some(json), None) => {
            let shape = Shape::parse_area(json.get(), coverage).map_err(|invalid| invalid.at("polygon"))?;
            (Selector::Area(shape.bounds()), Some(shape.area_as_geojson()))
        }
        (None, None, None, Some(key)) => (Selector::Key(check_key(key).map_err(|e| e.at("key"))?), None),
        _ => return Err(Invalid::request("give exactly one of parcel_id, gmina_teryt, polygon and key")),
    };
    let mut item = Item { id, types: None, selector, extras: Default::default() };
    if let Some(names) = &input.types {
        let mut names = names.iter().map(|name| check_type(name.trim(), known)).collect::<Result<Vec<_>, _>>()?;
        names.sort();
        names.dedup();
        item.types = Some(names).filter(|names| !names.is_empty());
        item.types.as_ref().ok_or_else(|| Invalid::request("types: give at least one, or leave it out for all"))?;
    }
    let watched: Vec<_> =
        known.iter().filter(|t| t.audience == Audience::Feed && t.has_producer && item.takes(&t.name)).collect();
    if !watched.is_empty() && !watched.iter().any(|event_type| item.selector.is_supplied_by(&event_type.subject_fields))
    {
        let detail = "the events of its types carry nothing that this selector could match; see their subject_fields";
        return Err(Invalid::new("selector_not_supplied", detail));
    }
    Ok(NewItem { item, polygon })
}

fn check_type(name: &str, known: &[EventType]) -> Result<String, Invalid> {
    let event_type = known.iter().find(|known| known.name == name).ok_or_else(|| unknown_type("types", name))?;
    if event_type.audience != Audience::Feed {
        return Err(Invalid::request(format!("types: {name} is a workspace type; subscribe to it at /v1/webhooks")));
    }
    event_type.check_has_producer().map(|()| name.to_owned()).map_err(|invalid| invalid.at("types"))
}
