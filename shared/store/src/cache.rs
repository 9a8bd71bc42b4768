//! Two ways to read less. Nothing depends on either for correctness.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::OnceCell;
use watchpost_domain::time::Timestamp;

use crate::tasks::rare;

/// Keeps values for a fixed time, by the store's clock.
pub struct Expiring<K, V> {
    entries: Cache<K, (Timestamp, V)>,
    lifetime: Duration,
    /// Tells a load that what it read may be from before a change.
    times_forgotten: AtomicU64,
}

impl<K: Eq + Hash + Clone, V: Clone> Expiring<K, V> {
    pub fn new(capacity: usize, lifetime: Duration) -> Self {
        Self { entries: Cache::new(capacity), lifetime, times_forgotten: 0.into() }
    }

    pub fn peek(&self, key: &K, now: Timestamp) -> Option<V> {
        self.entries
            .get(key)
            .filter(|(loaded_at, _)| now.apart_from(*loaded_at) < self.lifetime)
            .map(|(_, value)| value)
    }

    /// An error is not remembered.
    pub async fn get<E, F>(&self, key: K, now: Timestamp, load: impl FnOnce() -> F) -> Result<V, E>
    where
        F: Future<Output = Result<V, E>>,
    {
        if let Some(value) = self.peek(&key, now) {
            return Ok(value);
        }
        let times_forgotten = self.times_forgotten.load(SeqCst);
        let value = rare(load()).await?;
        self.entries.insert(key.clone(), (now, value.clone()));
        if self.times_forgotten.load(SeqCst) != times_forgotten {
            self.entries.remove(&key);
        }
        Ok(value)
    }

    pub fn forget(&self, key: &K) {
        self.times_forgotten.fetch_add(1, SeqCst);
        self.entries.remove(key);
    }
}

/// Reads each thing once for a batch, however many of its members ask at the same time.
pub struct Memo<K, V>(Mutex<BTreeMap<K, Arc<OnceCell<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Ord + Clone, V: Clone> Memo<K, V> {
    /// Each caller gets a clone, so a large value belongs in an `Arc`.
    pub async fn get<E, F>(&self, key: &K, load: impl FnOnce() -> F) -> Result<V, E>
    where
        F: Future<Output = Result<V, E>>,
    {
        let cell = {
            let mut cells = self.0.lock();
            cells.get(key).cloned().unwrap_or_else(|| cells.entry(key.clone()).or_default().clone())
        };
        match cell.get() {
            Some(value) => Ok(value.clone()),
            None => rare(cell.get_or_try_init(load)).await.cloned(),
        }
    }

    /// Unless it has been asked for already.
    pub fn set(&self, key: K, value: V) {
        self.0.lock().entry(key).or_insert_with(|| Arc::new(value.into()));
    }

    pub fn contains(&self, key: &K) -> bool {
        self.0.lock().contains_key(key)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_value_that_was_forgotten_while_it_loaded_is_not_kept() {
        let cache = Expiring::new(4, Duration::from_secs(1));
        let get =
            |load: &dyn Fn() -> u8| cache.get((), Timestamp::EPOCH, || async { Ok::<_, ()>(load()) }).now_or_never();
        let overtaken_by_a_change = || {
            cache.forget(&());
            1
        };
        assert_eq!([get(&overtaken_by_a_change), get(&|| 2), get(&|| 3)], [1, 2, 2].map(|value| Some(Ok(value))));
    }
}
