//! The queues. A message is only a wake-up: early, late, repeated and stale ones are harmless.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use watchpost_domain::time::Timestamp;

use super::{Key, Unavailable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum QueueName {
    /// Attempts and endpoints' timers, for the sender.
    Sends,
    /// Long work, a page at a time, for the worker.
    Jobs,
}

/// Asks a worker to look at one row. On SQS its body is this as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wake {
    pub row: Key,
    /// The row's alarm that this stands for. Once the row has another, this chain of timers dies.
    pub alarm: Option<Timestamp>,
    /// How often it has been put back to wait longer.
    pub hops: u16,
    /// Whether a worker may have had it, or one like it, before: the queue has brought it back, or it replaces one
    /// that may be lost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_repeat: bool,
}

impl Wake {
    pub fn new(row: Key, alarm: Option<Timestamp>) -> Self {
        Self { row, alarm, hops: 0, is_repeat: false }
    }

    /// Whether this is the first time that a worker is asked to look at its row for its alarm.
    pub fn is_first(&self) -> bool {
        self.hops == 0 && !self.is_repeat
    }
}

#[derive(Clone, Debug)]
pub struct Message {
    pub queue: QueueName,
    pub wake: Wake,
    /// At most `MAX_QUEUE_DELAY` ahead.
    pub not_before: Timestamp,
    /// The workspace, for fairness between customers: up to 128 letters, digits and punctuation.
    pub group: String,
    /// The endpoint, for a queue that caps the sends in flight to each.
    pub lane: String,
}

#[async_trait]
pub trait Queue: Send + Sync {
    /// Any number of messages. On an error, some may have been sent.
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable>;
}
