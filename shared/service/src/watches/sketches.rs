//! The outlines of a watch's parcels and municipalities, for its map.

use watchpost_domain::access::Scope;
use watchpost_domain::ids::ItemId;
use watchpost_domain::matching::Sketch;
use watchpost_store::matching::Outlines;
use watchpost_store::records::watch::load_watch_items;
use watchpost_store::records::watch_parts::load_item_extents;
use watchpost_store::tasks::compute;

use super::find::own_watch;
use crate::{Caller, Result, Service};

/// Shared between a watch's items.
const VERTICES_OF_A_MAP: usize = 60_000;
const MOST_VERTICES_OF_AN_ITEM: usize = 1500;
/// With more items than this, a municipality's stored sketch is fine enough.
const FEW_ITEMS: usize = 12;

impl Service {
    pub async fn item_outlines(&self, caller: &Caller, watch: &str) -> Result<Vec<(ItemId, Sketch)>> {
        let store = &self.store;
        let watch = own_watch(store, caller, watch, Scope::WatchesRead).await?;
        let extents = load_item_extents(store, &watch.id).await?;
        let items = load_watch_items(store, &watch.items).await?;
        let outlined = items.into_iter().filter(|item| extents.contains_key(&item.id));
        let places: Vec<_> = outlined.filter_map(|item| Some((item.selector.place()?, item.id))).collect();
        let outlines = Outlines::new(store);
        outlines.preload(Vec::from_iter(places.iter().map(|(place, _)| place.clone()))).await?;

        let vertices = (VERTICES_OF_A_MAP / places.len().max(1)).min(MOST_VERTICES_OF_AN_ITEM);
        let mut sketches = Vec::new();
        for (place, item) in &places {
            let mut rings = Vec::new();
            for outline in outlines.of(place).await? {
                let sketch = match outline.sketch {
                    Some(coarse) if places.len() > FEW_ITEMS => coarse,
                    _ => {
                        let shape = outlines.shape(&outline).await?;
                        compute(shape.vertices(), move || Sketch::of(&shape, vertices)).await
                    }
                };
                rings.extend(sketch.0);
            }
            sketches.push((item.clone(), Sketch(rings)));
        }
        Ok(sketches)
    }
}
