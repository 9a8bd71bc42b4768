//! The jobs that an operator starts by hand.

use watchpost_domain::access::Scope;
use watchpost_domain::ids::{JobId, WorkspaceUid};
use watchpost_store::Store;
use watchpost_store::records::cursors::{EndpointCursor, FullRepair};
use watchpost_store::records::job::Work;

use crate::command::{Change, command};
use crate::jobs::{QueuedJob, add_job};
use crate::{Answer, Caller, Result, Service};

impl Service {
    pub async fn start_repair(&self, caller: &Caller) -> Result<Answer<QueuedJob>> {
        start(&self.store, caller, "repair.started", Work::Repair(FullRepair::new(self.now()))).await
    }

    pub async fn start_reseal(&self, caller: &Caller) -> Result<Answer<QueuedJob>> {
        // The operator's workspace sorts first.
        start(&self.store, caller, "reseal.started", Work::Reseal(EndpointCursor::new(WorkspaceUid::operator()))).await
    }
}

async fn start(store: &Store, caller: &Caller, action: &'static str, work: Work) -> Result<Answer<QueuedJob>> {
    caller.operator(Scope::Admin)?;
    let change = || async {
        let mut tx = store.tx();
        let id = store.new_id(JobId::new);
        let queued = add_job(store, &mut tx, id.clone(), caller, Scope::Admin, work.clone());
        Ok(Change::new(tx, queued).audited(action, id))
    };
    command(store, caller, change).await
}
