//! What one workspace's requests may take of a process and of the disk, so that no customer slows another.

mod requests;
mod storage;

use std::convert::Infallible;
use std::sync::Arc;

use quick_cache::sync::Cache;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use watchpost_domain::ids::WorkspaceUid;

use self::requests::RequestRate;
pub(crate) use self::storage::StorageBudget;
use crate::{Caller, Result, Service};

/// How many of a workspace's requests are worked on at once. The rest wait in a line of its own.
const REQUESTS_AT_ONCE: usize = 4;

#[derive(Debug)]
pub(crate) struct Budget {
    rate: RequestRate,
    turns: Arc<Semaphore>,
    pub storage: StorageBudget,
}

/// The budgets of the workspaces that have called lately.
pub(crate) struct Budgets(Cache<WorkspaceUid, Arc<Budget>>);

impl Default for Budgets {
    fn default() -> Self {
        Self(Cache::new(8192))
    }
}

/// One request's turn among its workspace's, until it is dropped.
pub struct Turn {
    _permit: Option<OwnedSemaphorePermit>,
}

impl Service {
    /// Counts a request against its workspace's limit. The operator has none.
    pub(crate) fn admit(&self, mut caller: Caller) -> Result<Caller> {
        let Some(tenant) = &caller.tenant else { return Ok(caller) };
        let new = || {
            let storage = StorageBudget::new(tenant.workspace.clone());
            let turns = Arc::new(Semaphore::new(REQUESTS_AT_ONCE));
            Ok::<_, Infallible>(Arc::new(Budget { rate: RequestRate::default(), turns, storage }))
        };
        let Ok(budget) = self.budgets.0.get_or_insert_with(&tenant.workspace, new);
        if let Some(limit) = self.options.requests_per_second {
            budget.rate.take(limit, self.now())?;
        }
        caller.budget = Some(budget);
        Ok(caller)
    }
}

impl Caller {
    /// Take it once the request has arrived whole, so that an upload that stalls keeps nobody waiting.
    pub async fn take_turn(&self) -> Turn {
        let Some(budget) = &self.budget else { return Turn { _permit: None } };
        Turn { _permit: budget.turns.clone().acquire_owned().await.ok() }
    }
}
