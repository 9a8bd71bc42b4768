//! The times in which a workspace's plan kept its alerts from it, and what has been announced of them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::extras::Extras;
use crate::ids::Mode;
use crate::limits::REPAIR_GRACE;
use crate::plan::Standing;
use crate::time::{DAY, Timestamp};

pub const SHOWN_FOR: Duration = Duration::from_secs(90 * DAY.as_secs());
const MAX_KEPT: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SuspensionReason {
    /// Nothing is delivered.
    PlanExpired,
    /// More items are watched than the plan allows, and no watch is delivered.
    WatchItemLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspension {
    pub from: Timestamp,
    /// `None` while it lasts.
    pub until: Option<Timestamp>,
    /// The latest, if it had several.
    pub reason: SuspensionReason,
}

/// It follows from a workspace's standings, which are kept for a shorter time than it is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SuspensionLog {
    /// Oldest first.
    pub suspensions: Vec<Suspension>,
    /// When the newest standing that it knows of began. What came after is worked out afresh each time.
    pub settled_to: Timestamp,
    /// The last to be announced, as it was then.
    announced: Option<Suspension>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl SuspensionLog {
    /// `replaced` has the standings since `settled_to`, each with when it ended.
    pub fn bring_up_to(&mut self, now: Timestamp, replaced: &[(Standing, Timestamp)], current: &Standing) {
        // A clock that lags a little must not take back an expiry that another has announced.
        let now = self
            .announced
            .map(|it| it.from)
            .filter(|from| *from < now + REPAIR_GRACE)
            .map_or(now, |from| now.max(from));
        let settled_to = self.settled_to;
        self.suspensions.retain(|suspension| suspension.from < settled_to);
        if let Some(last) = self.suspensions.last_mut() {
            last.until = Some(last.until.map_or(settled_to, |until| until.min(settled_to)));
        }
        for (standing, until) in replaced {
            self.add_standing(standing, *until, Some(*until));
            self.settled_to = *until;
        }
        self.add_standing(current, now.max(self.settled_to), None);
        self.suspensions.retain(|suspension| suspension.until.is_none_or(|until| now < until + SHOWN_FOR));
        self.suspensions.drain(..self.suspensions.len().saturating_sub(MAX_KEPT));
    }

    /// It was in force from `settled_to` to `known_to`, and ended then if it has an `until`.
    fn add_standing(&mut self, standing: &Standing, known_to: Timestamp, until: Option<Timestamp>) {
        let expired_at = standing.expires_at.filter(|expiry| *expiry <= known_to).map(|at| at.max(self.settled_to));
        let is_over_limit = standing.over_item_limit[Mode::Live as usize];
        let Some(from) = is_over_limit.then_some(self.settled_to).or(expired_at) else { return };
        let reason =
            if expired_at.is_some() { SuspensionReason::PlanExpired } else { SuspensionReason::WatchItemLimit };
        match self.suspensions.last_mut() {
            _ if until == Some(from) => {}
            Some(last) if last.until == Some(from) => *last = Suspension { from: last.from, until, reason },
            _ => self.suspensions.push(Suspension { from, until, reason }),
        }
    }

    /// The next thing to announce: a suspension that has begun, or, if it has an `until`, the end of the last one.
    pub fn next_announcement(&mut self, now: Timestamp) -> Option<Suspension> {
        let next = match self.announced {
            Some(open @ Suspension { until: None, .. }) => {
                // A renewal that was dated just before the expiry may have undone it.
                let same = self.suspensions.iter().find(|suspension| suspension.from == open.from);
                Suspension { until: Some(same.map_or(Some(now), |same| same.until)?), ..open }
            }
            ended => {
                let is_later = |next: &&Suspension| ended.is_none_or(|ended| ended.from < next.from);
                Suspension { until: None, ..*self.suspensions.iter().find(is_later)? }
            }
        };
        self.announced = Some(next);
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(number: u32) -> Timestamp {
        Timestamp::EPOCH + DAY * number
    }

    fn expiring(on: u32) -> Standing {
        Standing { expires_at: Some(day(on)), ..Standing::default() }
    }

    fn spans(suspensions: impl IntoIterator<Item = Suspension>) -> Vec<(Timestamp, Option<Timestamp>)> {
        suspensions.into_iter().map(|suspension| (suspension.from, suspension.until)).collect()
    }

    fn announcements(log: &mut SuspensionLog, now: Timestamp) -> Vec<(Timestamp, Option<Timestamp>)> {
        spans(std::iter::from_fn(|| log.next_announcement(now)))
    }

    #[test]
    fn a_gap_is_announced_at_both_ends_however_late_we_look() {
        let mut log = SuspensionLog::default();
        log.bring_up_to(day(9), &[(expiring(2), day(5))], &expiring(30));
        assert_eq!(announcements(&mut log, day(9)), [(day(2), None), (day(2), Some(day(5)))]);
        log.bring_up_to(day(31), &[], &expiring(30));
        assert_eq!(announcements(&mut log, day(31)), [(day(30), None)]);
        log.bring_up_to(day(96), &[], &expiring(30));
        assert_eq!((announcements(&mut log, day(96)), spans(log.suspensions)), (vec![], vec![(day(30), None)]));
    }

    #[test]
    fn one_reason_that_follows_another_is_one_suspension_from_when_it_was_set() {
        let over_limit = Standing { over_item_limit: [true, false], ..Standing::default() };
        let mut log = SuspensionLog::default();
        log.bring_up_to(day(4), &[(Standing::default(), day(3))], &expiring(1));
        log.bring_up_to(day(8), &[(expiring(1), day(6))], &over_limit);
        assert_eq!(
            log.suspensions,
            [Suspension { from: day(3), until: None, reason: SuspensionReason::WatchItemLimit }]
        );
    }

    #[test]
    fn a_suspension_that_a_racing_renewal_undid_is_announced_as_ended() {
        let mut log = SuspensionLog::default();
        log.bring_up_to(day(3), &[], &expiring(3));
        assert_eq!(announcements(&mut log, day(3)), [(day(3), None)]);
        log.bring_up_to(day(4), &[(expiring(3), day(2))], &Standing::default());
        assert_eq!((announcements(&mut log, day(4)), log.suspensions), (vec![(day(3), Some(day(4)))], vec![]));
    }

    #[test]
    fn a_clock_that_lags_does_not_end_a_suspension() {
        let mut log = SuspensionLog::default();
        for (now, is_news) in [(day(5), true), (day(5) - crate::time::SECOND, false)] {
            log.bring_up_to(now, &[], &expiring(5));
            assert_eq!(log.next_announcement(now).is_some(), is_news);
        }
    }
}
