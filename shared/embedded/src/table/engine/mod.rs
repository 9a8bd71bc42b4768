//! The fjall database, opened again when a failed write has left it refusing all others.

mod reclaim;
mod snapshot;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use bytes::Bytes;
use fjall::config::{CompressionPolicy, PartitioningPolicy};
use fjall::{CompressionType, Database, Keyspace, KeyspaceCreateOptions, PersistMode};
use parking_lot::{Mutex, RwLock};
use watchpost_store::ports::TableError;

pub use self::snapshot::{Entries, Entry, create};
use super::room::{self, MEGABYTE, Room};
use super::runway::Runway;
use super::stamp::{self, Stamps};
use super::{journal, layout};
use crate::OpenError;

const CLOSED: &str = "the store is closed after a failed write";
/// How long a failed read counts against the store's health.
const READ_FAULT_MEMORY: Duration = Duration::from_secs(60);
/// The first only flushes, and spins while a compaction is asked for and no other thread is free to take it.
const WORKER_THREADS: usize = 3;
/// A start reads a journal of this size in no time, so a stop leaves it.
const SHORT_JOURNAL: u64 = 2 * MEGABYTE;
/// Anything that holds the store for longer is a backup or a compaction, which a stop does not wait for.
const LONGEST_WAIT_TO_CLOSE: Duration = Duration::from_millis(100);

pub struct Engine {
    path: PathBuf,
    open: RwLock<Option<(Database, Keyspace)>>,
    pub stamps: Stamps,
    /// Held for every write to the journal.
    runway: Mutex<Runway>,
    must_reopen: AtomicBool,
    /// Until a commit succeeds again.
    write_fault: Mutex<Option<String>>,
    read_fault: Mutex<Option<(Instant, String)>>,
    /// As of the last measuring, which saves a publish the system call.
    was_short_of_room: AtomicBool,
}

pub fn damaged() -> fjall::Error {
    std::io::Error::other("an entry is damaged, or was written by a newer release").into()
}

/// fjall displays its errors as they are in code.
pub fn describe(error: &fjall::Error) -> String {
    match error {
        fjall::Error::Io(error) | fjall::Error::Storage(fjall::LsmError::Io(error)) => error.to_string(),
        fjall::Error::Poisoned => "an earlier write to the disk failed".to_owned(),
        other => format!("a file is damaged ({other:?})"),
    }
}

fn open(path: &Path) -> Result<(Database, Keyspace), OpenError> {
    layout::check(path)?;
    journal::check(path)?;
    // The journal's size bounds the time that a restart takes, and the others bound memory and open files.
    let database = Database::builder(path)
        .cache_size(20 * MEGABYTE)
        .max_journaling_size(128 * MEGABYTE)
        .max_cached_files(Some(64));
    let database = database.worker_threads(WORKER_THREADS).open()?;
    let options = || {
        // Whole filters of large files would not fit in the cache.
        let partitioned = || PartitioningPolicy::new([false, true]);
        let options = KeyspaceCreateOptions::default().max_memtable_size(14 * MEGABYTE);
        // Events are text, and each is written again by every compaction that it lives through.
        let options = options.data_block_compression_policy(CompressionPolicy::all(CompressionType::Lz4));
        options.filter_block_partitioning_policy(partitioned()).index_block_partitioning_policy(partitioned())
    };
    let rows = database.keyspace("rows", options)?;
    Ok((database, rows))
}

