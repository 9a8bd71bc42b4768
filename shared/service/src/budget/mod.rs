//! What one workspace's requests may take of a process and of the disk, so that no customer slows another.

mod requests;
mod storage;

use std::convert::Infallible;
use std::sync::Arc;

use quick_cache::sync::Cache;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use watchpost_domain::ids::WorkspaceUid;
use watchpost_domain::limits::MAX_REQUEST_BYTES;

use self::requests::RequestRate;
pub(crate) use self::storage::StorageBudget;
use crate::{Caller, Result, Service};

/// How many of a workspace's requests are worked on at once. The rest wait in a line of its own.
const REQUESTS_AT_ONCE: usize = 4;
/// How much of large bodies is read at once. More would only wait in memory, where TCP can hold it for nothing.
const BODY_BYTES_OF_A_WORKSPACE: usize = 2 * MAX_REQUEST_BYTES;
const BODY_BYTES_OF_THE_OPERATOR: usize = 4 * MAX_REQUEST_BYTES;

#[derive(Debug)]
pub(crate) struct Budget {
    rate: RequestRate,
    turns: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
    pub storage: StorageBudget,
}

pub(crate) struct Budgets {
    /// Of those that have called lately.
    by_workspace: Cache<WorkspaceUid, Arc<Budget>>,
    operators_body_bytes: Arc<Semaphore>,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            by_workspace: Cache::new(8192),
            operators_body_bytes: Arc::new(Semaphore::new(BODY_BYTES_OF_THE_OPERATOR)),
        }
    }
}

/// One request's turn among its caller's, until it is dropped.
pub struct Turn {
    _permit: Option<OwnedSemaphorePermit>,
}

impl Service {
    /// Counts a request against its workspace's limit. The operator has none.
    pub(crate) fn admit(&self, mut caller: Caller) -> Result<Caller> {
        let Some(tenant) = caller.tenant.as_ref().filter(|_| !caller.is_operator()) else { return Ok(caller) };
        let new = || {
            let storage = StorageBudget::new(tenant.workspace.clone());
            let turns = Arc::new(Semaphore::new(REQUESTS_AT_ONCE));
            let body_bytes = Arc::new(Semaphore::new(BODY_BYTES_OF_A_WORKSPACE));
            Ok::<_, Infallible>(Arc::new(Budget { rate: RequestRate::default(), turns, body_bytes, storage }))
        };
        let Ok(budget) = self.budgets.by_workspace.get_or_insert_with(&tenant.workspace, new);
        if let Some(limit) = self.options.requests_per_second {
            budget.rate.take(limit, self.now())?;
        }
        caller.budget = Some(budget);
        Ok(caller)
    }

    /// Take it before reading a large body.
    pub async fn turn_to_upload(&self, caller: &Caller, bytes: usize) -> Turn {
        let room = caller.budget.as_ref().map_or(&self.budgets.operators_body_bytes, |budget| &budget.body_bytes);
        Turn { _permit: room.clone().acquire_many_owned(bytes.min(MAX_REQUEST_BYTES) as u32).await.ok() }
    }
}

impl Caller {
    /// Take it once the request has arrived whole, so that an upload that stalls keeps nobody waiting.
    pub async fn take_turn(&self) -> Turn {
        let Some(budget) = &self.budget else { return Turn { _permit: None } };
        let turn = Turn { _permit: budget.turns.clone().acquire_owned().await.ok() };
        // A read of the local table never waits, so its turn would be over before the next request looked. A flood
        // would then stand in the scheduler's line, ahead of everyone, and not in its own.
        tokio::task::yield_now().await;
        turn
    }
}
