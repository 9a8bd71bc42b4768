//! Reading the operator's log.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Index;
use watchpost_store::records::operator_audit::OperatorAction;
use watchpost_store::{Range, keys};

use super::pager;
use crate::listing::{Listing, Paging};
use crate::workspaces::own_id;
use crate::{Caller, Result, Service};

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct OperatorAuditFilter {
    /// Only what was done to or for this workspace, which may have been deleted. This may lag by seconds.
    pub workspace_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OperatorAuditEntry {
    pub action: String,
    /// A one-way identifier of the key.
    pub actor: String,
    pub key_name: Option<String>,
    pub target_id: String,
    /// The workspace that it was done to or for.
    pub workspace_id: Option<String>,
    /// Set if it was done for the workspace, on a customer's route or in the dashboard.
    pub mode: Option<Mode>,
    pub created_at: Timestamp,
}

impl From<OperatorAction> for OperatorAuditEntry {
    fn from(OperatorAction { id, action, actor, key_name, target_id, workspace_id, mode, .. }: OperatorAction) -> Self {
        Self { action, actor, key_name, target_id, workspace_id, mode, created_at: id.created_at() }
    }
}

impl Service {
    pub async fn operator_audit_log(
        &self,
        caller: &Caller,
        filter: &OperatorAuditFilter,
        paging: &Paging,
    ) -> Result<Listing<OperatorAuditEntry>> {
        caller.operator(Scope::Read)?;
        let store = &self.store;
        let mut pager = pager(paging)?;
        let range = pager.rest_of(Range::all());
        let (items, after) = match &filter.workspace_id {
            None => store.scan(keys::operator_audit().partitions(), range, pager.limit).page(pager.limit).await?,
            Some(id) => {
                let partition = vec![keys::operator_audit_of(&own_id(store, id.trim()).await?)];
                let mut scan = store.scan_index(Index::Listed, partition, range, pager.limit);
                let (entries, after) = scan.page(pager.limit).await?;
                let keys: Vec<_> = entries.into_iter().map(|entry| entry.item).collect();
                (store.items(&keys).await?.into_iter().flatten().collect(), after)
            }
        };
        for entry in store.readable::<OperatorAction>(&items) {
            pager.offer("", entry.row.into());
        }
        pager.pass(after.as_deref().unwrap_or_default());
        Ok(pager.finish(after.is_some()))
    }
}
