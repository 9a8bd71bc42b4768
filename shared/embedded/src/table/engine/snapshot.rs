//! Reading all of a store as it was at one moment, and making a new store of that.

use std::io;
use std::path::Path;

use bytes::Bytes;
use fjall::AnyTree;

use super::{Engine, describe, open};
use crate::OpenError;
use crate::table::journal;

/// A key and its value.
pub type Entry = (Bytes, Bytes);
/// In the order of their keys.
pub type Entries<'a> = &'a mut dyn Iterator<Item = io::Result<Entry>>;

impl Engine {
    /// Commits wait only while `at_that_moment` runs, and not for `read`, which gets its result.
    pub fn snapshot<T>(
        &self,
        at_that_moment: impl FnOnce() -> io::Result<T>,
        read: impl FnOnce(T, Entries) -> io::Result<()>,
    ) -> io::Result<()> {
        let outcome = self.with(|database, rows| {
            let AnyTree::Standard(tree) = &rows.tree else { unreachable!("values are kept with their keys") };
            let between_commits = self.runway.lock();
            // The iterator holds all that it needs. Keeping fjall's snapshot too would keep every later write in memory.
            let snapshot = database.snapshot();
            let entries = tree.create_iter(snapshot.seqno(), None);
            let taken = at_that_moment();
            drop((snapshot, between_commits));

            let mut entries = entries.map(|entry| match entry {
                Ok((key, value)) => Ok((Bytes::from_owner(key), Bytes::from_owner(value))),
                Err(error) => Err(io::Error::other(format!("the store cannot read: {}", describe(&error.into())))),
            });
            Ok(taken.and_then(|taken| read(taken, &mut entries)))
        });
        outcome.map_err(io::Error::other)?
    }
}

/// Writes them straight into the tables of a new store, and durably.
pub fn create(path: &Path, entries: Entries) -> io::Result<()> {
    let explain = |error: fjall::Error| io::Error::other(describe(&error));
    let (database, rows) = open(path).map_err(|error| match error {
        OpenError::Store(why) => io::Error::other(why),
        other => io::Error::other(other),
    })?;
    let mut ingestion = rows.start_ingestion().map_err(explain)?;
    for entry in entries {
        let (key, value) = entry?;
        ingestion.write(&key[..], &value[..]).map_err(explain)?;
    }
    ingestion.finish().map_err(explain)?;
    drop((rows, database));
    // It is 64 MB of zeros, which the next tool to copy the folder would write out.
    journal::empty(path)
}
