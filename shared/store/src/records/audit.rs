//! Who changed what. A tenant's entries live in a ring of rows, so the oldest makes way without a clean-up.

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::Tenant;
use watchpost_domain::time::{DAY, Timestamp};

use crate::ports::Key;
use crate::row::stored;
use crate::{Result, Seen, Store, Stored, Tx, keys};

stored!(AuditEntry);

pub const AUDIT_ENTRIES_KEPT: u64 = 1000;
const LIFETIME_DAYS: u32 = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditEntry {
    pub action: String,
    pub actor: String,
    pub target_id: String,
    pub created_at: Timestamp,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<AuditExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AuditExtras {
    /// The `user` of the portal link that signed in.
    pub user: Option<String>,
}

/// Holds how many entries there have ever been.
fn head_key(tenant: &Tenant) -> Key {
    Key::new(keys::audit(tenant), "head")
}

fn entry_key(tenant: &Tenant, number: u64) -> Key {
    Key::new(keys::audit(tenant), format!("{:03}", number % AUDIT_ENTRIES_KEPT))
}

pub async fn add_audit_entry(store: &Store, tx: &mut Tx, tenant: &Tenant, entry: AuditEntry) -> Result<()> {
    let (count, seen) = store.load_for_write::<u64>(&head_key(tenant)).await?;
    let count = count.unwrap_or(0);
    tx.put_at(head_key(tenant), &(count + 1), seen, None);
    tx.put_at(entry_key(tenant, count), &entry, Seen::ANYTHING, Some(entry.created_at + DAY * LIFETIME_DAYS));
    Ok(())
}

/// How many there have ever been. They are numbered from 0.
pub async fn count_audit_entries(store: &Store, tenant: &Tenant) -> Result<u64> {
    Ok(store.load::<u64>(&head_key(tenant)).await?.map_or(0, |count| count.row))
}

/// `None` for each that has expired.
pub async fn load_audit_entries(
    store: &Store,
    tenant: &Tenant,
    numbers: &[u64],
) -> Result<Vec<Option<Stored<AuditEntry>>>> {
    let keys: Vec<_> = numbers.iter().map(|number| entry_key(tenant, *number)).collect();
    store.load_many(&keys).await
}
