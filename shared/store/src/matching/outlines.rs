//! Reading outlines for one request or page of work.

use std::sync::Arc;

use watchpost_domain::matching::{Place, Shape, StandIn, Subject};
use watchpost_domain::time::Timestamp;

use super::shapes::load_outline;
use crate::cache::Memo;
use crate::ports::Key;
use crate::records::place::{Outline, PlaceRow, earlier_place, load_place, load_places};
use crate::records::place_directory::Directory;
use crate::{Result, Store, keys};

/// Reads each place once.
pub struct Outlines<'a> {
    pub(super) store: &'a Store,
    /// `None` is now.
    as_of: Option<Timestamp>,
    rows: Memo<Key, Arc<PlaceRow>>,
    directory: Memo<(), Arc<Directory>>,
}

impl<'a> Outlines<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, as_of: None, rows: Memo::default(), directory: Memo::default() }
    }

    pub fn as_of(store: &'a Store, time: Timestamp) -> Self {
        Self { as_of: Some(time), ..Self::new(store) }
    }

    pub async fn directory(&self) -> Result<Arc<Directory>> {
        self.directory.get(&(), || self.store.place_directory()).await
    }

    /// Reads these in a few calls instead of one each.
    pub async fn preload(&self, places: impl IntoIterator<Item = Place>) -> Result<()> {
        let unread: Vec<_> = places.into_iter().filter(|place| !self.rows.contains(&keys::place(place))).collect();
        if !unread.is_empty() {
            for (place, row) in unread.iter().zip(load_places(self.store, &unread).await?) {
                self.rows.set(keys::place(place), Arc::new(row));
            }
        }
        Ok(())
    }

    async fn current_row(&self, place: &Place) -> Result<Arc<PlaceRow>> {
        self.rows.get(&keys::place(place), || async { load_place(self.store, place).await.map(Arc::new) }).await
    }

    async fn row_at(&self, place: &Place, time: Option<Timestamp>) -> Result<Option<Arc<PlaceRow>>> {
        let row = self.current_row(place).await?;
        match time {
            Some(time) if time < row.since => Ok(earlier_place(self.store, place, time).await?.map(Arc::new)),
            _ => Ok(Some(row)),
        }
    }

    pub async fn of(&self, place: &Place) -> Result<Vec<Outline>> {
        let row = self.row_at(place, self.as_of).await?;
        Ok(row.iter().flat_map(|row| row.outlines_of(place)).cloned().collect())
    }

    /// The outline that an event was filed with. It had one, even if the clocks say otherwise.
    pub(super) async fn as_filed(&self, place: &Place, accepted_at: Timestamp) -> Result<Vec<Outline>> {
        let in_row = |row: Arc<PlaceRow>| Vec::from_iter(row.outlines_of(place).into_iter().cloned());
        let then = self.row_at(place, Some(accepted_at)).await?.map(in_row).unwrap_or_default();
        if then.is_empty() { self.current_row(place).await.map(in_row) } else { Ok(then) }
    }

    pub async fn shape(&self, outline: &Outline) -> Result<Arc<Shape>> {
        load_outline(self.store, &outline.polygons).await
    }

    /// Those of a subject's places that may have an outline, and need one since it has no geometry.
    pub async fn places_to_stand_in(&self, subject: &Subject) -> Result<Vec<Place>> {
        if subject.shape.is_some() || subject.places().next().is_none() {
            return Ok(Vec::new());
        }
        let directory = self.directory().await?;
        Ok(subject.places().filter(|place| directory.may_have(place)).collect())
    }

    /// One for each of those that has an outline, in the order of [`Subject::places`].
    pub async fn stand_ins(&self, subject: &Subject) -> Result<Vec<StandIn>> {
        let places = self.places_to_stand_in(subject).await?;
        self.preload(places.iter().cloned()).await?;
        let mut stand_ins = Vec::new();
        for place in places {
            let extent = self.current_row(&place).await?.extent_of(&place);
            stand_ins.extend(extent.map(|bounds| StandIn { place, bounds }));
        }
        Ok(stand_ins)
    }
}
