//! A standard queue, which serves quiet groups ahead of noisy ones if it is fair.

use std::collections::{BTreeMap, HashMap, VecDeque};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;
use watchpost_store::ports::Wake;

use super::assumed::NOISY_SHARE;

pub struct SqsMessage {
    /// Empty for none.
    pub group: String,
    pub wakes: Vec<Wake>,
    pub receives: u32,
}

/// When a message shows, and a number that tells it from others of that time.
type Place = (Instant, u64);

pub struct SqsQueue {
    is_fair: bool,
    state: Mutex<State>,
    pub changed: Notify,
}

#[derive(Default)]
struct State {
    sent: u64,
    hidden: BTreeMap<Place, SqsMessage>,
    visible: HashMap<String, VecDeque<(Place, SqsMessage)>>,
    /// Each group that has visible messages, by the place of its first.
    heads: BTreeMap<Place, String>,
    in_flight: HashMap<String, usize>,
    all_in_flight: usize,
}

impl State {
    fn show_due(&mut self) {
        while let Some(first) = self.hidden.first_entry().filter(|first| first.key().0 <= Instant::now()) {
            let (place, message) = first.remove_entry();
            let line = self.visible.entry(message.group.clone()).or_default();
            if line.is_empty() {
                self.heads.insert(place, message.group.clone());
            }
            line.push_back((place, message));
        }
    }

    fn is_noisy(&self, group: &str) -> bool {
        let in_flight = self.in_flight.get(group).copied().unwrap_or(0);
        !group.is_empty() && in_flight as f64 > NOISY_SHARE * self.all_in_flight as f64
    }

    fn take(&mut self) -> Option<SqsMessage> {
        let quiet = self.heads.iter().find(|(_, group)| !self.is_noisy(group));
        let place = *quiet.or(self.heads.first_key_value())?.0;
        let group = self.heads.remove(&place)?;
        let line = self.visible.get_mut(&group)?;
        let (_, mut message) = line.pop_front()?;
        self.heads.extend(line.front().map(|(place, _)| (*place, group.clone())));
        *self.in_flight.entry(group).or_default() += 1;
        self.all_in_flight += 1;
        message.receives += 1;
        Some(message)
    }
}

impl SqsQueue {
    pub fn new(is_fair: bool) -> Self {
        Self { is_fair, state: Mutex::default(), changed: Notify::new() }
    }

    pub fn send(&self, mut message: SqsMessage, shows_at: Instant) {
        if !self.is_fair {
            message.group.clear();
        }
        let state = &mut *self.state.lock();
        state.sent += 1;
        state.hidden.insert((shows_at, state.sent), message);
        self.changed.notify_one();
    }

    pub fn has_visible(&self) -> bool {
        let mut state = self.state.lock();
        state.show_due();
        !state.heads.is_empty()
    }

    pub fn next_shows_at(&self) -> Option<Instant> {
        self.state.lock().hidden.keys().next().map(|(time, _)| *time)
    }

    /// Whatever is visible now, however little.
    pub fn receive(&self, most: usize) -> Vec<SqsMessage> {
        let mut state = self.state.lock();
        state.show_due();
        std::iter::from_fn(|| state.take()).take(most).collect()
    }

    pub fn end_flight(&self, message: &SqsMessage) {
        let mut state = self.state.lock();
        state.in_flight.entry(message.group.clone()).and_modify(|count| *count -= 1);
        state.all_in_flight -= 1;
        self.changed.notify_one();
    }
}
