//! Whether events can reach a watch item. A new one that they cannot is refused, and an older one says so.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::event_type::Audience;
use watchpost_domain::matching::{LoadedOutlines, Selector};
use watchpost_store::Store;
use watchpost_store::records::place_directory::Directory;
use watchpost_store::records::type_summary::TypeSummary;
use watchpost_store::records::watch::WatchItem;

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemProblem {
    /// It is not among the loaded places: it is mistyped, or has been divided or renumbered.
    UnknownPlace,
    /// None of its types carries anything that it could match.
    Unreachable,
}

/// The types and places of the deployment, read once for a request.
pub struct Reach {
    /// In order of name.
    pub types: Arc<[TypeSummary]>,
    /// Those that a feed publishes, which are all that matter to an item that names none.
    published: Vec<TypeSummary>,
    pub directory: Arc<Directory>,
    has_unplaced_parcels: bool,
}

impl Reach {
    pub async fn load(store: &Store) -> Result<Self> {
        let directory = store.place_directory().await?;
        let types = store.type_summaries().await?;
        let published = types.iter().filter(|it| is_published_by_feed(it)).cloned().collect();
        Ok(Self { types, published, has_unplaced_parcels: directory.has_unplaced_parcels(), directory })
    }

    /// `has_outline` is for a parcel.
    pub fn is_unknown(&self, selector: &Selector, has_outline: bool) -> bool {
        match selector {
            Selector::Parcel(parcel) => !has_outline && self.directory.takes_parcels_as_loaded(parcel.gmina()),
            Selector::Gmina(gmina) => self.directory.has_any_gmina() && !self.directory.has_outline_of(*gmina),
            Selector::Key(_) | Selector::Area(_) => false,
        }
    }

    /// Whether it is a parcel in none of the loaded municipalities. It is accepted, and most likely mistyped.
    pub fn is_off_the_map(&self, selector: &Selector, has_outline: bool) -> bool {
        let Selector::Parcel(parcel) = selector else { return false };
        !has_outline && self.directory.has_any_gmina() && !self.directory.has_outline_around(parcel.gmina())
    }

    fn loaded_for(&self, selector: &Selector, has_outline: bool) -> LoadedOutlines {
        let directory = &self.directory;
        match selector {
            Selector::Parcel(_) => LoadedOutlines { of_parcels: has_outline, of_gminas: false },
            Selector::Gmina(gmina) => LoadedOutlines { of_parcels: false, of_gminas: directory.has_outline_of(*gmina) },
            Selector::Key(_) => LoadedOutlines::default(),
            Selector::Area(bounds) => {
                let near: Vec<_> = directory.gminas_near(*bounds).map(|(gmina, _)| *gmina).collect();
                let of_parcels = self.has_unplaced_parcels || near.iter().any(|it| directory.has_parcels_in(*it));
                LoadedOutlines { of_parcels, of_gminas: !near.is_empty() }
            }
        }
    }

    /// The types that it takes, sorted by whether their events could ever match it.
    pub fn of(&self, item: &WatchItem, has_outline: bool) -> ItemReach {
        let loaded = self.loaded_for(&item.selector, has_outline);
        let mut reach = ItemReach { reached: 0, unreached: Vec::new() };
        let types = if item.types.is_some() { &self.types[..] } else { &self.published };
        for event_type in types.iter().filter(|event_type| item.takes(&event_type.name)) {
            let is_published = is_published_by_feed(event_type);
            if is_published && item.selector.is_reached_by(&event_type.subject_fields, loaded) {
                reach.reached += 1;
            } else if is_published || item.types.is_some() {
                reach.unreached.push(event_type.name.clone());
            }
        }
        reach
    }
}

fn is_published_by_feed(event_type: &TypeSummary) -> bool {
    event_type.audience == Audience::Feed && event_type.is_published()
}

pub struct ItemReach {
    reached: usize,
    pub unreached: Vec<String>,
}

impl ItemReach {
    /// Before any feed type is registered, there is nothing to tell by.
    pub fn is_nil(&self) -> bool {
        self.reached == 0 && !self.unreached.is_empty()
    }
}
