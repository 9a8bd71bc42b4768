//! Creating rows that repair will not come to by routing their event again: those of watches, which are costly to
//! match, and all that a job makes. Their keys are written down first, and checked once they should have been sent.

use std::time::Duration;

use parking_lot::Mutex;
use watchpost_domain::ids::JobId;
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Key, Message};
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::event::Event;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::tasks::all;
use watchpost_store::{Error, Result, Row, Seen, Store};

use super::handover::fan_out_job_name;
use super::routing::Target;
use super::rows::{create_row, create_rows};
use crate::Engine;

/// Starts the name of a job that checks a list of rows.
pub const ROW_CHECK: &str = "rows";
/// A list of this many takes at most 140 KB.
const ROWS_PER_LIST: usize = 2000;
/// These are enqueued before the next are written.
pub const ROWS_PER_STEP: usize = 100;
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// How long this process rests between the steps of a large fan-out. It rests more while the table throttles it, so
/// that the table's capacity goes first to publishers, to other workspaces and to the results of attempts.
#[derive(Default)]
pub struct BulkPause(Mutex<Duration>);

impl BulkPause {
    fn after_step(&self, was_throttled: bool) -> Duration {
        let mut pause = self.0.lock();
        *pause = if was_throttled { (*pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) } else { *pause * 9 / 10 };
        if *pause < SHORTEST_PAUSE / 10 { Duration::ZERO } else { *pause }
    }
}

/// For a job: creates the rows, and enqueues them as they are written.
pub async fn create_in_steps(engine: &Engine, rows: &[(&Event, &Target)]) -> Result<()> {
    let store = &engine.store;
    let keys: Vec<_> = rows.iter().map(|(event, target)| target.key(&event.id)).collect();
    let began = store.now();
    start_row_checks(store, &keys).await?;
    for step in rows.chunks(ROWS_PER_STEP) {
        let times_throttled = store.times_throttled();
        let created = all(step.iter().map(|(event, target)| create_row(engine, event, target))).await?;
        engine.queues.send(created.into_iter().flatten().collect()).await?;

        let pause = engine.bulk_pause.after_step(store.times_throttled() > times_throttled);
        if !pause.is_zero() && store.now() < began + HANDLER_TIMEOUT / 3 {
            store.clock().sleep(pause.mul_f64(0.5 + store.random().fraction())).await;
        }
    }
    check_again_if_late(store, &keys, began).await
}

/// For the dispatcher, when a job goes on from this page. Returns the wake-ups to enqueue.
pub async fn create_checked(engine: &Engine, event: &Event, targets: &[Target]) -> Result<Vec<Message>> {
    let keys: Vec<_> = targets.iter().map(|target| target.key(&event.id)).collect();
    let began = engine.store.now();
    start_row_checks(&engine.store, &keys).await?;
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
    job.extras.rows = targets.iter().map(|target| target.key(&event.id)).collect();
    match store.put(&job, Seen::ABSENT).await {
        Ok(_) => create_rows(engine, event, targets).await,
        // An earlier run may have died, and may have had other targets.
        Err(Error::Race) => {
            let earlier = store.load::<Job>(&job.key()).await?.map(|job| job.extras.rows.keys().collect::<Vec<_>>());
            start_row_checks(store, &earlier.unwrap_or_default()).await?;
            create_checked(engine, event, targets).await
        }
        Err(error) => Err(error),
    }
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
