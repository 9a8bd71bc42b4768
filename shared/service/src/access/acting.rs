//! The operator acting for a workspace.

use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Mode, Tenant};

use crate::workspaces::workspace_uid;
use crate::{Caller, Result, Service};

impl Service {
    /// A caller for the customers' use cases. With `admin` it may do all that a workspace's key may, and with `read` it
    /// may only read. It takes nothing from the workspace's budgets, and what it changes is in both audit logs.
    pub async fn acting_for(&self, operator: &Caller, workspace_id: &str, mode: Mode) -> Result<Caller> {
        operator.operator(Scope::Read)?;
        let workspace = workspace_uid(&self.store, workspace_id).await?;
        Ok(operator.acting_in(Tenant { workspace, mode }, workspace_id.trim()))
    }
}

impl Caller {
    /// For an operator who may read.
    pub(crate) fn acting_in(&self, tenant: Tenant, workspace_id: &str) -> Self {
        let scopes = if self.can(Scope::Admin) { &Scope::WORKSPACE[..] } else { &Scope::WORKSPACE_READING };
        let caller = Self {
            scopes: scopes.to_vec(),
            tenant: Some(tenant),
            acting_for: Some(workspace_id.to_owned()),
            idempotency: None,
            ..self.clone()
        };
        match self.idempotency.clone() {
            Some(idempotency) => caller.with_idempotency(idempotency),
            None => caller,
        }
    }
}
