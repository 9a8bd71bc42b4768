//! An activated version of records, and how far its changes have been published.

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::digest;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

use crate::keys::RECORD_BUCKETS;
use crate::ports::Key;
use crate::row::stored;
use crate::{Error, Result, Row, Store, Stored, decode, encode, keys};

stored!(Snapshot);

/// The row is written again with every few events, so it holds only a short list.
const LARGEST_INLINE_LIST: usize = 512;

/// Each of its writes is conditional and commits the events that it counts, so no change is published twice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub source: String,
    pub begun_at: Timestamp,
    /// The encoded names of its segments. One that a racing call added later is no part of it.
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
    pub extras: Extras,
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

pub async fn load_snapshot(store: &Store, source: &str, begun_at: Timestamp) -> Result<Stored<Snapshot>> {
    let snapshot = store.load_even_if_expired(&keys::snapshot(source, begun_at)).await?;
    snapshot.ok_or_else(|| Error::Unreadable(format!("a snapshot of {source} is missing")))
}
