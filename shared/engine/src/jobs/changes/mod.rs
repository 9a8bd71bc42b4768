//! Publishes what differs between a version of records and the one that it replaced.
//!
//! Versions take turns: this one waits until all the changes of the one before are out. So a hasty producer loses no
//! state, and the events of one record are accepted in order. Each few events commit together with the count of those
//! done, on the snapshot's row, so a crash or a second worker can neither skip one nor repeat it.

mod compare;
mod event;

use std::time::Duration;

use watchpost_domain::ids::Mode;
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::{MINUTE, SECOND, Timestamp};
use watchpost_store::matching::Outlines;
use watchpost_store::ports::MAX_TRANSACTION_BYTES;
use watchpost_store::records::event::{add_event, stream_source};
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::segment::VersionRecords;
use watchpost_store::records::snapshot::{Snapshot, load_snapshot};
use watchpost_store::tasks::all;
use watchpost_store::{Error, HISTORY_LIFETIME, Result, Seen, Store, Stored};

use self::compare::{Change, compare};
use self::event::ChangeEvent;
use crate::progress::Progress;

const TIME_FOR_A_PAGE: Duration = Duration::from_secs(10);
const EVENTS_PER_STEP: usize = 96;
/// With the largest event after it, a step still fits in a transaction.
const BYTES_PER_STEP: usize = MAX_TRANSACTION_BYTES / 2;
const SHORTEST_WAIT: Duration = Duration::from_millis(100);

/// A version's records, and the segments that count.
struct Side<'a> {
    records: VersionRecords<'a>,
    segments: Vec<String>,
}

impl<'a> Side<'a> {
    async fn of(store: &'a Store, source: &'a str, snapshot: &Snapshot) -> Result<Self> {
        let records = VersionRecords { store, source, begun_at: snapshot.begun_at };
        Ok(Self { records, segments: snapshot.segment_names(store).await? })
    }
}

pub async fn run_page(store: &Store, source: &str, begun_at: Timestamp) -> Result<Progress> {
    match publish_page(store, source, begun_at).await {
        // Another worker has got further.
        Err(Error::Race) => Ok(Progress::More),
        progress => progress,
    }
}

async fn publish_page(store: &Store, source: &str, begun_at: Timestamp) -> Result<Progress> {
    let began = store.now();
    let mut snapshot = load_snapshot(store, source, begun_at).await?;
    let Some(previous) = snapshot.previous.filter(|_| !snapshot.is_published()) else { return Ok(Progress::Done) };
    let previous = load_snapshot(store, source, previous).await?;
    if !previous.is_published() {
        return Ok(Progress::Until(began + (began.since(snapshot.activated_at) / 8).clamp(SHORTEST_WAIT, MINUTE)));
    }
    let old = Side::of(store, source, &previous).await?;
    let new = Side::of(store, source, &snapshot).await?;

    // One bucket to a page, so that other jobs get their turns.
    let bucket = snapshot.buckets_done;
    let before = old.records.bucket(&old.segments, bucket).await?;
    let (changes, unchanged) = compare(before, new.records.bucket(&new.segments, bucket).await?);
    while let Some(rest) = changes.get(snapshot.changes_done..).filter(|rest| !rest.is_empty()) {
        let step = &rest[..rest.len().min(EVENTS_PER_STEP)];
        if !store.bulk_step(step.len(), publish_step(&old, &new, &mut snapshot, step)).await? {
            return Ok(Progress::Until(store.now() + SECOND));
        }
        if began + TIME_FOR_A_PAGE < store.now() {
            return Ok(Progress::More);
        }
    }
    finish_bucket(store, snapshot, &previous, unchanged).await
}

/// Publishes the first of these changes, as many as fit. Returns false if the stream has no room for them.
async fn publish_step(
    old: &Side<'_>,
    new: &Side<'_>,
    snapshot: &mut Stored<Snapshot>,
    step: &[Change],
) -> Result<bool> {
    let store = new.records.store;
    let mut before = old.records.records(&old.segments, step.iter().filter_map(|change| change.before)).await?;
    let mut after = new.records.records(&new.segments, step.iter().filter_map(|change| change.after)).await?;
    let mut events = Vec::new();
    let mut bytes = 0;
    for change in step {
        let event = ChangeEvent {
            before: change.before.and_then(|at| before.remove(&at)),
            after: change.after.and_then(|at| after.remove(&at)),
        };
        bytes += event.most_bytes_in_its_row();
        events.push(event);
        if bytes >= BYTES_PER_STEP {
            break;
        }
    }
    store.check_room()?;
    let Some(_room) = store.wait_for_stream(&stream_source(None, Mode::Live), bytes).await else { return Ok(false) };

    let mut progress = snapshot.row.clone();
    progress.changes_done += events.len();
    events.iter().for_each(|event| event.count_in(&mut progress.counts));
    let settings = store.settings().await?;
    let outlines = Outlines::new(store);
    let mut tx = store.tx();
    for event in all(events.into_iter().map(|event| event.stage(store, snapshot, &outlines, &settings))).await? {
        add_event(&mut tx, &event, &settings);
    }
    let seen = tx.put(&progress, snapshot.seen);
    store.commit(tx).await?;
    *snapshot = Stored { row: progress, seen };
    Ok(true)
}

async fn finish_bucket(
    store: &Store,
    Stored { row: mut snapshot, seen }: Stored<Snapshot>,
    previous: &Snapshot,
    unchanged: u64,
) -> Result<Progress> {
    snapshot.buckets_done += 1;
    snapshot.changes_done = 0;
    snapshot.counts.unchanged += unchanged;
    let mut tx = store.tx();
    tx.put(&snapshot, seen);
    if snapshot.is_published() {
        let Snapshot { source, begun_at, .. } = previous;
        // Loads that raced with its activation get time to land, so that none of their rows is left behind.
        let at = store.now().max(previous.activated_at + REPAIR_GRACE);
        let name = format!("clear#{source}#{}#records", begun_at.micros());
        tx.put(&Job::new(name, Work::ClearRecords(source.clone(), *begun_at), at), Seen::ANYTHING);
        // It outlasts its job's row, which shows its counts.
        tx.put_until(previous, Seen::ANYTHING, Some(store.now() + 2 * HISTORY_LIFETIME));
    }
    store.commit(tx).await?;
    Ok(Progress::more_if(!snapshot.is_published()))
}
