//! The rows around a watch: each item's shape and index entries. They are staged before the watch names the item,
//! and expire some time after it stops doing so.

use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{ItemId, Tenant, WatchId};
use watchpost_domain::matching::{Bounds, Selector, terms};
use watchpost_domain::stored::Blob;

use super::watch::WatchItem;
use crate::ports::{Item, Key};
use crate::row::stored;
use crate::{Error, Result, Seen, Store, decode, keys};

stored!(IndexedItem, WatchPart);

/// Parts may hold large shapes, so a page of them is small.
pub const PARTS_PER_PAGE: usize = 50;

/// An entry in the index of watch items. It is only a hint: the watch's own row decides.
#[derive(Debug, Serialize, Deserialize)]
pub struct IndexedItem {
    pub tenant: Tenant,
    pub watch: WatchId,
    pub bounds: Option<Bounds>,
}

/// What belongs to one item.
#[derive(Debug, Serialize, Deserialize)]
pub struct WatchPart {
    index_entries: Vec<Key>,
    polygon: Option<Blob>,
}

fn part_key(watch: &WatchId, item: &ItemId) -> Key {
    Key::new(keys::watch_parts(watch), item.as_str())
}

/// `polygon` is an area's GeoJSON.
pub async fn stage_watch_item(
    store: &Store,
    tenant: &Tenant,
    watch: &WatchId,
    item: &WatchItem,
    polygon: Option<&str>,
) -> Result<()> {
    let polygon = match polygon {
        Some(json) => {
            Some(store.stage(keys::watch_parts(watch), item.id.as_str(), json.to_owned().into(), None).await?)
        }
        None => None,
    };
    let bounds = if let Selector::Area(bounds) = item.selector { Some(bounds) } else { None };
    let entry = IndexedItem { tenant: tenant.clone(), watch: watch.clone(), bounds };
    let places = terms::item_places(&item.selector);
    let index_entries: Vec<_> =
        places.iter().map(|place| keys::indexed_item(tenant.mode, place, watch, &item.id)).collect();

    let mut tx = store.tx();
    for key in &index_entries {
        tx.put_at(key.clone(), &entry, Seen::ANYTHING, None);
    }
    tx.put_at(part_key(watch, &item.id), &WatchPart { index_entries, polygon }, Seen::ANYTHING, None);
    store.commit(tx).await
}

/// An area's GeoJSON.
pub async fn load_polygon(store: &Store, watch: &WatchId, item: &ItemId) -> Result<String> {
    let part = store.load_even_if_expired::<WatchPart>(&part_key(watch, item)).await?;
    let polygon = part.and_then(|part| part.row.polygon);
    store.fetch_text(&polygon.ok_or_else(|| Error::Unreadable(format!("the polygon of {item} is missing")))?).await
}

/// The index entries of a row among a watch's parts. A chunk has none.
pub fn index_entries_of(part: &Item) -> Result<Vec<Key>> {
    let is_chunk = part.key.sort.contains('#');
    if is_chunk { Ok(Vec::new()) } else { Ok(decode::<WatchPart>(&part.body)?.index_entries) }
}
