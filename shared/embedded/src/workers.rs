//! What Lambda's triggers do on AWS: feed the stream to the dispatcher, the queues to the sender and the worker, and
//! run the repair job on a schedule.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use watchpost_domain::limits::{ATTEMPT_DEADLINE, REPAIR_INTERVAL};
use watchpost_domain::time::{MINUTE, SECOND};
use watchpost_engine::Engine;
use watchpost_store::ports::{Clock, Item};
use watchpost_store::tasks::rare;

use crate::queue::{LocalQueue, LocalQueues};
use crate::space::Sweeper;
use crate::{Embedded, LocalClock, LocalTable};

const STREAM_BATCH: usize = 100;
const STREAM_BATCHES_AT_ONCE: usize = 8;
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
    tasks: Mutex<Vec<JoinHandle<()>>>,
}

impl Workers {
    pub(crate) fn start(embedded: Embedded, engine: Arc<Engine>) -> Self {
        let Embedded { table, clock, queues, stream, activity, .. } = embedded;
        activity.begin(1);
        let tasks = vec![
            tokio::spawn(dispatch(engine.clone(), stream, activity.clone())),
            tokio::spawn(consume(engine.clone(), queues.sends.clone())),
            tokio::spawn(consume(engine.clone(), queues.jobs.clone())),
            tokio::spawn(repair(engine.clone(), clock.clone(), activity.clone())),
            tokio::spawn(Sweeper::new(engine.clone(), clock.clone(), table.clone(), queues.clone()).run()),
        ];
        Self { engine, table, clock, queues, tasks: tasks.into() }
    }

    /// Says why it is not doing its job.
    pub async fn check_health(&self) -> Result<(), String> {
        self.table.check_health().await?;
        let tasks = self.tasks.lock();
        if tasks.is_empty() || tasks.iter().any(JoinHandle::is_finished) {
            return Err("the workers have stopped".into());
        }
        Ok(())
    }

    /// Whether nothing is due or under way.
    pub fn are_idle(&self) -> bool {
        self.queues.are_idle()
    }

    /// For each queue: how many wake-ups are ready, in flight and delayed.
    pub fn queue_depths(&self) -> [(&'static str, [usize; 3]); 2] {
        [("sends", self.queues.sends.depth()), ("jobs", self.queues.jobs.depth())]
    }

    /// Starts nothing more, and lets the attempts in flight end and be recorded.
    pub async fn stop(&self) {
        let tasks = std::mem::take(&mut *self.tasks.lock());
        tasks.iter().for_each(JoinHandle::abort);
        futures::future::join_all(tasks).await;
        let drained = async {
            while self.queue_depths().iter().any(|(_, [_, in_flight, _])| *in_flight > 0) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        let _ = tokio::time::timeout(ATTEMPT_DEADLINE + 3 * SECOND, drained).await;
    }
}

/// A record that fails here, even as a job, is left to the repair job, which finds it in the table.
async fn dispatch(engine: Arc<Engine>, mut stream: mpsc::UnboundedReceiver<Item>, activity: Arc<Activity>) {
    let turns = Arc::new(Semaphore::new(STREAM_BATCHES_AT_ONCE));
    while let Ok(turn) = turns.clone().acquire_owned().await {
        let engine = engine.clone();
        let activity = activity.clone();
        let mut items = Vec::new();
        if stream.recv_many(&mut items, STREAM_BATCH).await == 0 {
            return;
        }
        tokio::spawn(async move {
            engine.dispatch(&items).await;
            activity.end(items.len());
            drop(turn);
        });
    }
}

async fn consume(engine: Arc<Engine>, queue: Arc<LocalQueue>) {
    loop {
        let batch = queue.receive().await;
        let engine = engine.clone();
        let wants_refill = queue.wants_refill();
        tokio::spawn(async move {
            if wants_refill && let Err(error) = rare(engine.rebuild_queues()).await {
                tracing::warn!(%error, "cannot refill the queue, so that is left to the repair job");
            }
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
        if let Err(error) = engine.repair().await {
            tracing::error!(%error, "the repair job failed");
        }
    }
}
