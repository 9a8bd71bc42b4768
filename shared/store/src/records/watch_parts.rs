//! The rows around a watch: each item's shape and index entries. They are staged before the watch names the item,
//! and expire some time after it stops doing so.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{ItemId, Tenant, WatchId};
use watchpost_domain::matching::{Bounds, Gmina, Parcel, Place, Selector, terms};
use watchpost_domain::stored::Blob;

use super::place::load_place;
use super::watch::WatchItem;
use crate::matching::Families;
use crate::ports::{Item, Key};
use crate::row::stored;
use crate::{Error, Range, Result, Seen, Store, Stored, decode, keys};

stored!(IndexedItem, WatchPart, Extent);

/// Parts may hold large shapes, so a page of them is small.
pub const PARTS_PER_PAGE: usize = 50;

/// An entry in the index of watch items. It is only a hint: the watch's own row decides.
#[derive(Debug, Serialize, Deserialize)]
pub struct IndexedItem {
    pub tenant: Tenant,
    pub watch: WatchId,
    pub bounds: Option<Bounds>,
}

/// The bounds of an item's outline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub bounds: Bounds,
    /// Newer parcels have taken its place.
    pub is_superseded: bool,
}

/// What belongs to one item.
#[derive(Debug, Serialize, Deserialize)]
pub struct WatchPart {
    /// All its rows elsewhere, which go when it does.
    index_entries: Vec<Key>,
    polygon: Option<Blob>,
}

fn part_key(watch: &WatchId, item: &ItemId) -> Key {
    Key::new(keys::watch_parts(watch), item.as_str())
}

fn index_keys(selector: &Selector, tenant: &Tenant, watch: &WatchId, item: &ItemId) -> Vec<Key> {
    terms::item_slots(selector).iter().map(|slot| keys::indexed_item(tenant.mode, slot, watch, item)).collect()
}

impl WatchPart {
    /// The place that its item is about, as far as its index entries tell: they lack a municipality's kind. The watch's
    /// list cannot be asked, since an item is staged before that names it.
    fn place(&self) -> Option<Place> {
        let slots = |kind: &'static str| {
            let entries = self.index_entries.iter().filter(move |key| key.partition.contains(kind));
            entries.filter_map(|key| key.sort.split('#').next())
        };
        let parcels = slots("#parcel:").filter_map(|id| Parcel::parse(id).ok());
        let own = parcels.min_by_key(|parcel| parcel.as_str() == parcel.common_id()).map(Place::Parcel);
        own.or_else(|| slots("#gmina:").find_map(|code| Gmina::parse(code).ok()).map(Place::Gmina))
    }
}

/// Files an item about a place as it should be now: under its ids, and under the bounds of its outline if it has one.
///
/// Whoever writes an item calls this afterwards, and whoever writes an outline has it called for the items that exist
/// by then. So one of them sees both. It ends only on a look that finds nothing to do, since the outline may have changed
/// while it wrote.
pub async fn refile_item(families: &Families<'_>, tenant: &Tenant, watch: &WatchId, item: &ItemId) -> Result<()> {
    while families.store.retrying(|| refile_once(families, tenant, watch, item)).await? {}
    Ok(())
}

/// Returns whether it wrote anything.
async fn refile_once(families: &Families<'_>, tenant: &Tenant, watch: &WatchId, item: &ItemId) -> Result<bool> {
    let store = families.store;
    let extent_key = Key::new(keys::item_extents(watch), item.as_str());
    let rows = store.items(&[part_key(watch, item), extent_key.clone()]).await?;
    let [Some(row), filed_extent] = &rows[..] else { return Ok(false) };
    let part = Stored::<WatchPart>::of(row)?;
    let Some(place) = part.place() else { return Ok(false) };
    let outlines = load_place(store, &place).await?;
    let bounds = match place {
        Place::Parcel(_) => outlines.extent_of(&place),
        Place::Gmina(_) => Bounds::around(outlines.outlines.iter().map(|outline| outline.bounds)),
    };
    let is_superseded = families.is_superseded(&place, &outlines).await?;
    let extent = bounds.map(|bounds| Extent { bounds, is_superseded });

    let by_id = index_keys(&place.into(), tenant, watch, item);
    let by_cell = bounds.map(|bounds| index_keys(&Selector::Area(bounds), tenant, watch, item)).unwrap_or_default();
    let extent_key = extent.map(|_| extent_key);
    let index_entries: Vec<_> = by_id.iter().chain(&by_cell).chain(&extent_key).cloned().collect();
    let filed_extent = filed_extent.as_ref().map(|row| decode::<Extent>(&row.body)).transpose()?;
    if index_entries == part.index_entries && filed_extent == extent {
        return Ok(false);
    }

    let mut tx = store.tx();
    for stale in part.index_entries.iter().filter(|key| !index_entries.contains(key)) {
        tx.delete(stale.clone(), Seen::ANYTHING);
    }
    let missing_ids = by_id.into_iter().filter(|key| !part.index_entries.contains(key));
    for (key, bounds) in missing_ids.map(|key| (key, None)).chain(by_cell.into_iter().map(|key| (key, bounds))) {
        let entry = IndexedItem { tenant: tenant.clone(), watch: watch.clone(), bounds };
        tx.put_at(key, &entry, Seen::ANYTHING, row.expires_at);
    }
    if let Some((key, extent)) = extent_key.zip(extent) {
        tx.put_at(key, &extent, Seen::ANYTHING, row.expires_at);
    }
    tx.put_at(row.key.clone(), &WatchPart { index_entries, polygon: None }, part.seen, row.expires_at);
    store.commit(tx).await.map(|()| true)
}

/// For those of its items that have an outline.
pub async fn load_item_extents(store: &Store, watch: &WatchId) -> Result<BTreeMap<ItemId, Extent>> {
    let rows = store.scan(vec![keys::item_extents(watch)], Range::all(), 1000).take(usize::MAX).await?;
    let read = |row: &Item| ItemId::parse(&row.key.sort).map(|id| Ok((id, decode(&row.body)?)));
    rows.iter().filter_map(read).collect()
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
    let index_entries = index_keys(&item.selector, tenant, watch, &item.id);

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
