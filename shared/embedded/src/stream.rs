//! The table's stream, in memory. Each source of events has a line of its own, the lines take turns, and a publisher
//! whose line is long has to wait. So a burst delays only its own workspace, and memory stays bounded.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::Notify;
use watchpost_store::ports::Item;
use watchpost_store::records::event::stream_source_of;

use crate::workers::Activity;

/// The line of all that is not an event. An alarm only becomes a message, so it needs no turns or limit.
const ALARMS: &str = "alarms";
/// The processor time that a batch should take, which is about how long others wait for it.
const BATCH_TIME: Duration = Duration::from_millis(2);
const FIRST_BATCH: usize = 4;
const LARGEST_BATCH: usize = 100;
/// A publisher waits once its line holds a whole batch, and at least this many.
const SHORT_LINE: usize = 32;
const BATCHES_PER_LINE: usize = 3;
const BATCHES: usize = 256;
const MEGABYTE: usize = 1024 * 1024;
const BYTES_PER_LINE: usize = 4 * MEGABYTE;
/// Publishers who wait hold their events in memory, so past this many bytes of one source the next is refused.
const ASKED_BYTES_PER_LINE: usize = 32 * MEGABYTE;
/// Past this, every publisher who has any events waiting has to wait.
const BYTES: usize = 32 * MEGABYTE;

pub struct Stream {
    pub(crate) activity: Arc<Activity>,
    state: Mutex<State>,
    /// By source. It outlasts the line, which goes whenever it is empty.
    batch_sizes: Cache<Arc<str>, usize>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    lines: HashMap<Arc<str>, Line>,
    turns: VecDeque<Arc<str>>,
    bytes: usize,
    batches: usize,
}

#[derive(Default)]
struct Line {
    waiting: VecDeque<Item>,
    /// Of the events that are being written, waiting or being dispatched.
    bytes: usize,
    in_flight: usize,
    batches: usize,
    has_turn: bool,
    /// Those that wait for room, and those that hold it.
    publishers: usize,
    /// What they have asked for.
    asked_bytes: usize,
    entrance: Arc<Entrance>,
}

#[derive(Default)]
struct Entrance {
    front: tokio::sync::Mutex<()>,
    shortened: Notify,
}

/// Items of one line that the dispatcher holds.
pub struct Batch {
    pub items: Vec<Item>,
    pub source: Arc<str>,
    stream: Arc<Stream>,
}

/// Room in a line for events that are about to be written.
pub struct Admission {
    source: Arc<str>,
    bytes: usize,
    is_granted: bool,
    stream: Arc<Stream>,
}

impl State {
    /// Gives bytes back after `leave` has taken their holder off the line, which goes if it was the last.
    fn release(&mut self, source: &str, bytes: usize, leave: impl FnOnce(&mut Line)) {
        self.bytes -= bytes;
        let Some(line) = self.lines.get_mut(source) else { return };
        leave(line);
        line.bytes -= bytes;
        line.entrance.shortened.notify_one();
        if line.publishers == 0 && line.batches == 0 && line.waiting.is_empty() {
            self.lines.remove(source);
        }
    }

    fn give_turn(&mut self, source: &Arc<str>) {
        if let Some(line) = self.lines.get_mut(source)
            && !line.has_turn
            && !line.waiting.is_empty()
            && line.batches < BATCHES_PER_LINE
        {
            line.has_turn = true;
            self.turns.push_back(source.clone());
        }
    }
}

impl Default for Stream {
    fn default() -> Self {
        Self {
            activity: Arc::default(),
            state: Mutex::default(),
            batch_sizes: Cache::new(4096),
            changed: Notify::new(),
        }
    }
}

