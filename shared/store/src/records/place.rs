//! The outlines of parcels and municipalities.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{digest, sortable};
use watchpost_domain::matching::{Bounds, Place, Shape, Sketch};
use watchpost_domain::stored::Blob;
use watchpost_domain::time::{INSTANT, Timestamp};

use crate::ports::Key;
use crate::row::stored;
use crate::{Result, Seen, Store, Stored, encode, keys};

stored!(PlaceRow);

/// With this many outlines of the largest inline size, a row still fits.
pub const MAX_OUTLINES_IN_A_ROW: usize = 120;
const LARGEST_INLINE_OUTLINE: usize = 1536;
const SKETCH_VERTICES: usize = 120;

/// The outlines whose ids differ only in kind and map sheet. Nearly always there is one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlaceRow {
    pub outlines: Vec<Outline>,
    pub since: Timestamp,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub place: Place,
    pub name: Option<String>,
    pub bounds: Bounds,
    /// Encoded [`Polygons`](watchpost_domain::matching::Polygons). Chunks are named after their content.
    pub polygons: Blob,
    /// For a municipality: enough for the background of a map.
    pub sketch: Option<Sketch>,
}

/// An outline that has passed its checks.
pub struct NewOutline {
    pub place: Place,
    name: Option<String>,
    bounds: Bounds,
    polygons: Bytes,
    sketch: Option<Sketch>,
}

impl NewOutline {
    pub fn new(place: Place, name: Option<String>, shape: &Shape) -> Self {
        let sketch = matches!(place, Place::Gmina(_)).then(|| Sketch::of(shape, SKETCH_VERTICES));
        Self { place, name, bounds: shape.bounds(), polygons: encode(&shape.to_polygons()), sketch }
    }

    pub fn is_equal_to(&self, other: &Self) -> bool {
        (&self.name, &self.polygons) == (&other.name, &other.polygons)
    }

    fn chunk_name(&self) -> String {
        hex::encode(&digest(&[&self.polygons])[..16])
    }

    pub fn is_stored_in(&self, row: &PlaceRow) -> bool {
        let has_its_polygons = |outline: &Outline| match &outline.polygons {
            Blob::Inline(bytes) => *bytes == self.polygons,
            Blob::Chunks { name, .. } => *name == self.chunk_name(),
        };
        let is_named_so = |outline: &&Outline| (&outline.place, &outline.name) == (&self.place, &self.name);
        row.outlines.iter().filter(is_named_so).any(has_its_polygons)
    }

    async fn stage(&self, store: &Store) -> Result<Outline> {
        let Self { place, name, bounds, polygons, sketch } = self;
        let chunks = if polygons.len() > LARGEST_INLINE_OUTLINE { self.chunk_name() } else { String::new() };
        let staging = store.stage_above(LARGEST_INLINE_OUTLINE, keys::chunks(&chunks), &chunks, polygons.clone(), None);
        let polygons = staging.await?;
        Ok(Outline { place: place.clone(), name: name.clone(), bounds: *bounds, polygons, sketch: sketch.clone() })
    }
}

impl PlaceRow {
    /// All that the id may mean. A municipality that was loaded just as it is named needs no other.
    pub fn outlines_of(&self, place: &Place) -> Vec<&Outline> {
        let same = self.outlines.iter().filter(|outline| outline.place.is_same_as(place));
        match same.clone().find(|outline| outline.place.replaces(place)) {
            Some(exact) if matches!(place, Place::Gmina(_)) => vec![exact],
            _ => same.collect(),
        }
    }

    pub fn extent_of(&self, place: &Place) -> Option<Bounds> {
        Bounds::around(self.outlines_of(place).iter().map(|outline| outline.bounds))
    }

    /// Those that stay when these are added.
    pub fn kept_beside<'a>(&'a self, new: &[&NewOutline]) -> impl Iterator<Item = &'a Outline> {
        self.outlines.iter().filter(|old| !new.iter().any(|new| new.place.replaces(&old.place)))
    }
}

/// What a row's earlier values are kept under.
fn owner_of(key: &Key) -> String {
    [&key.partition, "#", &key.sort].concat()
}

/// Adds outlines that share the row `key`, which was `before`. That is kept for good, as events are.
pub async fn save_outlines(
    store: &Store,
    key: &Key,
    before: Option<&Stored<PlaceRow>>,
    new: &[&NewOutline],
) -> Result<()> {
    let mut row = before.map(|before| before.row.clone()).unwrap_or_default();
    row.outlines = row.kept_beside(new).cloned().collect();
    for outline in new {
        row.outlines.push(outline.stage(store).await?);
    }
    row.since = store.now().max(row.since + INSTANT);
    let mut tx = store.tx();
    if let Some(before) = before {
        tx.put_at(Key::new(keys::past(&owner_of(key)), sortable(row.since)), &before.row, Seen::ANYTHING, None);
    }
    tx.put_at(key.clone(), &row, before.map_or(Seen::ABSENT, |before| before.seen), None);
    store.commit(tx).await
}

/// It is empty if nothing is loaded.
pub async fn load_place(store: &Store, place: &Place) -> Result<PlaceRow> {
    Ok(store.load(&keys::place(place)).await?.map(|stored| stored.row).unwrap_or_default())
}

pub async fn load_places(store: &Store, places: &[Place]) -> Result<Vec<PlaceRow>> {
    let rows = store.load_many(&places.iter().map(keys::place).collect::<Vec<_>>()).await?;
    Ok(rows.into_iter().map(|row| row.map(|stored| stored.row).unwrap_or_default()).collect())
}

/// The row that was in force at a time before the current one, if there was one then.
pub async fn earlier_place(store: &Store, place: &Place, at: Timestamp) -> Result<Option<PlaceRow>> {
    Ok(store.recall::<PlaceRow>(&owner_of(&keys::place(place)), at).await?.filter(|row| row.since <= at))
}
