//! The machine's time plus however far a rehearsal has moved it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use watchpost_domain::time::Timestamp;
use watchpost_service::ports::{Clock, SystemClock};

use crate::folder::Folder;

/// Holds the advance in seconds. It applies even without `--test-clock`, since stored times must not lie ahead.
const CLOCK_FILE: &str = "clock";

pub struct LocalClock {
    folder: Mutex<Arc<Folder>>,
    advance_seconds: AtomicU64,
    last_micros: AtomicU64,
    advanced: Notify,
}

impl LocalClock {
    pub(crate) fn open(folder: Arc<Folder>) -> io::Result<Self> {
        let seconds = folder.read(CLOCK_FILE)?.map_or(Ok(0), |text| text.trim().parse()).map_err(io::Error::other)?;
        Ok(Self {
            folder: folder.into(),
            advance_seconds: seconds.into(),
            last_micros: 0.into(),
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

impl Clock for LocalClock {
    /// Never the same twice, so whatever is answered first is also stamped first.
    fn now(&self) -> Timestamp {
        let micros = (self.wall() + self.advanced_by()).micros();
        let next = |last: u64| micros.max(last + 1);
        Timestamp::from_micros(next(self.last_micros.update(SeqCst, SeqCst, next)))
    }

    fn wall(&self) -> Timestamp {
        SystemClock.now()
    }
}
