//! Telling the endpoints that may keep a sender waiting from those that answer promptly.

use std::time::Duration;

use super::Endpoint;
use crate::time::{MINUTE, Timestamp};

pub const SLOW_ATTEMPT: Duration = Duration::from_secs(2);
/// So that an endpoint whose speed varies has its row written at most twice in this time.
const SHORTEST_SLOW_SPELL: Duration = MINUTE;

impl Endpoint {
    /// Whether it is slow, failing or paced.
    pub fn needs_slow_queue(&self) -> bool {
        self.slow_since.is_some() || !self.is_untroubled() || self.rate_limit.is_some()
    }

    /// What `slow_since` should be after some attempts that were mostly slow, or mostly quick.
    pub fn slow_since_after(&self, were_slow: bool, now: Timestamp) -> Option<Timestamp> {
        if were_slow {
            self.slow_since.or(Some(now))
        } else {
            self.slow_since.filter(|since| now.apart_from(*since) < SHORTEST_SLOW_SPELL)
        }
    }
}
