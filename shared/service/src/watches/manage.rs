//! Creating, reading, changing and deleting watches.

use std::collections::BTreeSet;

use serde::Deserialize;
use tokio::sync::OnceCell;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::WatchId;
use watchpost_domain::json::{at_most, optional_at_most, present};
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::stored::Blob;
use watchpost_domain::text::{optional_line, quoted};
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::records::endpoint::add_endpoint;
use watchpost_store::records::endpoint::{load_endpoint, save_endpoint};
use watchpost_store::records::idempotency::Created;
use watchpost_store::records::missed_since::backdate_trouble_on_edit;
use watchpost_store::records::watch::{Watch, WatchItem, load_watch_items};
use watchpost_store::records::workspace::Workspace;
use watchpost_store::{Range, Row, Seen, Store, Stored, Tx, keys};

use super::find::{endpoint_of, own_watch};
use super::items::{ItemInput, check_count, check_items};
use super::staging::{StagedItems, stage_items, stage_list, tidy_job};
use super::view::{Viewer, WatchView};
use crate::command::{Change, command};
use crate::listing::{Listing, Paging, list_rows};
use crate::workspaces::{Slot, SlotChange, use_slots, workspace_of};
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWatch {
    pub name: Option<String>,
    #[serde(deserialize_with = "at_most::<MAX_WATCH_ITEMS, _, _>")]
    pub items: Vec<ItemInput>,
}

/// Takes effect as a whole, and keeps the secret and the queue.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WatchPatch {
    /// `null` removes it.
    #[serde(default, deserialize_with = "present")]
    pub name: Option<Option<String>>,
    pub enabled: Option<bool>,
    #[serde(default, deserialize_with = "optional_at_most::<MAX_WATCH_ITEMS, _, _>")]
    pub add_items: Option<Vec<ItemInput>>,
    /// Item ids.
    #[serde(default, deserialize_with = "optional_at_most::<MAX_WATCH_ITEMS, _, _>")]
    pub remove_items: Option<Vec<String>>,
}

impl WatchPatch {
    fn additions(&self) -> &[ItemInput] {
        self.add_items.as_deref().unwrap_or_default()
    }

    fn removals(&self) -> &[String] {
        self.remove_items.as_deref().unwrap_or_default()
    }
}

impl Service {
    pub async fn create_watch(&self, caller: &Caller, input: &NewWatch) -> Result<Answer<WatchView>> {
        let tenant = caller.customer(Scope::WatchesWrite)?;
        let store = &self.store;
        let id = store.new_id(WatchId::new);
        // The items are checked and staged once, however often the commit has to be tried.
        let staged = OnceCell::new();
        let stage =
            || async { stage_items(store, caller, &id, check_items(store, "items", &input.items).await?, 0).await };
        let change = || async {
            check_count("items", input.items.len())?;
            let name = optional_line("name", input.name.as_deref())?;
            let staged = staged.get_or_try_init(stage).await?;
            let mut watch = Watch {
                tenant: tenant.clone(),
                id: id.clone(),
                items: stage_list(store, caller, &id, &staged.items).await?,
                items_since: store.now(),
                extras: Default::default(),
            };
            watch.extras.name = name;
            let endpoint = Endpoint::new(tenant.clone(), id.webhook());
            let mut tx = store.tx();
            let workspace = use_slots(store, &mut tx, tenant, Slot::WatchItem.take(staged.items.len())).await?;
            if let Blob::Inline(_) = watch.items {
                staged.call_off_tidying(&mut tx);
            }
            tx.put(&watch, Seen::ABSENT);
            add_endpoint(&mut tx, &endpoint);
            let view = Viewer::new(store, workspace).await?.show(&watch, &staged.items, &endpoint).await?;
            Ok(Change::new(tx, view).audited("watch.created", &id).creating(Created::Row(watch.key())))
        };
        command(store, caller, change).await
    }

    pub async fn update_watch(&self, caller: &Caller, id: &str, patch: &WatchPatch) -> Result<WatchView> {
        let tenant = caller.customer(Scope::WatchesWrite)?;
        let store = &self.store;
        let staged = OnceCell::new();
        let change = || async {
            let mut watch = own_watch(store, caller, id, Scope::WatchesWrite).await?;
            let mut items = load_watch_items(store, &watch.items).await?;
            let mut tx = store.tx();
            if let Some(name) = &patch.name {
                watch.row.extras.name = optional_line("name", name.as_deref())?;
            }
            let workspace = if patch.additions().is_empty() && patch.removals().is_empty() {
                if patch.name.is_some() {
                    tx.put(&watch.row, watch.seen);
                }
                workspace_of(store, tenant).await?.row
            } else {
                change_items(store, caller, &mut tx, &watch, &mut items, patch, &staged).await?
            };

            let before = endpoint_of(store, &watch).await?;
            let mut endpoint = before.row.clone();
            match patch.enabled {
                Some(true) => endpoint.enable(store.now()),
                Some(false) => endpoint.pause(store.now()),
                None => {}
            }
            backdate_trouble_on_edit(store, &before, &mut endpoint).await?;
            save_endpoint(&mut tx, &before, &endpoint);
            let view = Viewer::new(store, workspace).await?.show(&watch, &items, &endpoint).await?;
            let only_stops = patch.additions().is_empty() && patch.enabled != Some(true);
            Ok(Change::new(tx, view).audited("watch.updated", &watch.id).stopping_if(only_stops))
        };
        Ok(command(store, caller, change).await?.value)
    }

