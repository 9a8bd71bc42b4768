//! An attempt's deadline, which counts only the time when we were listening.
//!
//! A process that is stopped, frozen, suspended or starved cannot tell so except by waking late. So an attempt waits in
//! short ticks, and adds up how late they end. A little lateness is added to the deadline. After more, a failure says
//! nothing about the receiver, who may have given up on us, and is `interrupted`.

use std::pin::pin;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tokio::time::{Instant, timeout};
use watchpost_domain::attempt::{ErrorCode, ErrorDetail};
use watchpost_domain::limits::ATTEMPT_DEADLINE;

use crate::failure::Failure;

const TICK: Duration = Duration::from_millis(250);
/// Any timer may be this late.
const JITTER: Duration = Duration::from_millis(20);
const MAX_EXTENSION: Duration = Duration::from_secs(2);

/// What an attempt is waiting for, as the detail that a timeout would have.
#[derive(Default)]
pub struct Stage(Mutex<Option<ErrorDetail>>);

impl Stage {
    pub fn enter(&self, timeout: ErrorDetail) {
        *self.0.lock() = Some(timeout);
    }
}

pub async fn enforce<T>(attempt: impl Future<Output = Result<T, Failure>>, stage: &Stage) -> Result<T, Failure> {
    let mut attempt = pin!(attempt);
    let started = Instant::now();
    let mut lateness = Duration::ZERO;
    let result = loop {
        let deadline = started + ATTEMPT_DEADLINE + lateness.min(MAX_EXTENSION);
        let is_overdue = Instant::now() >= deadline;
        let tick = Stopwatch::start();
        // The last tick is short. It lets a reply that is already in the socket be read.
        let wait = if is_overdue { JITTER } else { TICK.min(deadline - Instant::now()) };
        let ended = timeout(wait, &mut attempt).await;
        lateness += tick.elapsed().saturating_sub(wait + JITTER);
        match ended {
            Ok(result) => break result,
            Err(_) if is_overdue => break Err(Failure { code: ErrorCode::Timeout, detail: *stage.0.lock() }),
            Err(_) => {}
        }
    };
    match result {
        Err(Failure { code, .. }) if lateness > MAX_EXTENSION && code != ErrorCode::BlockedDestination => {
            Err(ErrorCode::Interrupted.into())
        }
        result => result,
    }
}

/// It reads both clocks, because the monotonic one stands still while a machine is suspended.
struct Stopwatch {
    monotonic: Instant,
    wall: SystemTime,
}

impl Stopwatch {
    fn start() -> Self {
        Self { monotonic: Instant::now(), wall: SystemTime::now() }
    }

    fn elapsed(&self) -> Duration {
        self.monotonic.elapsed().max(self.wall.elapsed().unwrap_or_default())
    }
}
