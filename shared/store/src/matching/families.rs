//! Noticing that a parcel has been divided or merged. Its outline is still there, since a load removes nothing, but
//! events will name its successors.

use std::sync::Arc;

use watchpost_domain::matching::Place;

use super::shapes::load_outline;
use crate::cache::Memo;
use crate::records::place::PlaceRow;
use crate::{Error, Range, Result, Store, keys};

/// Reads each family of parcels once, for one request or page of work.
pub struct Families<'a> {
    pub(crate) store: &'a Store,
    rows: Memo<String, Arc<Vec<PlaceRow>>>,
}

impl<'a> Families<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, rows: Memo::default() }
    }

    /// Whether a parcel of its family has since been loaded on its ground. `row` is its own.
    pub(crate) async fn is_superseded(&self, place: &Place, row: &PlaceRow) -> Result<bool> {
        let own = row.outlines_of(place);
        if own.is_empty() || matches!(place, Place::Gmina(_)) {
            return Ok(false);
        }
        let partition = keys::place(place).partition;
        let load = || async {
            let (rows, _) = self.store.scan(vec![partition.clone()], Range::all(), 100).rows(usize::MAX).await?;
            Ok::<_, Error>(Arc::new(rows.into_iter().map(|stored| stored.row).collect()))
        };
        let family = self.rows.get(&partition, load).await?;
        let newer = family.iter().filter(|other| row.since < other.since).flat_map(|other| &other.outlines);
        for theirs in Vec::from_iter(newer.filter(|outline| !outline.place.is_same_as(place))) {
            for ours in own.iter().filter(|ours| ours.bounds.meets(&theirs.bounds)) {
                let old = load_outline(self.store, &ours.polygons).await?;
                if load_outline(self.store, &theirs.polygons).await?.shares_ground_with(&old) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
