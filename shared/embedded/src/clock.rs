//! The machine's time, kept steady, plus however far a rehearsal has moved it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{
    AtomicU64,
    Ordering::{Release, SeqCst},
};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::Notify;
use watchpost_domain::steady_clock::SteadyClock;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Clock, SystemClock};

use crate::folder::Folder;

/// Holds the advance in seconds. It applies even without `--test-clock`, since stored times must not lie ahead.
pub(crate) const CLOCK_FILE: &str = "clock";

pub struct LocalClock {
    folder: Mutex<Arc<Folder>>,
    advance_seconds: AtomicU64,
    steady: Mutex<SteadyClock>,
    /// The table stores this with each commit.
    latest_micros: Arc<AtomicU64>,
    advanced: Notify,
}

/// Real time that nobody can set, the machine's sleep included.
fn uptime() -> Duration {
    #[cfg(target_os = "linux")]
    let clock = ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    let clock = ClockId::Monotonic;
    clock_gettime(clock).try_into().unwrap_or_default()
}

impl LocalClock {
    pub(crate) fn open(folder: Arc<Folder>, latest_micros: Arc<AtomicU64>) -> io::Result<Self> {
        let seconds = folder.read(CLOCK_FILE)?.map_or(Ok(0), |text| text.trim().parse());
        let seconds =
            seconds.map_err(|_| io::Error::other(format!("its file {CLOCK_FILE} must hold a number of seconds")))?;
        let latest = Timestamp::from_micros(latest_micros.load(SeqCst));
        Ok(Self {
            folder: folder.into(),
            advance_seconds: seconds.into(),
            steady: SteadyClock::start(latest, SystemClock.now(), uptime()).into(),
            latest_micros,
            advanced: Notify::new(),
        })
    }

    /// Moves it forward for good, and wakes whatever is then due.
    pub fn advance(&self, seconds: u64) -> io::Result<()> {
        let folder = self.folder.lock();
        let total = self.advance_seconds.load(SeqCst).saturating_add(seconds);
        folder.write(CLOCK_FILE, &total.to_string())?;
        self.advance_seconds.store(total, SeqCst);
        self.advanced.notify_waiters();
        Ok(())
    }

    pub fn advanced_by(&self) -> Duration {
        Duration::from_secs(self.advance_seconds.load(SeqCst))
    }

    /// The last time that it gave out, in this run or before.
    pub fn latest(&self) -> Timestamp {
        Timestamp::from_micros(self.latest_micros.load(SeqCst)) + self.advanced_by()
    }

    /// How far it is ahead of the machine's clock, a rehearsal aside.
    pub fn drift_seconds(&self) -> f64 {
        let steady = self.steady_time();
        let wall = self.wall();
        steady.since(wall).as_secs_f64() - wall.since(steady).as_secs_f64()
    }

    fn steady_time(&self) -> Timestamp {
        let mut steady = self.steady.lock();
        let time = steady.read(self.wall(), uptime());
        self.latest_micros.store(time.micros(), Release);
        time
    }

    pub(crate) async fn wait_until(&self, time: Timestamp) {
        loop {
            let advanced = self.advanced.notified();
            let wait = time.since(self.now());
            if wait.is_zero() {
                return;
            }
            // The machine may have slept, or had its time set, so no single wait is long.
            let _ = tokio::time::timeout(wait.min(Duration::from_secs(10)), advanced).await;
        }
    }
}

#[async_trait]
impl Clock for LocalClock {
    fn now(&self) -> Timestamp {
        self.steady_time() + self.advanced_by()
    }

    async fn sleep(&self, duration: Duration) {
        self.wait_until(self.now() + duration).await;
    }

    fn wall(&self) -> Timestamp {
        SystemClock.now()
    }
}
