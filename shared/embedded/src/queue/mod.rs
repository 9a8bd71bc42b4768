//! The two queues, in memory. A restart loses them, and the repair job rebuilds them from the table.

mod delayed;
mod fair;
mod line;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;
use watchpost_domain::limits::{MAX_HOPS, MAX_QUEUE_DELAY, SEND_BATCH};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Clock, Message, Queue, QueueName, Unavailable, Wake};

use self::delayed::Delayed;
use self::fair::{Fair, LaneId, Limits};
use self::line::Spill;
use crate::clock::LocalClock;
use crate::workers::Activity;

const SENDS_PER_ENDPOINT: usize = 64;
/// How often the window is adjusted while work waits.
const REGULATION_TICK: Duration = Duration::from_millis(10);
/// A timer that fires later than this has waited for the processor.
const BUSY_LATENESS: Duration = Duration::from_millis(3);
/// After our own failure. No other process can hold a lease, so this need not wait as long as SQS does.
const REDELIVERY_DELAY: Duration = Duration::from_secs(5);

pub struct LocalQueues {
    pub sends: Arc<LocalQueue>,
    pub jobs: Arc<LocalQueue>,
}

impl LocalQueues {
    /// The middle of a long line waits in `folder`.
    pub fn new(clock: Arc<LocalClock>, activity: Arc<Activity>, send_slots: usize, folder: &Path) -> Self {
        let queue = |limits| {
            let ready = Fair::new(limits, Spill::new(folder));
            let state = State { delayed: Delayed::default(), ready, timers: HashSet::new(), in_flight: HashMap::new() };
            Arc::new(LocalQueue {
                clock: clock.clone(),
                activity: activity.clone(),
                state: state.into(),
                changed: Notify::new(),
                backed_up: Notify::new(),
            })
        };
        let sends = queue(Limits { slots: send_slots, per_lane: SENDS_PER_ENDPOINT, batch: SEND_BATCH });
        Self { sends, jobs: queue(Limits { slots: 12, per_lane: 4, batch: 1 }) }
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
        // Each endpoint has a line of its own here, so the slow ones need no other queue.
        let (jobs, sends) = messages.into_iter().partition(|message| message.queue == QueueName::Jobs);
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
    delayed: Delayed,
    ready: Fair,
    /// The hashes of those with an alarm that are delayed or ready. Repair repeats them, and one copy is enough.
    timers: HashSet<u64>,
    /// How many of each hash are in flight.
    in_flight: HashMap<u64, usize>,
}

impl State {
    /// Whether a wake-up adds nothing. A first attempt holds no claim, so a copy of its wake-up would send it again.
    fn is_redundant(&mut self, wake: &Wake) -> bool {
        if std::mem::take(&mut self.ready.spill.has_lost_some) {
            self.timers.clear();
        }
        let hash = self.hash(wake);
        // An alarm may be set again while its old wake-up is ending, so only a copy of that one can be left out.
        let is_copy = wake.hops == 0 && (wake.is_repeat || wake.alarm.is_none());
        (is_copy && self.in_flight.contains_key(&hash)) || (wake.alarm.is_some() && !self.timers.insert(hash))
    }

    fn make_ready(&mut self, lane: LaneId, wake: Wake, activity: &Activity) {
        self.ready.push(lane, wake);
        activity.begin(1);
    }

    /// Also returns how many slots it holds, which may be more than the wake-ups.
    fn take(&mut self, activity: &Activity) -> Option<(LaneId, Vec<Wake>, usize)> {
        let waiting = self.ready.waiting();
        let (lane, mut wakes) = self.ready.take()?;
        let slots = wakes.len();
        wakes.retain(|wake| {
            let hash = self.hash(wake);
            self.timers.remove(&hash);
            // Those without an alarm are too many to remember while they wait, so their copies are dropped here.
            let is_copy = wake.alarm.is_none() && wake.hops == 0 && self.in_flight.contains_key(&hash);
            *self.in_flight.entry(hash).or_default() += usize::from(!is_copy);
            !is_copy
        });
        activity.end(waiting - self.ready.waiting() - wakes.len());
        Some((lane, wakes, slots))
    }

    fn finish(&mut self, batch: &Batch) {
        for wake in &batch.wakes {
            if let Entry::Occupied(mut count) = self.in_flight.entry(self.hash(wake)) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
        self.ready.finish(&batch.lane, batch.slots, batch.taken_at.elapsed());
    }

    fn hash(&self, wake: &Wake) -> u64 {
        self.timers.hasher().hash_one((&wake.row, wake.alarm, wake.unrecorded.is_some()))
    }
}

pub struct LocalQueue {
    clock: Arc<LocalClock>,
    activity: Arc<Activity>,
    state: Mutex<State>,
    changed: Notify,
    /// Told when wake-ups are left waiting for a slot.
    backed_up: Notify,
}

/// Wake-ups of one lane that a worker holds. Dropping it acknowledges them.
pub struct Batch {
    pub wakes: Vec<Wake>,
    lane: LaneId,
    slots: usize,
    taken_at: Instant,
    queue: Arc<LocalQueue>,
}

impl LocalQueue {
    fn push(&self, messages: impl ExactSizeIterator<Item = (Timestamp, LaneId, Wake)>, now: Timestamp) {
        if messages.len() == 0 {
            return;
        }
        let state = &mut *self.state.lock();
        for (not_before, lane, wake) in messages {
            if state.is_redundant(&wake) {
                continue;
            }
            if not_before <= now {
                state.make_ready(lane, wake, &self.activity);
            } else {
                state.delayed.push(not_before, lane, wake, &mut state.ready.spill);
            }
        }
        self.changed.notify_one();
    }

    /// Makes ready what has come due, and returns when the next will.
    fn promote(&self) -> Timestamp {
        let now = self.clock.now();
        let state = &mut *self.state.lock();
        while let Some((lane, wake)) = state.delayed.pop_due(now, &mut state.ready.spill) {
            state.make_ready(lane, wake, &self.activity);
            self.changed.notify_one();
        }
        state.delayed.next_look()
    }

    pub async fn receive(self: &Arc<Self>) -> Batch {
        loop {
            let next_due = self.promote();
            if let Some((lane, wakes, slots)) = self.state.lock().take(&self.activity) {
                return Batch { wakes, lane, slots, taken_at: Instant::now(), queue: self.clone() };
            }
            if self.state.lock().ready.waiting() > 0 {
                self.backed_up.notify_one();
            }
            tokio::select! {
                biased;
                () = self.changed.notified() => {}
                () = self.clock.wait_until(next_due) => {}
            }
        }
    }

    /// Tells the window whether the processor has time to spare, for as long as wake-ups wait for a slot.
    pub async fn regulate(self: Arc<Self>) {
        loop {
            self.backed_up.notified().await;
            while self.state.lock().ready.waiting() > 0 {
                let due = Instant::now() + REGULATION_TICK;
                tokio::time::sleep_until(due).await;
                self.state.lock().ready.adjust_window(due.elapsed() < BUSY_LATENESS);
            }
        }
    }

    pub fn waiting_of(&self, group: &str) -> usize {
        self.state.lock().ready.waiting_of(group)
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
        self.queue.state.lock().finish(self);
        self.queue.activity.end(self.wakes.len());
        self.queue.changed.notify_one();
    }
}
