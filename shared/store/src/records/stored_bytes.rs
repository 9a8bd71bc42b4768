//! The count of what a workspace has stored today, by its changes and its kept replies.

use watchpost_domain::ids::WorkspaceUid;
use watchpost_domain::time::DAY;

use crate::{Result, Store, keys};

/// What any plan may store in a day.
pub const BYTES_PER_DAY: u64 = 50_000_000;
/// The count rises in steps of at least this, so ordinary use hardly touches it.
pub const STEP_BYTES: usize = 256 * 1024;

pub async fn bytes_stored_today(store: &Store, workspace: &WorkspaceUid) -> Result<u64> {
    let count = store.load::<u64>(&keys::bytes_stored(workspace, store.now().floor(DAY))).await?;
    Ok(count.map_or(0, |count| count.row))
}

pub async fn count_bytes_stored(store: &Store, workspace: &WorkspaceUid, bytes: usize) -> Result<()> {
    let add = || async {
        let today = store.now().floor(DAY);
        let key = keys::bytes_stored(workspace, today);
        let (stored, seen) = store.load_for_write::<u64>(&key).await?;
        let mut tx = store.tx();
        tx.put_at(key, &(stored.unwrap_or(0) + bytes as u64), seen, Some(today + DAY));
        store.commit(tx).await
    };
    store.retrying(add).await
}
