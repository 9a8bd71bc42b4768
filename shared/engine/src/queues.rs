//! Wake-ups on their way into the queues, and what becomes of one that has come out.

use std::sync::Arc;

use watchpost_domain::ids::{DeliveryId, Tenant};
use watchpost_domain::limits::{MAX_HOPS, MAX_QUEUE_DELAY};
use watchpost_domain::time::Timestamp;
use watchpost_store::Result;
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::{Clock, Key, Message, Ports, Queue, QueueName, UnrecordedAttempt, Wake};

/// Starts the name of a job that waits in line with one endpoint's deliveries.
pub const QUEUE_CHECK: &str = "queued";

/// A wake-up and its position in the batch.
pub struct Woken<'a> {
    pub position: usize,
    pub wake: &'a Wake,
}

/// How the wake-up at a position went.
pub struct Handled {
    pub position: usize,
    pub result: Result<Next>,
}

#[derive(Debug)]
pub enum Next {
    /// It is used up. If its row needs another, the row has a new alarm, which the stream turns into a message.
    Done,
    /// It goes back to the queue for this time.
    Again(Timestamp),
    /// It goes back to the queue with this, to record it later.
    Record(Box<UnrecordedAttempt>),
}

/// Ends a wake-up that a newer alarm has superseded, and puts an early one back. `None` means that it is due.
pub fn unless_due(wake: &Wake, alarm: Option<Timestamp>, now: Timestamp) -> Option<Next> {
    if alarm != wake.alarm {
        return Some(Next::Done);
    }
    alarm.filter(|alarm| now < *alarm).map(Next::Again)
}

pub struct Queues {
    port: Arc<dyn Queue>,
    clock: Arc<dyn Clock>,
}

impl Queues {
    pub fn new(ports: &Ports) -> Self {
        Self { port: ports.queue.clone(), clock: ports.clock.clone() }
    }

    pub async fn send(&self, messages: Vec<Message>) -> Result<()> {
        if !messages.is_empty() {
            self.port.send(messages).await?;
        }
        Ok(())
    }

    /// For a new delivery, which has no alarm and is due at once.
    pub fn first_message(&self, delivery: Key, is_slow: bool) -> Message {
        address(Wake { is_slow, ..Wake::new(delivery, None) }, Timestamp::EPOCH)
    }

    pub fn alarm_message(&self, row: Key, alarm: Timestamp) -> Message {
        self.later_message(Wake::new(row, Some(alarm)), alarm)
    }

    /// In place of a wake-up that may be lost, or may still come.
    pub fn replacement(&self, row: Key, alarm: Option<Timestamp>) -> Message {
        self.later_message(Wake { is_repeat: true, ..Wake::new(row, alarm) }, alarm.unwrap_or_default())
    }

    /// The next link of a chain, for a wake-up that must wait longer. Repair replaces a chain that has grown too long.
    pub fn next_hop(&self, wake: Wake, at: Timestamp) -> Option<Message> {
        (wake.hops < MAX_HOPS).then(|| self.later_message(Wake { hops: wake.hops + 1, ..wake }, at))
    }

    /// Only a delivery's first message is made with its endpoint at hand. All the others take the slow queue.
    fn later_message(&self, wake: Wake, at: Timestamp) -> Message {
        let is_slow = keys::kind_of(&wake.row) == Some(Kind::Delivery);
        address(Wake { is_slow, ..wake }, at.min(self.clock.now() + MAX_QUEUE_DELAY))
    }
}

/// For the wake-up of a delivery that a job has made. In a batch with hundreds of those, a prompt one would wait for the
/// processor.
pub fn as_bulk(message: Message) -> Message {
    address(Wake { is_slow: true, ..message.wake }, message.not_before)
}

fn address(wake: Wake, not_before: Timestamp) -> Message {
    let row = &wake.row;
    let sends = if wake.is_slow { QueueName::SlowSends } else { QueueName::Sends };
    let (queue, group, lane) = match keys::kind_of(row) {
        Some(Kind::Delivery) => (sends, keys::tenant_of(row), DeliveryId::lane_of(&row.sort)),
        Some(Kind::Endpoint) => (QueueName::Sends, keys::tenant_of(row), "timers"),
        _ => place_of_job(&wake),
    };
    Message { queue, not_before, group: group.to_owned(), lane: lane.to_owned(), wake }
}

/// A job's queue, group and lane. Its name starts with its kind, and goes on with its tenant if it has one.
fn place_of_job(wake: &Wake) -> (QueueName, &str, &str) {
    match wake.row.partition.split('#').skip(1).collect::<Vec<_>>()[..] {
        // The deliveries that it lists may be in either queue, so it goes through one and then the other.
        [QUEUE_CHECK, tenant, lane, ..] if wake.hops == 0 => (QueueName::Sends, tenant, lane),
        [QUEUE_CHECK, tenant, lane, ..] => (QueueName::SlowSends, tenant, lane),
        // A late fan-out to many workspaces starts one for each, and together they must not hold up its next page.
        ["count", tenant, ..] => (QueueName::Jobs, "count", tenant),
        [kind, tenant, ..] if tenant.parse::<Tenant>().is_ok() => (QueueName::Jobs, tenant, kind),
        // Those named by an id share one group.
        [name, ..] => (QueueName::Jobs, name.split('_').next().unwrap_or(name), "job"),
        [] => (QueueName::Jobs, "job", "job"),
    }
}
