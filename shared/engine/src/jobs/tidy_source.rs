//! Ends the waiting deliveries that a source's new or expired version has cancelled. They already read as cancelled.
//!
//! It walks them when a version is activated and when it expires, and each time once more for those that were in
//! flight. It also tells the operator of the expiry.

use serde_json::json;
use watchpost_domain::event_type::SOURCE_EXPIRED;
use watchpost_domain::limits::{LONGEST_TIMER, REPAIR_GRACE};
use watchpost_domain::price::CurrentVersion;
use watchpost_store::records::cursors::SourceTidying;
use watchpost_store::records::source::current_version;
use watchpost_store::{HISTORY_LIFETIME, Mark, PAGE, Range, Result, Seen, Store, keys};

use crate::backlog::review_page;
use crate::notices::add_operator_notice;
use crate::progress::Progress;

pub async fn run_page(store: &Store, tidying: &mut SourceTidying) -> Result<Progress> {
    let now = store.now();
    if tidying.after.is_empty() {
        tidying.walk_began_at = now;
        if let Some(expired) = current_version(store, &tidying.source).await?.filter(|it| it.expires_at <= now) {
            announce_expiry(store, &tidying.source, &expired).await?;
        }
    }
    let partitions = keys::source_backlog(&tidying.source).partitions();
    let (markers, after) = store.scan(partitions, Range::all().after(&tidying.after), PAGE).page(PAGE).await?;
    review_page(store, &markers, None).await?;
    if let Progress::More = Progress::advance(&mut tidying.after, after) {
        return Ok(Progress::More);
    }

    let Some(current) = current_version(store, &tidying.source).await? else { return Ok(Progress::Done) };
    let expiry_is_ahead = tidying.walk_began_at < current.expires_at;
    let second_walk_at = now + REPAIR_GRACE;
    let expiry_comes_first = expiry_is_ahead && current.expires_at <= second_walk_at;
    tidying.is_second_walk = !tidying.is_second_walk && !expiry_comes_first;
    if tidying.is_second_walk {
        Ok(Progress::Until(second_walk_at))
    } else if expiry_is_ahead {
        Ok(Progress::Until(current.expires_at.min(now + LONGEST_TIMER)))
    } else {
        Ok(Progress::Done)
    }
}

/// Once, however often the job comes here.
async fn announce_expiry(store: &Store, source: &str, version: &CurrentVersion) -> Result<()> {
    let once = keys::dedupe(&[SOURCE_EXPIRED, source, &version.name, &version.expires_at.to_string()]);
    let data = json!({"source_id": source, "version": version.name, "expired_at": version.expires_at});
    let mut tx = store.tx();
    tx.put_at(once, &Mark, Seen::ABSENT, Some(store.now() + 12 * HISTORY_LIFETIME));
    add_operator_notice(store, &mut tx, SOURCE_EXPIRED, &data).await?;
    store.commit_unless_present(tx).await
}
