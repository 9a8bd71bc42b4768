//! Creating, reading, changing and deleting watches.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::OnceCell;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::{Endpoint, Status};
use watchpost_domain::ids::{Tenant, WatchId};
use watchpost_domain::json::{at_most, optional_at_most};
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::Selector;
use watchpost_domain::stored::Blob;
use watchpost_domain::text::quoted;
use watchpost_domain::time::Timestamp;

use super::items::{NewItem, check_count};
use super::parts::Tidying;
use super::{Item, ItemInput, ItemView, Watch};
use crate::access::Caller;
use crate::command::{Change, Created};
use crate::endpoints::EndpointView;
use crate::listing::{Listing, Paging};
use crate::store::{Range, Row, Seen, Stored, Tx, all, keys};
use crate::workspaces::{Slot, Workspace};
use crate::{Answer, Error, Result, Service};

const MAX_SHOWN_POLYGON_BYTES: usize = 2 * 1024 * 1024;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWatch {
    #[serde(deserialize_with = "at_most::<MAX_WATCH_ITEMS, _, _>")]
    pub items: Vec<ItemInput>,
}

/// Takes effect as a whole, and keeps the secret and the queue.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WatchPatch {
    pub enabled: Option<bool>,
    #[serde(default, deserialize_with = "optional_at_most::<MAX_WATCH_ITEMS, _, _>")]
    pub add_items: Option<Vec<ItemInput>>,
    /// Item ids.
    #[serde(default, deserialize_with = "optional_at_most::<MAX_WATCH_ITEMS, _, _>")]
    pub remove_items: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Watch)]
pub struct WatchView {
    pub id: WatchId,
    pub items: Vec<ItemView>,
    pub enabled: bool,
    pub status: Status,
    pub webhook: Option<EndpointView>,
    pub created_at: Timestamp,
}

/// New items, checked and staged once however often the commit has to be tried.
type Staged = OnceCell<(Vec<NewItem>, Tidying)>;

impl Service {
    pub async fn create_watch(&self, caller: &Caller, input: &NewWatch) -> Result<Answer<WatchView>> {
        let tenant = caller.customer(Scope::WatchesWrite)?;
        let (id, staged) = (WatchId::new(self.now(), self.random()), Staged::new());
        let plan = || async {
            check_count("items", input.items.len())?;
            let (added, tidying) =
                staged.get_or_try_init(|| self.prepare_items(tenant, &id, ("items", &input.items), 0)).await?;
            let (items, mut tx): (Vec<_>, _) = (added.iter().map(|new| new.item.clone()).collect(), self.store.tx());
            let watch = Watch {
                tenant: tenant.clone(),
                id: id.clone(),
                items: self.stage_list(&id, &items).await?,
                items_since: self.now(),
                extras: Default::default(),
            };
            let endpoint = Endpoint::new(tenant.clone(), id.webhook());
            let workspace = self.use_slots(&mut tx, tenant, Slot::WatchItem, (items.len(), 0)).await?;
            if let Blob::Inline(_) = watch.items {
                tidying.call_off(&mut tx);
            }
            tx.put(&watch, Seen::ABSENT);
            tx.put(&endpoint, Seen::ABSENT);
            let view = self.show_watch(&id, &items, &endpoint, &workspace).await?;
            Ok(Change::new(tx, view).audited("watch.created", &id).creating(Created::Row(watch.key())))
        };
        self.command(caller, plan).await
    }

    /// Checks the items and the plan before anything is written.
    async fn prepare_items(
        &self,
        tenant: &Tenant,
        id: &WatchId,
        (field, inputs): (&str, &[ItemInput]),
        freed: usize,
    ) -> Result<(Vec<NewItem>, Tidying)> {
        let items = self.check_items(field, inputs).await?;
        self.workspace_of(tenant).await?.row.use_slots(Slot::WatchItem, tenant.mode, items.len(), freed)?;
        if !items.is_empty() {
            self.store.check_room()?;
        }
        let tidying = self.stage_items(tenant, id, &items).await?;
        Ok((items, tidying))
    }

    pub async fn update_watch(&self, caller: &Caller, id: &str, patch: &WatchPatch) -> Result<WatchView> {
        let (tenant, staged) = (caller.customer(Scope::WatchesWrite)?, Staged::new());
        let (additions, removals) =
            (patch.add_items.as_deref().unwrap_or_default(), patch.remove_items.as_deref().unwrap_or_default());
        let plan = || async {
            let (watch, mut tx) = (self.own_watch(caller, id, Scope::WatchesWrite).await?, self.store.tx());
            let mut items = self.read_items(&watch.items).await?;
            let mut workspace = self.workspace_of(tenant).await?.row;
            if !additions.is_empty() || !removals.is_empty() {
                let freed = remove(&mut items, removals)?;
                check_count("add_items and remove_items", items.len() + additions.len())?;
                let prepare = || self.prepare_items(tenant, &watch.id, ("add_items", additions), freed);
                let (added, tidying) = staged.get_or_try_init(prepare).await?;
                items.extend(added.iter().map(|new| new.item.clone()));
                let list = self.stage_list(&watch.id, &items).await?;
                if freed == 0 && matches!((&list, &watch.items), (Blob::Inline(_), Blob::Inline(_))) {
                    tidying.call_off(&mut tx);
                }
                workspace = self.use_slots(&mut tx, tenant, Slot::WatchItem, (added.len(), freed)).await?;
                let items_since = self.close_items(&mut tx, &watch);
                tx.put(&Watch { items: list, items_since, ..watch.row.clone() }, watch.seen);
            }
            let before = self.webhook_row(&watch).await?;
            let mut endpoint = before.row.clone();
            match patch.enabled {
                Some(true) => endpoint.enable(self.now()),
                Some(false) => endpoint.pause(self.now()),
                None => {}
            }
            self.backdate_trouble_on_edit(&before, &mut endpoint).await?;
            tx.save_endpoint(&before, &endpoint);
            let view = self.show_watch(&watch.id, &items, &endpoint, &workspace).await?;
            Ok(Change::new(tx, view).audited("watch.updated", &watch.id))
        };
        Ok(self.command(caller, plan).await?.value)
    }

