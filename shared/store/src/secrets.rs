//! A process's copies of the deployment's secrets. Each read of one is billed, and the store behind them may be down.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{Either, select};
use parking_lot::Mutex;
use watchpost_domain::time::{HOUR, SECOND, Timestamp};

use crate::keyring::Keyring;
use crate::ports::{Clock, SecretName};
use crate::tasks::rare;
use crate::{Error, Result, Store};

const REFRESH_AFTER: Duration = SECOND.saturating_mul(30);
/// With a copy to fall back on, a read is not worth waiting longer for.
const REFRESH_TIMEOUT: Duration = SECOND;
/// Well within the day for which a rotation keeps the old key.
const LONGEST_FALLBACK: Duration = HOUR.saturating_mul(12);

#[derive(Default)]
pub(crate) struct SecretCache {
    pub keyring: CachedSecret<Keyring>,
    operator_key: CachedSecret<Option<Arc<str>>>,
    stripe: CachedSecret<Option<Arc<str>>>,
}

pub(crate) struct CachedSecret<T> {
    kept: Mutex<Option<Kept<T>>>,
    /// Held during a read, so that all who miss at once share one.
    reading: tokio::sync::Mutex<()>,
}

struct Kept<T> {
    value: Arc<T>,
    read_at: Timestamp,
    tried_at: Timestamp,
}

impl<T> Default for CachedSecret<T> {
    fn default() -> Self {
        Self { kept: Mutex::default(), reading: Default::default() }
    }
}

impl<T> CachedSecret<T> {
    /// The copy, of any age.
    pub fn last(&self) -> Option<Arc<T>> {
        self.kept.lock().as_ref().map(|kept| kept.value.clone())
    }

    fn kept_if(&self, is_usable: impl FnOnce(&Kept<T>) -> bool) -> Option<Arc<T>> {
        self.kept.lock().as_ref().filter(|kept| is_usable(kept)).map(|kept| kept.value.clone())
    }

    fn keep(&self, value: T, now: Timestamp) -> Arc<T> {
        let value = Arc::new(value);
        *self.kept.lock() = Some(Kept { value: value.clone(), read_at: now, tried_at: now });
        value
    }

    /// At most 30 seconds old, unless the secret cannot be read now.
    pub async fn recent<F: Future<Output = Result<T>>>(
        &self,
        clock: &dyn Clock,
        read: impl Fn() -> F,
    ) -> Result<Arc<T>> {
        let fresh = || self.kept_if(|kept| clock.now().apart_from(kept.tried_at) < REFRESH_AFTER);
        if let Some(value) = fresh() {
            return Ok(value);
        }
        let _reading = self.reading.lock().await;
        match fresh() {
            Some(value) => Ok(value),
            None => rare(self.refresh(clock, read())).await,
        }
    }

    async fn refresh(&self, clock: &dyn Clock, read: impl Future<Output = Result<T>>) -> Result<Arc<T>> {
        let now = clock.now();
        let Some(fallback) = self.kept_if(|kept| now.apart_from(kept.read_at) < LONGEST_FALLBACK) else {
            return Ok(self.keep(read.await?, now));
        };
        let why = match select(pin!(read), clock.sleep(REFRESH_TIMEOUT)).await {
            Either::Left((Err(Error::Unavailable(why)), _)) => why,
            Either::Left((read, _)) => return Ok(self.keep(read?, now)),
            Either::Right(_) => "no answer in time".into(),
        };
        tracing::warn!(why, "cannot read a secret again, and goes on with the last copy");
        self.kept.lock().iter_mut().for_each(|kept| kept.tried_at = now);
        Ok(fallback)
    }

    /// For a caller who has found `outdated` wanting, or has no copy yet. There is no falling back.
    pub async fn newer_than(
        &self,
        outdated: Option<&Arc<T>>,
        clock: &dyn Clock,
        read: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let _reading = self.reading.lock().await;
        let now = clock.now();
        match self.kept_if(|kept| outdated.is_none_or(|outdated| !Arc::ptr_eq(outdated, &kept.value))) {
            Some(value) => Ok(value),
            None => Ok(self.keep(read.await?, now)),
        }
    }
}

impl Store {
    /// The first operator key, with or without its prefix.
    pub async fn operator_key(&self) -> Result<Option<Arc<str>>> {
        self.secret_text(&self.secret_cache.operator_key, SecretName::OperatorKey).await
    }

    /// Has the next use of the first operator key read it again.
    pub fn forget_operator_key(&self) {
        *self.secret_cache.operator_key.kept.lock() = None;
    }

    pub async fn stripe_secret(&self) -> Result<Option<Arc<str>>> {
        self.secret_text(&self.secret_cache.stripe, SecretName::Stripe).await
    }

    async fn secret_text(&self, cache: &CachedSecret<Option<Arc<str>>>, name: SecretName) -> Result<Option<Arc<str>>> {
        let read = || async { Ok(self.secrets.read(name).await?.map(|text| text.trim().into())) };
        cache.recent(self.clock(), read).await.map(Arc::unwrap_or_clone)
    }
}
