//! The queues. A message is only a wake-up: early, late, repeated and stale ones are harmless.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use watchpost_domain::attempt::{ErrorDetail, Reply};
use watchpost_domain::limits::{MAX_QUEUE_DELAY, WAKES_PER_PACK};
use watchpost_domain::time::Timestamp;

use super::{Key, Unavailable};
use crate::keys::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum QueueName {
    /// The dispatcher's deliveries to endpoints that answer promptly, and endpoints' timers, for the sender.
    Sends,
    /// All other attempts, for senders of their own.
    SlowSends,
    /// Long work, a page at a time, for the worker.
    Jobs,
}

/// Asks a worker to look at one row.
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
    /// Whether it travels in [`QueueName::SlowSends`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_slow: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrecorded: Option<Box<UnrecordedAttempt>>,
}

/// An attempt whose result the table would not take. It waits in the queue, so that the request is not made again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnrecordedAttempt {
    pub start: AttemptStart,
    /// Its `Retry-After` is in seconds.
    pub reply: Reply,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<ErrorDetail>,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
}

/// What an attempt began with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttemptStart {
    /// The token of its lease, if it was claimed.
    pub owner: Option<u64>,
    /// The epoch of its endpoint's health.
    pub epoch: u32,
    pub resume_count: u32,
}

impl Wake {
    pub fn new(row: Key, alarm: Option<Timestamp>) -> Self {
        Self { row, alarm, hops: 0, is_repeat: false, is_slow: false, unrecorded: None }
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

const FEW_WAKES: usize = 4;

/// The wake-ups that travel as one message of SQS, which bills by the message.
#[derive(Debug)]
pub struct Pack {
    pub queue: QueueName,
    /// Empty for none.
    pub group: String,
    /// Rounded up: a message that came a fraction early would have to go round again.
    pub delay_seconds: u32,
    pub wakes: Vec<Wake>,
}

/// In order of queue. One workspace's deliveries that are due in the same second share a pack. So do the new deliveries
/// of all the workspaces that have only a few.
pub fn pack(mut messages: Vec<Message>, now: Timestamp) -> Vec<Pack> {
    let delay = |message: &Message| message.not_before.since(now).min(MAX_QUEUE_DELAY).as_secs_f64().ceil() as u32;
    let is_delivery = |wake: &Wake| keys::kind_of(&wake.row) == Some(Kind::Delivery);
    let is_new = |message: &Message| is_delivery(&message.wake) && message.wake.alarm.is_none();
    let mut counts = BTreeMap::<String, usize>::new();
    for message in messages.iter().filter(|message| is_new(message)) {
        *counts.entry(message.group.clone()).or_default() += 1;
    }
    let is_of_few = |message: &&mut Message| is_new(message) && counts.len() > 1 && counts[&message.group] <= FEW_WAKES;
    for message in messages.iter_mut().filter(is_of_few) {
        // In the slow queue they may be one event's to thousands of workspaces, and need a group to count as noisy.
        message.group = if message.queue == QueueName::SlowSends { "mixed".into() } else { String::new() };
    }

    messages.sort_by_cached_key(|message| (message.queue, message.group.clone(), delay(message)));
    let mut packs: Vec<Pack> = Vec::new();
    for message in messages {
        let delay_seconds = delay(&message);
        let Message { queue, group, wake, .. } = message;
        let has_room = |pack: &&mut Pack| {
            (pack.queue, &pack.group, pack.delay_seconds) == (queue, &group, delay_seconds)
                && pack.wakes.len() < WAKES_PER_PACK
                && is_delivery(&pack.wakes[0])
                && is_delivery(&wake)
        };
        match packs.last_mut().filter(has_room) {
            Some(pack) => pack.wakes.push(wake),
            None => packs.push(Pack { queue, group, delay_seconds, wakes: vec![wake] }),
        }
    }
    packs
}

#[async_trait]
pub trait Queue: Send + Sync {
    /// Any number of messages. On an error, some may have been sent.
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable>;
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use watchpost_domain::time::HOUR;

    use super::*;

    const NOW: Duration = Duration::from_secs(10_000);

    fn message(partition: &str, group: &str, at: Duration) -> Message {
        let wake = Wake::new(Key::new(partition, "s"), None);
        let not_before = Timestamp::EPOCH + at;
        Message { queue: QueueName::Sends, wake, not_before, group: group.into(), lane: String::new() }
    }

    #[test]
    fn a_delay_is_whole_seconds_rounded_up_within_what_sqs_takes() {
        let times = [NOW - HOUR, NOW, NOW + Duration::from_millis(1001), NOW + HOUR];
        let packs = pack(times.map(|at| message("d#a", "a", at)).into(), Timestamp::EPOCH + NOW);
        let delays: Vec<_> = packs.iter().map(|pack| (pack.delay_seconds, pack.wakes.len())).collect();
        assert_eq!(delays, [(0, 2), (2, 1), (900, 1)]);
    }

    #[test]
    fn workspaces_with_a_few_new_deliveries_share_a_pack() {
        let groups = ["a", "b", "b", "c", "c", "c", "c", "c"];
        let mut messages = groups.map(|group| message("d#a", group, NOW)).to_vec();
        messages.push(Message { queue: QueueName::SlowSends, ..message("d#a", "a", NOW) });
        let packs = pack(messages, Timestamp::EPOCH + NOW);
        let sizes: Vec<_> = packs.iter().map(|pack| (&pack.group[..], pack.wakes.len())).collect();
        assert_eq!(sizes, [("", 3), ("c", 5), ("mixed", 1)]);
    }

    #[test]
    fn a_busy_workspace_has_packs_of_its_own_and_a_job_travels_alone() {
        let mut messages: Vec<_> = (0..60).map(|number| message("d#a", ["a", "b"][number % 2], NOW)).collect();
        messages.push(Message { queue: QueueName::SlowSends, ..message("d#a", "b", NOW) });
        messages.extend([message("job#a", "b", NOW), message("job#a", "b", NOW)]);
        let packs = pack(messages, Timestamp::EPOCH + NOW);
        let sizes: Vec<_> = packs.iter().map(|pack| (&pack.group[..], pack.wakes.len())).collect();
        assert_eq!(sizes, [("a", 25), ("a", 5), ("b", 25), ("b", 5), ("b", 1), ("b", 1), ("b", 1)]);
    }
}
