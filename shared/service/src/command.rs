//! How a caller's change is committed: its effect, its audit entry and its idempotency record go in one transaction.

use serde::Serialize;
use serde::de::DeserializeOwned;
use watchpost_store::records::idempotency::Created;
use watchpost_store::tasks::rare;
use watchpost_store::{LARGEST_INLINE, Store, Tx};

use crate::audit::{Audit, record};
use crate::idempotency::{IdempotentRequest, Precedent};
use crate::{Caller, Error, Result};

#[derive(Debug)]
pub struct Answer<T> {
    pub value: T,
    /// It is the first answer to the same idempotent request, given again.
    pub replayed: bool,
}

/// What a use case has worked out, and not yet committed.
pub(crate) struct Change<T> {
    tx: Tx,
    answer: T,
    audit: Option<Audit>,
    created: Option<Created>,
    only_stops: bool,
}

impl<T> Change<T> {
    pub fn new(tx: Tx, answer: T) -> Self {
        Self { tx, answer, audit: None, created: None, only_stops: false }
    }

    /// It goes in the log of the caller's workspace, and in the operator's if that is who calls.
    pub fn audited(self, action: &'static str, target_id: impl ToString) -> Self {
        Self { audit: Some(Audit { action, target_id: target_id.to_string(), workspace_id: None }), ..self }
    }

    /// For what a workspace's own keys do too often to be logged. It is logged for the operator and a link's user.
    pub fn audited_if_named(self, caller: &Caller, action: &'static str, target_id: impl ToString) -> Self {
        if caller.is_operator() || caller.user.is_some() { self.audited(action, target_id) } else { self }
    }

    /// After `audited`: lets the operator's log be searched for it by this workspace's id.
    pub fn concerning(self, workspace_id: Option<&str>) -> Self {
        let workspace_id = workspace_id.map(|id| id.trim().to_owned());
        Self { audit: self.audit.map(|audit| Audit { workspace_id, ..audit }), ..self }
    }

    /// Pausing and deleting are allowed however much the workspace has stored.
    pub fn stopping_if(self, only_stops: bool) -> Self {
        Self { only_stops, ..self }
    }

    pub fn creating(self, created: Created) -> Self {
        Self { created: Some(created), ..self }
    }
}

/// Commits what `change` works out, calling it again after a lost race. The caller's scope has been checked.
pub(crate) async fn command<T, F>(store: &Store, caller: &Caller, change: impl Fn() -> F) -> Result<Answer<T>>
where
    T: Serialize + DeserializeOwned,
    F: Future<Output = Result<Change<T>>>,
{
    let once = || async {
        let Some(idempotency) = &caller.idempotency else {
            let change = change().await?;
            if change.audit.is_some() && !change.only_stops {
                caller.check_storage(store, change.tx.written_bytes()).await?;
            }
            return commit(store, caller, change).await;
        };
        let request = IdempotentRequest::new(store, caller.tenant.as_ref(), idempotency);
        rare(commit_once(store, caller, request, &change)).await
    };
    store.retrying(once).await
}

async fn commit<T>(store: &Store, caller: &Caller, mut change: Change<T>) -> Result<Answer<T>> {
    if let Some(audit) = change.audit {
        rare(record(store, &mut change.tx, caller, audit)).await?;
    }
    let bytes = change.tx.expiring_bytes();
    store.commit(change.tx).await?;
    caller.count_stored(store, bytes).await;
    Ok(Answer { value: change.answer, replayed: false })
}

async fn commit_once<T, F>(
    store: &Store,
    caller: &Caller,
    request: IdempotentRequest<'_>,
    change: impl Fn() -> F,
) -> Result<Answer<T>>
where
    T: Serialize + DeserializeOwned,
    F: Future<Output = Result<Change<T>>>,
{
    let vacancy = match request.precedent().await? {
        Precedent::Answered(value) => return Ok(Answer { value, replayed: true }),
        Precedent::Unused(vacancy) | Precedent::Reserved(vacancy) => vacancy,
    };
    let mut change = match change().await {
        // The refusal may come from what a racing twin has just made.
        Err(refusal @ Error::Refused(_)) => {
            let Precedent::Answered(value) = request.precedent().await? else { return Err(refusal) };
            return Ok(Answer { value, replayed: true });
        }
        change => change?,
    };
    let json = serde_json::to_vec(&change.answer).map_err(Error::unreadable)?;
    if !change.only_stops {
        caller.check_storage(store, change.tx.written_bytes() + json.len()).await?;
    }
    request.add_answer(&mut change.tx, vacancy, &json, change.created.take()).await?;
    if json.len() > LARGEST_INLINE {
        caller.count_stored(store, json.len()).await;
    }
    commit(store, caller, change).await
}
