//! Who changed what. Entries live in a ring of rows, so the oldest makes way without a clean-up.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::ids::{EndpointKind, Tenant};
use watchpost_domain::time::{DAY, Timestamp};

use crate::access::Caller;
use crate::listing::{Listing, Pager, Paging};
use crate::ports::Key;
use crate::store::{Seen, Tx, keys};
use crate::{Result, Service};

const KEPT: u64 = 1000;
const SHOWN: u64 = 100;
const LIFETIME_DAYS: u32 = 30;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub action: String,
    /// A one-way identifier of the key.
    pub actor: String,
    pub target_id: String,
    pub created_at: Timestamp,
}

/// Holds how many entries there have ever been.
fn head(tenant: &Tenant) -> Key {
    Key::new(keys::audit(tenant), "head")
}

fn entry(tenant: &Tenant, number: u64) -> Key {
    Key::new(keys::audit(tenant), format!("{:03}", number % KEPT))
}

impl Service {
    pub(crate) async fn add_audit_entry(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        action: &str,
        target_id: String,
    ) -> Result<()> {
        let Some(tenant) = &caller.tenant else { return Ok(()) };
        let (count, seen) = self.store.slot::<u64>(&head(tenant)).await?;
        let (count, created_at) = (count.unwrap_or(0), self.now());
        let row = AuditEntry { action: action.to_owned(), actor: caller.actor.clone(), target_id, created_at };
        tx.put_at(head(tenant), &(count + 1), seen, None);
        tx.put_at(entry(tenant, count), &row, Seen::ANYTHING, Some(created_at + DAY * LIFETIME_DAYS));
        Ok(())
    }

    /// The 100 newest entries, of the kinds of thing that the caller may read.
    pub async fn audit_log(&self, caller: &Caller) -> Result<Vec<AuditEntry>> {
        Ok(self.audit_page(caller, &Paging::default()).await?.result)
    }

    /// Unlike other lists, a page has 100 by default.
    pub async fn audit_page(&self, caller: &Caller, paging: &Paging) -> Result<Listing<AuditEntry>> {
        let (tenant, kinds) = caller.readable_endpoints()?;
        let mut pager = Pager::new(&Paging { limit: paging.limit.or(Some(SHOWN)), ..paging.clone() })?;
        let count = self.store.load::<u64>(&head(tenant)).await?.map_or(0, |count| count.row);
        let (oldest, end) =
            (count.saturating_sub(KEPT), pager.after().parse().map_or(count, |after: u64| after.min(count)));
        let numbers = oldest.max(end.saturating_sub(pager.limit as u64))..end;
        let keys: Vec<_> = numbers.clone().rev().map(|number| entry(tenant, number)).collect();
        let entries = self.store.load_many::<AuditEntry>(&keys).await?;
        let more = numbers.start > oldest && entries.iter().all(Option::is_some);
        for entry in entries.into_iter().flatten().filter(|entry| kinds.contains(&EndpointKind::of(&entry.target_id))) {
            pager.offer("", entry.row);
        }
        pager.pass(&numbers.start.to_string());
        Ok(pager.finish(more))
    }
}
