//! Publishes what differs between a version and the one that it replaced.
//!
//! Versions take turns: this one waits until all the changes of the one before are out. So a hasty producer loses no
//! state, and the events of one record are accepted in order. Each few events commit together with the count of those
//! done, on the snapshot's row, so a crash or a second worker can neither skip one nor repeat it.

mod compare;
mod event;
mod offers;
mod records;

use std::time::Duration;

use watchpost_domain::ids::Mode;
use watchpost_domain::time::{MINUTE, Timestamp};
use watchpost_store::matching::Outlines;
use watchpost_store::records::event::{add_event, stream_source};
use watchpost_store::records::snapshot::{Snapshot, find_snapshot, load_snapshot};
use watchpost_store::tasks::all;
use watchpost_store::{Error, Result, Store, Stored};

use self::event::ChangeEvent;
use crate::progress::Progress;

const TIME_FOR_A_PAGE: Duration = Duration::from_secs(10);
const EVENTS_PER_STEP: usize = 96;
const SHORTEST_WAIT: Duration = Duration::from_millis(100);

pub async fn run_for_records(store: &Store, source: &str, begun_at: Timestamp) -> Result<Progress> {
    let snapshot = load_snapshot(store, source, begun_at).await?;
    let Some(previous) = snapshot.previous.filter(|_| !snapshot.is_published()) else { return Ok(Progress::Done) };
    let previous = load_snapshot(store, source, previous).await?;
    if !previous.is_published() {
        return Ok(wait_for_its_turn(store, &snapshot));
    }
    unless_overtaken(records::publish_page(store, snapshot, &previous).await)
}

/// There is nothing to do unless the version was activated with a type.
pub async fn run_for_offers(store: &Store, source: &str, begun_at: Timestamp) -> Result<Progress> {
    let Some(snapshot) = find_snapshot(store, source, begun_at).await? else { return Ok(Progress::Done) };
    let Some(previous) = snapshot.previous.filter(|_| !snapshot.is_published()) else { return Ok(Progress::Done) };
    if find_snapshot(store, source, previous).await?.is_some_and(|previous| !previous.is_published()) {
        return Ok(wait_for_its_turn(store, &snapshot));
    }
    unless_overtaken(offers::publish_page(store, snapshot, previous).await)
}

fn wait_for_its_turn(store: &Store, snapshot: &Snapshot) -> Progress {
    let now = store.now();
    Progress::Until(now + (now.since(snapshot.activated_at) / 8).clamp(SHORTEST_WAIT, MINUTE))
}

fn unless_overtaken(progress: Result<Progress>) -> Result<Progress> {
    match progress {
        // Another worker has got further.
        Err(Error::Race) => Ok(Progress::More),
        progress => progress,
    }
}

/// Commits the events together with the snapshot as it is after them. Returns false if the stream has no room for them.
async fn publish(
    store: &Store,
    snapshot: &mut Stored<Snapshot>,
    mut after: Snapshot,
    events: Vec<ChangeEvent>,
) -> Result<bool> {
    store.check_room()?;
    let bytes = events.iter().map(ChangeEvent::most_bytes_in_its_row).sum();
    let Some(_room) = store.wait_for_stream(&stream_source(None, Mode::Live), bytes).await else { return Ok(false) };

    events.iter().for_each(|event| event.count_in(&mut after.counts));
    let settings = store.settings().await?;
    let outlines = Outlines::new(store);
    let mut tx = store.tx();
    for event in all(events.into_iter().map(|event| event.stage(store, snapshot, &outlines, &settings))).await? {
        add_event(&mut tx, &event, &settings);
    }
    let seen = tx.put(&after, snapshot.seen);
    store.commit(tx).await?;
    *snapshot = Stored { row: after, seen };
    Ok(true)
}
