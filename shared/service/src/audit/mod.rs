//! The logs of who changed what: one for each workspace, and one for the operator. `command` writes them.

mod operator;
mod workspace;

use serde::Serialize;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::AuditId;
use watchpost_store::records::audit::{AuditEntry, AuditExtras, add_audit_entry};
use watchpost_store::records::operator_audit::OperatorAction;
use watchpost_store::{Seen, Store, Tx};

pub use self::operator::{OperatorAuditEntry, OperatorAuditFilter};
pub use self::workspace::AuditEntryView;
use crate::listing::{Pager, Paging};
use crate::workspaces::own_id;
use crate::{Caller, Result};

/// Begins the actor of what the operator did, in a workspace's log.
pub const OPERATOR_ACTOR_PREFIX: &str = "operator:";

pub(crate) struct Audit {
    pub action: &'static str,
    pub target_id: String,
    /// The workspace that a command of the operator's own is about.
    pub workspace_id: Option<String>,
}

/// Adds the entries of one command to its transaction.
pub(crate) async fn record(store: &Store, tx: &mut Tx, caller: &Caller, audit: Audit) -> Result<()> {
    let Audit { action, target_id, workspace_id } = audit;
    if let Some(tenant) = &caller.tenant {
        let prefix = if caller.is_operator() { OPERATOR_ACTOR_PREFIX } else { "" };
        let actor = [prefix, &caller.actor].concat();
        let mut extras = Extras::<AuditExtras>::default();
        extras.user.clone_from(&caller.user);
        let entry =
            AuditEntry { action: action.into(), actor, target_id: target_id.clone(), created_at: store.now(), extras };
        add_audit_entry(store, tx, tenant, entry).await?;
    }
    if caller.is_operator() {
        let workspace_id = match caller.acting_for.as_ref().or(workspace_id.as_ref()) {
            Some(name) => Some(own_id(store, name).await?),
            None => None,
        };
        let entry = OperatorAction {
            id: store.new_id(AuditId::new),
            action: action.into(),
            actor: caller.actor.clone(),
            key_name: caller.key_name.clone(),
            target_id,
            workspace_id,
            mode: caller.mode(),
            extras: Default::default(),
        };
        tx.put(&entry, Seen::ABSENT);
    }
    Ok(())
}

/// Unlike other lists, a page has 100 by default.
fn pager<T: Serialize>(paging: &Paging) -> Result<Pager<T>> {
    Pager::new(&Paging { limit: paging.limit.or(Some(100)), ..paging.clone() })
}
