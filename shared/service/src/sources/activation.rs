//! Making a loaded version the current one.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::JobId;
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::price::{CurrentVersion, SourceTie};
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::cursors::{Evaluation, ProductCursor};
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::segment::VersionRecords;
use watchpost_store::records::snapshot::{SNAPSHOT_LIFETIME, Snapshot};
use watchpost_store::records::source::{Source, Version, load_source, load_version, tidying_job};
use watchpost_store::tasks::all;
use watchpost_store::{Seen, Store, Stored, Tx, keys};

use super::list::{Holds, current_count};
use super::loading::{check_holds, stale_version};
use super::names::check_names;
use super::offer_rules::check_offers;
use super::record_rules::RecordRules;
use super::snapshots::LoadedRecords;
use crate::command::{Change, command};
use crate::jobs::{QueuedJob, callers_job};
use crate::{Answer, Caller, Error, Result, Service, StoreError};

/// A version may have this many entries fewer than the last, whatever share that is.
const HARMLESS_SHRINKAGE: u64 = 10;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Activation {
    /// The feed type that its changes are published as. Records need one.
    #[serde(rename = "type")]
    pub event_type: Option<String>,
    /// The operator is told if no newer version has come by then. Prices are no longer shown, and their unsent alerts
    /// are cancelled.
    pub expires_at: Timestamp,
    /// The number of offers or records that a complete load has.
    pub expected_count: Option<u64>,
    /// Lets a version through that has over a fifth fewer entries than the current one, and over ten fewer.
    pub allow_shrink: Option<bool>,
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
        command(&self.store, caller, || activate(self, caller, source, name, input)).await
    }
}

async fn activate(
    service: &Service,
    caller: &Caller,
    id: &str,
    name: &str,
    input: &Activation,
) -> Result<Change<QueuedJob>> {
    let store = &service.store;
    let (id, name) = check_names(id, name)?;
    if input.expires_at <= store.now() {
        return Err(Error::invalid_field("expires_at", "give a time in the future"));
    }
    let source = load_source(store, id).await?;
    let version = load_version(store, id, name).await?.ok_or_else(|| incomplete(name, "is empty"))?;
    if let Some(source) = &source {
        check_holds(id, &source.extras, Holds::of(&version.extras))?;
        if version.begun_at < source.current.begun_at {
            return Err(stale_version(name, &source.current));
        }
    }

    let mut tx = store.tx();
    let job = match (&source, version.count) {
        // Activating the current version again only moves its expiry, so a load can be run twice.
        (Some(source), Some(count)) => {
            check_count(&version, count, input)?;
            // What its expiry cancelled must stay cancelled.
            if source.current.expires_at <= store.now() {
                let reason = format!("the version {name} has expired; load a new one");
                return Err(Error::conflict("stale_version", reason));
            }
            source.job.clone()
        }
        // It has been activated since the source was read.
        (None, Some(_)) => return Err(StoreError::Race.into()),
        (_, None) => {
            let work = begin_version(service, &mut tx, source.as_deref(), &version, input).await?;
            let id = store.new_id(JobId::new);
            let mut job = callers_job(store, &id, caller, Scope::Publish, work);
            job.extras.products = place_of_last_evaluation(store, source.as_deref()).await?;
            tx.put(&job, Seen::ABSENT);
            id
        }
    };
    tx.put(&tidying_job(id, store.now()), Seen::ANYTHING);
    let current = CurrentVersion { name: name.to_owned(), begun_at: version.begun_at, expires_at: input.expires_at };
    let seen = source.as_ref().map_or(Seen::ABSENT, |source| source.seen);
    let mut extras = source.map(|source| source.row.extras).unwrap_or_default();
    if version.count.is_none() {
        extras.has_records = version.extras.has_records;
        extras.event_type = input.event_type.as_ref().map(|name| name.trim().to_owned());
    }
    tx.put(&Source { id: id.to_owned(), current, job: job.clone(), extras }, seen);
    Ok(Change::new(tx, QueuedJob { job_id: job }))
}

