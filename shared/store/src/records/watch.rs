//! A watch and its items. Its status lives in its endpoint's row, which exists from the start, with or without a URL.

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{ItemId, Tenant, WatchId};
use watchpost_domain::matching::Selector;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

use crate::ports::Key;
use crate::row::stored;
use crate::{Result, Row, Store, Stored, decode, encode, keys};

// A watch's earlier lists of items are kept as their blobs.
stored!(Watch, Blob);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Watch {
    pub tenant: Tenant,
    pub id: WatchId,
    /// An encoded list of [`WatchItem`]. An item counts from when this row names it, whatever was staged before.
    pub items: Blob,
    pub items_since: Timestamp,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<WatchExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WatchExtras {
    pub name: Option<String>,
}

impl Row for Watch {
    fn key(&self) -> Key {
        keys::watch(&self.tenant, &self.id)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WatchItem {
    pub id: ItemId,
    /// `None` is all feed types, also those added later.
    pub types: Option<Vec<String>>,
    pub selector: Selector,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<ItemExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ItemExtras {
    pub label: Option<String>,
}

impl WatchItem {
    pub fn takes(&self, event_type: &str) -> bool {
        self.types.as_ref().is_none_or(|types| types.iter().any(|name| name == event_type))
    }

    pub fn as_matched(&self, by: MatchedBy) -> MatchedItem {
        let label = self.extras.label.clone();
        let mut matched = MatchedItem { id: self.id.clone(), parcel_id: None, gmina_teryt: None, key: None, label, by };
        match &self.selector {
            Selector::Parcel(parcel) => matched.parcel_id = Some(parcel.as_str().to_owned()),
            Selector::Gmina(gmina) => matched.gmina_teryt = Some(gmina.to_string()),
            Selector::Key(key) => matched.key = Some(key.clone()),
            Selector::Area(_) => {}
        }
        matched
    }
}

/// An item's id and, unless it is an area, its selector. A delivery keeps those that matched as JSON, ready for its body.
#[derive(Serialize, Deserialize)]
pub struct MatchedItem {
    pub id: ItemId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parcel_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gmina_teryt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "MatchedBy::is_own_form")]
    pub by: MatchedBy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchedBy {
    #[default]
    OwnForm,
    Outline,
}

impl MatchedBy {
    fn is_own_form(&self) -> bool {
        *self == Self::OwnForm
    }
}

pub async fn load_watch(store: &Store, tenant: &Tenant, id: &WatchId) -> Result<Option<Stored<Watch>>> {
    store.load(&keys::watch(tenant, id)).await
}

/// The list of items that a watch had at a time, if it existed. `watch` is its row now, unless it has been deleted.
pub async fn item_list_at(store: &Store, id: &WatchId, watch: Option<Watch>, at: Timestamp) -> Result<Option<Blob>> {
    match watch {
        Some(watch) if watch.items_since <= at => Ok(Some(watch.items)),
        _ => store.recall(id.as_str(), at).await,
    }
}

pub async fn load_watch_items(store: &Store, list: &Blob) -> Result<Vec<WatchItem>> {
    decode(&store.fetch(list).await?)
}

/// Returns the list for the watch's row to name.
pub async fn stage_item_list(store: &Store, watch: &WatchId, items: &[WatchItem]) -> Result<Blob> {
    let name = store.new_id(ItemId::new);
    store.stage(keys::watch_parts(watch), name.as_str(), encode(items), None).await
}
