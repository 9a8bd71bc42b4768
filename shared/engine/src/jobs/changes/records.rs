//! The changes of a version of records, a bucket at a time.

use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::SECOND;
use watchpost_store::ports::MAX_TRANSACTION_BYTES;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::segment::VersionRecords;
use watchpost_store::records::snapshot::{SNAPSHOT_LIFETIME, Snapshot};
use watchpost_store::{Result, Seen, Store, Stored};

use super::compare::{Change, compare};
use super::event::ChangeEvent;
use super::{EVENTS_PER_STEP, TIME_FOR_A_PAGE, publish};
use crate::progress::Progress;

/// With the largest event after it, a step still fits in a transaction.
const BYTES_PER_STEP: usize = MAX_TRANSACTION_BYTES / 2;

/// A version's records, and the segments that count.
struct Contents<'a> {
    records: VersionRecords<'a>,
    segments: Vec<String>,
}

impl<'a> Contents<'a> {
    async fn of(store: &'a Store, source: &'a str, snapshot: &Snapshot) -> Result<Self> {
        let records = VersionRecords { store, source, begun_at: snapshot.begun_at };
        Ok(Self { records, segments: snapshot.segment_names(store).await? })
    }
}

pub async fn publish_page(store: &Store, mut snapshot: Stored<Snapshot>, previous: &Snapshot) -> Result<Progress> {
    let began = store.now();
    let old = Contents::of(store, &previous.source, previous).await?;
    let new = Contents::of(store, &previous.source, &snapshot).await?;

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
    finish_bucket(store, snapshot, previous, unchanged).await
}

/// Publishes the first of these changes, as many as fit. Returns false if the stream has no room for them.
async fn publish_step(
    old: &Contents<'_>,
    new: &Contents<'_>,
    snapshot: &mut Stored<Snapshot>,
    step: &[Change],
) -> Result<bool> {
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
    let progress = Snapshot { changes_done: snapshot.changes_done + events.len(), ..snapshot.row.clone() };
    publish(new.records.store, snapshot, progress, events).await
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
        tx.put_until(previous, Seen::ANYTHING, Some(store.now() + SNAPSHOT_LIFETIME));
    }
    store.commit(tx).await?;
    Ok(Progress::more_if(!snapshot.is_published()))
}
