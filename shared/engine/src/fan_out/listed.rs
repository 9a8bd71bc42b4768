//! Creating rows that repair will not come to by routing their event again: those of watches, which are costly to
//! match, and all that a job makes. Their keys are written down first, and checked once they should have been sent.

use std::time::Duration;

use watchpost_domain::ids::JobId;
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Key, Message};
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::event::Event;
use watchpost_store::records::event_deliveries::{fan_out_job_name, list_reached, listed_by_job};
use watchpost_store::records::job::{Job, Work};
use watchpost_store::tasks::all;
use watchpost_store::{Error, ROWS_PER_STEP, Result, Seen, Store};

use super::routing::Target;
use super::rows::{create_row, create_rows};
use crate::Engine;
use crate::queues::as_bulk;

/// Starts the name of a job that checks a list of rows.
pub const ROW_CHECK: &str = "rows";
/// A list of this many takes at most 140 KB.
const ROWS_PER_LIST: usize = 2000;
/// This leaves a last step and its pause time to end, however throttled.
const TIME_FOR_STEPS: Duration = Duration::from_secs(25);

/// For a job: creates each event's rows, and enqueues them as they are written. Returns for how many of the events it
/// had time, which is at least one.
pub async fn create_in_steps(engine: &Engine, events: &[(&Event, &[Target])]) -> Result<usize> {
    let store = &engine.store;
    let keys: Vec<_> = events.iter().flat_map(|(event, targets)| keys_of(event, targets)).collect();
    let began = store.now();
    start_row_checks(store, &keys).await?;
    all(events.iter().map(|(event, targets)| list_if_of_the_feed(store, event, targets))).await?;
    let mut done = 0;
    while done < events.len() && (done == 0 || store.now() < began + TIME_FOR_STEPS) {
        let mut creations = Vec::new();
        while let Some((event, targets)) = events.get(done).filter(|_| creations.len() < ROWS_PER_STEP) {
            creations.extend(targets.iter().map(|target| create_row(engine, event, target)));
            done += 1;
        }
        let rows = creations.len();
        let step =
            async { engine.queues.send(all(creations).await?.into_iter().flatten().map(as_bulk).collect()).await };
        store.bulk_step(rows, step).await?;
    }
    check_again_if_late(store, &keys, began).await?;
    Ok(done)
}

fn keys_of(event: &Event, targets: &[Target]) -> Vec<Key> {
    targets.iter().map(|target| target.key(&event.id)).collect()
}

/// For the dispatcher, when a job goes on from this page. Returns the wake-ups to enqueue.
pub async fn create_checked(engine: &Engine, event: &Event, targets: &[Target]) -> Result<Vec<Message>> {
    let keys = keys_of(event, targets);
    let began = engine.store.now();
    start_row_checks(&engine.store, &keys).await?;
    list_if_of_the_feed(&engine.store, event, targets).await?;
    let messages = create_rows(engine, event, targets).await?;
    check_again_if_late(&engine.store, &keys, began).await?;
    Ok(messages)
}

/// For the dispatcher, when this page is all. The row that tells repair of the fan-out holds the list too, which saves
/// a job. Returns the wake-ups to enqueue.
pub async fn create_last(engine: &Engine, event: &Event, targets: &[Target]) -> Result<Vec<Message>> {
    let store = &engine.store;
    let work = Work::FanOut(event.id.clone(), FanOutCursor::default());
    let mut job = Job::new(fan_out_job_name(&event.id), work, store.now());
    job.finish(store.now());
    job.extras.rows = keys_of(event, targets).into_iter().collect();
    match store.put(&job, Seen::ABSENT).await {
        Ok(_) => create_rows(engine, event, targets).await,
        Err(Error::Race) => {
            check_earlier_run(store, event).await?;
            create_checked(engine, event, targets).await
        }
        Err(error) => Err(error),
    }
}

/// For a feed event's first page that may have been run before. That run may have died before it woke its deliveries,
/// and may have had other targets than this one has.
pub async fn check_earlier_run(store: &Store, event: &Event) -> Result<()> {
    start_row_checks(store, &listed_by_job(store, &event.id).await?).await
}

/// A check's list is dropped once it has been checked. This one stays, for whoever asks what the event reached.
async fn list_if_of_the_feed(store: &Store, event: &Event, targets: &[Target]) -> Result<()> {
    let deliveries = targets.iter().filter(|target| event.is_of_the_feed() && target.is_delivery());
    for list in Vec::from_iter(deliveries.map(|target| target.key(&event.id))).chunks(ROWS_PER_LIST) {
        let mut tx = store.tx();
        list_reached(store, &mut tx, &event.id, list).await?;
        store.commit(tx).await?;
    }
    Ok(())
}

async fn start_row_checks(store: &Store, keys: &[Key]) -> Result<()> {
    for list in keys.chunks(ROWS_PER_LIST) {
        let name = format!("{ROW_CHECK}#{}", store.new_id(JobId::new));
        let job = Job::new(name, Work::CheckRows(list.iter().cloned().collect()), store.now() + REPAIR_GRACE);
        store.put(&job, Seen::ABSENT).await?;
    }
    Ok(())
}

/// A process that was held up may have written its rows after their check.
async fn check_again_if_late(store: &Store, keys: &[Key], began: Timestamp) -> Result<()> {
    if began + HANDLER_TIMEOUT < store.now() { start_row_checks(store, keys).await } else { Ok(()) }
}
