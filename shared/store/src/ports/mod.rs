//! What Watchpost needs from the world. AWS, the embedded engine and the simulation each supply these.

mod network;
mod queue;
mod table;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use watchpost_domain::time::Timestamp;

pub use self::network::{Network, Post, ReadReply, ReplyBody, Response};
pub use self::queue::{AttemptStart, Message, Pack, Queue, QueueName, UnrecordedAttempt, Wake, pack};
pub use self::table::*;

#[derive(Clone)]
pub struct Ports {
    pub table: Arc<dyn Table>,
    pub queue: Arc<dyn Queue>,
    pub secrets: Arc<dyn Secrets>,
    pub network: Arc<dyn Network>,
    pub clock: Arc<dyn Clock>,
    pub random: Arc<dyn Random>,
}

/// A queue or secret store that did not answer. The text is for the log.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SecretName {
    /// JSON such as `{"current": "2", "1": "<random text>", "2": "<random text>"}`.
    Keyring,
    /// The first operator key, with or without its `wp_admin_` prefix.
    OperatorKey,
    /// The signing secret of the Stripe webhook.
    Stripe,
}

#[async_trait]
pub trait Secrets: Send + Sync {
    /// The secret's text, or `None` if this deployment has none. The store caches it.
    async fn read(&self, name: SecretName) -> Result<Option<String>, Unavailable>;
}

#[async_trait]
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;

    /// The time that receivers check a signature against, which a test clock does not move.
    fn wall(&self) -> Timestamp {
        self.now()
    }

    /// A short pause inside one handler. Longer waits are queue timers.
    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }
}

/// A source good enough for keys and secrets.
pub trait Random: Send + Sync {
    fn fill(&self, bytes: &mut [u8]);
}

impl dyn Random {
    pub fn bytes<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    pub fn number(&self) -> u64 {
        u64::from_le_bytes(self.bytes())
    }

    /// Evenly spread from 0 up to 1.
    pub fn fraction(&self) -> f64 {
        f64::from(u32::from_le_bytes(self.bytes())) / (f64::from(u32::MAX) + 1.0)
    }
}

pub struct SystemRandom;

impl Random for SystemRandom {
    fn fill(&self, bytes: &mut [u8]) {
        rand::fill(bytes);
    }
}
