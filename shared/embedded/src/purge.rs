//! Takes erased data out of the store's files.
//!
//! A row that is deleted or overwritten stays in the journal and in the tables until those are rewritten. Each erasure
//! leaves a note, and when the oldest note is due, one rewrite serves them all. So a store is rewritten about once a day
//! at most, and never if nothing is erased. The queues' files hold only ids.

use std::time::{Duration, Instant};

use watchpost_domain::ids::time_at_start;
use watchpost_domain::time::{HOUR, MINUTE, Timestamp};
use watchpost_store::PAGE;
use watchpost_store::keys::ERASURES;
use watchpost_store::ports::{Expect, Item, Page, Query, Table, TableError, Write};

use crate::LocalTable;

/// This leaves four of the promised 24 hours for the rewrite, and for trying it again.
const DELAY: Duration = HOUR.saturating_mul(20);
const RETRY_AFTER: Duration = MINUTE.saturating_mul(30);

#[derive(Default)]
pub struct Purger {
    not_before: Timestamp,
}

impl Purger {
    pub async fn run_if_due(&mut self, table: &LocalTable, now: Timestamp) {
        if self.not_before <= now
            && let Err(error) = purge_if_due(table, now).await
        {
            tracing::error!(%error, "cannot remove erased data from the store's files");
            self.not_before = now + RETRY_AFTER;
        }
    }
}

async fn purge_if_due(table: &LocalTable, now: Timestamp) -> Result<(), TableError> {
    let oldest = notes_after(table, None, 1).await?.items.pop();
    if oldest.is_none_or(|note| now < time_at_start(&note.key.sort) + DELAY) {
        return Ok(());
    }
    let began = Instant::now();
    // Read first, since an erasure during the rewrite may be too late for it.
    let notes = all_notes(table).await?;
    rewrite_tables(table).await?;
    table.empty_journal().await?;
    for page in notes.chunks(PAGE) {
        let deletions = page.iter().map(async |note| {
            match table.write(&[Write::Delete(note.key.clone(), Expect::Version(note.version))]).await {
                Err(TableError::ConditionFailed) => Ok(()),
                other => other,
            }
        });
        futures::future::try_join_all(deletions).await?;
    }
    let seconds = began.elapsed().as_secs_f64();
    tracing::info!(erasures = notes.len(), seconds, "removed erased data from the store's files");
    Ok(())
}

async fn rewrite_tables(table: &LocalTable) -> Result<(), TableError> {
    // If the disk does not hold the files twice, it may still hold the rows that are kept, which takes a walk to tell.
    if table.compact(u64::MAX).await? || table.compact(table.drop_expired(Timestamp::EPOCH).await?.kept_bytes).await? {
        return Ok(());
    }
    Err(TableError::Refused("the disk has no room for a second copy of the store".into()))
}

async fn all_notes(table: &LocalTable) -> Result<Vec<Item>, TableError> {
    let mut notes = Vec::new();
    loop {
        let page = notes_after(table, notes.last(), PAGE).await?;
        notes.extend(page.items);
        if !page.more {
            return Ok(notes);
        }
    }
}

async fn notes_after(table: &LocalTable, last: Option<&Item>, limit: usize) -> Result<Page<Item>, TableError> {
    let from = [last.map_or("", |note| &note.key.sort), "\u{1}"].concat();
    table.query(&Query { partition: ERASURES.into(), from, to: "~".into(), descending: false, limit }).await
}
