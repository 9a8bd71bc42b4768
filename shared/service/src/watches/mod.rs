//! Watches: a customer names parcels, municipalities, areas or keys, and gets the feed events that concern them.

mod items;
mod manage;
pub(crate) mod matching;
pub(crate) mod parts;
mod webhook;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{ItemId, Tenant, WatchId};
use watchpost_domain::matching::Selector;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

pub use self::items::{ItemInput, ItemView};
pub use self::manage::{NewWatch, WatchPatch, WatchView};
pub use self::webhook::WebhookInput;
use crate::access::Caller;
use crate::ports::Key;
use crate::store::{Row, Stored, decode, keys};
use crate::{Error, Result, Service};

/// Its status lives in its endpoint's row, which exists from the start, with or without a URL.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Watch {
    tenant: Tenant,
    id: WatchId,
    /// An encoded list of [`Item`]. An item counts from when this row names it, whatever was staged before.
    items: Blob,
    items_since: Timestamp,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

impl Row for Watch {
    fn key(&self) -> Key {
        keys::watch(&self.tenant, &self.id)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Item {
    id: ItemId,
    /// `None` is all feed types, also those added later.
    types: Option<Vec<String>>,
    selector: Selector,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

impl Item {
    fn takes(&self, event_type: &str) -> bool {
        self.types.as_ref().is_none_or(|types| types.iter().any(|name| name == event_type))
    }
}

/// The id of a watch's webhook, for the use cases that take an endpoint's id.
pub fn webhook_id(watch: &str) -> String {
    // Text that is no watch's id gives the id of a webhook that does not exist.
    WatchId::parse(watch).unwrap_or(WatchId::new(Timestamp::EPOCH, 0)).webhook().to_string()
}

impl Service {
    async fn own_watch(&self, caller: &Caller, id: &str, scope: Scope) -> Result<Stored<Watch>> {
        let tenant = caller.customer(scope)?;
        let id = WatchId::parse(id).ok_or_else(|| Error::not_found("watch"))?;
        self.store.load(&keys::watch(tenant, &id)).await?.ok_or_else(|| Error::not_found("watch"))
    }

    async fn read_items(&self, items: &Blob) -> Result<Vec<Item>> {
        decode(&self.store.fetch(items).await?)
    }

    pub(crate) async fn current_item_ids(&self, tenant: &Tenant, id: &WatchId) -> Result<BTreeSet<ItemId>> {
        let Some(watch) = self.store.load::<Watch>(&keys::watch(tenant, id)).await? else { return Ok(BTreeSet::new()) };
        Ok(self.read_items(&watch.items).await?.into_iter().map(|item| item.id).collect())
    }
}
