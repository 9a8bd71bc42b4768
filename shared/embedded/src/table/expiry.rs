//! Giving the disk space of expired items back, as DynamoDB's TTL does.

use std::ops::Bound;
use std::sync::Arc;

use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Expect, Table, TableError, Write};

use super::codec::{self, Space};
use super::engine::Engine;
use super::{LocalTable, extension};

const ITEMS_PER_STEP: usize = 5000;

/// What a walk over the items has found.
#[derive(Clone, Copy, Default)]
pub struct Census {
    pub expired: usize,
    pub kept: usize,
    pub kept_bytes: u64,
}

/// One step of the walk.
struct Step {
    deletions: Vec<Write>,
    census: Census,
    /// The key to go on after, which is empty at the end.
    last: Vec<u8>,
}

fn look(engine: &Engine, after: Vec<u8>, mut census: Census, cutoff: Timestamp) -> Result<Step, TableError> {
    engine.read(|rows| {
        let mut deletions = Vec::new();
        let mut last = fjall::Slice::default();
        let items = rows.range((Bound::Excluded(after), Bound::Excluded(vec![Space::Items as u8 + 1])));
        for entry in items.take(ITEMS_PER_STEP) {
            let (key, value) = entry.into_inner()?;
            let value = extension::complete(rows, &key, value)?;
            let expired = codec::parts(&value).filter(|parts| parts.expires_at.is_some_and(|expiry| expiry <= cutoff));
            if let Some((parts, key)) = expired.and_then(|parts| Some((parts, codec::read_key(&key)?))) {
                deletions.push(Write::Delete(key, Expect::Version(parts.version)));
                census.expired += 1;
            } else {
                census.kept += 1;
                census.kept_bytes += (key.len() + value.len()) as u64;
            }
            last = key;
        }
        Ok(Step { deletions, census, last: last.to_vec() })
    })
}

pub(super) async fn off_thread<T: Send + 'static>(
    engine: &Arc<Engine>,
    work: impl FnOnce(&Engine) -> Result<T, TableError> + Send + 'static,
) -> Result<T, TableError> {
    let engine = engine.clone();
    tokio::task::spawn_blocking(move || work(&engine)).await.map_err(|error| TableError::Refused(error.to_string()))?
}

impl LocalTable {
    /// Deletes the items that had expired by `cutoff`.
    pub(crate) async fn drop_expired(&self, cutoff: Timestamp) -> Result<Census, TableError> {
        let mut after = vec![Space::Items as u8];
        let mut census = Census::default();
        while !after.is_empty() {
            let step = off_thread(&self.engine, move |engine| look(engine, after, census, cutoff)).await?;
            for deleted in
                futures::future::join_all(step.deletions.chunks(1).map(|deletion| self.write(deletion))).await
            {
                match deleted {
                    // It has been written again since.
                    Ok(()) | Err(TableError::ConditionFailed) => {}
                    Err(error) => return Err(error),
                }
            }
            after = step.last;
            census = step.census;
        }
        Ok(census)
    }

    /// Rewrites the files without what has been deleted, if the disk has room for the rest. Returns whether it had.
    pub(crate) async fn compact(&self, kept_bytes: u64) -> Result<bool, TableError> {
        let compact = move |engine: &Engine| {
            let room = engine.room();
            let fits = room.fits(room.stored.min(kept_bytes));
            if fits { engine.compact().map(|()| true) } else { Ok(false) }
        };
        off_thread(&self.engine, compact).await
    }

    /// Frees what needs no walk over the items: files that have been replaced, and the journal.
    pub(crate) async fn free_dead_files(&self) -> Result<(), TableError> {
        off_thread(&self.engine, |engine| engine.free_replaced_files().and_then(|()| engine.shed_journal())).await
    }

    pub(crate) async fn empty_journal(&self) -> Result<(), TableError> {
        off_thread(&self.engine, Engine::empty_journal).await
    }

    pub(crate) fn is_short_of_room(&self) -> bool {
        self.engine.room().check().is_err()
    }

    pub(crate) fn stored_bytes(&self) -> u64 {
        self.engine.room().stored
    }

    pub(crate) fn hold_reserve(&self) {
        self.engine.hold_reserve();
    }
}
