//! Sources of prices or of records, which the operator replaces in versions.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::JobId;
use watchpost_domain::price::CurrentVersion;
use watchpost_domain::time::{DAY, Timestamp};

use super::cursors::SourceTidying;
use super::job::{Job, Work};
use crate::ports::Key;
use crate::row::stored;
use crate::{Range, Result, Row, Store, Stored, keys};

stored!(Source, Version);

/// About as many as one of DynamoDB's read units holds.
const SOURCES_PER_READ: usize = 20;

/// A source that has been expired for longer was given up, and cannot be deleted.
pub const LATE_FOR: Duration = DAY.saturating_mul(30);

/// Exists from a source's first activation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub id: String,
    pub current: CurrentVersion,
    /// Evaluates the current version, or publishes its changes. It was made when that version was activated.
    pub job: JobId,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<Contents>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contents {
    /// And not prices.
    pub has_records: bool,
    /// What the changes of its current version were published as.
    pub event_type: Option<String>,
}

impl Row for Source {
    fn key(&self) -> Key {
        Key::new(keys::SOURCES, &self.id)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version {
    pub source: String,
    pub name: String,
    /// Versions are ordered by this.
    pub begun_at: Timestamp,
    /// Its number of offers or records, from its activation on.
    pub count: Option<u64>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<Contents>,
}

impl Row for Version {
    fn key(&self) -> Key {
        keys::version(&self.source, &self.name)
    }
}

/// Looks after a source until its version expires. There is one to a source, so a new one takes the place of the last.
pub fn tidying_job(source: &str, now: Timestamp) -> Job {
    Job::new(format!("source#{source}"), Work::TidySource(SourceTidying::new(source)), now)
}

pub async fn load_source(store: &Store, id: &str) -> Result<Option<Stored<Source>>> {
    store.load(&Key::new(keys::SOURCES, id)).await
}

/// In order of id.
pub async fn all_sources(store: &Store) -> Result<Vec<Source>> {
    let items = store.scan(vec![keys::SOURCES.into()], Range::all(), 100).take(usize::MAX).await?;
    Ok(store.readable(&items).map(|stored| stored.row).collect())
}

/// Reads no further than the first that has.
pub async fn has_price_source(store: &Store) -> Result<bool> {
    let mut scan = store.scan(vec![keys::SOURCES.into()], Range::all(), SOURCES_PER_READ);
    while let Some((_, source)) = scan.next_row::<Source>().await? {
        if !source.extras.has_records {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Those of these that exist. Neighbours come in one read, and what lies between the others is skipped.
pub async fn sources_named(store: &Store, ids: BTreeSet<&str>) -> Result<Vec<Source>> {
    let (Some(first), Some(last)) = (ids.first(), ids.last()) else { return Ok(Vec::new()) };
    let mut scan = store.scan(vec![keys::SOURCES.into()], Range::all().from(first).to(last), SOURCES_PER_READ);
    let mut items = Vec::new();
    for id in ids {
        scan.skip_to(id);
        if scan.peek().await?.is_some_and(|item| item.key.sort == id) {
            items.extend(scan.next().await?);
        }
    }
    Ok(store.readable(&items).map(|stored| stored.row).collect())
}

pub async fn load_version(store: &Store, source: &str, name: &str) -> Result<Option<Stored<Version>>> {
    store.load(&keys::version(source, name)).await
}

pub async fn current_version(store: &Store, source: &str) -> Result<Option<CurrentVersion>> {
    Ok(load_source(store, source).await?.map(|source| source.row.current))
}
