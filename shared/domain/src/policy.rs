//! The numbers behind retries and cooldowns. Subscriptions, watches and the `svix` profile differ only in these.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::time::{DAY, HOUR, SECOND};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub first_wait_seconds: u32,
    pub wait_factor: u32,
    pub max_wait_seconds: u32,
    /// Up to this share is added to each wait at random.
    pub jitter_percent: u32,
    /// Attempts in a round, or `None` for as many as fit.
    pub max_attempts: Option<u32>,
    pub round_seconds: u32,
    /// Whether a 4xx other than 408, 409, 425 and 429 fails the delivery at once.
    pub client_errors_are_permanent: bool,
    /// Transient failures in a row that start a cooldown.
    pub cooldown_after: u32,
    /// The cooldown after those, or `None` for the wait that belongs to the failure's number.
    pub cooldown_seconds: Option<u32>,
    /// The cooldown after a permanent failure, or `None` to disable the endpoint instead.
    pub permanent_cooldown_seconds: Option<u32>,
    /// Failures in a row that disable the endpoint, or `None` for never.
    pub disable_after: Option<u32>,
    /// No setting gives one, so it is never stored.
    #[serde(skip)]
    pub schedule: Option<Schedule>,
}

/// Retries at fixed waits, which nothing that a receiver answers shortens, lengthens or ends.
///
/// A cooldown then only spares an endpoint that is down. It lasts a tenth of the outage so far, from the first wait up
/// to `cooldown_seconds`, so a short outage is noticed to be over at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// The jitter goes both ways from each.
    pub wait_seconds: &'static [u32],
    /// It is disabled when rounds have been running out for this long, with no success between.
    pub disable_after: Duration,
}

impl Policy {
    pub const SUBSCRIPTION: Self = Self {
        first_wait_seconds: 30,
        wait_factor: 4,
        max_wait_seconds: 12 * 3600,
        jitter_percent: 20,
        max_attempts: Some(8),
        round_seconds: 72 * 3600,
        client_errors_are_permanent: true,
        cooldown_after: 3,
        cooldown_seconds: Some(5 * 60),
        permanent_cooldown_seconds: Some(15 * 60),
        disable_after: None,
        schedule: None,
    };

    pub const WATCH: Self = Self {
        first_wait_seconds: 30,
        wait_factor: 2,
        max_wait_seconds: 3600,
        jitter_percent: 0,
        max_attempts: None,
        round_seconds: 24 * 3600,
        client_errors_are_permanent: false,
        cooldown_after: 3,
        cooldown_seconds: None,
        permanent_cooldown_seconds: None,
        disable_after: Some(10),
        schedule: None,
    };

    /// The round is over twice as long as the schedule, so that no cooldown ends a delivery before Svix would have.
    pub const SVIX: Self = Self {
        first_wait_seconds: 5,
        client_errors_are_permanent: false,
        cooldown_after: 10,
        schedule: Some(Schedule {
            wait_seconds: &[5, 5 * 60, 30 * 60, 2 * 3600, 5 * 3600, 10 * 3600, 10 * 3600],
            disable_after: HOUR.saturating_mul(120),
        }),
        ..Self::SUBSCRIPTION
    };

    pub fn round(&self) -> Duration {
        SECOND * self.round_seconds
    }

    /// The wait after failure number `failure`, counted from 1. `jitter` is from 0 to 1.
    pub fn wait(&self, failure: u32, jitter: f64) -> Duration {
        if let Some(Schedule { wait_seconds, .. }) = self.schedule {
            let base = SECOND * wait_seconds[(failure as usize).clamp(1, wait_seconds.len()) - 1];
            return base.mul_f64(1.0 + (2.0 * jitter - 1.0) * f64::from(self.jitter_percent) / 100.0);
        }
        let growth = self.wait_factor.saturating_pow(failure.saturating_sub(1));
        let base = SECOND * self.first_wait_seconds.saturating_mul(growth).min(self.max_wait_seconds);
        base + base.mul_f64(jitter * f64::from(self.jitter_percent) / 100.0)
    }

    pub fn check(&self) -> Result<(), Invalid> {
        let day = DAY.as_secs() as u32;
        let week = 7 * DAY.as_secs() as u32;
        let bounds = [
            ("first_wait_seconds", Some(self.first_wait_seconds), 1, day),
            ("wait_factor", Some(self.wait_factor), 1, 100),
            ("max_wait_seconds", Some(self.max_wait_seconds), 1, week),
            ("jitter_percent", Some(self.jitter_percent), 0, 100),
            ("max_attempts", self.max_attempts, 1, 200),
            ("round_seconds", Some(self.round_seconds), 1, week),
            ("cooldown_after", Some(self.cooldown_after), 1, 1000),
            ("cooldown_seconds", self.cooldown_seconds, 1, day),
            ("permanent_cooldown_seconds", self.permanent_cooldown_seconds, 1, day),
            ("disable_after", self.disable_after, 1, 1000),
        ];
        match bounds.into_iter().find(|(_, value, least, most)| value.is_some_and(|v| v < *least || v > *most)) {
            Some((field, _, least, most)) => Err(Invalid::field(field, format!("give {least} to {most}"))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(policy: &Policy, jitter: f64) -> Vec<u64> {
        (1..=9).map(|failure| policy.wait(failure, jitter).as_secs()).collect()
    }

    #[test]
    fn the_three_schedules() {
        assert_eq!(waits(&Policy::SVIX, 0.5)[..7], [5, 300, 1800, 7200, 18000, 36000, 36000]);
        assert_eq!([waits(&Policy::SVIX, 0.0)[1], waits(&Policy::SVIX, 1.0)[1]], [240, 360]);
        assert_eq!(waits(&Policy::SUBSCRIPTION, 0.0), [30, 120, 480, 1920, 7680, 30720, 43200, 43200, 43200]);
        assert_eq!(waits(&Policy::SUBSCRIPTION, 1.0)[..2], [36, 144]);
        assert_eq!(waits(&Policy::WATCH, 1.0), [30, 60, 120, 240, 480, 960, 1920, 3600, 3600]);
        assert_eq!(Policy::WATCH.wait(u32::MAX, 0.0).as_secs(), 3600);
    }
}
