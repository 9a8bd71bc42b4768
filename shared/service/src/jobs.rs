//! Starting a job for a caller, and telling them how it goes. The engine runs it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::JobId;
use watchpost_domain::skip::SkipReason;
use watchpost_store::records::cursors::Evaluation;
use watchpost_store::records::job::{Counts, Job, JobOwner, Work};
use watchpost_store::records::snapshot::{ChangeCounts, find_snapshot};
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
    /// What it has set going so far: deliveries, alerts, events or timers. For a reseal, the endpoints resealed.
    pub queued: u64,
    /// What a rule kept it from queuing.
    pub skipped: u64,
    /// The same, counted by the rule.
    pub skipped_by_reason: BTreeMap<SkipReason, u64>,
    /// For a version that was activated with a type.
    #[serde(flatten)]
    #[schema(value_type = Changes)]
    pub changes: Option<Changes>,
}

/// How a version's records, or its best offers, differ from those of the one before, as far as the job has come.
#[derive(Debug, Serialize, ToSchema)]
pub struct Changes {
    #[schema(required = false)]
    pub added: u64,
    #[schema(required = false)]
    pub changed: u64,
    #[schema(required = false)]
    pub removed: u64,
    #[schema(required = false)]
    pub unchanged: u64,
    /// A source's first version publishes nothing, and all its records count as unchanged.
    #[schema(required = false)]
    pub baseline: bool,
}

/// A job that the caller may ask after, with a key that has `scope`.
pub(crate) fn callers_job(store: &Store, id: &JobId, caller: &Caller, scope: Scope, work: Work) -> Job {
    Job { owner: Some(JobOwner { tenant: caller.tenant.clone(), scope }), ..Job::new(id, work, store.now()) }
}

pub(crate) fn add_job(store: &Store, tx: &mut Tx, id: JobId, caller: &Caller, scope: Scope, work: Work) -> QueuedJob {
    tx.put(&callers_job(store, &id, caller, scope, work), Seen::ABSENT);
    QueuedJob { job_id: id }
}

impl Service {
    pub async fn get_job(&self, caller: &Caller, id: &str) -> Result<JobView> {
        let missing = || Error::not_found("job");
        let id = JobId::parse(id).ok_or_else(missing)?;
        let job = self.store.load::<Job>(&keys::job(id.as_str())).await?.ok_or_else(missing)?;
        let owner = job.owner.as_ref().filter(|owner| owner.tenant == caller.tenant).ok_or_else(missing)?;
        // An operator who only reads may follow any job.
        if !caller.is_operator() {
            caller.customer(owner.scope)?;
        } else if owner.tenant.is_none() && !caller.can(Scope::Read) {
            caller.operator(owner.scope)?;
        }
        let status = if job.is_running() { JobStatus::Running } else { JobStatus::Done };
        let Counts { queued, skipped, skipped_by_reason } = job.counts.clone();
        let mut view = JobView { id, status, queued, skipped, skipped_by_reason, changes: None };
        if let Work::PublishChanges(source, version) | Work::Evaluate(Evaluation { source, version, .. }) = &job.work
            && let Some(snapshot) = find_snapshot(&self.store, source, *version).await?
        {
            let ChangeCounts { added, changed, removed, unchanged } = snapshot.counts;
            if let Work::PublishChanges(..) = job.work {
                view.queued = added + changed + removed;
            }
            view.changes = Some(Changes { added, changed, removed, unchanged, baseline: snapshot.previous.is_none() });
        }
        Ok(view)
    }
}
