//! A watch and its items as their owner sees them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::endpoint::{Endpoint, Status};
use watchpost_domain::ids::{ItemId, WatchId};
use watchpost_domain::matching::{Bounds, Selector};
use watchpost_domain::time::Timestamp;
use watchpost_store::Store;
use watchpost_store::records::watch::{MatchedBy, MatchedItem, Watch, WatchItem};
use watchpost_store::records::watch_parts::{Extent, load_item_extents, load_polygon};
use watchpost_store::records::workspace::Workspace;
use watchpost_store::tasks::all;

use super::reach::{ItemProblem, Reach};
use crate::Result;
use crate::endpoints::EndpointView;

const MAX_SHOWN_POLYGON_BYTES: usize = 2 * 1024 * 1024;
const POLYGONS_AT_ONCE: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Watch)]
pub struct WatchView {
    pub id: WatchId,
    pub name: Option<String>,
    pub items: Vec<ItemView>,
    pub enabled: bool,
    pub status: Status,
    pub webhook: Option<EndpointView>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = WatchItem)]
pub struct ItemView {
    pub id: ItemId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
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
    /// `[west, south, east, north]` of its polygon, or of its outline if one is loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bbox: Option<Bounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Why it cannot be relied on, if it cannot.
    pub problem: Option<ItemProblem>,
    /// The types whose events cannot match it. An item that names its types shows this only if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreached_types: Option<Vec<String>>,
}

impl ItemView {
    fn without_polygon(item: &WatchItem, extent: Option<Extent>, reach: &Reach) -> Self {
        let MatchedItem { id, parcel_id, gmina_teryt, key, label, .. } = item.as_matched(MatchedBy::OwnForm);
        let bbox = if let Selector::Area(bounds) = item.selector { Some(bounds) } else { extent.map(|it| it.bounds) };
        let is_unknown = match extent {
            Some(extent) if extent.is_superseded => true,
            _ => {
                reach.is_unknown(&item.selector, extent.is_some())
                    || reach.is_off_the_map(&item.selector, extent.is_some())
            }
        };
        let reach = reach.of(item, extent.is_some());
        let unreachable = reach.is_nil().then_some(ItemProblem::Unreachable);
        Self {
            id,
            label,
            types: item.types.clone(),
            parcel_id,
            gmina_teryt,
            polygon: None,
            bbox,
            key,
            problem: is_unknown.then_some(ItemProblem::UnknownPlace).or(unreachable),
            unreached_types: Some(reach.unreached).filter(|types| item.types.is_none() || !types.is_empty()),
        }
    }

    fn is_an_area(&self) -> bool {
        self.parcel_id.is_none() && self.gmina_teryt.is_none() && self.key.is_none()
    }
}

/// Shows the watches of one workspace.
pub struct Viewer<'a> {
    store: &'a Store,
    workspace: Workspace,
    reach: Reach,
}

impl<'a> Viewer<'a> {
    pub async fn new(store: &'a Store, workspace: Workspace) -> Result<Self> {
        Ok(Self { store, workspace, reach: Reach::load(store).await? })
    }

    pub async fn show(&self, watch: &Watch, items: &[WatchItem], endpoint: &Endpoint) -> Result<WatchView> {
        let mut view = self.show_without_polygons(watch, items, endpoint).await?;
        add_polygons(self.store, &watch.id, &mut view.items).await?;
        Ok(view)
    }

    pub async fn show_without_polygons(
        &self,
        watch: &Watch,
        items: &[WatchItem],
        endpoint: &Endpoint,
    ) -> Result<WatchView> {
        let mut extents = BTreeMap::new();
        if !self.reach.directory.is_empty() {
            extents = load_item_extents(self.store, &watch.id).await?;
        }
        let show = |item: &WatchItem| ItemView::without_polygon(item, extents.get(&item.id).copied(), &self.reach);
        let webhook = EndpointView::of(endpoint, &self.workspace, self.store.now());
        Ok(WatchView {
            id: watch.id.clone(),
            name: watch.extras.name.clone(),
            items: items.iter().map(show).collect(),
            enabled: webhook.enabled,
            status: webhook.status,
            webhook: endpoint.routing.attached.then_some(webhook),
            created_at: watch.id.created_at(),
        })
    }
}

/// As many as fit in an answer.
async fn add_polygons(store: &Store, watch: &WatchId, items: &mut [ItemView]) -> Result<()> {
    let mut areas: Vec<_> = items.iter_mut().filter(|item| item.is_an_area()).collect();
    let mut bytes = 0;
    for some in areas.chunks_mut(POLYGONS_AT_ONCE) {
        let polygons = all(some.iter().map(|area| load_polygon(store, watch, &area.id))).await?;
        for (area, polygon) in some.iter_mut().zip(polygons) {
            bytes += polygon.len();
            if bytes > MAX_SHOWN_POLYGON_BYTES {
                return Ok(());
            }
            area.polygon = RawValue::from_string(polygon).ok();
        }
    }
    Ok(())
}
