//! The one thread that writes. It takes whatever is waiting, checks each request's conditions in turn, and commits
//! all that pass with a single fsync.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::Bytes;
use fjall::Keyspace;
use tokio::sync::oneshot;
use watchpost_service::ports::{Expect, Item, TableError, Write};

use super::codec::{self, Space};
use super::engine::{Engine, damaged};
use super::room::Room;

const MAX_GROUP_BYTES: usize = 4 * 1024 * 1024;
/// After a group this large more writes are on their way, and a short wait saves more in fsyncs than it costs.
const BUSY_GROUP: usize = 4;
const LINGER: Duration = Duration::from_micros(200);

/// By key: the new value, or `None` to delete.
type Changes = BTreeMap<Bytes, Option<Bytes>>;

struct Change {
    key: Bytes,
    value: Option<Bytes>,
    expect: Expect,
}

pub struct Request {
    changes: Vec<Change>,
    signals: Vec<Item>,
    reply: oneshot::Sender<Result<(), TableError>>,
}

impl Request {
    /// Encoding is done by the caller's thread, to leave the writer less to do.
    pub fn new(writes: &[Write], reply: oneshot::Sender<Result<(), TableError>>) -> Self {
        fn item(write: &Write) -> Option<&Item> {
            if let Write::Put(item, _) = write { Some(item) } else { None }
        }
        let change = |write| Change {
            value: item(write).map(codec::value),
            key: codec::key(Space::Items, write.key()).into(),
            expect: write.expect(),
        };
        let signals = writes.iter().filter_map(item).filter(|item| item.signal).cloned().collect();
        Self { changes: writes.iter().map(change).collect(), signals, reply }
    }

    fn bytes(&self) -> usize {
        self.changes.iter().map(|change| change.key.len() + change.value.as_ref().map_or(0, Bytes::len)).sum()
    }

    /// Adds its changes, and those to the indexes, if every condition holds and the disk allows.
    fn apply(&self, rows: &Keyspace, room: Room, pending: &mut Changes) -> fjall::Result<Result<(), TableError>> {
        let mut stored = Vec::with_capacity(self.changes.len());
        for change in &self.changes {
            let old = match pending.get(&change.key) {
                Some(value) => value.clone(),
                None => rows.get(&change.key)?.map(Bytes::from_owner),
            };
            let version =
                old.as_ref().map(|old| codec::parts(old).ok_or_else(damaged)).transpose()?.map(|old| old.version);
            if !change.expect.holds(version) {
                return Ok(Err(TableError::ConditionFailed));
            }
            stored.push(old);
        }
        let only_adds = stored.contains(&None) && self.changes.iter().all(|change| change.value.is_some());
        if only_adds && room.is_exhausted() {
            return Ok(room.check().map_err(TableError::Refused));
        }
        for (change, old) in
            self.changes.iter().zip(&stored).filter(|(change, old)| change.value.is_some() || old.is_some())
        {
            let [old, new] = [old, &change.value]
                .map(|value| value.as_deref().and_then(codec::parts).map(|parts| parts.entries).unwrap_or_default());
            for (old, new) in old.into_iter().zip(new).filter(|(old, new)| old != new) {
                for (entry, value) in
                    [(old, None), (new, Some(change.key.clone()))].into_iter().filter(|(entry, _)| !entry.is_empty())
                {
                    pending.insert(Bytes::copy_from_slice(entry), value);
                }
            }
            pending.insert(change.key.clone(), change.value.clone());
        }
        Ok(Ok(()))
    }
}

pub struct Writer {
    pub engine: Arc<Engine>,
    pub signal: Box<dyn Fn(Item) + Send>,
}

impl Writer {
    pub fn run(self, requests: &mpsc::Receiver<Request>) {
        let mut is_busy = false;
        while let Ok(first) = requests.recv() {
            if is_busy {
                std::thread::sleep(LINGER);
            }
            let (mut bytes, mut group) = (first.bytes(), vec![first]);
            while let Some(request) = (bytes < MAX_GROUP_BYTES).then(|| requests.try_recv().ok()).flatten() {
                bytes += request.bytes();
                group.push(request);
            }
            is_busy = group.len() >= BUSY_GROUP && bytes < MAX_GROUP_BYTES;
            let results = self.commit(&group).unwrap_or_else(|error| vec![Err(error); group.len()]);
            for (request, result) in group.into_iter().zip(results) {
                if result.is_ok() {
                    request.signals.into_iter().for_each(&self.signal);
                }
                let _ = request.reply.send(result);
            }
        }
    }

    /// If the commit fails they all do, since a condition may have been judged against a write that was then lost.
    fn commit(&self, group: &[Request]) -> Result<Vec<Result<(), TableError>>, TableError> {
        // Measured first, since a full disk gives up its reserve then.
        let (room, mut pending) = (self.engine.room(), Changes::new());
        self.engine.reopen_if_failed()?;
        let judge = |request: &Request| self.engine.read(|rows| request.apply(rows, room, &mut pending))?;
        let results = group.iter().map(judge).collect();
        let is_probe = group.iter().any(|request| request.changes.is_empty());
        if is_probe || !pending.is_empty() {
            self.engine.commit(pending.into_iter())?;
        }
        Ok(results)
    }
}
