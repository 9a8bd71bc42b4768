//! An event's data: its publisher's JSON, which is in the event's row unless it is large or expires before the event.

use std::fmt;

use bytes::Bytes;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tokio::sync::OnceCell;
use watchpost_domain::ids::EventId;
use watchpost_domain::limits::HANDLER_TIMEOUT;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

use super::job::{Job, Work};
use crate::blob::chunk_keys;
use crate::ports::Key;
use crate::tasks::rare;
use crate::{Result, Row, Seen, Store, Tx, keys};

pub const LARGEST_INLINE_DATA: usize = 256 * 1024;
/// A transaction doubles the price of its bytes, which up to here costs less than the job that it spares.
const LARGEST_IN_TRANSACTION: usize = 8 * 1024;
const NAME: &str = "data";

/// A release that knows only the first form cannot read the second, and so never sends an event without its data.
#[derive(Clone, Debug)]
pub enum Data {
    Inline(Bytes),
    Staged(Box<StagedData>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StagedData {
    blob: Blob,
    length: usize,
    /// Set if its publisher asked for less time than the event is kept.
    expires_at: Option<Timestamp>,
    /// All who hold this copy of the event share one read.
    #[serde(skip)]
    loaded: OnceCell<Bytes>,
}

impl Data {
    /// Writes the chunks of an event that `tx` is about to commit. The table's own expiry removes them.
    ///
    /// If `tx` never commits, no erasure could find them. So they are part of it, or else a job to drop them comes first,
    /// and `tx` calls it off.
    pub async fn stage(
        store: &Store,
        tx: &mut Tx,
        event: &EventId,
        json: Bytes,
        kept_until: Option<Timestamp>,
        expires_at: Option<Timestamp>,
    ) -> Result<Self> {
        let (partition, length, until) = (keys::chunks(event.as_str()), json.len(), expires_at.or(kept_until));
        let blob = if length <= LARGEST_IN_TRANSACTION {
            tx.put_at(keys::chunk(&partition, NAME, 0), &json, Seen::ANYTHING, until);
            Blob::Chunks { partition, name: NAME.to_owned(), count: 1 }
        } else {
            let work = Work::DropStagedData { event: event.clone(), is_claimed: false };
            let job = Job::new(format!("staged#{event}"), work, event.created_at() + 2 * HANDLER_TIMEOUT);
            tx.delete(job.key(), store.put(&job, Seen::ABSENT).await?);
            store.stage_above(0, partition, NAME, json, until).await?
        };
        Ok(Self::Staged(Box::new(StagedData { blob, length, expires_at, loaded: OnceCell::new() })))
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Inline(json) => json.len(),
            Self::Staged(staged) => staged.length,
        }
    }

    pub fn expires_at(&self) -> Option<Timestamp> {
        if let Self::Staged(staged) = self { staged.expires_at } else { None }
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at().is_some_and(|expiry| expiry <= now)
    }

    pub fn chunk_keys(&self) -> Vec<Key> {
        if let Self::Staged(staged) = self { chunk_keys(&staged.blob) } else { Vec::new() }
    }

    /// Once it has expired it is `null`, as after an erasure.
    pub async fn load(&self, store: &Store) -> Result<Bytes> {
        match self {
            Self::Inline(json) => Ok(json.clone()),
            Self::Staged(_) if self.has_expired(store.now()) => Ok(Bytes::from_static(b"null")),
            Self::Staged(staged) => rare(staged.loaded.get_or_try_init(|| store.fetch(&staged.blob))).await.cloned(),
        }
    }
}

impl<T: Into<Bytes>> From<T> for Data {
    fn from(json: T) -> Self {
        Self::Inline(json.into())
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Inline(json) => json.serialize(serializer),
            Self::Staged(staged) => staged.serialize(serializer),
        }
    }
}

/// An untagged enum would copy the data once more.
impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytes, or where they are staged")
    }

    fn visit_bytes<E>(self, json: &[u8]) -> Result<Data, E> {
        Ok(Data::Inline(Bytes::copy_from_slice(json)))
    }

    fn visit_str<E: serde::de::Error>(self, json: &str) -> Result<Data, E> {
        self.visit_bytes(json.as_bytes())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<Data, A::Error> {
        Box::deserialize(SeqAccessDeserializer::new(fields)).map(Data::Staged)
    }
}
