//! What a process remembers. Nothing here is needed for correctness, and each entry's staleness is bounded.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::{OnceCell, Semaphore};
use watchpost_domain::filter::Filter;
use watchpost_domain::ids::{EndpointId, Tenant};
use watchpost_domain::time::Timestamp;

use crate::Result;
use crate::access::Caller;
use crate::engine::{PARSING_PERMITS, Recent};
use crate::ports::SecretName;
use crate::settings::Settings;

const FILTER_CACHE_BYTES: u64 = 32 * 1024 * 1024;

pub struct Caches {
    /// By the key's hash.
    pub callers: Expiring<[u8; 32], Caller>,
    pub settings: Expiring<(), Arc<Settings>>,
    pub secrets: Expiring<SecretName, Option<Arc<str>>>,
    pub keyring: Expiring<(), Arc<crate::keyring::Keyring>>,
    /// By the version of the event type's row.
    pub schemas: Cache<u64, Arc<jsonschema::Validator>>,
    /// By their text. `None` is one that does not compile.
    pub filters: Cache<String, Option<Arc<Filter>>, FilterBytes>,
    /// Bounds the events that are held parsed for filters.
    pub parsing: Semaphore,
    /// The recounts known to be scheduled, by period and alarm.
    pub recounts: Cache<(Tenant, Timestamp, Timestamp), ()>,
    pub recent: Cache<EndpointId, Arc<Mutex<Recent>>>,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            callers: Expiring::new(2048, 20),
            settings: Expiring::new(4, 10),
            secrets: Expiring::new(8, 30),
            keyring: Expiring::new(4, 30),
            schemas: Cache::new(256),
            filters: Cache::with_weighter(512, FILTER_CACHE_BYTES, FilterBytes),
            parsing: Semaphore::new(PARSING_PERMITS),
            recounts: Cache::new(8192),
            recent: Cache::new(4096),
        }
    }
}

#[derive(Clone)]
pub struct FilterBytes;

impl Weighter<String, Option<Arc<Filter>>> for FilterBytes {
    fn weight(&self, source: &String, filter: &Option<Arc<Filter>>) -> u64 {
        (source.len() + filter.as_deref().map_or(0, Filter::memory_usage)) as u64
    }
}

/// A cache that follows the service's clock.
pub struct Expiring<K, V> {
    entries: Cache<K, (Timestamp, V)>,
    lifetime: Duration,
}

impl<K: Eq + Hash + Clone, V: Clone> Expiring<K, V> {
    fn new(capacity: usize, seconds: u64) -> Self {
        Self { entries: Cache::new(capacity), lifetime: Duration::from_secs(seconds) }
    }

    /// An error is not remembered.
    pub async fn get(&self, key: K, now: Timestamp, load: impl Future<Output = Result<V>>) -> Result<V> {
        // In both directions, so that a clock that steps back keeps no revoked key alive.
        let is_fresh = |loaded_at: Timestamp| now.since(loaded_at).max(loaded_at.since(now)) < self.lifetime;
        if let Some((_, value)) = self.entries.get(&key).filter(|(loaded_at, _)| is_fresh(*loaded_at)) {
            return Ok(value);
        }
        // Boxed, so that the rare miss does not make every caller's future large.
        let value = Box::pin(load).await?;
        self.entries.insert(key, (now, value.clone()));
        Ok(value)
    }

    pub fn forget(&self, key: &K) {
        self.entries.remove(key);
    }
}

/// Reads each thing once for a batch, however many of its members ask at the same time.
pub struct Memo<K, V>(Mutex<BTreeMap<K, Arc<OnceCell<Arc<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Ord + Clone, V> Memo<K, V> {
    pub async fn get<F: Future<Output = Result<V>>>(&self, key: &K, load: impl FnOnce() -> F) -> Result<Arc<V>> {
        let cell = {
            let mut cells = self.0.lock();
            cells.get(key).cloned().unwrap_or_else(|| cells.entry(key.clone()).or_default().clone())
        };
        if let Some(value) = cell.get() {
            return Ok(value.clone());
        }
        Box::pin(cell.get_or_try_init(|| async { load().await.map(Arc::new) })).await.cloned()
    }
}
