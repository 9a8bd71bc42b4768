//! How many requests a workspace may make in a second.

use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use watchpost_domain::time::{SECOND, Timestamp};

use crate::{Error, RefusalKind, Result};

/// A workspace that has been quiet may use this much time's requests at once.
const BURST: Duration = Duration::from_secs(10);

/// The time by which the requests so far would have been made, had they kept to the limit.
#[derive(Debug, Default)]
pub struct RequestRate(Mutex<Timestamp>);

impl RequestRate {
    pub fn take(&self, per_second: NonZeroU32, now: Timestamp) -> Result<()> {
        let mut paid_until = self.0.lock();
        let with_this_one = now.max(*paid_until) + SECOND / per_second.get();
        if with_this_one.since(now) > BURST {
            let reason = format!("this workspace may make {per_second} requests a second; wait, and send it again");
            return Err(Error::refused(RefusalKind::RateLimited(SECOND), "rate_limited", reason));
        }
        *paid_until = with_this_one;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use watchpost_domain::time::HOUR;

    use super::*;

    #[test]
    fn a_burst_is_ten_seconds_of_requests_however_long_the_quiet_before() {
        let rate = RequestRate::default();
        let admitted = |now| (0..1000).filter(|_| rate.take(NonZeroU32::new(20).unwrap(), now).is_ok()).count();
        let start = Timestamp::from_secs(1_800_000_000);
        assert_eq!([start, start, start + SECOND, start + HOUR].map(admitted), [200, 0, 20, 200]);
    }
}