impl Engine {
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let (database, rows) = open(path)?;
        let engine = Self {
            path: path.to_owned(),
            stamps: Stamps::open(path, &rows)?,
            open: RwLock::new(Some((database, rows))),
            runway: Mutex::default(),
            must_reopen: false.into(),
            write_fault: Mutex::default(),
            read_fault: Mutex::default(),
            was_short_of_room: false.into(),
        };
        engine.hold_reserve();
        Ok(engine)
    }

    fn with<T>(&self, run: impl FnOnce(&Database, &Keyspace) -> fjall::Result<T>) -> Result<T, String> {
        let open = self.open.read_recursive();
        let (database, rows) = open.as_ref().ok_or(CLOSED)?;
        run(database, rows).map_err(|error| describe(&error))
    }

    /// A failure here has the store opened again before the next write.
    fn write(&self, write: impl FnOnce(&Database, &Keyspace) -> fjall::Result<()>) -> Result<(), String> {
        self.with(write).inspect_err(|why| self.note_write_fault(why))
    }

    fn note_write_fault(&self, why: &str) {
        self.must_reopen.store(true, SeqCst);
        *self.write_fault.lock() = Some(why.to_owned());
    }

    pub fn read<T>(&self, read: impl FnOnce(&Keyspace) -> fjall::Result<T>) -> Result<T, TableError> {
        let note_fault = |error: &fjall::Error| *self.read_fault.lock() = Some((Instant::now(), describe(error)));
        self.with(|_, rows| read(rows).inspect_err(note_fault)).map_err(TableError::Refused)
    }

    /// Nothing becomes visible before it is on the disk. `None` deletes.
    pub fn commit(&self, changes: impl Iterator<Item = (Bytes, Option<Bytes>)>) -> Result<(), TableError> {
        let committed = self.write(|database, rows| {
            let mut runway = self.runway.lock();
            runway.extend(&self.path);
            let mut batch = database.batch().durability(Some(PersistMode::SyncData));
            for (key, value) in changes {
                runway.count(&key, value.as_deref().unwrap_or_default());
                match value {
                    Some(value) => batch.insert(rows, &key[..], &value[..]),
                    None => batch.remove(rows, &key[..]),
                }
            }
            batch.insert(rows, stamp::KEY, self.stamps.next());
            batch.commit()
        });
        committed.map_err(TableError::Unknown)?;
        self.stamps.count_commit();
        *self.write_fault.lock() = None;
        Ok(())
    }

    /// Gives back the disk space of what has been deleted. It needs room for all that has not.
    pub fn compact(&self) -> Result<(), TableError> {
        self.write(|database, rows| reclaim::compact(database, rows, &self.runway)).map_err(TableError::Refused)
    }

    pub fn free_replaced_files(&self) -> Result<(), TableError> {
        self.write(|database, rows| reclaim::free_replaced_files(database, rows, &self.runway))
            .map_err(TableError::Refused)
    }

    fn has_journal_to_shed(&self, least_bytes: u64) -> bool {
        let unflushed = self.with(|database, _| Ok(database.write_buffer_size()));
        journal::size(&self.path).unwrap_or(0) >= least_bytes && unflushed.is_ok_and(|bytes| self.room().fits(bytes))
    }

    /// Gives back the journal's space, if that is worth holding up reads and writes for a moment.
    pub fn shed_journal(&self) -> Result<(), TableError> {
        if self.has_journal_to_shed(self.room().margin / 4) { self.empty_journal() } else { Ok(()) }
    }

    /// fjall lets go of a journal only when it is closed, so reads and writes wait. The slow part is done before that.
    pub fn empty_journal(&self) -> Result<(), TableError> {
        self.write(|database, rows| reclaim::flush_and_settle(database, rows, &self.runway))
            .map_err(TableError::Refused)?;
        let mut slot = self.open.write();
        let (database, rows) = slot.take().ok_or_else(|| TableError::Refused(CLOSED.into()))?;
        let flushed = reclaim::flush_last(&rows);
        drop((rows, database));
        let emptied = flushed.map_err(|error| describe(&error));
        let emptied = emptied.and_then(|()| journal::empty(&self.path).map_err(|error| error.to_string()));
        self.reopen(&mut slot)?;
        emptied.map_err(TableError::Refused)
    }

    /// Does most of the work of [`Self::close`] while the store still takes writes.
    pub fn prepare_to_close(&self) -> Result<(), TableError> {
        if !self.has_journal_to_shed(SHORT_JOURNAL) {
            return Ok(());
        }
        self.write(|database, rows| reclaim::flush(database, rows, &self.runway)).map_err(TableError::Refused)
    }

    /// For a process that is about to exit. It spares the next start the reading of a long journal.
    pub fn close(&self) -> Result<(), String> {
        let should_shed = self.has_journal_to_shed(SHORT_JOURNAL);
        let Some(mut slot) = self.open.try_write_for(LONGEST_WAIT_TO_CLOSE) else { return Ok(()) };
        // Dropping it would wait for the compactions that are under way, and the next start clears those up.
        let Some((_, rows)) = &*ManuallyDrop::new(slot.take()) else { return Ok(()) };
        if should_shed {
            reclaim::flush_last(rows).map_err(|error| describe(&error))?;
            journal::empty(&self.path).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    /// Opening it again also deletes the half-written files of a compaction that ran out of room.
    pub fn reopen_if_failed(&self) -> Result<(), TableError> {
        if self.must_reopen.swap(false, SeqCst) {
            self.reopen(&mut self.open.write())?;
            tracing::warn!("the store was opened again after a failed write");
        }
        Ok(())
    }

    fn reopen(&self, slot: &mut Option<(Database, Keyspace)>) -> Result<(), TableError> {
        drop(slot.take());
        let opened =
            open(&self.path).and_then(|(database, rows)| Stamps::open(&self.path, &rows).map(|_| (database, rows)));
        let opened = opened.map_err(|error| error.to_string()).inspect_err(|why| self.note_write_fault(why));
        *slot = Some(opened.map_err(TableError::Refused)?);
        Ok(())
    }

    /// Why the last write failed, be it a commit or one of the engine's own threads.
    pub fn write_fault(&self) -> Option<String> {
        if self.write_fault.lock().is_none() {
            // This writes nothing, and fails once the engine has.
            let _ = self.write(|database, _| database.persist(PersistMode::Buffer));
        }
        self.write_fault.lock().clone()
    }

    pub fn read_fault(&self) -> Option<String> {
        let _ = self.read(|rows| rows.get(stamp::KEY));
        self.read_fault.lock().clone().filter(|(at, _)| at.elapsed() < READ_FAULT_MEMORY).map(|(_, why)| why)
    }

    pub fn room(&self) -> Room {
        let stored = self.with(|database, rows| Ok(rows.disk_space() + database.write_buffer_size()));
        let room = Room::measure(&self.path, stored.unwrap_or(0));
        self.was_short_of_room.store(room.check().is_err(), SeqCst);
        if room.is_exhausted() {
            room::release_reserve(&self.path);
        }
        room
    }

    pub fn check_room(&self) -> Result<(), String> {
        if self.was_short_of_room.load(SeqCst) { self.room().check() } else { Ok(()) }
    }

    pub fn hold_reserve(&self) {
        if let Err(error) = self.room().hold_reserve(&self.path) {
            tracing::warn!(%error, "cannot set disk space aside for an emergency");
        }
    }

    pub fn disk_bytes(&self) -> u64 {
        self.with(|database, _| database.disk_space()).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests;
