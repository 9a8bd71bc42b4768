//! What Lambda's triggers do on AWS: feed the stream to the dispatcher, the queues to the sender and the worker, and
//! run the repair job on a schedule.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;
use watchpost_domain::limits::{ATTEMPT_DEADLINE, REPAIR_INTERVAL};
use watchpost_domain::time::{MINUTE, SECOND};
use watchpost_engine::Engine;
use watchpost_store::ports::Clock;

use crate::queue::{LocalQueue, LocalQueues};
use crate::space::Sweeper;
use crate::stream::Stream;
use crate::{Embedded, LocalClock, LocalTable};

/// The service's time is this far from the machine's before the log says so.
const NOTABLE_DRIFT: Duration = MINUTE;

/// Counts the work that is due or under way. Each piece begins its successors before it ends.
#[derive(Default)]
pub struct Activity(AtomicUsize);

impl Activity {
    pub fn begin(&self, count: usize) {
        self.0.fetch_add(count, SeqCst);
    }

    pub fn end(&self, count: usize) {
        self.0.fetch_sub(count, SeqCst);
    }

    pub fn is_quiet(&self) -> bool {
        self.0.load(SeqCst) == 0
    }
}

pub struct Workers {
    pub engine: Arc<Engine>,
    pub table: Arc<LocalTable>,
    pub clock: Arc<LocalClock>,
    queues: Arc<LocalQueues>,
    dispatcher: JoinHandle<()>,
    /// All the others, until they are drained.
    tasks: Mutex<Vec<JoinHandle<()>>>,
}

impl Workers {
    pub(crate) fn start(embedded: Embedded, engine: Arc<Engine>) -> Self {
        let Embedded { table, clock, queues, .. } = embedded;
        let activity = table.stream.activity.clone();
        activity.begin(1);
        let dispatcher = tokio::spawn(dispatch(engine.clone(), table.stream.clone(), queues.sends.clone()));
        let tasks = vec![
            tokio::spawn(queues.sends.clone().regulate()),
            tokio::spawn(consume(engine.clone(), queues.sends.clone())),
            tokio::spawn(consume(engine.clone(), queues.jobs.clone())),
            tokio::spawn(repair(engine.clone(), clock.clone(), activity.clone())),
            tokio::spawn(Sweeper::new(engine.clone(), clock.clone(), table.clone(), queues.clone()).run()),
        ];
        Self { engine, table, clock, queues, dispatcher, tasks: tasks.into() }
    }

    /// Says why it is not doing its job.
    pub async fn check_health(&self) -> Result<(), String> {
        self.table.check_health().await?;
        if self.dispatcher.is_finished() || self.tasks.lock().iter().any(JoinHandle::is_finished) {
            return Err("the workers have stopped".into());
        }
        Ok(())
    }

    /// Whether nothing is due or under way.
    pub fn are_idle(&self) -> bool {
        self.queues.are_idle()
    }

    /// For the stream and each queue: how many of its entries are ready, in flight and delayed.
    pub fn queue_depths(&self) -> [(&'static str, [usize; 3]); 3] {
        let [ready, in_flight] = self.table.stream.depth();
        [("stream", [ready, in_flight, 0]), ("sends", self.queues.sends.depth()), ("jobs", self.queues.jobs.depth())]
    }

    /// Starts no more attempts or jobs, and lets those in flight end and be recorded. Events still become deliveries,
    /// so publishers can go on, and the next start sends those.
    pub async fn drain(&self) {
        let tasks = std::mem::take(&mut *self.tasks.lock());
        tasks.iter().for_each(JoinHandle::abort);
        futures::future::join_all(tasks).await;
        wait_for_none_in_flight(|| self.queues.sends.depth()[1] + self.queues.jobs.depth()[1]).await;
    }

    /// Drains, and ends the dispatcher too.
    pub async fn stop(&self) {
        self.dispatcher.abort();
        self.drain().await;
        wait_for_none_in_flight(|| usize::from(!self.dispatcher.is_finished()) + self.table.stream.depth()[1]).await;
    }
}

async fn wait_for_none_in_flight(count: impl Fn() -> usize) {
    let ended = async {
        while count() > 0 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let _ = tokio::time::timeout(ATTEMPT_DEADLINE + 3 * SECOND, ended).await;
}

/// A record that fails here, even as a job, is left to the repair job, which finds it in the table.
async fn dispatch(engine: Arc<Engine>, stream: Arc<Stream>, sends: Arc<LocalQueue>) {
    loop {
        let batch = stream.receive().await;
        let engine = engine.clone();
        let sends = sends.clone();
        tokio::spawn(async move {
            let took = processor_time_of(engine.dispatch(&batch.items)).await;
            let pause = pause_after(took, sends.waiting_of(&batch.source));
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            batch.finish(took);
        });
    }
}

/// Making a delivery is cheaper than sending it. So while a workspace's deliveries pile up, its fan-out leaves the
/// processor to the senders, and that in turn slows its publisher. It never stops, since the receiver may be what is slow.
fn pause_after(took: Duration, waiting: usize) -> Duration {
    const WAITING_PER_STEP: usize = 64;
    const MOST_STEPS: usize = 15;
    const LONGEST_PAUSE: Duration = Duration::from_millis(50);
    (took * (waiting / WAITING_PER_STEP).min(MOST_STEPS) as u32).min(LONGEST_PAUSE)
}

/// Runs it, and leaves out the time that it spent waiting.
async fn processor_time_of(work: impl Future) -> Duration {
    let mut work = pin!(work);
    let mut total = Duration::ZERO;
    poll_fn(|context| {
        let began = Instant::now();
        let polled = work.as_mut().poll(context);
        total += began.elapsed();
        polled.map(|_| total)
    })
    .await
}

async fn consume(engine: Arc<Engine>, queue: Arc<LocalQueue>) {
    loop {
        let batch = queue.receive().await;
        let engine = engine.clone();
        tokio::spawn(async move {
            let failed = engine.wake(&batch.wakes).await;
            batch.fail(failed);
        });
    }
}

async fn repair(engine: Arc<Engine>, clock: Arc<LocalClock>, activity: Arc<Activity>) {
    while let Err(error) = engine.rebuild_queues().await {
        tracing::error!(%error, "cannot rebuild the queues yet");
        clock.wait_until(clock.now() + 5 * SECOND).await;
    }
    let mut next_run = clock.now() + REPAIR_INTERVAL;
    loop {
        // Reads cost nothing here, so it surveys every minute even while all is well.
        if let Err(error) = engine.survey().await {
            tracing::warn!(%error, "cannot survey the health of the whole");
        }
        let drift = clock.drift_seconds();
        if drift.abs() > NOTABLE_DRIFT.as_secs_f64() {
            tracing::warn!(
                ahead_seconds = drift.round(),
                "the machine's clock has been set, and the service keeps its own time"
            );
        }
        activity.end(1);
        clock.wait_until(next_run).await;
        activity.begin(1);
        next_run = clock.now() + REPAIR_INTERVAL;
        if let Err(error) = engine.repair_without_survey().await {
            tracing::error!(%error, "the repair job failed");
        }
    }
}
