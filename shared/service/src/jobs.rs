//! Long work, a page at a time. A job is a row with a cursor and an alarm, and each page is safe to run twice.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{EndpointId, EventId, JobId, Tenant, WatchId, WorkspaceUid};
use watchpost_domain::limits::UNREADABLE_RETRY;
use watchpost_domain::time::Timestamp;

use crate::access::Caller;
use crate::command::Change;
use crate::deliveries::recover::Recovery;
use crate::endpoints::tour::Tour;
use crate::engine::repair::FullRepair;
use crate::engine::{Next, fan_out};
use crate::metrics::Recounting;
use crate::ports::{Key, Wake};
use crate::prices::evaluate::Evaluation;
use crate::prices::tidy::SourceTidying;
use crate::store::{HISTORY_LIFETIME, Row, Seen, Tx, keys};
use crate::workspaces::erase::Erase;
use crate::{Answer, Error, Result, Service};

/// How many rows one page of work takes.
pub(crate) const PAGE: usize = 500;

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Work {
    FanOut(EventId, fan_out::Cursor),
    Recount(Recounting),
    Recover(Recovery),
    Repair(FullRepair),
    Resume(Tour),
    Reseal(Tour),
    Erase(Erase),
    TidyWatch(Tenant, WatchId, String),
    Evaluate(Evaluation),
    TidySource(SourceTidying),
    ClearVersions(String),
    /// One endpoint's share of a fan-out, put off because a row of its own could not be read.
    FanOutTo(EventId, Tenant, EndpointId),
}

