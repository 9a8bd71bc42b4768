//! Moves every endpoint's sealed values to the keyring's current key, one workspace after another.

use watchpost_domain::endpoint::Endpoint;
use watchpost_store::ports::Key;
use watchpost_store::records::cursors::EndpointCursor;
use watchpost_store::records::endpoint_secrets::reseal_endpoint;
use watchpost_store::records::job::Counts;
use watchpost_store::tasks::all;
use watchpost_store::{Result, Store};

use super::endpoints::{next_endpoints, next_workspace};
use crate::progress::{Progress, RowOutcome, count, skip_if_unreadable};

/// `queued` counts the endpoints resealed, and `skipped` those that cannot be read or that no key opens.
pub async fn run_page(store: &Store, cursor: &mut EndpointCursor, counts: &mut Counts) -> Result<Progress> {
    store.refresh_keyring().await?;
    let (endpoints, after) = next_endpoints(store, cursor).await?;
    let reseals = endpoints
        .iter()
        .map(|endpoint| async { skip_if_unreadable(store.retrying(|| reseal(store, &endpoint.key)).await) });
    count(counts, all(reseals).await?);

    if after.is_none()
        && let Some(next) = next_workspace(store, &cursor.workspace).await?
    {
        *cursor = EndpointCursor::new(next);
        return Ok(Progress::More);
    }
    Ok(Progress::advance(&mut cursor.after, after))
}

async fn reseal(store: &Store, key: &Key) -> Result<RowOutcome> {
    let Some(before) = store.load::<Endpoint>(key).await? else { return Ok(RowOutcome::NothingToDo) };
    let mut after = before.row.clone();
    reseal_endpoint(store, &mut after).await?;
    if after == before.row {
        return Ok(RowOutcome::NothingToDo);
    }
    store.put(&after, before.seen).await?;
    Ok(RowOutcome::Queued)
}
