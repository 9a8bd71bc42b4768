//! Counting a live workspace's reads of the history against its plan. Test mode and the operator's reads are free.

use watchpost_domain::ids::Mode;
use watchpost_store::ports::Key;
use watchpost_store::{Store, Tx};

use crate::workspaces::{plan_required, workspace_of};
use crate::{Caller, Error, RefusalKind, Result, StoreError};

pub struct Meter {
    /// The row of this month's count, unless reads are free.
    count: Option<Key>,
    limit: u64,
    /// At least one.
    pub reads_left: u64,
}

impl Meter {
    /// Refuses a workspace that may read nothing.
    pub async fn of(store: &Store, caller: &Caller) -> Result<Self> {
        let tenant = caller.any_customer()?;
        let workspace = workspace_of(store, tenant).await?;
        if tenant.mode == Mode::Test || caller.is_operator() {
            return Ok(Self { count: None, limit: u64::MAX, reads_left: u64::MAX });
        }
        if workspace.plan.is_expired(store.now()) {
            return Err(plan_required("the plan has expired; renew it to read the history"));
        }
        let limit = workspace.plan.event_read_limit.unwrap_or(u64::MAX);
        let key = workspace.reads_key(&store.now().month());
        let read = store.load::<u64>(&key).await?.map_or(0, |count| count.row);
        if read >= limit {
            let reason = "the plan's event_read_limit for this month is used up; ask for an upgrade";
            return Err(Error::refused(RefusalKind::OverReadLimit, "read_limit_exceeded", reason));
        }
        Ok(Self { count: Some(key), limit, reads_left: limit - read })
    }

    /// Returns the transaction that counts them. The count is read again, so racing readers contend only for a moment.
    pub async fn charge(self, store: &Store, reads: u64) -> Result<Tx> {
        let mut tx = store.tx();
        let Some(key) = self.count.filter(|_| reads > 0) else { return Ok(tx) };
        let (read, seen) = store.load_for_write::<u64>(&key).await?;
        let total = read.unwrap_or(0) + reads;
        if total > self.limit {
            return Err(StoreError::Race.into());
        }
        tx.put_at(key, &total, seen, None);
        Ok(tx)
    }
}
