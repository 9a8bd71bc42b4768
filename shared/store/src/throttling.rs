//! Sharing a table that throttles, so that single events and small workspaces still get through.
//!
//! Each process tries again at about the same rate, however many calls it has waiting. And bulk writers, which are
//! imports and the jobs of large fan-outs, rest between their steps until the throttling stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;

use crate::Store;

/// A throttled call has done nothing, and the table has room again every second.
pub(crate) const PATIENCE: Duration = Duration::from_secs(8);
const WAIT_PER_THROTTLED_CALL: Duration = Duration::from_millis(25);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// The pauses are for a step of this many rows, and in proportion for others.
pub const ROWS_PER_STEP: usize = 100;
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(6);

#[derive(Default)]
pub(crate) struct Throttling {
    times_throttled: AtomicU64,
    /// Each call that waits holds a clone.
    waiting: Arc<()>,
    pause: Mutex<Duration>,
}

fn next_pause(pause: Duration, was_throttled: bool) -> Duration {
    if was_throttled {
        return (pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
    }
    // A long one leaves few steps in which to shrink, so it shrinks by more in each.
    if pause > LONGEST_PAUSE / 4 { pause * 3 / 4 } else { pause * 15 / 16 }
}

impl Store {
    /// For a call that was throttled. Returns how long it waited.
    pub(crate) async fn wait_out_throttle(&self) -> Duration {
        self.throttling.times_throttled.fetch_add(1, Relaxed);
        let waiting = self.throttling.waiting.clone();
        let usual = (WAIT_PER_THROTTLED_CALL * Arc::strong_count(&waiting) as u32).min(LONGEST_WAIT);
        let wait = usual.mul_f64(0.5 + self.random.fraction());
        self.clock.sleep(wait).await;
        wait
    }

    /// Runs a step that writes about this many rows, and then rests if this process has lately been throttled.
    pub async fn bulk_step<T>(&self, rows: usize, step: impl Future<Output = T>) -> T {
        let Throttling { times_throttled, pause, .. } = &self.throttling;
        let before = times_throttled.load(Relaxed);
        let began = self.now();
        let result = step.await;
        let was_throttled = times_throttled.load(Relaxed) > before;
        let pause = {
            let mut pause = pause.lock();
            *pause = next_pause(*pause, was_throttled);
            *pause
        };
        // A step that has taken so long has slowed its writer enough, whose time may be running out.
        if pause > SHORTEST_PAUSE / 20 && self.now().since(began) < PATIENCE {
            let share = rows.min(ROWS_PER_STEP) as f64 / ROWS_PER_STEP as f64;
            self.clock.sleep(pause.mul_f64(share * (0.5 + self.random.fraction()))).await;
        }
        result
    }
}
