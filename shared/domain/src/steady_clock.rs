//! One machine's time, which never runs backwards or stands still, whatever its wall clock does.
//!
//! Ids, routing and timers all take it for granted that what happened later has a later time. So this follows the wall
//! clock only forwards. While the wall clock is behind, it runs on by itself, a little slow, until the two meet again.

use std::time::Duration;

use crate::time::{INSTANT, MINUTE, Timestamp};

/// The wall clock may gain this much at once, as it does when it is corrected.
const SMALL_STEP: Duration = MINUTE;
/// A larger leap ahead cannot be taken back, so it is followed only once it has lasted this long.
const PROBATION: Duration = Duration::from_secs(5 * 60);
/// Running on by itself, it loses one part in this many.
const SLOWING: u32 = 20;

/// `uptime` is any count of real time that cannot be set.
#[derive(Debug)]
pub struct SteadyClock {
    latest: Timestamp,
    /// The time and the uptime when it last agreed with the wall clock, or started.
    anchor: (Timestamp, Duration),
    /// The uptime since which the wall clock has been far ahead.
    ahead_since: Option<Duration>,
}

impl SteadyClock {
    /// `latest` is the last time that an earlier run may have used. A wall clock ahead of that shows our downtime.
    pub fn start(latest: Timestamp, wall: Timestamp, uptime: Duration) -> Self {
        Self { latest, anchor: (latest.max(wall), uptime), ahead_since: None }
    }

    /// Never the same twice, so whatever is answered first is also stamped first.
    pub fn read(&mut self, wall: Timestamp, uptime: Duration) -> Timestamp {
        let (anchor_time, anchor_uptime) = self.anchor;
        let elapsed = uptime.saturating_sub(anchor_uptime);
        let own_time = anchor_time + (elapsed - elapsed / SLOWING);
        let is_far_ahead = anchor_time + elapsed + SMALL_STEP < wall;
        self.ahead_since = is_far_ahead.then(|| self.ahead_since.unwrap_or(uptime));
        let is_believed = self.ahead_since.is_none_or(|since| since + PROBATION <= uptime);
        let mut time = own_time;
        if is_believed && own_time <= wall {
            self.ahead_since = None;
            time = wall;
            self.anchor = (wall, uptime);
        }
        self.latest = time.max(self.latest + INSTANT);
        self.latest
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::time::{DAY, HOUR, SECOND};

    fn start() -> Timestamp {
        Timestamp::from_secs(1_800_000_000)
    }

    #[test]
    fn a_leap_ahead_that_is_soon_taken_back_leaves_no_trace() {
        let mut clock = SteadyClock::start(Timestamp::EPOCH, start(), Duration::ZERO);
        for minute in [MINUTE, 2 * MINUTE, 5 * MINUTE] {
            assert!(clock.read(start() + minute + 400 * DAY, minute) <= start() + minute);
        }
        assert_eq!(clock.read(start() + 6 * MINUTE, 6 * MINUTE), start() + 6 * MINUTE);
    }

    #[test]
    fn a_leap_that_lasts_is_followed_and_later_worked_off() {
        let mut clock = SteadyClock::start(Timestamp::EPOCH, start(), Duration::ZERO);
        clock.read(start() + HOUR, Duration::ZERO);
        let ahead = clock.read(start() + HOUR + PROBATION, PROBATION);
        assert_eq!(ahead, start() + HOUR + PROBATION);
        assert_eq!(clock.read(start() + PROBATION + MINUTE, PROBATION + MINUTE), ahead + 57 * SECOND);
        assert_eq!(clock.read(start() + DAY, DAY), start() + DAY);
    }

    #[test]
    fn a_start_behind_goes_on_from_the_last_run_and_takes_the_correction_once_it_has_lasted() {
        let mut clock = SteadyClock::start(start(), Timestamp::EPOCH, Duration::ZERO);
        assert_eq!(clock.read(Timestamp::EPOCH + MINUTE, MINUTE), start() + 57 * SECOND);
        assert_eq!(clock.read(start() + DAY, 2 * MINUTE), start() + 114 * SECOND);
        assert_eq!(clock.read(start() + DAY + PROBATION, 2 * MINUTE + PROBATION), start() + DAY + PROBATION);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_keeps_its_pace_whatever_the_wall_clock_does(steps in prop::collection::vec((0..400_u32, 0..20_000_u32), 1..50)) {
            let mut clock = SteadyClock::start(start(), start(), Duration::ZERO);
            let mut last = start();
            let mut uptime = Duration::ZERO;
            for (seconds, wall) in steps {
                uptime += seconds * SECOND;
                let time = clock.read(start() - HOUR + wall * SECOND, uptime);
                prop_assert!(last < time && time.since(last).as_secs_f64() >= f64::from(seconds) * 0.94);
                last = time;
            }
        }
    }
}
