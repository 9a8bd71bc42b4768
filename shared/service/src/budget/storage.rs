//! How much a workspace's requests may store in a day.
//!
//! A plan limits what exists. But what is deleted or replaced stays for 30 days, for a late fan-out, and an answer is
//! kept for a day for its `Idempotency-Key`. Without this, creating and deleting in a loop would fill the disk.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use watchpost_domain::ids::WorkspaceUid;
use watchpost_domain::plan::Plan;
use watchpost_domain::time::DAY;
use watchpost_store::Store;
use watchpost_store::records::stored_bytes::{BYTES_PER_DAY, STEP_BYTES, bytes_stored_today, count_bytes_stored};
use watchpost_store::records::workspace::load_workspace;

use crate::{Error, RefusalKind, Result};

const BYTES_PER_WATCH_ITEM: u64 = 64_000;
const BYTES_PER_OTHER_SLOT: u64 = 2000;
/// Such a change, like resuming an endpoint or rotating its secret, may go on until twice the limit is reached.
const SMALL_CHANGE_BYTES: usize = 8 * 1024;

#[derive(Debug)]
pub struct StorageBudget {
    workspace: WorkspaceUid,
    uncounted: AtomicUsize,
    /// From the start, and from whenever this process adds to the count, until it has seen that to be within the limit.
    may_be_spent: AtomicBool,
}

/// `None` is no limit: such a plan lets its workspace store any amount anyway.
fn daily_bytes(plan: &Plan) -> Option<u64> {
    let others = plan.endpoint_limit?.saturating_add(plan.watchlist_limit?).saturating_mul(BYTES_PER_OTHER_SLOT);
    let items = plan.watch_item_limit?.saturating_mul(BYTES_PER_WATCH_ITEM);
    Some(BYTES_PER_DAY.saturating_add(items).saturating_add(others))
}

impl StorageBudget {
    pub fn new(workspace: WorkspaceUid) -> Self {
        Self { workspace, uncounted: 0.into(), may_be_spent: true.into() }
    }

    /// Before a change that stores this many bytes.
    pub async fn check(&self, store: &Store, bytes: usize) -> Result<()> {
        if !self.may_be_spent.load(SeqCst) {
            return Ok(());
        }
        let now = store.now();
        let today = now.floor(DAY);
        let stored = bytes_stored_today(store, &self.workspace).await?;
        let limit = load_workspace(store, &self.workspace).await?.and_then(|workspace| daily_bytes(&workspace.plan));
        let Some(limit) = limit.filter(|limit| stored >= *limit) else {
            self.may_be_spent.store(false, SeqCst);
            return Ok(());
        };
        if bytes <= SMALL_CHANGE_BYTES && stored / 2 < limit {
            return Ok(());
        }
        let reason = format!(
            "this workspace's changes have stored the {} MB that its plan allows in a day; try again after midnight UTC",
            limit / 1_000_000
        );
        Err(Error::refused(RefusalKind::RateLimited((today + DAY).since(now)), "rate_limited", reason))
    }

    /// The bytes have been stored, so a failure to count them fails nothing. They are counted with the next.
    pub async fn spend(&self, store: &Store, bytes: usize) {
        if self.uncounted.fetch_add(bytes, SeqCst) + bytes < STEP_BYTES {
            return;
        }
        let bytes = self.uncounted.swap(0, SeqCst);
        if count_bytes_stored(store, &self.workspace, bytes).await.is_err() {
            self.uncounted.fetch_add(bytes, SeqCst);
        }
        self.may_be_spent.store(true, SeqCst);
    }
}