impl Stream {
    pub fn push(&self, items: Vec<Item>) {
        if items.is_empty() {
            return;
        }
        self.activity.begin(items.len());
        let sources: Vec<Arc<str>> =
            items.iter().map(|item| stream_source_of(item).as_deref().unwrap_or(ALARMS).into()).collect();
        let mut state = self.state.lock();
        for (source, item) in sources.into_iter().zip(items) {
            state.bytes += item.body.len();
            let line = state.lines.entry(source.clone()).or_default();
            line.bytes += item.body.len();
            line.waiting.push_back(item);
            state.give_turn(&source);
        }
        drop(state);
        self.changed.notify_one();
    }

    fn batch_size(&self, source: &str) -> usize {
        self.batch_sizes.get(source).unwrap_or(FIRST_BATCH)
    }

    fn take(self: &Arc<Self>) -> Option<Batch> {
        let state = &mut *self.state.lock();
        let source = state.turns.pop_front_if(|_| state.batches < BATCHES)?;
        let line = state.lines.get_mut(&source)?;
        let count = line.waiting.len().min(self.batch_size(&source));
        let items = line.waiting.drain(..count).collect();
        line.has_turn = false;
        line.in_flight += count;
        line.batches += 1;
        line.entrance.shortened.notify_one();
        state.batches += 1;
        state.give_turn(&source);
        Some(Batch { items, source, stream: self.clone() })
    }

    pub async fn receive(self: &Arc<Self>) -> Batch {
        loop {
            if let Some(batch) = self.take() {
                return batch;
            }
            self.changed.notified().await;
        }
    }

    /// Waits until a source's line is short, behind the publishers who came before. `None` if they are too many.
    pub async fn admit(self: &Arc<Self>, source: &str, bytes: usize) -> Option<Admission> {
        let source: Arc<str> = source.into();
        let entrance = {
            let mut state = self.state.lock();
            let line = state.lines.entry(source.clone()).or_default();
            if line.asked_bytes >= ASKED_BYTES_PER_LINE {
                return None;
            }
            line.publishers += 1;
            line.asked_bytes += bytes;
            line.entrance.clone()
        };
        let mut admission = Admission { source, bytes, is_granted: false, stream: self.clone() };
        let _at_the_front = entrance.front.lock().await;
        // One waits here at a time, so a signal that comes too early is kept for it.
        while !self.reserve(&admission.source, bytes) {
            entrance.shortened.notified().await;
        }
        admission.is_granted = true;
        Some(admission)
    }

    fn reserve(&self, source: &str, bytes: usize) -> bool {
        let state = &mut *self.state.lock();
        let Some(line) = state.lines.get_mut(source) else { return false };
        let is_long = line.waiting.len() >= SHORT_LINE && line.waiting.len() >= self.batch_size(source);
        if is_long || line.bytes >= BYTES_PER_LINE || (line.bytes > 0 && state.bytes >= BYTES) {
            return false;
        }
        line.bytes += bytes;
        state.bytes += bytes;
        true
    }

    /// How many items are waiting, and how many are being dispatched.
    pub fn depth(&self) -> [usize; 2] {
        let state = self.state.lock();
        state
            .lines
            .values()
            .fold([0, 0], |[waiting, in_flight], line| [waiting + line.waiting.len(), in_flight + line.in_flight])
    }
}

