//! The fjall database, opened again when a failed write has left it refusing all others.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use bytes::Bytes;
use fjall::config::PartitioningPolicy;
use fjall::{Database, Keyspace, KeyspaceCreateOptions, PersistMode};
use parking_lot::RwLock;
use watchpost_service::ports::TableError;

const MEGABYTE: u64 = 1024 * 1024;

pub struct Engine {
    path: PathBuf,
    open: RwLock<Option<(Database, Keyspace)>>,
    has_failed: AtomicBool,
}

pub fn damaged() -> fjall::Error {
    std::io::Error::other("an entry is damaged, or was written by a newer release").into()
}

fn open(path: &Path) -> fjall::Result<(Database, Keyspace)> {
    // The journal's size bounds the time that a restart takes, and the others bound memory and open files.
    let database = Database::builder(path)
        .cache_size(20 * MEGABYTE)
        .max_journaling_size(128 * MEGABYTE)
        .max_cached_files(Some(64));
    // The first thread only flushes, and spins while a compaction is asked for and no other thread is free to take it.
    let database = database.worker_threads(3).open()?;
    let options = || {
        // Whole filters of large files would not fit in the cache.
        let partitioned = || PartitioningPolicy::new([false, true]);
        let options = KeyspaceCreateOptions::default().max_memtable_size(14 * MEGABYTE);
        options.filter_block_partitioning_policy(partitioned()).index_block_partitioning_policy(partitioned())
    };
    let rows = database.keyspace("rows", options)?;
    Ok((database, rows))
}

fn flush(database: &Database, rows: &Keyspace) -> fjall::Result<()> {
    // The engine flushes only what has been written to.
    rows.remove("-")?;
    rows.rotate_memtable()?;
    while rows.sealed_memtable_count() > 0 {
        // This fails once the flush has, where the engine's own wait would go on for ever.
        database.persist(PersistMode::Buffer)?;
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

impl Engine {
    pub fn open(path: &Path) -> fjall::Result<Self> {
        Ok(Self { path: path.to_owned(), open: RwLock::new(Some(open(path)?)), has_failed: false.into() })
    }

    fn with<T>(&self, run: impl FnOnce(&Database, &Keyspace) -> fjall::Result<T>) -> Result<T, String> {
        let open = self.open.read_recursive();
        let (database, rows) = open.as_ref().ok_or("the store is closed after a failed write")?;
        run(database, rows).map_err(|error| error.to_string())
    }

    /// A failure here has the store opened again before the next write.
    fn write(&self, write: impl FnOnce(&Database, &Keyspace) -> fjall::Result<()>) -> Result<(), String> {
        self.with(write).inspect_err(|_| self.has_failed.store(true, SeqCst))
    }

    pub fn read<T>(&self, read: impl FnOnce(&Keyspace) -> fjall::Result<T>) -> Result<T, TableError> {
        self.with(|_, rows| read(rows)).map_err(TableError::Refused)
    }

    /// Nothing becomes visible before it is on the disk. `None` deletes.
    pub fn commit(&self, changes: impl Iterator<Item = (Bytes, Option<Bytes>)>) -> Result<(), TableError> {
        let committed = self.write(|database, rows| {
            let mut batch = database.batch().durability(Some(PersistMode::SyncData));
            for (key, value) in changes {
                match value {
                    Some(value) => batch.insert(rows, &key[..], &value[..]),
                    None => batch.remove(rows, &key[..]),
                }
            }
            batch.commit()
        });
        committed.map_err(TableError::Unknown)
    }

    /// Gives back the disk space of what has been deleted.
    pub fn compact(&self) -> Result<(), TableError> {
        let compacted = self.write(|database, rows| {
            // The engine lets go of old values and files only when it flushes.
            let flush_twice = || (0..2).try_for_each(|_| flush(database, rows));
            flush_twice()?;
            rows.major_compact()?;
            flush_twice()
        });
        compacted.map_err(TableError::Refused)
    }

    pub fn reopen_if_failed(&self) -> Result<(), TableError> {
        if self.has_failed.load(SeqCst) {
            let mut slot = self.open.write();
            drop(slot.take());
            *slot = Some(
                open(&self.path).map_err(|error| TableError::Refused(format!("the store does not open: {error}")))?,
            );
            self.has_failed.store(false, SeqCst);
            tracing::warn!("the store was opened again after a failed write");
        }
        Ok(())
    }

    /// Writes stop a little before the disk is full, leaving the engine room to tidy its files.
    pub fn has_room(&self) -> bool {
        rustix::fs::statvfs(&self.path).map_or(true, |disk| {
            disk.f_bavail.saturating_mul(disk.f_frsize)
                > (disk.f_blocks.saturating_mul(disk.f_frsize) / 8).min(128 * MEGABYTE)
        })
    }

    pub fn disk_bytes(&self) -> u64 {
        self.with(|database, _| database.disk_space()).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compaction_that_cannot_write_fails_and_the_store_opens_again_whole() {
        let folder = tempfile::tempdir().unwrap();
        let engine = Engine::open(folder.path()).unwrap();
        let put = |key: &'static str| engine.commit([(key.into(), Some("value".into()))].into_iter());
        put("before").unwrap();

        let (files, away) = (folder.path().join("keyspaces/1/tables"), folder.path().join("away"));
        std::fs::rename(&files, &away).unwrap();
        assert!(engine.compact().is_err());
        std::fs::rename(&away, &files).unwrap();

        engine.reopen_if_failed().unwrap();
        put("after").unwrap();
        engine.compact().unwrap();
        assert_eq!(engine.read(|rows| rows.len()).unwrap(), 2);
    }
}
