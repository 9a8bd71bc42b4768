//! Giving the disk space of expired items back, as DynamoDB's TTL does.

use std::ops::Bound;
use std::sync::Arc;

use watchpost_domain::time::Timestamp;
use watchpost_service::ports::{Expect, Table, TableError, Write};

use super::LocalTable;
use super::codec::{self, Space};
use super::engine::{Engine, damaged};

const ITEMS_PER_STEP: usize = 5000;

/// The deletions for one step of the walk, how many items it saw, and the last of their keys.
fn look(engine: &Engine, after: Vec<u8>, cutoff: Timestamp) -> Result<(Vec<Write>, usize, Vec<u8>), TableError> {
    engine.read(|rows| {
        let (mut deletions, mut seen, mut last) = (Vec::new(), 0, fjall::Slice::default());
        for entry in
            rows.range((Bound::Excluded(after), Bound::Excluded(vec![Space::Items as u8 + 1]))).take(ITEMS_PER_STEP)
        {
            let (key, value) = entry.into_inner()?;
            let parts = codec::parts(&value).ok_or_else(damaged)?;
            if parts.expires_at.is_some_and(|expiry| expiry <= cutoff) {
                deletions
                    .push(Write::Delete(codec::read_key(&key).ok_or_else(damaged)?, Expect::Version(parts.version)));
            }
            (seen, last) = (seen + 1, key);
        }
        Ok((deletions, seen, last.to_vec()))
    })
}

async fn off_thread<T: Send + 'static>(
    engine: &Arc<Engine>,
    work: impl FnOnce(&Engine) -> Result<T, TableError> + Send + 'static,
) -> Result<T, TableError> {
    let engine = engine.clone();
    tokio::task::spawn_blocking(move || work(&engine)).await.map_err(|error| TableError::Refused(error.to_string()))?
}

impl LocalTable {
    /// Deletes the items that had expired by `cutoff`, and returns how many.
    pub async fn drop_expired(&self, cutoff: Timestamp) -> Result<usize, TableError> {
        let (mut after, mut seen, mut dropped) = (vec![Space::Items as u8], 0, 0);
        while !after.is_empty() {
            let (deletions, count, last) = off_thread(&self.engine, move |engine| look(engine, after, cutoff)).await?;
            for deleted in futures::future::join_all(deletions.chunks(1).map(|deletion| self.write(deletion))).await {
                match deleted {
                    Ok(()) => dropped += 1,
                    // It has been written again since.
                    Err(TableError::ConditionFailed) => {}
                    Err(error) => return Err(error),
                }
            }
            (after, seen) = (last, seen + count);
        }
        // A busy store rewrites its files as it goes. A quiet one needs telling, once it is worth the work.
        if dropped > seen / 4 {
            off_thread(&self.engine, Engine::compact).await?;
        }
        Ok(dropped)
    }
}
