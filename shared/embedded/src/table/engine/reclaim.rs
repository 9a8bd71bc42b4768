//! Making fjall give disk space back.
//!
//! By itself it frees a replaced value or file only at a later flush, and only if no older read is open just then. A
//! full store takes no events, so that flush may never come. We free them at once instead. That is safe because `get`
//! and `range` read the newest state and hold on to the files that they need. A snapshot is safe once it holds its
//! files too, so it is taken under the lock that freeing takes.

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

/// Also waits for the compactions that a flush asks for, once for each thread.
pub fn flush_and_settle(database: &Database, rows: &Keyspace, runway: &Mutex<Runway>) -> fjall::Result<()> {
    let asked_for = database.compactions_completed() + WORKER_THREADS;
    flush(database, rows, runway)?;
    wait_until(database, || database.compactions_completed() >= asked_for && database.active_compactions() == 0)
}

/// For a store that is about to be closed. It asks for no compaction, which closing would have to wait for.
pub fn flush_last(rows: &Keyspace) -> fjall::Result<()> {
    Ok(rows.tree.flush_active_memtable(0)?)
}

/// Each file goes when the last read of it ends.
pub fn free_replaced_files(database: &Database, rows: &Keyspace, runway: &Mutex<Runway>) -> fjall::Result<()> {
    let _no_snapshot = runway.lock();
    Ok(rows.tree.get_version_history_lock().maintenance(rows.path(), database.visible_seqno())?)
}

pub fn compact(database: &Database, rows: &Keyspace, runway: &Mutex<Runway>) -> fjall::Result<()> {
    // The disk may not hold another compaction's copy beside ours, so those go first.
    flush_and_settle(database, rows, runway)?;
    free_replaced_files(database, rows, runway)?;

    // Held to the end, so that deleting these files does not happen under a lock that reads and writes wait for.
    let _replaced = rows.tree.current_version();
    rows.tree.major_compact(TABLE_FILE_BYTES, database.visible_seqno())?;
    free_replaced_files(database, rows, runway)
}
