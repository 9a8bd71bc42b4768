//! Replacing timers that may have been lost. One that was not is then doubled, until its row's next alarm ends both.

use watchpost_domain::ids::sortable;
use watchpost_domain::limits::{HANDLER_TIMEOUT, REPAIR_GRACE};
use watchpost_domain::time::Timestamp;

use crate::jobs::{Counts, PAGE};
use crate::ports::Index;
use crate::store::{Range, keys};
use crate::{Result, Service};

/// The first alarm, from this one on, that a run should take for lost. An overdue timer may only be waiting in a long
/// queue, so it is replaced when it becomes 2, 4, 8... minutes late and then every two hours, and not by every run.
fn next_suspect(alarm: Timestamp, last_run: Timestamp, now: Timestamp) -> Timestamp {
    let graces = (now.since(alarm).as_secs() / REPAIR_GRACE.as_secs()).max(1) as u32;
    let lateness = REPAIR_GRACE * if graces < 64 { 1 << graces.ilog2() } else { graces / 64 * 64 };
    alarm.max(last_run - lateness)
}

impl Service {
    pub(super) async fn replace_overdue_timers(
        &self,
        last_run: Timestamp,
        began: Timestamp,
        counts: &mut Counts,
    ) -> Result<()> {
        let overdue = Range::all().to(&sortable(began - REPAIR_GRACE));
        let mut timers = self.store.scan_index(Index::Timers, keys::timers().partitions(), overdue, 0);
        while timers.peek().await?.is_some() && self.now() < began + HANDLER_TIMEOUT / 3 {
            let mut messages = Vec::new();
            while messages.len() < PAGE
                && let Some(timer) = timers.next().await?
            {
                let alarm = keys::alarm_of(&timer.sort);
                match next_suspect(alarm, last_run, began) {
                    suspect if suspect <= alarm => messages.push(self.first_message(timer.item, Some(alarm))),
                    suspect => timers.skip_to(&sortable(suspect)),
                }
            }
            counts.queued += messages.len() as u64;
            self.enqueue(messages).await?;
        }
        Ok(())
    }

    /// A page of them, due or not. Returns the key to go on after.
    pub(super) async fn replace_timers(&self, range: Range, counts: &mut Counts) -> Result<Option<String>> {
        let mut timers = self.store.scan_index(Index::Timers, keys::timers().partitions(), range, PAGE);
        let (timers, after) = timers.page(PAGE).await?;
        counts.queued += timers.len() as u64;
        let messages =
            timers.into_iter().map(|timer| self.first_message(timer.item, Some(keys::alarm_of(&timer.sort))));
        self.enqueue(messages.collect()).await.map(|()| after)
    }
}

#[cfg(test)]
mod tests {
    use watchpost_domain::time::{HOUR, MINUTE, SECOND};

    use super::*;

    #[test]
    fn a_timer_that_stays_overdue_is_replaced_less_and_less_often() {
        let (start, alarm) = (Timestamp::from_secs(1_000_000), Timestamp::from_secs(1_000_000) - SECOND);
        let is_replaced =
            |minute: &u32| next_suspect(alarm, start + MINUTE * (minute - 1), start + MINUTE * *minute) == alarm;
        assert_eq!(Vec::from_iter((2..400).filter(is_replaced)), [2, 4, 8, 16, 32, 64, 128, 256, 384]);
        assert_eq!(next_suspect(alarm, start, start + 5 * HOUR), alarm, "after a pause between runs");
    }
}
