//! Every commit also stores its number and the time.
//!
//! The time lets the clock go on from there after a restart. The number is copied to a file beside the journal once it
//! is durable, which shows up a journal that has lost its end or is missing.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use bytes::Buf;
use fjall::Keyspace;
use parking_lot::Mutex;

use crate::OpenError;

/// Outside the spaces of items and indexes.
pub const KEY: &[u8] = b"stamp";
const FILE: &str = "committed";
const COPY_INTERVAL: Duration = Duration::from_secs(1);

pub struct Stamps {
    /// The latest time that the clock has given out, in microseconds and without a rehearsal's advance.
    pub time: Arc<AtomicU64>,
    commits: AtomicU64,
    file: File,
    copied_at: Mutex<Instant>,
}

impl Stamps {
    pub fn open(store: &Path, rows: &Keyspace) -> Result<Self, OpenError> {
        let stamp = rows.get(KEY)?.unwrap_or_default();
        let mut stamp = &stamp[..];
        let (commits, time) = (stamp.try_get_u64().unwrap_or(0), stamp.try_get_u64().unwrap_or(0));
        let file = File::options().read(true).write(true).create(true).truncate(false).open(store.join(FILE))?;
        let mut copy = [0; 8];
        file.read_at(&mut copy, 0)?;
        match u64::from_be_bytes(copy).saturating_sub(commits) {
            0 => Ok(Self {
                time: Arc::new(time.into()),
                commits: commits.into(),
                file,
                copied_at: Instant::now().into(),
            }),
            missing => Err(OpenError::WritesMissing(missing)),
        }
    }

    /// The value to store with the next commit.
    pub fn next(&self) -> Vec<u8> {
        [self.commits.load(SeqCst) + 1, self.time.load(SeqCst)].map(u64::to_be_bytes).concat()
    }

    pub fn count_commit(&self) {
        self.commits.fetch_add(1, SeqCst);
        let mut copied_at = self.copied_at.lock();
        if copied_at.elapsed() > COPY_INTERVAL {
            *copied_at = Instant::now();
            // A copy that lags is harmless, so this one is not synced and may fail.
            let _ = self.copy();
        }
    }

    pub fn copy(&self) -> io::Result<()> {
        self.file.write_all_at(&self.commits.load(SeqCst).to_be_bytes(), 0)
    }
}
