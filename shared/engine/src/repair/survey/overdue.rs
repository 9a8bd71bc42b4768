//! The work that is late on our side.
//!
//! A delivery whose first attempt is overdue has no marker. But repair has either given it an alarm, or listed it in a
//! job that waits behind it in its queue. Both are in the index of timers.

use std::collections::BTreeMap;

use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{DeliveryId, sortable};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::{Index, IndexEntry, Key};
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::survey::{Backlog, Count};
use watchpost_store::{Range, Result, Store};

use crate::queues::QUEUE_CHECK;

const MOST_TIMERS: usize = 2000;
const MOST_JOBS: usize = 20;
const MOST_DELIVERIES: usize = 200;

pub struct Overdue {
    /// The earliest alarm that is overdue.
    pub since: Option<Timestamp>,
    pub unattempted: Backlog,
}

pub async fn find_overdue(store: &Store, now: Timestamp) -> Result<Overdue> {
    let mut due =
        store.scan_index(Index::Timers, keys::timers().partitions(), Range::all().to(&sortable(now)), MOST_TIMERS);
    let timers = due.take(MOST_TIMERS).await?;
    let late_before = now - REPAIR_GRACE;
    let since = timers.first().map(|timer| keys::alarm_of(&timer.sort)).filter(|alarm| *alarm < late_before);
    let mut unattempted = find_unattempted(store, &timers, late_before).await?;
    unattempted.count = unattempted.count.at_least_if(timers.len() == MOST_TIMERS);
    Ok(Overdue { since, unattempted })
}

async fn find_unattempted(store: &Store, timers: &[IndexEntry], late_before: Timestamp) -> Result<Backlog> {
    let mut suspects: BTreeMap<_, _> = timers.iter().filter_map(|timer| first_attempt(timer, late_before)).collect();
    let with_alarms = suspects.len();

    let queue_check = keys::job(QUEUE_CHECK).partition;
    let jobs =
        Vec::from_iter(timers.iter().map(|timer| &timer.item).filter(|row| row.partition.starts_with(&queue_check)));
    let some_jobs = sample(&jobs, MOST_JOBS);
    for job in store.readable::<Job>(store.items(&some_jobs).await?.iter().flatten()) {
        let Work::CheckQueue(check) = job.row.work else { continue };
        for (id, _) in check.deliveries.into_iter().filter(|(_, alarm)| alarm.is_none()) {
            suspects.insert(id.clone(), keys::delivery(&check.tenant, &id));
        }
    }
    let in_jobs = (suspects.len() - with_alarms) * jobs.len() / some_jobs.len().max(1);

    // A job still lists those that have been sent meanwhile.
    let some = sample(&Vec::from_iter(suspects.values()), MOST_DELIVERIES);
    let rows = store.items_cheaply(&some, |_| true).await?;
    let untried = Vec::from_iter(store.readable::<Delivery>(rows.iter().flatten()).filter(|it| it.is_untried()));
    let count = ((with_alarms + in_jobs) * untried.len() / some.len().max(1)) as u64;
    let is_exact = some_jobs.len() == jobs.len() && some.len() == suspects.len();
    Ok(Backlog {
        count: if is_exact { Count::Exact(count) } else { Count::About(count) },
        oldest_at: untried.first().map(|oldest| oldest.id.created_at()),
    })
}

/// The delivery whose timer this is, if its alarm is for an overdue first attempt.
fn first_attempt(timer: &IndexEntry, late_before: Timestamp) -> Option<(DeliveryId, Key)> {
    let id = DeliveryId::parse(&timer.item.sort).filter(|_| keys::kind_of(&timer.item) == Some(Kind::Delivery))?;
    let alarm = keys::alarm_of(&timer.sort);
    (alarm < late_before && alarm <= id.created_at() + INSTANT).then(|| (id, timer.item.clone()))
}

/// At even steps, from the first on.
fn sample(rows: &[&Key], most: usize) -> Vec<Key> {
    rows.iter().step_by(rows.len().div_ceil(most).max(1)).map(|row| (*row).clone()).collect()
}
