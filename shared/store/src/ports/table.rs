//! The table, shaped like DynamoDB and held to its limits by every adapter.

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::time::Timestamp;

pub const MAX_ITEM_BYTES: usize = 400 * 1024;
pub const MAX_PARTITION_KEY_BYTES: usize = 2048;
pub const MAX_SORT_KEY_BYTES: usize = 1024;
pub const MAX_TRANSACTION_WRITES: usize = 100;
pub const MAX_TRANSACTION_BYTES: usize = 4 * 1024 * 1024;
pub const MAX_BATCH_KEYS: usize = 100;
pub const MAX_PAGE_BYTES: usize = 1024 * 1024;

/// Both parts are non-empty and hold no NUL. Sort keys order by their bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub partition: String,
    pub sort: String,
}

impl Key {
    pub fn new(partition: impl Into<String>, sort: impl Into<String>) -> Self {
        Self { partition: partition.into(), sort: sort.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub key: Key,
    /// Random for each write, so a writer whose reply was lost can recognise its own.
    pub version: u64,
    pub body: Bytes,
    /// In whole seconds. The table may drop the item any time after this, and until then still returns it.
    pub expires_at: Option<Timestamp>,
    /// Its place in [`Index::Listed`].
    pub listed: Option<Key>,
    /// Its place in [`Index::Timers`].
    pub timer: Option<Key>,
    /// Whether this write is pushed to the dispatcher.
    pub signal: bool,
}

impl Item {
    /// The size that DynamoDB limits and bills, attribute names included. Numbers count at their longest.
    pub fn size(&self) -> usize {
        let key = |key: &Key| 4 + key.partition.len() + key.sort.len();
        let optional = self.listed.as_ref().map_or(0, key) + self.timer.as_ref().map_or(0, key);
        let marks = self.expires_at.map_or(0, |_| 10) + if self.signal { 4 } else { 0 };
        key(&self.key) + 12 + 1 + self.body.len() + optional + marks
    }
}

/// The two sparse, keys-only, eventually consistent indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Index {
    Listed,
    Timers,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexEntry {
    /// The entry's sort key in the index. The store keeps these unique within a partition.
    pub sort: String,
    pub item: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Anything,
    Absent,
    Version(u64),
}

impl Expect {
    pub fn holds(self, stored: Option<u64>) -> bool {
        match self {
            Self::Anything => true,
            Self::Absent => stored.is_none(),
            Self::Version(version) => stored == Some(version),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Write {
    Put(Item, Expect),
    Delete(Key, Expect),
}

impl Write {
    pub fn key(&self) -> &Key {
        match self {
            Self::Put(item, _) => &item.key,
            Self::Delete(key, _) => key,
        }
    }

    pub fn expect(&self) -> Expect {
        match self {
            Self::Put(_, expect) | Self::Delete(_, expect) => *expect,
        }
    }
}

/// The sort keys from `from` to `to`, both included, of one partition. `from` is not empty and not above `to`.
#[derive(Clone, Debug)]
pub struct Query {
    pub partition: String,
    pub from: String,
    pub to: String,
    pub descending: bool,
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The limit or the size of a page ended it, so the range may hold more.
    pub more: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    #[error("a condition failed")]
    ConditionFailed,
    #[error("another transaction holds the item")]
    Conflict,
    #[error("throttled")]
    Throttled,
    /// A write may or may not have happened.
    #[error("the outcome is unknown: {0}")]
    Unknown(String),
    /// Nothing happened, and trying again at once will not help: a limit, a permission, a full disk.
    #[error("refused: {0}")]
    Refused(String),
}

/// Room in the stream, which is kept until this is dropped. Drop it once the events are written.
pub type StreamRoom = Box<dyn Send + Sync>;

/// Reads are consistent unless they say otherwise. Adapters do not retry writes; the store does, knowing what is safe.
#[async_trait]
pub trait Table: Send + Sync {
    /// Up to [`MAX_BATCH_KEYS`] distinct keys, answered in their order.
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError>;

    /// Like `get`, but it may miss the last moments' writes. On DynamoDB it costs half as much.
    async fn get_eventually(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.get(keys).await
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError>;

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError>;

    /// Like `query`, for a caller that wants only how many items a page has, and the sort key to go on from if there
    /// may be more. An adapter need not fetch them.
    async fn count(&self, query: &Query) -> Result<(usize, Option<String>), TableError> {
        let page = self.query(query).await?;
        let after = if page.more { page.items.last().map(|last| last.key.sort.clone()) } else { None };
        Ok((page.items.len(), after))
    }

    /// Fails while the table takes no new events or other bulk, and keeps its last room for the work that it holds.
    fn check_room(&self) -> Result<(), TableError> {
        Ok(())
    }

    /// Waits until the stream has room for this many bytes of a source's events. `None` if it has none for long.
    /// DynamoDB's always has room.
    async fn wait_for_stream(&self, _source: &str, _bytes: usize) -> Option<StreamRoom> {
        Some(Box::new(()))
    }

    /// Whether a transaction costs more than its writes would one by one. On DynamoDB it costs twice as much.
    fn transactions_cost_extra(&self) -> bool {
        true
    }

    /// All or nothing, and durable once answered. One write is a plain one; more, on distinct keys, are a transaction.
    async fn write(&self, writes: &[Write]) -> Result<(), TableError>;
}

/// Refuses what DynamoDB would, for adapters that have no DynamoDB behind them.
pub fn check_writes(writes: &[Write]) -> Result<(), TableError> {
    let refuse = |why: &str| Err(TableError::Refused(why.to_owned()));
    if !(1..=MAX_TRANSACTION_WRITES).contains(&writes.len()) {
        return refuse("a transaction has 1 to 100 writes");
    }
    let mut total = 0;
    for (position, write) in writes.iter().enumerate() {
        if writes[..position].iter().any(|earlier| earlier.key() == write.key()) {
            return refuse("a transaction writes each item once");
        }
        check_key(write.key())?;
        if let Write::Put(item, _) = write {
            item.listed.iter().chain(&item.timer).try_for_each(check_key)?;
            if item.size() > MAX_ITEM_BYTES {
                return refuse("an item is at most 400 KB");
            }
            total += item.size();
        }
    }
    if total > MAX_TRANSACTION_BYTES { refuse("a transaction is at most 4 MB") } else { Ok(()) }
}

/// Like [`check_writes`], for the keys of a read.
pub fn check_keys(keys: &[Key]) -> Result<(), TableError> {
    let repeats = (1..keys.len()).any(|position| keys[..position].contains(&keys[position]));
    if keys.len() > MAX_BATCH_KEYS || repeats {
        return Err(TableError::Refused("a read has at most 100 keys, all different".to_owned()));
    }
    keys.iter().try_for_each(check_key)
}

fn check_key(key: &Key) -> Result<(), TableError> {
    let fits = |part: &str, most| (1..=most).contains(&part.len()) && !part.contains('\0');
    if fits(&key.partition, MAX_PARTITION_KEY_BYTES) && fits(&key.sort, MAX_SORT_KEY_BYTES) {
        Ok(())
    } else {
        Err(TableError::Refused("a key is empty, too long or holds a NUL".to_owned()))
    }
}
