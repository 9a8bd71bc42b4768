//! Workspaces: the operator's customers, with their plans.

mod billing;
pub(crate) mod erase;
mod manage;
mod usage;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{EndpointKind, JobId, Mode, Tenant, WorkspaceUid};
use watchpost_domain::plan::{MANAGE_WEBHOOKS, Plan, Slots, Standing};
use watchpost_domain::stripe::Words;
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;

pub use self::billing::StripeReceipt;
pub use self::manage::{NewWorkspace, WorkspacePatch, WorkspaceView};
pub use self::usage::Usage;
use crate::jobs::{Job, Work};
use crate::ports::Key;
use crate::store::{Row, Seen, Stored, Tx, keys};
use crate::{Error, RefusalKind, Result, Service};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Workspace {
    pub uid: WorkspaceUid,
    /// The operator's id for it.
    pub id: String,
    pub name: String,
    pub contact_email: Option<String>,
    pub created_at: Timestamp,
    pub plan: Plan,
    /// By mode. They share the plan's row, so that a limit holds under racing requests.
    slots: [Slots; 2],
    standing_since: Timestamp,
    stripe: Words,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

impl Row for Workspace {
    fn key(&self) -> Key {
        keys::workspace(&self.uid)
    }

    fn listed(&self) -> Option<Key> {
        Some(Key::new(keys::WORKSPACE_LIST, self.uid.as_str()))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Endpoint,
    WatchItem,
    Watchlist,
}

pub(crate) fn plan_required(detail: &str) -> Error {
    Error::refused(RefusalKind::Forbidden, "plan_required", detail)
}

impl Workspace {
    fn standing(&self) -> Standing {
        Standing::of(&self.plan, &self.slots)
    }

    pub fn suspends(&self, kind: EndpointKind, mode: Mode, now: Timestamp) -> bool {
        self.standing().suspends(kind, mode, now)
    }

    pub fn check_may_manage(&self, kind: EndpointKind) -> Result<()> {
        if kind == EndpointKind::Subscription
            && !self.plan.entitlements.iter().any(|name| name.trim() == MANAGE_WEBHOOKS)
        {
            return Err(plan_required("the plan lacks the entitlement webhooks:manage; ask for an upgrade"));
        }
        Ok(())
    }

    /// Takes and gives back slots. Using fewer is always allowed, even while still above a lowered limit.
    pub fn use_slots(&mut self, slot: Slot, mode: Mode, taken: usize, freed: usize) -> Result<()> {
        let slots = &mut self.slots[mode as usize];
        let (used, limit, name) = match slot {
            Slot::Endpoint => (&mut slots.endpoints, self.plan.endpoint_limit, "endpoint_limit"),
            Slot::WatchItem => (&mut slots.watch_items, self.plan.watch_item_limit, "watch_item_limit"),
            Slot::Watchlist => (&mut slots.watchlists, self.plan.watchlist_limit, "watchlist_limit"),
        };
        let wanted = (*used + taken as u64).saturating_sub(freed as u64);
        if let Some(limit) = limit.filter(|limit| wanted > *limit && wanted > *used) {
            let detail =
                format!("the plan's {name} is {limit} and this needs {wanted}; delete some, or ask for an upgrade");
            return Err(Error::refused(RefusalKind::Forbidden, "plan_limit_exceeded", detail));
        }
        *used = wanted;
        Ok(())
    }
}

impl Service {
    pub(crate) async fn load_workspace(&self, uid: &WorkspaceUid) -> Result<Option<Stored<Workspace>>> {
        self.store.load(&keys::workspace(uid)).await
    }

    pub(crate) async fn workspace_of(&self, tenant: &Tenant) -> Result<Stored<Workspace>> {
        self.load_workspace(&tenant.workspace).await?.ok_or_else(|| Error::not_found("workspace"))
    }

    pub(crate) async fn workspace_uid(&self, id: &str) -> Result<WorkspaceUid> {
        let missing = || Error::not_found(&format!("workspace as {}", text::quoted(id)));
        let id = text::name("id", id).map_err(|_| missing())?;
        Ok(self.store.load(&keys::workspace_name(id)).await?.ok_or_else(missing)?.row)
    }

    async fn workspace_named(&self, id: &str) -> Result<Stored<Workspace>> {
        self.load_workspace(&self.workspace_uid(id).await?).await?.ok_or_else(|| Error::not_found("workspace"))
    }

    /// Also keeps the standing that it replaces, and wakes the endpoints that a suspension may have held.
    pub(crate) fn save_workspace(&self, tx: &mut Tx, before: &Stored<Workspace>, mut after: Workspace) {
        if after.standing() != before.standing() {
            after.standing_since = self.now().max(before.standing_since + Duration::from_micros(1));
            tx.remember(after.uid.as_str(), &before.standing(), after.standing_since);
            let work = Work::resume(after.uid.clone());
            tx.put(&Job::internal(JobId::new(self.now(), self.random()).to_string(), work, self.now()), Seen::ABSENT);
        }
        tx.put(&after, before.seen);
    }

    /// Adds a change in the tenant's use of slots to `tx`, or refuses it.
    pub(crate) async fn use_slots(
        &self,
        tx: &mut Tx,
        tenant: &Tenant,
        slot: Slot,
        (taken, freed): (usize, usize),
    ) -> Result<Workspace> {
        let before = self.workspace_of(tenant).await?;
        let mut after = before.row.clone();
        after.use_slots(slot, tenant.mode, taken, freed)?;
        self.save_workspace(tx, &before, after.clone());
        Ok(after)
    }

    pub(crate) async fn standing_at(&self, workspace: &Workspace, at: Timestamp) -> Result<Standing> {
        let earlier = match at < workspace.standing_since {
            true => Box::pin(self.store.recall(workspace.uid.as_str(), at)).await?,
            false => None,
        };
        Ok(earlier.unwrap_or_else(|| workspace.standing()))
    }
}
