//! A watch and its items as their owner sees them.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::endpoint::{Endpoint, Status};
use watchpost_domain::ids::{ItemId, WatchId};
use watchpost_domain::matching::{Bounds, Selector};
use watchpost_domain::time::Timestamp;
use watchpost_store::Store;
use watchpost_store::records::watch::{MatchedItem, WatchItem};
use watchpost_store::records::watch_parts::load_polygon;
use watchpost_store::records::workspace::Workspace;
use watchpost_store::tasks::all;

use crate::Result;
use crate::endpoints::EndpointView;

const MAX_SHOWN_POLYGON_BYTES: usize = 2 * 1024 * 1024;
const POLYGONS_AT_ONCE: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Watch)]
pub struct WatchView {
    pub id: WatchId,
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

impl ItemView {
    fn without_polygon(item: &WatchItem) -> Self {
        let MatchedItem { id, parcel_id, gmina_teryt, key } = item.as_matched();
        let bbox = if let Selector::Area(bounds) = item.selector { Some(bounds) } else { None };
        Self { id, types: item.types.clone(), parcel_id, gmina_teryt, polygon: None, bbox, key }
    }
}

pub async fn show_watch(
    store: &Store,
    id: &WatchId,
    items: &[WatchItem],
    endpoint: &Endpoint,
    workspace: &Workspace,
) -> Result<WatchView> {
    let mut items: Vec<_> = items.iter().map(ItemView::without_polygon).collect();
    add_polygons(store, id, &mut items).await?;
    let webhook = EndpointView::of(endpoint, workspace, store.now());
    Ok(WatchView {
        id: id.clone(),
        items,
        enabled: webhook.enabled,
        status: webhook.status,
        webhook: endpoint.routing.attached.then_some(webhook),
        created_at: id.created_at(),
    })
}

/// As many as fit in an answer.
async fn add_polygons(store: &Store, watch: &WatchId, items: &mut [ItemView]) -> Result<()> {
    let mut areas: Vec<_> = items.iter_mut().filter(|item| item.bbox.is_some()).collect();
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
