//! This process's counts of attempts, for the operator's monitoring.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use watchpost_domain::attempt::ErrorCode;

#[derive(Default)]
pub struct Stats(Mutex<Attempts>);

#[derive(Clone, Debug, Default)]
pub struct Attempts {
    /// `None` counts the successes.
    pub by_error: BTreeMap<Option<ErrorCode>, u64>,
    pub total_duration: Duration,
    /// From when each was due until it began.
    pub total_lateness: Duration,
    worst_lateness: Option<Duration>,
}

impl Stats {
    pub fn count_attempt(&self, error: Option<ErrorCode>, duration: Duration, lateness: Duration) {
        let mut attempts = self.0.lock();
        *attempts.by_error.entry(error).or_default() += 1;
        attempts.total_duration += duration;
        attempts.total_lateness += lateness;
        attempts.worst_lateness = attempts.worst_lateness.max(Some(lateness));
    }

    pub fn attempts(&self) -> Attempts {
        self.0.lock().clone()
    }

    pub fn take_worst_lateness(&self) -> Option<Duration> {
        self.0.lock().worst_lateness.take()
    }
}