    pub async fn delete_watch(&self, caller: &Caller, id: &str) -> Result<()> {
        let plan = || async {
            let (watch, mut tx) = (self.own_watch(caller, id, Scope::WatchesWrite).await?, self.store.tx());
            let (before, freed) = (self.webhook_row(&watch).await?, self.read_items(&watch.items).await?.len());
            self.use_slots(&mut tx, &watch.tenant, Slot::WatchItem, (0, freed)).await?;
            let mut endpoint = before.row.clone();
            endpoint.detach(self.now());
            endpoint.retire();
            tx.save_endpoint(&before, &endpoint);
            self.close_items(&mut tx, &watch);
            tx.delete(watch.key(), watch.seen);
            tx.put(&self.tidy_job(&watch.tenant, &watch.id), Seen::ABSENT);
            Ok(Change::new(tx, ()).audited("watch.deleted", &watch.id))
        };
        self.command(caller, plan).await.map(drop)
    }

    /// Ends the watch's current list of items, and returns when.
    fn close_items(&self, tx: &mut Tx, watch: &Watch) -> Timestamp {
        let until = self.now().max(watch.items_since + Duration::from_micros(1));
        tx.remember(watch.id.as_str(), &watch.items, until);
        until
    }

    pub(super) async fn webhook_row(&self, watch: &Watch) -> Result<Stored<Endpoint>> {
        let endpoint = self.load_endpoint(&watch.tenant, &watch.id.webhook()).await?;
        endpoint.filter(|endpoint| endpoint.retired_at.is_none()).ok_or_else(|| Error::not_found("watch"))
    }

    pub async fn get_watch(&self, caller: &Caller, id: &str) -> Result<WatchView> {
        let watch = self.own_watch(caller, id, Scope::WatchesRead).await?.row;
        let workspace = self.workspace_of(&watch.tenant).await?;
        self.read_watch(watch, &workspace).await
    }

    pub async fn list_watches(&self, caller: &Caller, paging: &Paging) -> Result<Listing<WatchView>> {
        let tenant = caller.customer(Scope::WatchesRead)?;
        let workspace = self.workspace_of(tenant).await?;
        self.store
            .list((vec![keys::watches(tenant)], Range::all()), paging, |watch| self.read_watch(watch, &workspace))
            .await
    }

    async fn read_watch(&self, watch: Watch, workspace: &Workspace) -> Result<WatchView> {
        let endpoint =
            self.load_endpoint(&watch.tenant, &watch.id.webhook()).await?.ok_or_else(|| Error::not_found("watch"))?;
        self.show_watch(&watch.id, &self.read_items(&watch.items).await?, &endpoint, workspace).await
    }

    async fn show_watch(
        &self,
        id: &WatchId,
        items: &[Item],
        endpoint: &Endpoint,
        workspace: &Workspace,
    ) -> Result<WatchView> {
        let mut views: Vec<_> =
            items.iter().map(|item| ItemView { types: item.types.clone(), ..item.brief_view() }).collect();
        let mut areas = Vec::new();
        for (view, item) in views.iter_mut().zip(items) {
            if let Selector::Area(bounds) = item.selector {
                view.bbox = Some(bounds);
                areas.push(view);
            }
        }
        let mut shown_bytes = 0;
        for some in areas.chunks_mut(16) {
            if shown_bytes <= MAX_SHOWN_POLYGON_BYTES {
                let polygons = all(some.iter().map(|view| self.polygon_of(id, &view.id))).await?;
                for (view, polygon) in some.iter_mut().zip(polygons) {
                    shown_bytes += polygon.len();
                    view.polygon =
                        RawValue::from_string(polygon).ok().filter(|_| shown_bytes <= MAX_SHOWN_POLYGON_BYTES);
                }
            }
        }
        let webhook = EndpointView::of(endpoint, workspace, self.now());
        let (enabled, status, created_at) = (webhook.enabled, webhook.status, id.created_at());
        Ok(WatchView {
            id: id.clone(),
            items: views,
            enabled,
            status,
            webhook: endpoint.routing.attached.then_some(webhook),
            created_at,
        })
    }
}

/// Returns how many it removed.
fn remove(items: &mut Vec<Item>, ids: &[String]) -> Result<usize> {
    let ids: std::collections::BTreeSet<&str> = ids.iter().map(|id| id.trim()).collect();
    if let Some(unknown) = ids.iter().find(|id| !items.iter().any(|item| item.id.as_str() == **id)) {
        return Err(Error::invalid(format!("remove_items: the watch has no item {}", quoted(unknown))));
    }
    items.retain(|item| !ids.contains(item.id.as_str()));
    Ok(ids.len())
}