    pub async fn delete_watch(&self, caller: &Caller, id: &str) -> Result<()> {
        let store = &self.store;
        let change = || async {
            let watch = own_watch(store, caller, id, Scope::WatchesWrite).await?;
            let before = endpoint_of(store, &watch).await?;
            let freed = load_watch_items(store, &watch.items).await?.len();
            let mut tx = store.tx();
            use_slots(store, &mut tx, &watch.tenant, Slot::WatchItem.free(freed)).await?;
            let mut endpoint = before.row.clone();
            endpoint.detach(store.now());
            endpoint.retire();
            save_endpoint(&mut tx, &before, &endpoint);
            close_item_list(&mut tx, &watch, store.now());
            tx.delete(watch.key(), watch.seen);
            tx.put(&tidy_job(store, &watch.tenant, &watch.id), Seen::ABSENT);
            Ok(Change::new(tx, ()).audited("watch.deleted", &watch.id).stopping_if(true))
        };
        command(store, caller, change).await.map(drop)
    }

    pub async fn get_watch(&self, caller: &Caller, id: &str) -> Result<WatchView> {
        let store = &self.store;
        let watch = own_watch(store, caller, id, Scope::WatchesRead).await?.row;
        let (items, endpoint) = items_and_endpoint(store, &watch).await?;
        Viewer::new(store, workspace_of(store, &watch.tenant).await?.row).await?.show(&watch, &items, &endpoint).await
    }

    pub async fn list_watches(&self, caller: &Caller, paging: &Paging) -> Result<Listing<WatchView>> {
        list(&self.store, caller, paging, Polygons::Shown).await
    }

    /// For a list of names and problems, which need not wait for megabytes of polygons.
    pub async fn list_watches_without_polygons(&self, caller: &Caller, paging: &Paging) -> Result<Listing<WatchView>> {
        list(&self.store, caller, paging, Polygons::LeftOut).await
    }
}

#[derive(Clone, Copy)]
enum Polygons {
    Shown,
    LeftOut,
}

async fn list(store: &Store, caller: &Caller, paging: &Paging, polygons: Polygons) -> Result<Listing<WatchView>> {
    let tenant = caller.customer(Scope::WatchesRead)?;
    let viewer = &Viewer::new(store, workspace_of(store, tenant).await?.row).await?;
    let view = |watch: Watch| async move {
        let (items, endpoint) = items_and_endpoint(store, &watch).await?;
        match polygons {
            Polygons::Shown => viewer.show(&watch, &items, &endpoint).await,
            Polygons::LeftOut => viewer.show_without_polygons(&watch, &items, &endpoint).await,
        }
    };
    list_rows(store, vec![keys::watches(tenant)], Range::all(), paging, view).await
}

async fn items_and_endpoint(store: &Store, watch: &Watch) -> Result<(Vec<WatchItem>, Endpoint)> {
    let endpoint = load_endpoint(store, &watch.tenant, &watch.id.webhook()).await?;
    let endpoint = endpoint.ok_or_else(|| Error::not_found("watch"))?;
    Ok((load_watch_items(store, &watch.items).await?, endpoint.row))
}

/// Applies the patch to `items`, and adds the writes to `tx`. Returns the workspace as it will be.
async fn change_items(
    store: &Store,
    caller: &Caller,
    tx: &mut Tx,
    watch: &Stored<Watch>,
    items: &mut Vec<WatchItem>,
    patch: &WatchPatch,
    staged: &OnceCell<StagedItems>,
) -> Result<Workspace> {
    let freed = remove_items(items, patch.removals())?;
    check_count("add_items and remove_items", items.len() + patch.additions().len())?;
    let stage = || async {
        let added = check_items(store, "add_items", patch.additions()).await?;
        stage_items(store, caller, &watch.id, added, freed).await
    };
    let staged = staged.get_or_try_init(stage).await?;
    items.extend_from_slice(&staged.items);

    let list = stage_list(store, caller, &watch.id, items).await?;
    if freed == 0 && matches!((&list, &watch.items), (Blob::Inline(_), Blob::Inline(_))) {
        staged.call_off_tidying(tx);
    }
    let slots = SlotChange { slot: Slot::WatchItem, taken: staged.items.len(), freed };
    let workspace = use_slots(store, tx, &watch.tenant, slots).await?;
    let items_since = close_item_list(tx, watch, store.now());
    tx.put(&Watch { items: list, items_since, ..watch.row.clone() }, watch.seen);
    Ok(workspace)
}

/// Returns how many it removed.
fn remove_items(items: &mut Vec<WatchItem>, ids: &[String]) -> Result<usize> {
    let ids: BTreeSet<&str> = ids.iter().map(|id| id.trim()).collect();
    if let Some(unknown) = ids.iter().find(|id| !items.iter().any(|item| item.id.as_str() == **id)) {
        return Err(Error::invalid_field("remove_items", format!("the watch has no item {}", quoted(unknown))));
    }
    items.retain(|item| !ids.contains(item.id.as_str()));
    Ok(ids.len())
}

/// Keeps the watch's current list for a late fan-out, and returns when it stops being in force.
fn close_item_list(tx: &mut Tx, watch: &Watch, now: Timestamp) -> Timestamp {
    let until = now.max(watch.items_since + INSTANT);
    tx.remember(watch.id.as_str(), &watch.items, until);
    until
}
