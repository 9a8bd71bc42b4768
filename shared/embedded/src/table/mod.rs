//! The table on fjall. Reads go straight to the engine; one thread makes all writes, many to an fsync.

mod codec;
mod engine;
mod expiry;
mod extension;
mod journal;
mod layout;
mod room;
mod runway;
mod stamp;
mod writer;

use std::io;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::sync::oneshot;
use watchpost_store::ports::*;

use self::codec::Space;
use self::engine::Engine;
pub(crate) use self::engine::{Entries, Entry, create as create_store, describe};
pub(crate) use self::room::{MEGABYTE, Room};
use self::writer::{Request, Writer};
use crate::OpenError;
use crate::stream::Stream;

/// A publisher waits this long for its earlier events to fan out, and is then refused.
const LONGEST_SLOWING: Duration = Duration::from_secs(10);

pub struct LocalTable {
    engine: Arc<Engine>,
    /// Gets each signalled item once it is durable.
    pub(crate) stream: Arc<Stream>,
    /// `None` only while it is being dropped.
    writer: Option<(mpsc::Sender<Request>, JoinHandle<()>)>,
}

impl LocalTable {
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let engine = Arc::new(Engine::open(path)?);
        let (requests, received) = mpsc::channel();
        let stream = Arc::new(Stream::default());
        let writer = Writer { engine: engine.clone(), stream: stream.clone() };
        let thread = std::thread::Builder::new().name("writer".into()).spawn(move || writer.run(&received))?;
        Ok(Self { engine, stream, writer: Some((requests, thread)) })
    }

    pub fn disk_bytes(&self) -> u64 {
        self.engine.disk_bytes()
    }

    /// See [`Engine::snapshot`].
    pub(crate) fn snapshot<T>(
        &self,
        at_that_moment: impl FnOnce() -> io::Result<T>,
        read: impl FnOnce(T, Entries) -> io::Result<()>,
    ) -> io::Result<()> {
        self.engine.snapshot(at_that_moment, read)
    }

    /// Visits every item, expired or not. It is for a table that nothing writes to.
    pub fn for_each_item(&self, mut visit: impl FnMut(Item) -> io::Result<()>) -> io::Result<()> {
        let walk = self.engine.read(|rows| {
            for entry in rows.prefix([Space::Items as u8]) {
                let (key, value) = entry.into_inner()?;
                let value = extension::complete(rows, &key, value)?;
                visit(codec::read_key(&key).and_then(|key| codec::item(key, &value)).ok_or_else(engine::damaged)?)?;
            }
            Ok(())
        });
        walk.map_err(io::Error::other)
    }

    /// Makes [`Self::close`] quick, and holds up no write.
    pub async fn prepare_to_close(&self) {
        if let Err(error) = expiry::off_thread(&self.engine, Engine::prepare_to_close).await {
            tracing::warn!(%error, "cannot shorten the journal, so the next start will read it");
        }
    }

    /// Only for a process that is about to exit, since the folder stays locked until then.
    pub fn close(&self) {
        if let Err(error) = self.engine.close() {
            tracing::warn!(%error, "cannot shorten the journal, so the next start will read it");
        }
    }

    /// The clock reads its starting point from this and keeps it up to date, and each commit stores it.
    pub(crate) fn latest_time(&self) -> Arc<AtomicU64> {
        self.engine.stamps.time.clone()
    }

    /// Says why it cannot read, or cannot take events.
    pub(crate) async fn check_health(&self) -> Result<(), String> {
        if self.writer.as_ref().is_none_or(|(_, thread)| thread.is_finished()) {
            return Err("the store's writer has stopped".into());
        }
        // Nothing else may be writing, so an empty commit finds out whether the fault has passed.
        if self.engine.write_fault().is_some() {
            let _ = self.commit(&[]).await;
        }
        self.engine.room().check()?;
        if let Some(why) = self.engine.write_fault() {
            return Err(format!("the store cannot write: {why}"));
        }
        self.engine.read_fault().map_or(Ok(()), |why| Err(format!("the store cannot read: {why}")))
    }

    async fn commit(&self, writes: &[Write]) -> Result<(), TableError> {
        let (reply, replied) = oneshot::channel();
        let sent = self.writer.as_ref().is_some_and(|(requests, _)| requests.send(Request::new(writes, reply)).is_ok());
        if !sent {
            return Err(TableError::Refused("the store is closed".into()));
        }
        replied.await.unwrap_or_else(|_| Err(TableError::Unknown("the writer has stopped".into())))
    }

    async fn range<T>(
        &self,
        space: Space,
        query: &Query,
        read: impl Fn(&[u8], &Bytes) -> Option<(T, usize)>,
    ) -> Result<Page<T>, TableError> {
        // Nothing below ever waits, so a long scan must give other tasks their turn here.
        if query.limit > 200 {
            tokio::task::yield_now().await;
        }
        let ends = [&query.from, &query.to].map(|sort| Key::new(&query.partition, sort));
        ends.iter().try_for_each(|end| check_keys(std::slice::from_ref(end)))?;
        if query.from > query.to || query.limit == 0 {
            return Err(TableError::Refused("a query needs a range and a limit".into()));
        }
        self.engine.read(|rows| {
            let mut entries = rows.range(codec::key(space, &ends[0])..=codec::key(space, &ends[1]));
            let mut items = Vec::new();
            let mut bytes = 0;
            while items.len() < query.limit && bytes < MAX_PAGE_BYTES {
                let Some(entry) = (if query.descending { entries.next_back() } else { entries.next() }) else {
                    return Ok(Page { items, more: false });
                };
                let (key, value) = entry.into_inner()?;
                let value = extension::complete(rows, &key, value)?;
                let (item, size) = read(&key, &value).ok_or_else(engine::damaged)?;
                items.push(item);
                bytes += size;
            }
            Ok(Page { items, more: true })
        })
    }
}

#[async_trait]
impl Table for LocalTable {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        check_keys(keys)?;
        tokio::task::coop::consume_budget().await;
        self.engine.read(|rows| {
            let get = |key: &Key| {
                let entry = codec::key(Space::Items, key);
                let Some(value) = rows.get(&entry)? else { return Ok(None) };
                let value = extension::complete(rows, &entry, value)?;
                codec::item(key.clone(), &value).map(Some).ok_or_else(engine::damaged)
            };
            keys.iter().map(get).collect()
        })
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        let read = |key: &[u8], value: &Bytes| {
            codec::item(codec::read_key(key)?, value).map(|item| (item.size(), item)).map(|(size, item)| (item, size))
        };
        self.range(Space::Items, query, read).await
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        let read = |key: &[u8], value: &Bytes| {
            Some((
                IndexEntry { sort: codec::read_key(key)?.sort, item: codec::read_key(value)? },
                key.len() + value.len(),
            ))
        };
        self.range(index.into(), query, read).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        check_writes(writes)?;
        self.commit(writes).await
    }

    async fn wait_for_stream(&self, source: &str, bytes: usize) -> Option<StreamRoom> {
        let admission = tokio::time::timeout(LONGEST_SLOWING, self.stream.admit(source, bytes)).await.ok()??;
        Some(Box::new(admission))
    }

    fn transactions_cost_extra(&self) -> bool {
        false
    }

    fn check_room(&self) -> Result<(), TableError> {
        self.engine.check_room().map_err(TableError::Refused)
    }
}

impl Drop for LocalTable {
    /// Waits for the engine to close, so that the folder can be opened again at once.
    fn drop(&mut self) {
        if let Some((requests, thread)) = self.writer.take() {
            drop(requests);
            let _ = thread.join();
        }
    }
}
