//! A watch's items and matches as things on a map.

use std::collections::HashMap;

use watchpost_domain::matching::{Bounds, Shape};
use watchpost_service::Result;
use watchpost_service::watches::{ItemView, WatchView};

use super::matches::Match;
use super::{describe, item_title};
use crate::pages::deliveries;
use crate::ui::format::date;
use crate::ui::map::{Feature, Figure, Point};
use crate::visit::Visit;

/// Those that have a shape: areas, and the parcels and municipalities whose outlines are loaded.
pub async fn of_items(visit: &Visit, watch: &WatchView) -> Result<Vec<Feature>> {
    let outlines = visit.service.item_outlines(&visit.caller, watch.id.as_str()).await?;
    let mut outlines: HashMap<_, _> = outlines.into_iter().collect();
    let feature = |item: &ItemView| {
        let polygon = item.polygon.as_ref().and_then(|polygon| Shape::parse_stored(polygon.get()).ok());
        let exact = polygon.as_ref().map(Figure::of_shape).or_else(|| outlines.remove(&item.id).map(Figure::of_sketch));
        let exact = exact.filter(|figure| figure.vertex_count() > 0);
        let (kind, what) = describe(item);
        let note = format!("{kind} {what}");
        // The polygons of a very large watch come as their boxes.
        let note = if exact.is_none() { t!("watch-only-box", item = note) } else { note };
        Some(Feature {
            id: item.id.to_string(),
            title: item_title(item),
            note: Some(note),
            figure: exact.or_else(|| item.bbox.map(Figure::of_bounds))?,
            ..Feature::default()
        })
    };
    Ok(watch.items.iter().filter_map(feature).collect())
}

/// Those that have a shape, or matched an item that has.
pub fn of_matches(matches: &[Match], watch: &WatchView) -> Vec<Feature> {
    let feature = |found: &Match| {
        let item = found.items.iter().find_map(|matched| watch.items.iter().find(|item| item.id == matched.id)?.bbox);
        Some(Feature {
            id: found.delivery.id.to_string(),
            title: found.title().to_owned(),
            note: Some(t!("watch-match-note", date = date(found.delivery.created_at), items = found.item_names())),
            link: Some(deliveries::path(&found.delivery.id)),
            pin: Some(pin(found.figure.bounds(), item)?),
            figure: found.figure.clone(),
        })
    };
    matches.iter().filter_map(feature).collect()
}

/// Where the event and the item meet, since the middle of a flood zone may be far from the parcel that it reaches.
fn pin(event: Option<Bounds>, item: Option<Bounds>) -> Option<Point> {
    let Bounds([west, south, east, north]) = match (event, item) {
        (Some(event @ Bounds(a)), Some(item @ Bounds(b))) if event.meets(&item) => {
            Bounds([a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])])
        }
        _ => event.or(item)?,
    };
    Some([west.midpoint(east), south.midpoint(north)])
}
