//! Ends the waiting deliveries that a source's new or expired version has cancelled. They already read as cancelled.
//!
//! It walks them when a version is activated and when it expires, and each time once more for those that were in
//! flight.

use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::DAY;
use watchpost_store::records::cursors::SourceTidying;
use watchpost_store::records::source::current_version;
use watchpost_store::{PAGE, Range, Result, Store, keys};

use crate::backlog::review_page;
use crate::progress::Progress;

pub async fn run_page(store: &Store, tidying: &mut SourceTidying) -> Result<Progress> {
    let now = store.now();
    if tidying.after.is_empty() {
        tidying.walk_began_at = now;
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
        Ok(Progress::Until(current.expires_at.min(now + 365 * DAY)))
    } else {
        Ok(Progress::Done)
    }
}
