//! Clearing up after versions that were replaced or have expired.

use serde::{Deserialize, Serialize};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::{DAY, Timestamp};

use super::Version;
use crate::deliveries::Fates;
use crate::jobs::{PAGE, Progress};
use crate::store::{HISTORY_LIFETIME, Range, Stored, all, keys, unless_unreadable};
use crate::{Result, Service};

/// Ends the waiting deliveries that already read as cancelled. It walks them when a version is activated and when it
/// expires, and each time once more for those that were in flight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SourceTidying {
    source: String,
    after: String,
    walk_began_at: Timestamp,
    is_second_walk: bool,
}

impl SourceTidying {
    pub fn new(source: &str) -> Self {
        Self { source: source.to_owned(), after: String::new(), walk_began_at: Timestamp::EPOCH, is_second_walk: false }
    }
}

impl Service {
    pub(crate) async fn tidy_source_page(&self, tidying: &mut SourceTidying) -> Result<Progress> {
        let (now, fates) = (self.now(), Fates::default());
        if tidying.after.is_empty() {
            tidying.walk_began_at = now;
        }
        let mut scan = self.store.scan(
            keys::source_backlog(&tidying.source).partitions(),
            Range::all().after(&tidying.after),
            PAGE,
        );
        let (markers, after) = scan.page(PAGE).await?;
        let reviews = markers.iter().map(|marker| async {
            unless_unreadable(self.store.retrying(|| self.review_marked(marker, None, &fates)).await)
        });
        all(reviews).await?;
        tidying.after = after.unwrap_or_default();
        if !tidying.after.is_empty() {
            return Ok(Progress::More);
        }
        let Some(current) = self.current_version(&tidying.source).await? else { return Ok(Progress::Done) };
        let expiry = Some(current.expires_at).filter(|expiry| tidying.walk_began_at < *expiry);
        let second_walk = (!tidying.is_second_walk).then_some(now + REPAIR_GRACE);
        tidying.is_second_walk = second_walk.is_some_and(|second| expiry.is_none_or(|expiry| second < expiry));
        let next = second_walk.into_iter().chain(expiry.map(|expiry| expiry.min(now + 365 * DAY))).min();
        Ok(next.map_or(Progress::Done, Progress::Until))
    }

    /// Deletes the prices of versions begun before the current one. A version's own row stays a while, so that its
    /// name is known to be stale.
    pub(crate) async fn clear_versions_page(&self, source: &str) -> Result<Progress> {
        let Some(current) = self.current_version(source).await? else { return Ok(Progress::Done) };
        let mut versions = self.store.scan(vec![keys::versions(source)], Range::all(), PAGE);
        while let Some(item) = versions.next().await? {
            let version = Stored::<Version>::of(&item)?;
            if item.expires_at.is_none() && version.begun_at < current.begun_at {
                if self.store.wipe(keys::observations(source, version.begun_at).partitions(), 4 * PAGE).await? == 0 {
                    let mut tx = self.store.tx();
                    tx.expire(&item, self.now() + HISTORY_LIFETIME);
                    self.store.commit(tx).await?;
                }
                return Ok(Progress::More);
            }
        }
        Ok(Progress::Done)
    }
}
