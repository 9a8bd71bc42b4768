//! Starting a job for a caller, and telling them how it goes. The engine runs it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::JobId;
use watchpost_store::records::job::{Job, JobOwner, Work};
use watchpost_store::{Seen, Store, Tx, keys};

use crate::{Caller, Error, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct QueuedJob {
    pub job_id: JobId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobStatus {
    Running,
    Done,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Job)]
pub struct JobView {
    pub id: JobId,
    pub status: JobStatus,
    /// What it has set going so far: deliveries, alerts or timers. For a reseal, the endpoints resealed.
    pub queued: u64,
    /// What a rule kept it from queuing.
    pub skipped: u64,
}

/// Adds a job that the caller may ask after, with a key that has `scope`.
pub(crate) fn add_job(store: &Store, tx: &mut Tx, id: JobId, caller: &Caller, scope: Scope, work: Work) -> QueuedJob {
    let mut job = Job::new(&id, work, store.now());
    job.owner = Some(JobOwner { tenant: caller.tenant.clone(), scope });
    tx.put(&job, Seen::ABSENT);
    QueuedJob { job_id: id }
}

impl Service {
    pub async fn get_job(&self, caller: &Caller, id: &str) -> Result<JobView> {
        let missing = || Error::not_found("job");
        let id = JobId::parse(id).ok_or_else(missing)?;
        let job = self.store.load::<Job>(&keys::job(id.as_str())).await?.ok_or_else(missing)?;
        let owner = job.owner.as_ref().filter(|owner| owner.tenant == caller.tenant).ok_or_else(missing)?;
        if owner.tenant.is_some() {
            caller.customer(owner.scope)?;
        } else {
            caller.operator(owner.scope)?;
        }
        let status = if job.is_running() { JobStatus::Running } else { JobStatus::Done };
        Ok(JobView { id, status, queued: job.counts.queued, skipped: job.counts.skipped })
    }
}
