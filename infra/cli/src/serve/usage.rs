//! What each connection costs: how long it has been still, and the bytes of its request or answer that we hold.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, ready};

use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

/// Buffers' spare room and the allocator's take about three times as much again.
const MAX_HELD_BYTES: usize = 64 * 1024 * 1024;
/// A body that arrives a byte at a time costs far more memory and time than its length.
const BYTES_PER_FRAME: usize = 512;

/// The bytes held for all connections together.
#[derive(Default)]
pub struct Budget {
    held: AtomicUsize,
    /// Of connections that have been told to close, whose tasks have yet to run.
    leaving: AtomicUsize,
    overdrawn: Notify,
}

impl Budget {
    fn is_overdrawn(&self) -> bool {
        self.held.load(SeqCst) > MAX_HELD_BYTES
    }

    /// Pending while room is being made, which takes one round of the scheduler.
    fn poll_room(&self, context: &Context<'_>) -> Poll<()> {
        if self.held.load(SeqCst) + self.leaving.load(SeqCst) > MAX_HELD_BYTES {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        Poll::Ready(())
    }

    pub async fn wait_until_overdrawn(&self) {
        while !self.is_overdrawn() {
            self.overdrawn.notified().await;
        }
    }
}

pub struct Usage {
    budget: Arc<Budget>,
    still_since: Mutex<Instant>,
    is_answering: AtomicBool,
    held: AtomicUsize,
    leaving: AtomicUsize,
}

impl Usage {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self {
            budget,
            still_since: Instant::now().into(),
            is_answering: false.into(),
            held: 0.into(),
            leaving: 0.into(),
        }
    }

    /// When it last began a request or was given an answer.
    pub fn still_since(&self) -> Instant {
        *self.still_since.lock()
    }

    pub fn has_request_from_before(&self, time: Instant) -> bool {
        self.is_answering.load(SeqCst) && self.still_since() <= time
    }

    /// Whether it holds at least half of an even share of the budget among this many connections.
    pub fn is_heavy_among(&self, connections: usize) -> bool {
        self.held.load(SeqCst) >= MAX_HELD_BYTES / connections / 2
    }

    pub fn begin_request(self: &Arc<Self>, body: Incoming) -> CountedBody {
        self.move_on();
        self.is_answering.store(true, SeqCst);
        CountedBody { body, usage: self.clone() }
    }

    /// Handlers can build answers faster than closed connections let go of theirs.
    pub async fn while_there_is_room<T>(&self, handler: impl Future<Output = T>) -> T {
        let mut handler = pin!(handler);
        poll_fn(|context| {
            ready!(self.budget.poll_room(context));
            handler.as_mut().poll(context)
        })
        .await
    }

    /// hyper does not say when an answer has left, so it counts until the next request.
    pub fn answer(&self, body: &impl Body) {
        self.is_answering.store(false, SeqCst);
        self.move_on();
        self.hold(body.size_hint().lower() as usize);
    }

    pub fn begin_leaving(&self) {
        let bytes = self.release();
        self.budget.leaving.fetch_add(bytes, SeqCst);
        self.leaving.fetch_add(bytes, SeqCst);
    }

    fn release(&self) -> usize {
        let bytes = self.held.swap(0, SeqCst);
        self.budget.held.fetch_sub(bytes, SeqCst);
        bytes
    }

    fn move_on(&self) {
        *self.still_since.lock() = Instant::now();
        self.release();
    }

    fn hold(&self, bytes: usize) {
        self.budget.held.fetch_add(bytes, SeqCst);
        self.held.fetch_add(bytes, SeqCst);
        if self.budget.is_overdrawn() {
            self.budget.overdrawn.notify_one();
        }
    }
}

impl Drop for Usage {
    fn drop(&mut self) {
        self.release();
        self.budget.leaving.fetch_sub(*self.leaving.get_mut(), SeqCst);
    }
}

pub struct CountedBody {
    body: Incoming,
    usage: Arc<Usage>,
}

impl Body for CountedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        ready!(self.usage.budget.poll_room(context));
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if let Some(Ok(frame)) = &frame {
            self.usage.hold(frame.data_ref().map_or(0, Bytes::len) + BYTES_PER_FRAME);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn no_answer_is_built_until_a_closed_connection_has_let_go_of_its_own() {
        let budget = Arc::new(Budget::default());
        let closed = Usage::new(budget.clone());
        let next = Usage::new(budget);
        let answer = || next.while_there_is_room(async { "page" }).now_or_never();
        closed.hold(MAX_HELD_BYTES + 1);
        assert_eq!(answer(), None);
        closed.begin_leaving();
        assert_eq!(answer(), None);
        drop(closed);
        assert_eq!(answer(), Some("page"));
    }
}
