//! A queue or stream whose entries each show at their own time.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use tokio::sync::Notify;
use watchpost_domain::time::{DAY, Timestamp};

use crate::world::World;

pub struct Mailbox<T> {
    /// By time and then by arrival.
    entries: Mutex<BTreeMap<(Timestamp, u64), T>>,
    arrivals: AtomicU64,
    changed: Notify,
}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self { entries: Mutex::default(), arrivals: 0.into(), changed: Notify::new() }
    }
}

impl<T> Mailbox<T> {
    pub fn push(&self, at: Timestamp, entry: T) {
        self.entries.lock().insert((at, self.arrivals.fetch_add(1, Relaxed)), entry);
        self.ring();
    }

    pub fn ring(&self) {
        self.changed.notify_waiters();
    }

    pub fn clear(&self) {
        self.entries.lock().clear();
    }

    /// Waits for entries to show, and takes up to `most`.
    pub async fn take(&self, world: &World, most: usize) -> Vec<T> {
        loop {
            let changed = self.changed.notified();
            let now = world.now();
            let wait = {
                let entries = &mut *self.entries.lock();
                let due = std::iter::from_fn(|| Some(entries.first_entry().filter(|e| e.key().0 <= now)?.remove()));
                let taken: Vec<T> = due.take(most).collect();
                if !taken.is_empty() {
                    return taken;
                }
                entries.first_key_value().map_or(DAY, |((at, _), _)| at.since(now))
            };
            let _ = tokio::time::timeout(wait, changed).await;
        }
    }
}
