//! Making a loaded version the current one.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::JobId;
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::price::{CurrentVersion, SourceTie};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::cursors::{Evaluation, SourceTidying};
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::source::{Source, Version, load_source, load_version};
use watchpost_store::tasks::all;
use watchpost_store::{Seen, Store, Stored, Tx, keys};

use super::names::check_names;
use crate::command::{Change, command};
use crate::jobs::{QueuedJob, add_job};
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Activation {
    /// From then on its prices are not shown, and its unsent alerts are cancelled.
    pub expires_at: Timestamp,
    /// The number of products that a complete load has.
    pub expected_count: Option<u64>,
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
        command(&self.store, caller, || activate(&self.store, caller, source, name, input)).await
    }
}

async fn activate(
    store: &Store,
    caller: &Caller,
    id: &str,
    name: &str,
    input: &Activation,
) -> Result<Change<QueuedJob>> {
    let (id, name) = check_names(id, name)?;
    if input.expires_at <= store.now() {
        return Err(Error::invalid_field("expires_at", "give a time in the future"));
    }
    let source = load_source(store, id).await?;
    let version = load_version(store, id, name).await?.ok_or_else(|| incomplete(name, "has no observations"))?;
    if let Some(source) = &source
        && version.begun_at < source.current.begun_at
    {
        return Err(stale_version(name, &source.current));
    }
    let count = check_count(store, &version, input.expected_count).await?;

    let mut tx = store.tx();
    let job = match &source {
        // Activating the current version again only moves its expiry, so a load can be run twice.
        Some(source) if version.count.is_some() => {
            // What its expiry cancelled must stay cancelled.
            if source.current.expires_at <= store.now() {
                return Err(Error::conflict(
                    "stale_version",
                    format!("the version {name} has expired; load a new one"),
                ));
            }
            source.job.clone()
        }
        _ => begin_evaluation(store, &mut tx, caller, source.as_deref(), &version, count).await?,
    };
    let tidying = Work::TidySource(SourceTidying::new(id));
    tx.put(&Job::new(format!("source#{id}"), tidying, store.now()), Seen::ANYTHING);
    let current = CurrentVersion { name: name.to_owned(), begun_at: version.begun_at, expires_at: input.expires_at };
    let seen = source.as_ref().map_or(Seen::ABSENT, |source| source.seen);
    let extras = source.map(|source| source.row.extras).unwrap_or_default();
    tx.put(&Source { id: id.to_owned(), current, job: job.clone(), extras }, seen);
    Ok(Change::new(tx, QueuedJob { job_id: job }))
}

fn incomplete(name: &str, why: &str) -> Error {
    Error::conflict("incomplete_version", format!("the version {name} {why}"))
}

pub fn stale_version(name: &str, current: &CurrentVersion) -> Error {
    let reason = format!("{name} was begun before the current version, {}; load a new one", current.name);
    Error::conflict("stale_version", reason)
}

/// Returns its number of products.
async fn check_count(store: &Store, version: &Version, expected: Option<u64>) -> Result<u64> {
    let count = match version.count {
        Some(count) => count,
        None => {
            let shards = keys::observations(&version.source, version.begun_at).partitions();
            all(shards.into_iter().map(|shard| store.count(shard))).await?.into_iter().sum()
        }
    };
    if count == 0 {
        return Err(incomplete(&version.name, "has no observations"));
    }
    match expected {
        Some(expected) if expected != count => {
            Err(incomplete(&version.name, &format!("has {count} products, not {expected}")))
        }
        _ => Ok(count),
    }
}

/// `before` is the source as it is now, or `None` at its first activation.
async fn begin_evaluation(
    store: &Store,
    tx: &mut Tx,
    caller: &Caller,
    before: Option<&Source>,
    version: &Stored<Version>,
    count: u64,
) -> Result<JobId> {
    let source = &version.source;
    let start = end_running_evaluation(store, tx, before).await?;
    tx.put(&Version { count: Some(count), ..version.row.clone() }, version.seen);
    // Loads that were under way get time to land, so that none of their rows is left behind.
    let name = format!("clear#{source}#{}", version.begun_at.micros());
    tx.put(&Job::new(name, Work::ClearVersions(source.clone()), store.now() + REPAIR_GRACE), Seen::ANYTHING);
    let work = Work::Evaluate(Evaluation::new(source, version.begun_at, start));
    Ok(add_job(store, tx, store.new_id(JobId::new), caller, Scope::Publish, work).job_id)
}

/// Returns where it had come to. The next goes on from there, so frequent versions never starve the last watchlists.
async fn end_running_evaluation(store: &Store, tx: &mut Tx, source: Option<&Source>) -> Result<String> {
    if let Some(source) = source
        && let Some(Stored { row: mut job, seen }) = store.load::<Job>(&keys::job(source.job.as_str())).await?
        && job.is_running()
        && let Work::Evaluate(evaluation) = &job.work
    {
        let place = evaluation.after.clone();
        job.finish(store.now());
        tx.put(&job, seen);
        return Ok(place);
    }
    Ok(String::new())
}

/// For an event that names a version. That may have been replaced, and its deliveries are then cancelled at once.
pub async fn tie_to_version(store: &Store, source: &str, name: &str) -> Result<SourceTie> {
    let (source, name) = check_names(source, name)?;
    match load_version(store, source, name).await? {
        Some(version) if version.count.is_some() => {
            Ok(SourceTie { source: source.to_owned(), begun_at: version.begun_at })
        }
        _ => Err(Error::invalid_field("source", format!("{source} has no activated version {name}"))),
    }
}
