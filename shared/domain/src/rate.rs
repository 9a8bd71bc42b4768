//! An endpoint's rate limit, as a few small shared values that workers take turns from.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::endpoint::Endpoint;
use crate::time::{INSTANT, SECOND, Timestamp};

pub const MAX_RATE_LIMIT: u32 = 10_000;
/// An attempt must start this soon after its turn. Turns are spread over a second plus this, so that no second
/// holds more starts than the limit, however they slip.
pub const TURN_SLACK: Duration = Duration::from_millis(30);
/// A worker waits in place for a turn this near. It is above the one second that queue delays are rounded to.
const TURN_HORIZON: Duration = Duration::from_millis(1500);
/// With no turn taken for this long, those in line have been cancelled or parked.
const DESERTED_AFTER: Duration = Duration::from_secs(3);

/// One row takes some fifty conditional writes a second, and a small Lambda cannot start a request every millisecond.
/// So a high limit is split evenly between several turnstiles.
const MOST_TURNSTILES: u32 = 5;
const LEAST_SHARE: u32 = 200;

pub fn turnstiles_for(per_second: u32) -> u32 {
    (per_second / LEAST_SHARE).clamp(1, MOST_TURNSTILES)
}

pub fn check_limit(per_second: u32) -> Result<u32, Invalid> {
    match per_second {
        1..=MAX_RATE_LIMIT => Ok(per_second),
        _ => Err(Invalid::field("rate_limit_per_second", "give 1 to 10000, or null for no limit")),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turnstile {
    /// The endpoint's limit, and the counts that rise when its waiting deliveries are woken or cancelled.
    line_of: [u32; 4],
    last_turn: Timestamp,
    /// Where the line of deliveries that were told to come back ends.
    line_end: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    At(Timestamp),
    /// No turn yet. Those who come back are spread out at the limit's pace, so each needs about one more ask.
    ComeBack(Timestamp),
}

impl Turnstile {
    /// `None` if the endpoint has no limit. A test or a probe does not stand in line. `now` is when the worker can be
    /// ready to send.
    pub fn take(&mut self, endpoint: &Endpoint, is_urgent: bool, now: Timestamp) -> Option<Turn> {
        let per_second = endpoint.rate_limit?;
        let line_of = [per_second, endpoint.resume_count, endpoint.routing.generation, endpoint.health.epoch];
        if std::mem::replace(&mut self.line_of, line_of) != line_of || self.last_turn + DESERTED_AFTER < now {
            self.line_end = now;
        }
        Some(self.next_turn(per_second / turnstiles_for(per_second), is_urgent, now))
    }

    /// Whether it has plenty of turns to give now.
    pub fn has_room(&self, now: Timestamp) -> bool {
        self.last_turn.since(now) < TURN_HORIZON / 2
    }

    /// Until when it is taken, with its line if it has no room.
    pub fn busy_until(&self, now: Timestamp) -> Timestamp {
        if self.has_room(now) { self.last_turn.max(now) } else { self.last_turn.max(self.line_end) }
    }

    fn next_turn(&mut self, per_second: u32, is_urgent: bool, now: Timestamp) -> Turn {
        let interval = (SECOND + TURN_SLACK) / per_second + INSTANT;
        let turn = now.max(self.last_turn + interval);
        if is_urgent || turn.since(now) <= TURN_HORIZON {
            self.last_turn = turn;
            Turn::At(turn)
        } else {
            self.line_end = turn.max(self.line_end + interval);
            Turn::ComeBack(self.line_end - SECOND)
        }
    }

    /// After this it is the same as a new one.
    pub fn idle_at(&self) -> Timestamp {
        self.last_turn + DESERTED_AFTER
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use super::*;

    #[test]
    fn a_backlog_drains_at_the_limit_with_two_asks_each() {
        let start = Timestamp::from_secs(100);
        let mut asks: BinaryHeap<_> = vec![Reverse(start); 1000].into();
        let mut turnstile = Turnstile::default();
        let mut turns = Vec::new();
        let mut asked = 0;
        while let Some(Reverse(now)) = asks.pop() {
            asked += 1;
            match turnstile.next_turn(10, false, now) {
                Turn::At(turn) => turns.push(turn),
                Turn::ComeBack(later) => asks.push(Reverse(later)),
            }
        }
        assert!(turns.windows(11).all(|run| run[10].since(run[0]) > SECOND + TURN_SLACK));
        assert!(asked <= 2000 && turns[999].since(start) < 104 * SECOND);
    }
}
