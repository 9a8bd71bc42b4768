//! The one thread that writes. It takes whatever is waiting, checks each request's conditions in turn, and commits
//! all that pass with a single fsync.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::Bytes;
use fjall::Keyspace;
use tokio::sync::oneshot;
use watchpost_store::ports::{Expect, Item, TableError, Write};

use super::codec::{self, Space};
use super::engine::{Engine, damaged};
use super::extension;
use super::room::Room;
use crate::stream::Stream;

const MAX_GROUP_BYTES: usize = 4 * 1024 * 1024;
/// After a group this large more writes are on their way, and a short wait saves more in fsyncs than it costs.
const BUSY_GROUP: usize = 4;
const LINGER: Duration = Duration::from_micros(400);

/// By key: the new value, or `None` to delete.
type Changes = BTreeMap<Bytes, Option<Bytes>>;

struct Change {
    key: Bytes,
    value: Option<Bytes>,
    expect: Expect,
}

/// What the table has at a change's key.
struct Existing {
    /// The value without its extension.
    written: Bytes,
    version: u64,
    has_extension: bool,
}

impl Existing {
    fn read(rows: &Keyspace, pending: &Changes, key: &[u8]) -> fjall::Result<Option<Self>> {
        let get = |key: &[u8]| match pending.get(key) {
            Some(value) => Ok(value.clone()),
            None => rows.get(key).map(|value| value.map(Bytes::from_owner)),
        };
        let Some(written) = get(key)? else { return Ok(None) };
        let extension = extension::key(key, &written).map_or(Ok(None), |key| get(&key))?;
        let version = codec::parts(&extension::apply(&written, extension.as_deref())).ok_or_else(damaged)?.version;
        Ok(Some(Self { written, version, has_extension: extension.is_some() }))
    }
}

impl Change {
    fn add_to(&self, pending: &mut Changes, existing: Option<&Existing>) {
        if existing.is_none() && self.value.is_none() {
            return;
        }
        if let Some(existing) = existing
            && let Some(key) = extension::key(&self.key, &existing.written)
        {
            if let Some(extension) = self.value.as_ref().and_then(|new| extension::between(&existing.written, new)) {
                pending.insert(key, Some(extension));
                return;
            }
            if existing.has_extension {
                pending.insert(key, None);
            }
        }
        self.move_index_entries(pending, existing.map(|existing| &existing.written));
        pending.insert(self.key.clone(), self.value.clone());
    }

    fn move_index_entries(&self, pending: &mut Changes, old_value: Option<&Bytes>) {
        let [old, new] = [old_value, self.value.as_ref()]
            .map(|value| value.and_then(|value| codec::parts(value)).map(|parts| parts.entries).unwrap_or_default());
        for (old, new) in old.into_iter().zip(new).filter(|(old, new)| old != new) {
            if !old.is_empty() {
                pending.insert(Bytes::copy_from_slice(old), None);
            }
            if !new.is_empty() {
                pending.insert(Bytes::copy_from_slice(new), Some(self.key.clone()));
            }
        }
    }
}

/// The table's answer to one request, as against a failure of the engine under it.
type Verdict = Result<(), TableError>;

pub struct Request {
    changes: Vec<Change>,
    signals: Vec<Item>,
    reply: oneshot::Sender<Verdict>,
}

impl Request {
    /// Encoding is done by the caller's thread, to leave the writer less to do.
    pub fn new(writes: &[Write], reply: oneshot::Sender<Verdict>) -> Self {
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
    fn apply(&self, rows: &Keyspace, room: Room, pending: &mut Changes) -> fjall::Result<Verdict> {
        let mut stored = Vec::with_capacity(self.changes.len());
        for change in &self.changes {
            let existing = Existing::read(rows, pending, &change.key)?;
            if !change.expect.holds(existing.as_ref().map(|existing| existing.version)) {
                return Ok(Err(TableError::ConditionFailed));
            }
            stored.push(existing);
        }
        let only_adds = stored.iter().any(Option::is_none) && self.changes.iter().all(|change| change.value.is_some());
        if only_adds && room.is_exhausted() {
            return Ok(room.check().map_err(TableError::Refused));
        }
        for (change, existing) in self.changes.iter().zip(&stored) {
            change.add_to(pending, existing.as_ref());
        }
        Ok(Ok(()))
    }
}

pub struct Writer {
    pub engine: Arc<Engine>,
    pub stream: Arc<Stream>,
}

impl Writer {
    pub fn run(self, requests: &mpsc::Receiver<Request>) {
        let mut is_busy = false;
        while let Ok(first) = requests.recv() {
            if is_busy {
                std::thread::sleep(LINGER);
            }
            let mut bytes = first.bytes();
            let mut group = vec![first];
            while let Some(request) = (bytes < MAX_GROUP_BYTES).then(|| requests.try_recv().ok()).flatten() {
                bytes += request.bytes();
                group.push(request);
            }
            is_busy = group.len() >= BUSY_GROUP && bytes < MAX_GROUP_BYTES;
            let results = self.commit(&group).unwrap_or_else(|error| vec![Err(error); group.len()]);
            let committed = group.iter_mut().zip(&results).filter(|(_, result)| result.is_ok());
            self.stream.push(committed.flat_map(|(request, _)| request.signals.drain(..)).collect());
            for (request, result) in group.into_iter().zip(results) {
                let _ = request.reply.send(result);
            }
        }
    }

    /// If the commit fails they all do, since a condition may have been judged against a write that was then lost.
    fn commit(&self, group: &[Request]) -> Result<Vec<Verdict>, TableError> {
        // Measured first, since a full disk gives up its reserve then.
        let room = self.engine.room();
        let mut pending = Changes::new();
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
