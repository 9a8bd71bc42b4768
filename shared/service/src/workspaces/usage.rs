//! What a workspace has used of its plan this month.

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;

use super::Workspace;
use crate::access::Caller;
use crate::listing::{Listing, Paging};
use crate::ports::Key;
use crate::store::keys;
use crate::{Result, Service};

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
    /// The row that counts this month's reads.
    pub(crate) fn reads_key(&self, workspace: &Workspace) -> Key {
        Key::new(keys::usage(&workspace.uid), self.now().month())
    }

    async fn usage_of(&self, workspace: Workspace, mode: Mode) -> Result<Usage> {
        let key = self.reads_key(&workspace);
        let (plan, slots) = (&workspace.plan, &workspace.slots[mode as usize]);
        let live = mode == Mode::Live;
        Ok(Usage {
            events_read: self.store.slot(&key).await?.0.filter(|_| live).unwrap_or(0),
            period: key.sort,
            event_read_limit: plan.event_read_limit.filter(|_| live),
            watch_items: slots.watch_items,
            watch_item_limit: plan.watch_item_limit,
            endpoints: slots.endpoints,
            endpoint_limit: plan.endpoint_limit,
            watchlists: slots.watchlists,
            watchlist_limit: plan.watchlist_limit,
            workspace_id: workspace.id,
        })
    }

    pub async fn usage(&self, caller: &Caller) -> Result<Usage> {
        let tenant = caller.any_customer()?;
        self.usage_of(self.workspace_of(tenant).await?.row, tenant.mode).await
    }

    pub async fn list_usage(&self, caller: &Caller, paging: &Paging) -> Result<Listing<Usage>> {
        caller.operator(Scope::Admin)?;
        self.list_each_workspace(paging, |workspace| self.usage_of(workspace, Mode::Live)).await
    }
}
