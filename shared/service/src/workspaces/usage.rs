//! What a workspace has used of its plan this month.

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_store::Store;
use watchpost_store::records::workspace::Workspace;

use super::find::{list_workspaces, workspace_of};
use crate::listing::{Listing, Paging};
use crate::{Caller, Result, Service};

#[derive(Debug, Serialize, ToSchema)]
pub struct Usage {
    pub workspace_id: String,
    /// The UTC month, as `2026-12`.
    pub period: String,
    /// Live events returned from the history.
    pub events_read: u64,
    pub event_read_limit: Option<u64>,
    pub watch_items: u64,
    pub watch_item_limit: Option<u64>,
    pub endpoints: u64,
    pub endpoint_limit: Option<u64>,
    pub watchlists: u64,
    pub watchlist_limit: Option<u64>,
}

impl Service {
    pub async fn usage(&self, caller: &Caller) -> Result<Usage> {
        let tenant = caller.any_customer()?;
        let workspace = workspace_of(&self.store, tenant).await?;
        usage_of(&self.store, workspace.row, tenant.mode).await
    }

    pub async fn list_usage(&self, caller: &Caller, paging: &Paging) -> Result<Listing<Usage>> {
        caller.operator(Scope::Admin)?;
        list_workspaces(&self.store, paging, |workspace| usage_of(&self.store, workspace, Mode::Live)).await
    }
}

async fn usage_of(store: &Store, workspace: Workspace, mode: Mode) -> Result<Usage> {
    let reads = workspace.reads_key(store.now());
    let events_read = store.load::<u64>(&reads).await?.map_or(0, |count| count.row);
    let is_metered = mode == Mode::Live;
    let plan = &workspace.plan;
    let slots = &workspace.slots[mode as usize];
    Ok(Usage {
        period: reads.sort,
        events_read: if is_metered { events_read } else { 0 },
        event_read_limit: if is_metered { plan.event_read_limit } else { None },
        watch_items: slots.watch_items,
        watch_item_limit: plan.watch_item_limit,
        endpoints: slots.endpoints,
        endpoint_limit: plan.endpoint_limit,
        watchlists: slots.watchlists,
        watchlist_limit: plan.watchlist_limit,
        workspace_id: workspace.id,
    })
}
