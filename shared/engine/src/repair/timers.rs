//! Replacing timers that may have been lost. One that was not is then doubled, until its row's next alarm ends both.

use watchpost_domain::ids::sortable;
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Index;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::{PAGE, Range, Result, keys, unless_unreadable};

use super::Repaired;
use super::overdue::Overdue;
use super::rows::unwoken_among;
use crate::Engine;
use crate::fan_out::ROW_CHECK;

/// The first alarm, from this one on, that a run should take for lost. An overdue timer may only be waiting in a long
/// queue, so it is replaced when it becomes 2, 4, 8... minutes late and then every two hours, and not by every run.
fn next_suspect(alarm: Timestamp, last_run: Timestamp, now: Timestamp) -> Timestamp {
    let graces = (now.since(alarm).as_secs() / REPAIR_GRACE.as_secs()).max(1) as u32;
    let lateness = REPAIR_GRACE * if graces < 64 { 1 << graces.ilog2() } else { graces / 64 * 64 };
    alarm.max(last_run - lateness)
}

/// Returns how many it replaced.
pub async fn replace_overdue_timers(engine: &Engine, last_run: Timestamp, began: Timestamp) -> Result<usize> {
    let store = &engine.store;
    let late = Range::all().to(&sortable(began - REPAIR_GRACE));
    let mut timers = store.scan_index(Index::Timers, keys::timers().partitions(), late, 0);
    let mut overdue = Overdue::default();
    let mut woken = 0;
    while store.now() < began + HANDLER_TIMEOUT / 3
        && let Some(timer) = timers.next().await?
    {
        let alarm = keys::alarm_of(&timer.sort);
        let suspect = next_suspect(alarm, last_run, began);
        if suspect <= alarm {
            overdue.add(timer.item, Some(alarm));
        } else {
            timers.skip_to(&sortable(suspect));
        }
        if overdue.is_full() {
            woken += overdue.see_to(engine).await?;
        }
    }
    Ok(woken + overdue.see_to(engine).await?)
}

/// A page of them, due or not. The deliveries that wait for a check of their rows are found too.
pub async fn replace_timers(engine: &Engine, range: Range) -> Result<Repaired> {
    let store = &engine.store;
    let (timers, after) = store.scan_index(Index::Timers, keys::timers().partitions(), range, PAGE).page(PAGE).await?;
    let row_check = keys::job(ROW_CHECK).partition;
    let mut unwoken = Vec::new();
    for timer in timers.iter().filter(|timer| timer.item.partition.starts_with(&row_check)) {
        let job = unless_unreadable(store.load::<Job>(&timer.item).await)?.flatten();
        if let Some(Work::CheckRows(rows)) = job.map(|job| job.row.work) {
            unwoken.extend(unless_unreadable(unwoken_among(store, &rows).await)?.unwrap_or_default());
        }
    }
    let woken = timers.len();
    let messages =
        timers.into_iter().map(|timer| engine.queues.replacement(timer.item, Some(keys::alarm_of(&timer.sort))));
    engine.queues.send(messages.collect()).await?;
    Ok(Repaired { woken, unwoken, after, ..Repaired::default() })
}

#[cfg(test)]
mod tests {
    use watchpost_domain::time::{HOUR, MINUTE, SECOND};

    use super::*;

    #[test]
    fn a_timer_that_stays_overdue_is_replaced_less_and_less_often() {
        let start = Timestamp::from_secs(1_000_000);
        let alarm = Timestamp::from_secs(1_000_000) - SECOND;
        let is_replaced =
            |minute: &u32| next_suspect(alarm, start + MINUTE * (minute - 1), start + MINUTE * *minute) == alarm;
        assert_eq!(Vec::from_iter((2..400).filter(is_replaced)), [2, 4, 8, 16, 32, 64, 128, 256, 384]);
        assert_eq!(next_suspect(alarm, start, start + 5 * HOUR), alarm, "after a pause between runs");
    }
}
