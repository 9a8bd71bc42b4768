//! This process's counters, for the operator's monitoring.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use watchpost_domain::attempt::ErrorCode;

use crate::Service;

#[derive(Default)]
pub(crate) struct Stats {
    pub events: AtomicU64,
    attempts: Mutex<Attempts>,
}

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
        let mut attempts = self.attempts.lock();
        *attempts.by_error.entry(error).or_default() += 1;
        attempts.total_duration += duration;
        attempts.total_lateness += lateness;
        attempts.worst_lateness = attempts.worst_lateness.max(Some(lateness));
    }
}

impl Service {
    pub fn events_accepted(&self) -> u64 {
        self.stats.events.load(Relaxed)
    }

    pub fn attempts_made(&self) -> Attempts {
        self.stats.attempts.lock().clone()
    }

    /// The longest that an attempt began after it was due, since the last call.
    pub fn take_lateness(&self) -> Option<Duration> {
        self.stats.attempts.lock().worst_lateness.take()
    }
}
