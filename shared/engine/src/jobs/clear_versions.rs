//! Deletes the contents of a source's versions that were begun before the current one. A version's own row stays a
//! while, so that its name is known to be stale.

use watchpost_domain::time::{MINUTE, Timestamp};
use watchpost_store::records::segment::VersionRecords;
use watchpost_store::records::snapshot::Snapshot;
use watchpost_store::records::source::{Version, current_version};
use watchpost_store::{HISTORY_LIFETIME, PAGE, Range, Result, Store, Stored, keys};

use crate::progress::Progress;

pub async fn run_page(store: &Store, source: &str, wiped_to: &mut String) -> Result<Progress> {
    let Some(current) = current_version(store, source).await? else { return Ok(Progress::Done) };
    let mut versions = store.scan(vec![keys::versions(source)], Range::all(), PAGE);
    while let Some(item) = versions.next().await? {
        let version = Stored::<Version>::of(&item)?;
        let is_cleared = item.expires_at.is_some();
        if is_cleared || current.begun_at <= version.begun_at {
            continue;
        }
        let begun_at = version.begun_at;
        let is_empty = if !version.extras.has_records {
            if is_being_compared(store, source, begun_at).await? {
                return Ok(Progress::Until(store.now() + MINUTE));
            }
            store.wipe(keys::observations(source, begun_at).partitions(), wiped_to, 4 * PAGE).await?
        } else {
            // One that was activated is needed until the next has been compared with it, and is cleared then.
            version.count.is_some() || wipe_records(store, source, begun_at, wiped_to).await?
        };
        if is_empty {
            let mut tx = store.tx();
            tx.expire(&item, store.now() + HISTORY_LIFETIME);
            store.commit(tx).await?;
        }
        return Ok(Progress::More);
    }
    Ok(Progress::Done)
}

/// Whether the changes to this version of offers, or from it, are still to be published.
async fn is_being_compared(store: &Store, source: &str, begun_at: Timestamp) -> Result<bool> {
    let from_its_own = Range::all().from(&keys::snapshot(source, begun_at).sort);
    let (snapshots, _) = store.scan(vec![keys::snapshots(source)], from_its_own, 2).rows::<Snapshot>(2).await?;
    let needs_it = |it: &Snapshot| it.begun_at == begun_at || it.previous == Some(begun_at);
    Ok(snapshots.iter().any(|snapshot| needs_it(snapshot) && !snapshot.is_published()))
}

pub async fn clear_records(
    store: &Store,
    source: &str,
    begun_at: Timestamp,
    wiped_to: &mut String,
) -> Result<Progress> {
    Ok(Progress::more_if(!wipe_records(store, source, begun_at, wiped_to).await?))
}

async fn wipe_records(store: &Store, source: &str, begun_at: Timestamp, wiped_to: &mut String) -> Result<bool> {
    store.wipe(VersionRecords { store, source, begun_at }.partitions(), wiped_to, PAGE).await
}
