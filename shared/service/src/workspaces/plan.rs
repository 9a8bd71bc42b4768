//! A plan as the API shows it, and holding a workspace to it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::ids::{EndpointKind, Mode, Tenant};
use watchpost_domain::plan::{MANAGE_WEBHOOKS, Plan};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::workspace::{Workspace, save_workspace};
use watchpost_store::{Store, Tx};

use super::find::workspace_of;
use crate::mirror::mirror;
use crate::{Error, RefusalKind, Result};

/// A limit of `null` is no limit.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, expecting = "struct Plan")]
#[schema(as = Plan)]
pub struct PlanView {
    pub entitlements: Vec<String>,
    pub endpoint_limit: Option<u64>,
    pub watch_item_limit: Option<u64>,
    pub watchlist_limit: Option<u64>,
    pub event_read_limit: Option<u64>,
    pub expires_at: Option<Timestamp>,
}

mirror!(
    PlanView,
    Plan { entitlements, endpoint_limit, watch_item_limit, watchlist_limit, event_read_limit, expires_at }
);

impl Default for PlanView {
    fn default() -> Self {
        Plan::default().into()
    }
}

pub fn plan_required(reason: &str) -> Error {
    Error::refused(RefusalKind::Forbidden, "plan_required", reason)
}

pub fn check_may_manage(workspace: &Workspace, kind: EndpointKind) -> Result<()> {
    let is_entitled = workspace.plan.entitlements.iter().any(|name| name.trim() == MANAGE_WEBHOOKS);
    if kind == EndpointKind::Subscription && !is_entitled {
        return Err(plan_required("the plan lacks the entitlement webhooks:manage; ask for an upgrade"));
    }
    Ok(())
}

/// What a plan limits the number of.
#[derive(Clone, Copy)]
pub enum Slot {
    Endpoint,
    WatchItem,
    Watchlist,
}

impl Slot {
    pub fn take(self, count: usize) -> SlotChange {
        SlotChange { slot: self, taken: count, freed: 0 }
    }

    pub fn free(self, count: usize) -> SlotChange {
        SlotChange { slot: self, taken: 0, freed: count }
    }
}

#[derive(Clone, Copy)]
pub struct SlotChange {
    pub slot: Slot,
    pub taken: usize,
    pub freed: usize,
}

impl SlotChange {
    /// Using fewer is always allowed, even while still above a lowered limit.
    pub fn apply(self, workspace: &mut Workspace, mode: Mode) -> Result<()> {
        let plan = &workspace.plan;
        let slots = &mut workspace.slots[mode as usize];
        let (used, limit, name) = match self.slot {
            Slot::Endpoint => (&mut slots.endpoints, plan.endpoint_limit, "endpoint_limit"),
            Slot::WatchItem => (&mut slots.watch_items, plan.watch_item_limit, "watch_item_limit"),
            Slot::Watchlist => (&mut slots.watchlists, plan.watchlist_limit, "watchlist_limit"),
        };
        let wanted = (*used + self.taken as u64).saturating_sub(self.freed as u64);
        if let Some(limit) = limit
            && wanted > limit.max(*used)
        {
            let reason =
                format!("the plan's {name} is {limit} and this needs {wanted}; delete some, or ask for an upgrade");
            return Err(Error::refused(RefusalKind::Forbidden, "plan_limit_exceeded", reason));
        }
        *used = wanted;
        Ok(())
    }
}

/// Adds a change in the tenant's use of slots to `tx`, or refuses it. Returns the workspace as it will be.
pub async fn use_slots(store: &Store, tx: &mut Tx, tenant: &Tenant, change: SlotChange) -> Result<Workspace> {
    let before = workspace_of(store, tenant).await?;
    let mut after = before.row.clone();
    change.apply(&mut after, tenant.mode)?;
    save_workspace(store, tx, &before, after.clone());
    Ok(after)
}
