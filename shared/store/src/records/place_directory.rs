//! Which municipalities have an outline, and which have parcels. It is small enough to keep in memory, so that asking
//! what lies under a shape reads no place.
//!
//! A municipality enters it only after the watch items in it are filed by their outlines. So an event that is accepted on
//! the strength of the directory finds them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, OnceCell};
use watchpost_domain::extras::Extras;
use watchpost_domain::matching::{Bounds, Gmina, Place};
use watchpost_domain::time::Timestamp;

use super::place::{Outline, PlaceRow};
use crate::ports::Key;
use crate::row::stored;
use crate::{Range, Result, Row, Store, keys};

stored!(LoadedGmina);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadedGmina {
    /// Its first six digits.
    pub code: u32,
    pub outlines: Vec<(Gmina, Bounds)>,
    /// When they last changed.
    pub outlines_since: Timestamp,
    /// A city has them if one of its districts has.
    pub has_parcels: bool,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl LoadedGmina {
    pub fn key_of(code: u32) -> Key {
        Key::new(keys::PLACE_DIRECTORY, format!("{code:06}"))
    }
}

impl Row for LoadedGmina {
    fn key(&self) -> Key {
        Self::key_of(self.code)
    }
}

#[derive(Default)]
pub struct Directory {
    revision: u64,
    gminas: BTreeMap<u32, LoadedGmina>,
    /// Side by side, since every shape is held against all of them.
    outlines: Vec<(Gmina, Bounds)>,
    /// Read when a map first needs them.
    sketched: OnceCell<Vec<Outline>>,
}

impl Directory {
    pub fn is_empty(&self) -> bool {
        self.gminas.is_empty()
    }

    pub fn has_any_gmina(&self) -> bool {
        !self.outlines.is_empty()
    }

    pub fn has_parcels_in(&self, gmina: Gmina) -> bool {
        self.gminas.get(&gmina.code()).is_some_and(|loaded| loaded.has_parcels)
    }

    /// The entries of a municipality and, if it is a district, of its city.
    fn around(&self, gmina: Gmina) -> impl Iterator<Item = &LoadedGmina> {
        gmina.city().into_iter().chain([gmina.code()]).filter_map(|code| self.gminas.get(&code))
    }

    /// Whether a shape there can be accepted on the strength of loaded parcels. One district's are enough for a city.
    pub fn takes_parcels_as_loaded(&self, gmina: Gmina) -> bool {
        self.around(gmina).any(|loaded| loaded.has_parcels)
    }

    pub fn has_outline_around(&self, gmina: Gmina) -> bool {
        self.around(gmina).any(|loaded| !loaded.outlines.is_empty())
    }

    /// Whether some parcels are loaded whose municipality is not, so that they might lie anywhere.
    pub fn has_unplaced_parcels(&self) -> bool {
        let is_placed = |code: u32| Gmina::parse(&format!("{code:06}")).is_ok_and(|it| self.has_outline_around(it));
        self.gminas.values().any(|loaded| loaded.outlines.is_empty() && !is_placed(loaded.code))
    }

    pub fn has_outline_of(&self, gmina: Gmina) -> bool {
        let outlines = self.gminas.get(&gmina.code()).into_iter().flat_map(|loaded| &loaded.outlines);
        outlines.into_iter().any(|(loaded, _)| loaded.is_same_as(gmina))
    }

    /// False if it certainly has no outline.
    pub fn may_have(&self, place: &Place) -> bool {
        match place {
            Place::Parcel(parcel) => self.has_parcels_in(parcel.gmina()),
            Place::Gmina(gmina) => self.has_outline_of(*gmina),
        }
    }

    /// Those whose bounds meet these.
    pub fn gminas_near(&self, near: Bounds) -> impl Iterator<Item = &(Gmina, Bounds)> {
        self.outlines.iter().filter(move |(_, bounds)| bounds.meets(&near))
    }

    /// The outlines of all municipalities.
    pub async fn sketched(&self, store: &Store) -> Result<&[Outline]> {
        let load = || async {
            let outlined = self.gminas.values().filter(|loaded| !loaded.outlines.is_empty());
            let keys: Vec<_> = outlined.map(|loaded| keys::gmina_outlines(loaded.code)).collect();
            let rows = store.load_many::<PlaceRow>(&keys).await?;
            Ok(rows.into_iter().flatten().flat_map(|stored| stored.row.outlines).collect())
        };
        self.sketched.get_or_try_init(load).await.map(Vec::as_slice)
    }
}

/// Locked while it is read again, so that all who ask then share that.
#[derive(Default)]
pub(crate) struct DirectoryCache(Mutex<Arc<Directory>>);

impl Store {
    /// As it is now, for one small read.
    pub async fn place_directory(&self) -> Result<Arc<Directory>> {
        let Some(revision) = self.load::<u64>(&keys::directory_revision()).await? else { return Ok(Arc::default()) };
        let mut kept = self.directory_cache.0.lock().await;
        if kept.revision != revision.row {
            let mut scan = self.scan(vec![keys::PLACE_DIRECTORY.into()], Range::all(), 1000);
            let (rows, _) = scan.rows::<LoadedGmina>(usize::MAX).await?;
            let outlines = rows.iter().flat_map(|loaded| loaded.outlines.clone()).collect();
            let gminas = rows.into_iter().map(|loaded| (loaded.code, loaded.row)).collect();
            *kept = Arc::new(Directory { revision: revision.row, gminas, outlines, sketched: OnceCell::new() });
        }
        Ok(kept.clone())
    }
}