impl Work {
    pub fn resume(workspace: WorkspaceUid) -> Self {
        Self::Resume(Tour::of(workspace))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub queued: u64,
    pub skipped: u64,
}

impl Counts {
    /// `true` was queued, `false` was skipped, and `None` needed nothing.
    pub fn add(&mut self, outcomes: Vec<Option<bool>>) {
        for queued in outcomes.into_iter().flatten() {
            *(if queued { &mut self.queued } else { &mut self.skipped }) += 1;
        }
    }
}

pub(crate) enum Progress {
    More,
    /// There is more to do, at this time.
    Until(Timestamp),
    Done,
}

impl Progress {
    pub fn more_if(more: bool) -> Self {
        if more { Self::More } else { Self::Done }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    name: String,
    /// The tenant that started it, or `None` for the operator, and the scope that reads it. Ours have no owner.
    owner: Option<(Option<Tenant>, Scope)>,
    pub work: Work,
    counts: Counts,
    alarm: Option<Timestamp>,
    finished_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

impl Row for Job {
    fn key(&self) -> Key {
        keys::job(&self.name)
    }

    fn expires_at(&self) -> Option<Timestamp> {
        self.finished_at.map(|at| at + HISTORY_LIFETIME)
    }

    fn alarm(&self) -> Option<Timestamp> {
        self.alarm
    }
}

impl Job {
    pub fn internal(name: String, work: Work, at: Timestamp) -> Self {
        Self {
            name,
            owner: None,
            work,
            counts: Counts::default(),
            alarm: Some(at),
            finished_at: None,
            extras: Extras::default(),
        }
    }

    pub fn finish(&mut self, now: Timestamp) {
        (self.alarm, self.finished_at) = (None, Some(now));
    }

    pub fn is_running(&self) -> bool {
        self.finished_at.is_none()
    }
}

impl Service {
    pub(crate) fn add_job(&self, tx: &mut Tx, id: JobId, caller: &Caller, scope: Scope, work: Work) -> QueuedJob {
        let owner = Some((caller.tenant.clone(), scope));
        tx.put(&Job { owner, ..Job::internal(id.to_string(), work, self.now()) }, Seen::ABSENT);
        QueuedJob { job_id: id }
    }

    /// For a job of our own, which may exist already.
    pub(crate) async fn create_job(&self, job: &Job) -> Result<()> {
        let mut tx = self.store.tx();
        tx.put(job, Seen::ABSENT);
        self.store.commit_unless_present(tx).await
    }

    pub(crate) async fn start_job(&self, caller: &Caller, scope: Scope, work: Work) -> Result<Answer<QueuedJob>> {
        let plan = || async {
            let mut tx = self.store.tx();
            let queued = self.add_job(&mut tx, JobId::new(self.now(), self.random()), caller, scope, work.clone());
            Ok(Change::new(tx, queued))
        };
        self.command(caller, plan).await
    }

    pub async fn get_job(&self, caller: &Caller, id: &str) -> Result<JobView> {
        let id = JobId::parse(id).ok_or_else(|| Error::not_found("job"))?;
        let job = self.store.load::<Job>(&keys::job(id.as_str())).await?.ok_or_else(|| Error::not_found("job"))?;
        match &job.owner {
            Some((None, scope)) if caller.tenant.is_none() => caller.operator(*scope)?,
            Some((tenant, scope)) if *tenant == caller.tenant => drop(caller.customer(*scope)?),
            _ => return Err(Error::not_found("job")),
        }
        let status = if job.is_running() { JobStatus::Running } else { JobStatus::Done };
        Ok(JobView { id, status, queued: job.counts.queued, skipped: job.counts.skipped })
    }

    pub(crate) async fn run_job(&self, wake: &Wake) -> Result<Next> {
        let Some(before) = self.store.load::<Job>(&wake.row).await?.filter(|job| job.is_running()) else {
            return Ok(Next::Done);
        };
        if let Some(next) = wake.unless_due(before.alarm, self.now()) {
            return Ok(next);
        }
        let mut job = before.row.clone();
        let progress = match self.run_page(&mut job.work, &mut job.counts).await {
            // Trying again at once would not help; a deploy or a restore may.
            Err(error @ Error::Unreadable(_)) => {
                tracing::error!(job = job.name, %error, "a job waits for a row that it cannot read");
                job = before.row.clone();
                Progress::Until(self.now() + UNREADABLE_RETRY)
            }
            other => other?,
        };
        let next_page_at = match progress {
            Progress::More => self.now(),
            Progress::Until(time) => time,
            // Nobody asks after these. A fan-out's row stays, to tell the repair job that it ran.
            Progress::Done if job.owner.is_none() && !matches!(job.work, Work::FanOut(..)) => {
                return self.store.delete(job.key(), before.seen).await.map(|()| Next::Done);
            }
            Progress::Done => {
                job.finish(self.now());
                return self.store.put(&job, before.seen).await.map(|_| Next::Done);
            }
        };
        // A new alarm, even on a clock that stands still or lags, is what brings the next page.
        job.alarm = Some(next_page_at).max(before.alarm.map(|alarm| alarm + std::time::Duration::from_micros(1)));
        self.store.put(&job, before.seen).await.map(|_| Next::Done)
    }

    async fn run_page(&self, work: &mut Work, counts: &mut Counts) -> Result<Progress> {
        use futures::FutureExt;
        let page = match work {
            Work::FanOut(event, cursor) => self.fan_out_page(event, cursor).boxed(),
            Work::FanOutTo(event, tenant, endpoint) => self.fan_out_to(event, tenant, endpoint).boxed(),
            Work::Recount(recounting) => self.recount(recounting).boxed(),
            Work::Recover(recovery) => self.recover_page(recovery, counts).boxed(),
            Work::Repair(repair) => self.repair_page(repair, counts).boxed(),
            Work::Resume(tour) => self.resume_page(tour).boxed(),
            Work::Reseal(tour) => self.reseal_page(tour, counts).boxed(),
            Work::Erase(erase) => self.erase_page(erase).boxed(),
            Work::TidyWatch(tenant, watch, after) => self.tidy_watch_page(tenant, watch, after).boxed(),
            Work::Evaluate(evaluation) => self.evaluate_page(evaluation, counts).boxed(),
            Work::TidySource(tidying) => self.tidy_source_page(tidying).boxed(),
            Work::ClearVersions(source) => self.clear_versions_page(source).boxed(),
        };
        page.await
    }
}
