//! The two queues, in memory. A restart loses them, and the repair job rebuilds them from the table.

mod fair;

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;
use watchpost_domain::limits::{MAX_HOPS, MAX_QUEUE_DELAY, SEND_BATCH};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Clock, Message, Queue, QueueName, Unavailable, Wake};

use self::fair::{Fair, LaneId, Limits};
use crate::clock::LocalClock;
use crate::workers::Activity;

const SENDS_PER_ENDPOINT: usize = 64;
/// About 12 MB of them. The rest of a longer line waits in the table.
const WAITING_PER_ENDPOINT: usize = 57_000;
/// After our own failure. No other process can hold a lease, so this need not wait as long as SQS does.
const REDELIVERY_DELAY: Duration = Duration::from_secs(5);

pub struct LocalQueues {
    pub sends: Arc<LocalQueue>,
    pub jobs: Arc<LocalQueue>,
}

impl LocalQueues {
    pub fn new(clock: Arc<LocalClock>, activity: Arc<Activity>, send_slots: usize) -> Self {
        let queue = |limits| {
            let state = State { delayed: BTreeMap::new(), sent: 0, ready: Fair::new(limits), known: HashSet::new() };
            Arc::new(LocalQueue {
                clock: clock.clone(),
                activity: activity.clone(),
                state: state.into(),
                changed: Notify::new(),
            })
        };
        let sends = queue(Limits {
            slots: send_slots,
            per_lane: SENDS_PER_ENDPOINT,
            batch: SEND_BATCH,
            waiting_per_lane: WAITING_PER_ENDPOINT,
        });
        Self { sends, jobs: queue(Limits { slots: 12, per_lane: 4, batch: 1, waiting_per_lane: usize::MAX }) }
    }

    /// Whether nothing is due or under way.
    pub fn are_idle(&self) -> bool {
        let was_quiet = self.sends.activity.is_quiet();
        self.sends.promote();
        self.jobs.promote();
        was_quiet && self.sends.activity.is_quiet()
    }
}

#[async_trait]
impl Queue for LocalQueues {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        let now = self.sends.clock.now();
        if messages.iter().any(|message| message.not_before > now + MAX_QUEUE_DELAY) {
            return Err(Unavailable("a message is delayed by at most 900 s".into()));
        }
        let (sends, jobs) = messages.into_iter().partition(|message| message.queue == QueueName::Sends);
        for (queue, messages) in [(&self.sends, sends), (&self.jobs, jobs)] {
            let messages: Vec<Message> = messages;
            queue.push(
                messages.into_iter().map(|m| (m.not_before, LaneId { group: m.group, lane: m.lane }, m.wake)),
                now,
            );
        }
        Ok(())
    }
}

struct State {
    /// By time, and then by order of arrival.
    delayed: BTreeMap<(Timestamp, u64), (LaneId, Wake)>,
    sent: u64,
    ready: Fair,
    /// The hashes of those delayed or ready. The repair job repeats wake-ups, and one copy is enough.
    known: HashSet<u64>,
}

impl State {
    fn make_ready(&mut self, lane: LaneId, wake: Wake, activity: &Activity) {
        let hash = self.hash(&wake);
        if self.ready.push(lane, wake) {
            activity.begin(1);
        } else {
            self.known.remove(&hash);
        }
    }

    fn take(&mut self) -> Option<(LaneId, Vec<Wake>)> {
        let (lane, wakes) = self.ready.take()?;
        for wake in &wakes {
            self.known.remove(&self.hash(wake));
        }
        Some((lane, wakes))
    }

    fn hash(&self, wake: &Wake) -> u64 {
        self.known.hasher().hash_one((&wake.row, wake.alarm))
    }
}

pub struct LocalQueue {
    clock: Arc<LocalClock>,
    activity: Arc<Activity>,
    state: Mutex<State>,
    changed: Notify,
}

/// Wake-ups of one lane that a worker holds. Dropping it acknowledges them.
pub struct Batch {
    pub wakes: Vec<Wake>,
    lane: LaneId,
    taken_at: Instant,
    queue: Arc<LocalQueue>,
}

impl LocalQueue {
    fn push(&self, messages: impl ExactSizeIterator<Item = (Timestamp, LaneId, Wake)>, now: Timestamp) {
        if messages.len() == 0 {
            return;
        }
        let mut state = self.state.lock();
        for (not_before, lane, wake) in messages {
            let hash = state.hash(&wake);
            if !state.known.insert(hash) {
                continue;
            }
            if not_before <= now {
                state.make_ready(lane, wake, &self.activity);
            } else {
                state.sent += 1;
                let place = (not_before, state.sent);
                state.delayed.insert(place, (lane, wake));
            }
        }
        self.changed.notify_one();
    }

    /// Makes ready what has come due, and returns when the next will.
    fn promote(&self) -> Timestamp {
        let now = self.clock.now();
        let mut state = self.state.lock();
        while let Some(first) = state.delayed.first_entry().filter(|first| first.key().0 <= now) {
            let (lane, wake) = first.remove();
            state.make_ready(lane, wake, &self.activity);
            self.changed.notify_one();
        }
        state.delayed.first_key_value().map_or(Timestamp::MAX, |((time, _), _)| *time)
    }

    pub async fn receive(self: &Arc<Self>) -> Batch {
        loop {
            let next_due = self.promote();
            if let Some((lane, wakes)) = self.state.lock().take() {
                return Batch { wakes, lane, taken_at: Instant::now(), queue: self.clone() };
            }
            tokio::select! {
                biased;
                () = self.changed.notified() => {}
                () = self.clock.wait_until(next_due) => {}
            }
        }
    }

    /// Whether wake-ups were dropped that there is now room for. It says so once.
    pub fn wants_refill(&self) -> bool {
        std::mem::take(&mut self.state.lock().ready.wants_refill)
    }

    /// How many are ready, in flight and delayed.
    pub fn depth(&self) -> [usize; 3] {
        let state = self.state.lock();
        [state.ready.waiting(), state.ready.in_flight(), state.delayed.len()]
    }
}

impl Batch {
    /// Puts back the wake-ups at these positions.
    pub fn fail(self, positions: Vec<usize>) {
        let now = self.queue.clock.now();
        let again = positions.into_iter().map(|position| &self.wakes[position]).filter(|wake| wake.hops < MAX_HOPS);
        let again: Vec<_> = again
            .map(|wake| (now + REDELIVERY_DELAY, self.lane.clone(), Wake { hops: wake.hops + 1, ..wake.clone() }))
            .collect();
        self.queue.push(again.into_iter(), now);
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.queue.state.lock().ready.finish(&self.lane, self.wakes.len(), self.taken_at.elapsed());
        self.queue.activity.end(self.wakes.len());
        self.queue.changed.notify_one();
    }
}
