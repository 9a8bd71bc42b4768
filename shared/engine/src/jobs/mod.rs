//! Long work, a page at a time. Each kind has its file here, but for those of repair. Each page is safe to run twice.
//!
//! A page ends by saving the job's cursor with a new alarm, which brings the next page.

mod announce;
mod changes;
mod clear_versions;
mod endpoints;
mod erase;
mod erase_payload;
mod evaluate;
mod fan_out;
mod file_places;
mod recount;
mod recover;
mod replay;
mod reseal;
mod resume;
mod sending_again;
mod svix_task;
mod tidy_source;
mod tidy_watch;
mod upgrade;

use watchpost_domain::limits::{HANDLER_TIMEOUT, LEASE, REPAIR_GRACE, UNREADABLE_RETRY};
use watchpost_domain::time::INSTANT;
use watchpost_store::ports::Wake;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::{Error, Result, Row, Seen, Store, Stored};

pub use self::upgrade::{is_upgrading, start_upgrade};
use crate::Engine;
use crate::operational::report_job;
use crate::progress::Progress;
use crate::queues::{Next, unless_due};
use crate::repair::{check_queue, check_rows, full_repair_page};

pub async fn run_job(engine: &Engine, wake: &Wake) -> Result<Next> {
    let store = &engine.store;
    let Some(before) = store.load::<Job>(&wake.row).await?.filter(|job| job.is_running()) else {
        return Ok(Next::Done);
    };
    if let Some(next) = unless_due(wake, before.alarm, store.now()) {
        return Ok(next);
    }
    let seen = claim_if_late(store, &before).await?;
    let mut job = before.row.clone();
    let progress = match run_page(engine, &mut job, wake).await {
        // Trying again at once would not help; a deploy or a restore may.
        Err(error @ Error::Unreadable(_)) => {
            tracing::error!(job = job.name, %error, "a job waits for a row that it cannot read");
            job = before.row.clone();
            Progress::Until(store.now() + UNREADABLE_RETRY)
        }
        progress => progress?,
    };
    save_progress(store, job, seen, progress).await
}

/// Repair doubles the wake-up of a job that is late. Two runs of a fan-out at once would wake its deliveries twice, and
/// a first attempt has no claim to stop a second. So the job's alarm moves on first, which ends the other wake-up.
async fn claim_if_late(store: &Store, job: &Stored<Job>) -> Result<Seen> {
    let now = store.now();
    let may_be_doubled = job.alarm.is_some_and(|alarm| alarm + REPAIR_GRACE < now + HANDLER_TIMEOUT);
    let makes_deliveries =
        matches!(job.work, Work::FanOut(..) | Work::FanOutTo(..) | Work::FanOutMany(..) | Work::MatchWatches(..));
    if !may_be_doubled || !makes_deliveries {
        return Ok(job.seen);
    }
    store.put(&Job { alarm: Some(now + LEASE), ..job.row.clone() }, job.seen).await
}

async fn run_page(engine: &Engine, job: &mut Job, wake: &Wake) -> Result<Progress> {
    let store = &engine.store;
    let counts = &mut job.counts;
    match &mut job.work {
        Work::FanOut(event, cursor) => fan_out::run_page(engine, event, cursor).await,
        Work::FanOutTo(event, tenant, endpoint) => {
            fan_out::run_for_one(engine, event, tenant, endpoint, &mut job.extras.item_tests).await
        }
        Work::MatchWatches(event, tenant, watches) => {
            fan_out::run_for_watches(engine, event, tenant, watches, &mut job.extras.item_tests).await
        }
        Work::FanOutMany(_, events) => fan_out::run_for_many(engine, events).await,
        Work::Recount(recounting) => recount::run_page(store, recounting, job.alarm.unwrap_or_default()).await,
        Work::Recover(recovery) => recover::run_page(engine, recovery, counts).await,
        Work::Replay(replay) => replay::run_page(engine, replay, counts).await,
        Work::ErasePayload(erasure) => erase_payload::run_page(store, erasure).await,
        Work::DropStagedData { event, is_claimed } => erase_payload::drop_staged(store, event, is_claimed).await,
        Work::Repair(repair) => full_repair_page(engine, repair, counts).await,
        Work::Resume(cursor) => resume::run_page(store, cursor).await,
        Work::Reseal(cursor) => reseal::run_page(store, cursor, &mut job.extras.replies_after, counts).await,
        Work::Erase(erasure) => erase::run_page(store, erasure, &mut job.extras).await,
        Work::TidyWatch(tenant, watch, after) => tidy_watch::run_page(store, tenant, watch, after).await,
        Work::Evaluate(evaluation) => evaluate::run_page(engine, evaluation, &mut job.extras.products, counts).await,
        Work::TidySource(tidying) => tidy_source::run_page(store, tidying).await,
        Work::ClearVersions(source) => clear_versions::run_page(store, source, &mut job.extras.wiped_to).await,
        Work::CheckRows(rows) => check_rows(engine, rows).await,
        Work::CheckQueue(check) => check_queue(engine, check, wake).await,
        Work::FilePlaces(filing) => file_places::run_page(store, filing).await,
        Work::PublishChanges(source, version) => changes::run_for_records(store, source, *version).await,
        Work::ClearRecords(source, version) => {
            clear_versions::clear_records(store, source, *version, &mut job.extras.wiped_to).await
        }
        Work::AnnounceSuspensions(workspace) => announce::run_page(store, workspace).await,
        Work::Upgrade(upgrade) => upgrade::run_page(store, upgrade).await,
    }
}

async fn save_progress(store: &Store, mut job: Job, seen: Seen, progress: Progress) -> Result<Next> {
    // An owner may ask after a finished job, and a fan-out's row tells repair that it ran.
    let is_kept_when_done = job.owner.is_some() || matches!(job.work, Work::FanOut(..));
    // Only a new alarm brings the next page, even on a clock that stands still or lags.
    let earliest = job.alarm.map(|alarm| alarm + INSTANT);
    match progress {
        Progress::More => job.alarm = earliest.max(Some(store.now())),
        Progress::Until(time) => job.alarm = earliest.max(Some(time)),
        Progress::Again(time) => return Ok(Next::Again(time)),
        Progress::Done if is_kept_when_done => job.finish(store.now()),
        Progress::Done => return store.delete(job.key(), seen).await.map(|()| Next::Done),
    }
    let mut tx = store.tx();
    tx.put(&job, seen);
    if !job.is_running() {
        report_job(store, &mut tx, &job).await?;
    }
    store.commit(tx).await.map(|()| Next::Done)
}
