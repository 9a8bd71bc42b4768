//! Making fjall give disk space back.
//!
//! By itself it frees a replaced value or file only at a later flush, and only if no older read is open just then. A
//! full store takes no events, so that flush may never come. We free them at once instead. That is safe because `get`
//! and `range` read the newest state and hold on to the files that they need. Snapshots and `iter` would not be safe.

use std::time::Duration;

use fjall::{AbstractTree, Database, Keyspace, PersistMode};
use parking_lot::Mutex;

use super::WORKER_THREADS;
use crate::table::room::MEGABYTE;
use crate::table::runway::Runway;

const TABLE_FILE_BYTES: u64 = 64 * MEGABYTE;

fn wait_until(database: &Database, is_done: impl Fn() -> bool) -> fjall::Result<()> {
    while !is_done() {
        // This fails once one of the engine's threads has, where its own wait would go on for ever.
        database.persist(PersistMode::Buffer)?;
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

pub fn flush(database: &Database, rows: &Keyspace, runway: &Mutex<Runway>) -> fjall::Result<()> {
    // The engine flushes only what has been written to.
    let writing = runway.lock();
    rows.remove("-")?;
    drop(writing);
    rows.rotate_memtable()?;
    wait_until(database, || rows.sealed_memtable_count() == 0)
}

/// Each file goes when the last read of it ends.
pub fn free_replaced_files(database: &Database, rows: &Keyspace) -> fjall::Result<()> {
    Ok(rows.tree.get_version_history_lock().maintenance(rows.path(), database.visible_seqno())?)
}

pub fn compact(database: &Database, rows: &Keyspace, runway: &Mutex<Runway>) -> fjall::Result<()> {
    // A flush asks for a compaction once for each thread. The disk may not hold such a copy beside ours, so they go first.
    let asked_for = database.compactions_completed() + WORKER_THREADS;
    flush(database, rows, runway)?;
    wait_until(database, || database.compactions_completed() >= asked_for && database.active_compactions() == 0)?;
    free_replaced_files(database, rows)?;

    rows.tree.major_compact(TABLE_FILE_BYTES, database.visible_seqno())?;
    free_replaced_files(database, rows)
}
