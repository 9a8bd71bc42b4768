//! Every commit also stores its number and the time.
//!
//! The time lets the clock go on from there after a restart. The number is copied to a file beside the journal once it
//! is durable, which shows up a journal that has lost its end or is missing.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use bytes::Buf;
use fjall::Keyspace;

use crate::OpenError;

/// Outside the spaces of items and indexes.
pub const KEY: &[u8] = b"stamp";
const FILE: &str = "committed";

pub struct Stamps {
    /// The latest time that the clock has given out, in microseconds and without a rehearsal's advance.
    pub time: Arc<AtomicU64>,
    commits: AtomicU64,
    file: File,
}

/// Zero if there is no copy.
pub fn copied_commits(store: &Path) -> u64 {
    fs::read(store.join(FILE)).unwrap_or_default().as_slice().try_get_u64().unwrap_or(0)
}

impl Stamps {
    pub fn open(store: &Path, rows: &Keyspace) -> Result<Self, OpenError> {
        let stamp = rows.get(KEY)?.unwrap_or_default();
        let mut stamp = &stamp[..];
        let commits = stamp.try_get_u64().unwrap_or(0);
        let time = stamp.try_get_u64().unwrap_or(0);
        let file = File::options().write(true).create(true).truncate(false).open(store.join(FILE))?;
        match copied_commits(store).saturating_sub(commits) {
            0 => Ok(Self { time: Arc::new(time.into()), commits: commits.into(), file }),
            missing => Err(OpenError::WritesMissing(missing)),
        }
    }

    /// The value to store with the next commit.
    pub fn next(&self) -> Vec<u8> {
        [self.commits.load(SeqCst) + 1, self.time.load(SeqCst)].map(u64::to_be_bytes).concat()
    }

    pub fn count_commit(&self) {
        let commits = self.commits.fetch_add(1, SeqCst) + 1;
        // A copy that lags is harmless, so it is not synced and may fail.
        let _ = self.file.write_all_at(&commits.to_be_bytes(), 0);
    }
}