/// Returns the work that it sets going. `source` is as it is now, or `None` at its first activation.
async fn begin_version(
    service: &Service,
    tx: &mut Tx,
    source: Option<&Source>,
    version: &Stored<Version>,
    input: &Activation,
) -> Result<Work> {
    let store = &service.store;
    let Version { source: id, begun_at, .. } = &version.row;
    let (count, work) = match (Holds::of(&version.extras), &input.event_type) {
        (Holds::Observations, event_type) => {
            let shards = keys::observations(id, *begun_at).partitions();
            let count = all(shards.into_iter().map(|shard| store.count(shard))).await?.into_iter().sum();
            check_size(store, source, version, count, input).await?;
            if let Some(event_type) = event_type {
                let rules = RecordRules::of(service, event_type).await?;
                check_offers(store, version, count, &rules).await?;
                let no_segments = Blob::Inline(Default::default());
                let snapshot = Snapshot::new(version, source, &rules.event_type.name, no_segments, count, store.now());
                tx.put_until(&snapshot, Seen::ABSENT, snapshot.is_published().then(|| store.now() + SNAPSHOT_LIFETIME));
            }
            (count, Work::Evaluate(Evaluation::new(id, *begun_at)))
        }
        (Holds::Records, Some(event_type)) => {
            let rules = RecordRules::of(service, event_type).await?;
            let records = LoadedRecords::of(VersionRecords { store, source: id, begun_at: *begun_at }).await?;
            check_size(store, source, version, records.count, input).await?;
            records.check(&rules).await?;
            let segments = records.stage_names().await?;
            let snapshot = Snapshot::new(version, source, &rules.event_type.name, segments, records.count, store.now());
            tx.put(&snapshot, Seen::ABSENT);
            (records.count, Work::PublishChanges(id.clone(), *begun_at))
        }
        (Holds::Records, None) => {
            return Err(Error::invalid_field("type", "give the feed type of the records' changes"));
        }
    };
    tx.put(&Version { count: Some(count), ..version.row.clone() }, version.seen);
    // Loads that were under way get time to land, so that none of their rows is left behind.
    let name = format!("clear#{id}#{}", begun_at.micros());
    tx.put(&Job::new(name, Work::ClearVersions(id.clone()), store.now() + REPAIR_GRACE), Seen::ANYTHING);
    Ok(work)
}

fn incomplete(name: &str, why: &str) -> Error {
    Error::conflict("incomplete_version", format!("the version {name} {why}"))
}

fn entries_of(version: &Version) -> &'static str {
    if version.extras.has_records { "records" } else { "offers" }
}

fn check_count(version: &Version, count: u64, input: &Activation) -> Result<()> {
    match input.expected_count {
        _ if count == 0 => Err(incomplete(&version.name, "is empty")),
        Some(expected) if expected != count => {
            Err(incomplete(&version.name, &format!("has {count} {}, not {expected}", entries_of(version))))
        }
        _ => Ok(()),
    }
}

/// A download that was cut off must not read as the removal of all that it lacks.
async fn check_size(
    store: &Store,
    source: Option<&Source>,
    version: &Version,
    count: u64,
    input: &Activation,
) -> Result<()> {
    check_count(version, count, input)?;
    let Some(source) = source.filter(|_| input.allow_shrink != Some(true)) else { return Ok(()) };
    let before = current_count(store, source).await?;
    let lost = before.saturating_sub(count);
    if lost > HARMLESS_SHRINKAGE && lost * 5 > before {
        let reason = format!(
            "the version {} has {count} {}, and the current one {before}; \
             check that the export is whole, and if it is, set allow_shrink",
            version.name,
            entries_of(version)
        );
        return Err(Error::conflict("version_shrank", reason));
    }
    Ok(())
}

/// Nothing, unless it is still running. It ends by itself once it is replaced.
async fn place_of_last_evaluation(store: &Store, source: Option<&Source>) -> Result<Vec<ProductCursor>> {
    let Some(source) = source else { return Ok(Vec::new()) };
    let job = store.load::<Job>(&keys::job(source.job.as_str())).await?;
    Ok(job.iter().flat_map(|job| &job.extras.products).map(ProductCursor::handed_on).collect())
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
