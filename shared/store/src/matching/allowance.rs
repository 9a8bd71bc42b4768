//! How much matching may do in one go.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many more bytes of item lists and shapes may be read. The time that matching takes follows them.
pub struct Allowance(AtomicUsize);

impl Allowance {
    /// What reading one place counts as.
    pub(super) const PLACE_BYTES: usize = 256;
    pub(super) const SHARED_OUTLINE_BYTES: usize = 16 * 1024;

    /// For all of a workspace's watches on a page that other workspaces wait for: a millisecond or two.
    pub fn of_a_shared_page() -> Self {
        Self((128 * 1024).into())
    }

    /// More than a list and the costliest item together, so that every page gets on.
    pub fn of_a_job() -> Self {
        Self((8 * 1024 * 1024).into())
    }

    /// For a caller that looks at `spent` between its tests.
    pub fn unlimited() -> Self {
        Self(usize::MAX.into())
    }

    /// Of an unlimited one.
    pub fn spent(&self) -> usize {
        usize::MAX - self.0.load(Relaxed)
    }

    /// Returns whether there was that much. If not, none is left.
    pub fn spend(&self, bytes: usize) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(bytes))).is_ok_and(|left| bytes <= left)
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Relaxed) == 0
    }
}
