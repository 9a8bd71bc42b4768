//! A version that was activated with a type, and how far its changes have been published.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::digest;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

use super::source::{Source, Version};
use crate::keys::RECORD_BUCKETS;
use crate::ports::Key;
use crate::row::stored;
use crate::{Error, HISTORY_LIFETIME, Result, Row, Store, Stored, decode, encode, keys};

stored!(Snapshot);

/// Once nothing compares with it. It outlasts its job's row, which shows its counts.
pub const SNAPSHOT_LIFETIME: Duration = HISTORY_LIFETIME.saturating_mul(2);
/// The row is written again with every few events, so it holds only a short list.
const LARGEST_INLINE_LIST: usize = 512;

/// Each of its writes is conditional and commits the events that it counts, so no change is published twice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub source: String,
    pub begun_at: Timestamp,
    /// The encoded names of its segments. One that a racing call added later is no part of it. Offers have none.
    pub segments: Blob,
    pub event_type: String,
    pub activated_at: Timestamp,
    /// When the version that it replaced was begun. A baseline has none.
    pub previous: Option<Timestamp>,
    pub buckets_done: usize,
    /// Within the next bucket.
    pub changes_done: usize,
    pub counts: ChangeCounts,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<SnapshotExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SnapshotExtras {
    /// For offers: the last product and currency that are done within the next bucket.
    pub offers_done: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ChangeCounts {
    pub added: u64,
    pub changed: u64,
    pub removed: u64,
    pub unchanged: u64,
}

impl Row for Snapshot {
    fn key(&self) -> Key {
        keys::snapshot(&self.source, self.begun_at)
    }
}

impl Snapshot {
    /// `source` is as it was before, or `None` at its first activation, whose `count` entries publish nothing.
    pub fn new(
        version: &Version,
        source: Option<&Source>,
        event_type: &str,
        segments: Blob,
        count: u64,
        now: Timestamp,
    ) -> Self {
        let is_baseline = source.is_none();
        Self {
            source: version.source.clone(),
            begun_at: version.begun_at,
            segments,
            event_type: event_type.to_owned(),
            activated_at: now,
            previous: source.map(|source| source.current.begun_at),
            buckets_done: if is_baseline { RECORD_BUCKETS } else { 0 },
            changes_done: 0,
            counts: ChangeCounts { unchanged: if is_baseline { count } else { 0 }, ..ChangeCounts::default() },
            extras: Extras::default(),
        }
    }

    pub fn is_published(&self) -> bool {
        self.buckets_done == RECORD_BUCKETS
    }

    pub async fn segment_names(&self, store: &Store) -> Result<Vec<String>> {
        decode(&store.fetch(&self.segments).await?)
    }
}

/// The list goes when the version's blocks do.
pub async fn stage_segment_names(store: &Store, source: &str, begun_at: Timestamp, names: &[String]) -> Result<Blob> {
    let list = encode(names);
    let name = hex::encode(&digest(&[&list])[..16]);
    store.stage_above(LARGEST_INLINE_LIST, keys::record_blocks(source, begun_at).partition(0), &name, list, None).await
}

/// A version of offers has one only if it was activated with a type.
pub async fn find_snapshot(store: &Store, source: &str, begun_at: Timestamp) -> Result<Option<Stored<Snapshot>>> {
    store.load_even_if_expired(&keys::snapshot(source, begun_at)).await
}

pub async fn load_snapshot(store: &Store, source: &str, begun_at: Timestamp) -> Result<Stored<Snapshot>> {
    let snapshot = find_snapshot(store, source, begun_at).await?;
    snapshot.ok_or_else(|| Error::Unreadable(format!("a snapshot of {source} is missing")))
}
