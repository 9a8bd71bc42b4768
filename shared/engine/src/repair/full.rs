//! The job that repairs without waiting for anything to be overdue, after a restart or a purged queue.

use watchpost_domain::ids::EventId;
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_store::records::cursors::FullRepair;
use watchpost_store::records::job::{Counts, Job, Work};
use watchpost_store::{Range, Result, Seen, Store, keys};

use super::Repaired;
use super::events::EventChecker;
use super::timers::replace_timers;
use super::watermark::load_watermark;
use crate::Engine;
use crate::progress::Progress;

/// It takes the place of an earlier start's unfinished job, which would only do the same work beside it.
pub async fn start_full_repair(store: &Store) -> Result<()> {
    let now = store.now();
    let job = Job::new("rebuild", Work::Repair(FullRepair::new(now)), now);
    store.put(&job, Seen::ANYTHING).await.map(drop)
}

pub async fn full_repair_page(engine: &Engine, repair: &mut FullRepair, counts: &mut Counts) -> Result<Progress> {
    let page = if repair.timers_done {
        check_next_events(engine, repair).await?
    } else {
        replace_timers(engine, Range::all().after(&repair.after)).await?
    };
    counts.queued += (page.woken + page.unwoken.len()) as u64;
    // They need no alarms, since the scheduled run or a job has yet to check them.
    engine.queues.send(page.unwoken.into_iter().map(|row| engine.queues.replacement(row, None)).collect()).await?;
    match Progress::advance(&mut repair.after, page.after) {
        Progress::Done if !repair.timers_done => {
            repair.timers_done = true;
            Ok(Progress::More)
        }
        progress => Ok(progress),
    }
}

/// A delivery of an event behind the watermark has an alarm, is parked, has ended, or is listed in a job that has one.
async fn check_next_events(engine: &Engine, repair: &FullRepair) -> Result<Repaired> {
    let (watermark, _) = load_watermark(&engine.store).await?;
    let from = watermark.event.max(repair.after.clone());
    let unchecked = Range::all().after(&from).to(&EventId::first_at(repair.until + REPAIR_GRACE));
    let stop_at = engine.store.now() + HANDLER_TIMEOUT / 2;
    EventChecker::new(engine).check_page(keys::events().partitions(), unchecked, stop_at).await
}
