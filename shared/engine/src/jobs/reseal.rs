//! Moves every kept reply and every endpoint's sealed values to the keyring's current key, one workspace after another.

use watchpost_domain::endpoint::Endpoint;
use watchpost_store::ports::Key;
use watchpost_store::records::cursors::EndpointCursor;
use watchpost_store::records::endpoint_secrets::reseal_endpoint;
use watchpost_store::records::job::Counts;
use watchpost_store::records::reply::{KeptReply, reply_keys, reseal_reply};
use watchpost_store::tasks::all;
use watchpost_store::{Result, Row, Store, Stored};

use super::endpoints::{next_endpoints, next_workspace};
use crate::progress::{Progress, RowOutcome, count, skip_if_unreadable};

/// `queued` counts the endpoints and replies resealed, and `skipped` those that cannot be read or that no key opens.
pub async fn run_page(
    store: &Store,
    cursor: &mut EndpointCursor,
    replies_after: &mut String,
    counts: &mut Counts,
) -> Result<Progress> {
    store.refresh_keyring().await?;
    // A workspace's replies come before its endpoints.
    if cursor.after.is_empty() {
        let (replies, after) = reply_keys(store, &cursor.workspace, replies_after).await?;
        let reseals = replies
            .iter()
            .map(|key| async { skip_if_unreadable(store.retrying(|| reseal_kept_reply(store, key)).await) });
        count(counts, all(reseals).await?);
        *replies_after = after.unwrap_or_default();
        if !replies_after.is_empty() {
            return Ok(Progress::More);
        }
    }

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
    save_if_changed(store, &before, &after).await
}

async fn reseal_kept_reply(store: &Store, key: &Key) -> Result<RowOutcome> {
    let Some(before) = store.load::<KeptReply>(key).await? else { return Ok(RowOutcome::NothingToDo) };
    let mut after = before.row.clone();
    reseal_reply(store, &mut after).await?;
    save_if_changed(store, &before, &after).await
}

async fn save_if_changed<R: Row + PartialEq>(store: &Store, before: &Stored<R>, after: &R) -> Result<RowOutcome> {
    if *after == before.row {
        return Ok(RowOutcome::NothingToDo);
    }
    store.put(after, before.seen).await?;
    Ok(RowOutcome::Queued)
}
