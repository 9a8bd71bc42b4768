//! Making a loaded version the current one.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::JobId;
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::price::CurrentVersion;
use watchpost_domain::time::Timestamp;

use super::evaluate::Evaluation;
use super::tidy::SourceTidying;
use super::{Source, Version, check_names};
use crate::access::Caller;
use crate::command::Change;
use crate::jobs::{Job, QueuedJob, Work};
use crate::store::{Seen, Stored, Tx, all, keys};
use crate::{Answer, Error, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Activation {
    /// From then on its prices are not shown, and its unsent alerts are cancelled.
    pub expires_at: Timestamp,
    /// The number of products that a complete load has.
    pub expected_count: Option<u64>,
}

pub(super) fn stale_version(name: &str, current: &CurrentVersion) -> Error {
    Error::conflict(
        "stale_version",
        format!("{name} was begun before the current version, {}; load a new one", current.name),
    )
}

impl Service {
    pub async fn activate_version(
        &self,
        caller: &Caller,
        source: &str,
        name: &str,
        input: &Activation,
    ) -> Result<Answer<QueuedJob>> {
        caller.operator(Scope::Publish)?;
        let plan = || async {
            let (id, name) = check_names(source, name)?;
            if input.expires_at <= self.now() {
                return Err(Error::invalid("expires_at: give a time in the future"));
            }
            let incomplete = |why: String| Error::conflict("incomplete_version", format!("the version {name} {why}"));
            let source = self.load_source(id).await?;
            let version = self.load_version(id, name).await?.ok_or_else(|| incomplete("has no observations".into()))?;
            if let Some(source) = source.as_ref().filter(|source| version.begun_at < source.current.begun_at) {
                return Err(stale_version(name, &source.current));
            }
            let count = match version.count {
                Some(count) => count,
                None => self.count_products(&version).await?,
            };
            match input.expected_count {
                _ if count == 0 => return Err(incomplete("has no observations".into())),
                Some(expected) if expected != count => {
                    return Err(incomplete(format!("has {count} products, not {expected}")));
                }
                _ => {}
            }
            let current =
                CurrentVersion { name: name.to_owned(), begun_at: version.begun_at, expires_at: input.expires_at };
            let (mut tx, seen) = (self.store.tx(), source.as_ref().map_or(Seen::ABSENT, |source| source.seen));
            let extras = source.as_ref().map(|source| source.extras.clone()).unwrap_or_default();
            let job = match source.filter(|_| version.count.is_some()) {
                // What its expiry cancelled must stay cancelled.
                Some(source) if source.current.expires_at <= self.now() => {
                    return Err(Error::conflict(
                        "stale_version",
                        format!("the version {name} has expired; load a new one"),
                    ));
                }
                // Activating the current version again only moves its expiry, so a load can be run twice.
                Some(source) => source.row.job,
                None => self.begin_evaluation(&mut tx, caller, &version, count).await?,
            };
            let tidying = Work::TidySource(SourceTidying::new(id));
            tx.put(&Job::internal(format!("source#{id}"), tidying, self.now()), Seen::ANYTHING);
            tx.put(&Source { id: id.to_owned(), current, job: job.clone(), extras }, seen);
            Ok(Change::new(tx, QueuedJob { job_id: job }))
        };
        self.command(caller, plan).await
    }

    async fn count_products(&self, version: &Version) -> Result<u64> {
        let shards = keys::observations(&version.source, version.begun_at).partitions();
        Ok(all(shards.into_iter().map(|shard| self.store.count(shard))).await?.into_iter().sum())
    }

    /// An evaluation that is still running hands its place over, so frequent versions never starve the last watchlists.
    async fn begin_evaluation(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        version: &Stored<Version>,
        count: u64,
    ) -> Result<JobId> {
        let (id, now, mut start) = (&version.source, self.now(), String::new());
        if let Some(source) = self.load_source(id).await?
            && let Some(Stored { row: mut job, seen }) = self.store.load::<Job>(&keys::job(source.job.as_str())).await?
            && let (true, Work::Evaluate(evaluation)) = (job.is_running(), &job.work)
        {
            start = evaluation.place().to_owned();
            job.finish(now);
            tx.put(&job, seen);
        }
        tx.put(&Version { count: Some(count), ..version.row.clone() }, version.seen);
        // Loads that were under way get time to land, so that none of their rows is left behind.
        let clearing = Job::internal(
            format!("clear#{id}#{}", version.begun_at.micros()),
            Work::ClearVersions(id.clone()),
            now + REPAIR_GRACE,
        );
        tx.put(&clearing, Seen::ANYTHING);
        let work = Work::Evaluate(Evaluation::new(id, version.begun_at, start));
        Ok(self.add_job(tx, JobId::new(now, self.random()), caller, Scope::Publish, work).job_id)
    }
}