impl Batch {
    /// Sizes its source's next batches by the processor time that this one took.
    pub fn finish(self, took: Duration) {
        let fitting = BATCH_TIME.div_duration_f64(took) * self.items.len() as f64;
        // Half way, since a thread that was held up makes a batch look costly.
        let size = (fitting as usize).clamp(1, LARGEST_BATCH).midpoint(self.stream.batch_size(&self.source));
        self.stream.batch_sizes.insert(self.source.clone(), size);
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let mut state = self.stream.state.lock();
        state.batches -= 1;
        state.release(&self.source, self.items.iter().map(|item| item.body.len()).sum(), |line| {
            line.in_flight -= self.items.len();
            line.batches -= 1;
        });
        state.give_turn(&self.source);
        drop(state);
        self.stream.activity.end(self.items.len());
        self.stream.changed.notify_one();
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let reserved = if self.is_granted { self.bytes } else { 0 };
        self.stream.state.lock().release(&self.source, reserved, |line| {
            line.publishers -= 1;
            line.asked_bytes -= self.bytes;
        });
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use watchpost_domain::ids::{EventId, Mode, Tenant};
    use watchpost_domain::time::Timestamp;
    use watchpost_store::records::event::{Event, Recipients, Route, stream_source};
    use watchpost_store::{Row, encode};

    use super::*;

    fn source(mode: Mode) -> String {
        stream_source(Some(&Tenant::operator(mode)), mode)
    }

    fn events(mode: Mode, count: usize, bytes: usize) -> Vec<Item> {
        let route = Route::Workspace(Tenant::operator(mode), Recipients::All);
        let event = Event::new(EventId::new(Timestamp::EPOCH, 0), "a", vec![b'1'; bytes], route);
        let body = encode(&event);
        vec![
            Item { key: event.key(), version: 0, body, expires_at: None, listed: None, timer: None, signal: true };
            count
        ]
    }

    fn has_room(stream: &Arc<Stream>, mode: Mode) -> bool {
        stream.admit(&source(mode), 1).now_or_never().flatten().is_some()
    }

    #[test]
    fn a_long_line_holds_up_its_own_publisher_and_nobody_else() {
        let stream = Arc::new(Stream::default());
        stream.push(events(Mode::Test, 1000, 1));
        let busy: Vec<_> = std::iter::from_fn(|| stream.take()).collect();
        assert_eq!(
            (busy.len(), has_room(&stream, Mode::Test), has_room(&stream, Mode::Live)),
            (BATCHES_PER_LINE, false, true)
        );

        stream.push(events(Mode::Live, 1, 1));
        assert_eq!(stream.take().map(|batch| batch.source.to_string()), Some(source(Mode::Live)));
        drop(busy);
        while stream.take().is_some() {}
        assert!(has_room(&stream, Mode::Test) && stream.activity.is_quiet() && stream.state.lock().lines.is_empty());
    }

    #[test]
    fn large_events_count_from_their_admission_until_they_have_been_dispatched() {
        let stream = Arc::new(Stream::default());
        let admission = stream.admit(&source(Mode::Live), BYTES_PER_LINE).now_or_never().flatten();
        assert!(admission.is_some() && !has_room(&stream, Mode::Live));
        stream.push(events(Mode::Live, 2, BYTES_PER_LINE / 2));
        drop(admission);
        let batch = stream.take();
        assert!(!has_room(&stream, Mode::Live));
        drop(batch);
        assert!(has_room(&stream, Mode::Live));
    }

    #[test]
    fn a_publisher_is_refused_at_once_behind_too_many_that_wait() {
        let stream = Arc::new(Stream::default());
        let source = source(Mode::Live);
        let mut publishers: Vec<_> = (0..9).map(|_| Box::pin(stream.admit(&source, BYTES_PER_LINE))).collect();
        let answers: Vec<_> = publishers.iter_mut().map(|publisher| publisher.now_or_never()).collect();
        assert!(matches!(answers[..], [Some(Some(_)), None, None, None, None, None, None, None, Some(None)]));
        drop(answers);
        assert!(matches!((&mut publishers[1]).now_or_never(), Some(Some(_))));
    }

    #[test]
    fn costly_events_go_in_small_batches_and_cheap_ones_in_large() {
        for (cost, sizes) in [(BATCH_TIME, 1..=1), (BATCH_TIME / 1000, 90..=LARGEST_BATCH)] {
            let stream = Arc::new(Stream::default());
            stream.push(events(Mode::Live, 2000, 1));
            for _ in 0..10 {
                let batch = stream.take().unwrap();
                let took = cost * batch.items.len() as u32;
                batch.finish(took);
            }
            assert!(sizes.contains(&stream.take().unwrap().items.len()));
        }
    }
}
