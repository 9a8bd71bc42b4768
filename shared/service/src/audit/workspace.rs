//! Reading a workspace's log.

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::ids::EndpointKind;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::audit::{AUDIT_ENTRIES_KEPT, AuditEntry, count_audit_entries, load_audit_entries};

use super::pager;
use crate::listing::{Listing, Paging};
use crate::{Caller, Result, Service};

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = AuditEntry)]
pub struct AuditEntryView {
    pub action: String,
    /// A one-way identifier of the key. That of an operator's key follows `operator:`.
    pub actor: String,
    /// The `user` of the portal link that signed in, if it had one.
    pub user: Option<String>,
    pub target_id: String,
    pub created_at: Timestamp,
}

impl From<AuditEntry> for AuditEntryView {
    fn from(AuditEntry { action, actor, target_id, created_at, extras }: AuditEntry) -> Self {
        Self { action, actor, user: extras.user.clone(), target_id, created_at }
    }
}

impl Service {
    /// The entries about the kinds of thing that the caller may read.
    pub async fn audit_log(&self, caller: &Caller, paging: &Paging) -> Result<Listing<AuditEntryView>> {
        let (tenant, kinds) = caller.readable_endpoints()?;
        let mut pager = pager(paging)?;
        let count = count_audit_entries(&self.store, tenant).await?;
        let oldest = count.saturating_sub(AUDIT_ENTRIES_KEPT);
        let end = pager.after().parse().map_or(count, |after: u64| after.min(count));
        let start = oldest.max(end.saturating_sub(pager.limit as u64));

        let newest_first: Vec<u64> = (start..end).rev().collect();
        let entries = load_audit_entries(&self.store, tenant, &newest_first).await?;
        let has_more = start > oldest && entries.iter().all(Option::is_some);
        for entry in entries.into_iter().flatten().filter(|entry| kinds.contains(&EndpointKind::of(&entry.target_id))) {
            pager.offer("", entry.row.into());
        }
        pager.pass(&start.to_string());
        Ok(pager.finish(has_more))
    }
}
