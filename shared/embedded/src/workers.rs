//! What Lambda's triggers do on AWS: feed the stream to the dispatcher, the queues to the sender and the worker, and
//! run the repair job on a schedule.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use watchpost_domain::limits::{ATTEMPT_DEADLINE, REPAIR_INTERVAL};
use watchpost_domain::time::{HOUR, SECOND};
use watchpost_service::Service;
use watchpost_service::ports::Item;

use crate::queue::{LocalQueue, LocalQueues};
use crate::{Embedded, LocalClock, LocalTable};

const STREAM_BATCH: usize = 100;
const STREAM_BATCHES_AT_ONCE: usize = 8;
const EXPIRY_INTERVAL: Duration = Duration::from_secs(6 * HOUR.as_secs());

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
}

pub struct Workers {
    pub table: Arc<LocalTable>,
    pub clock: Arc<LocalClock>,
    queues: Arc<LocalQueues>,
    activity: Arc<Activity>,
    tasks: Mutex<Vec<JoinHandle<()>>>,
}

impl Workers {
    pub(crate) fn start(Embedded { table, clock, queues, stream, activity, .. }: Embedded, service: Service) -> Self {
        activity.begin(1);
        let tasks = vec![
            tokio::spawn(dispatch(service.clone(), stream, activity.clone())),
            tokio::spawn(consume(service.clone(), queues.sends.clone())),
            tokio::spawn(consume(service.clone(), queues.jobs.clone())),
            tokio::spawn(repair(service.clone(), clock.clone(), activity.clone())),
            tokio::spawn(free_space(service, clock.clone(), table.clone())),
        ];
        Self { table, clock, queues, activity, tasks: tasks.into() }
    }

    pub fn are_running(&self) -> bool {
        let tasks = self.tasks.lock();
        self.table.is_writing() && !tasks.is_empty() && !tasks.iter().any(JoinHandle::is_finished)
    }

    /// Whether nothing is due or under way.
    pub fn are_idle(&self) -> bool {
        let is_quiet = || self.activity.0.load(SeqCst) == 0;
        let was_quiet = is_quiet();
        self.queues.sends.promote();
        self.queues.jobs.promote();
        was_quiet && is_quiet()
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
async fn dispatch(service: Service, mut stream: mpsc::UnboundedReceiver<Item>, activity: Arc<Activity>) {
    let turns = Arc::new(Semaphore::new(STREAM_BATCHES_AT_ONCE));
    while let Ok(turn) = turns.clone().acquire_owned().await {
        let (service, activity, mut items) = (service.clone(), activity.clone(), Vec::new());
        if stream.recv_many(&mut items, STREAM_BATCH).await == 0 {
            return;
        }
        tokio::spawn(async move {
            service.dispatch(&items).await;
            activity.end(items.len());
            drop(turn);
        });
    }
}

async fn consume(service: Service, queue: Arc<LocalQueue>) {
    loop {
        let (batch, service) = (queue.receive().await, service.clone());
        let wants_refill = queue.wants_refill();
        tokio::spawn(async move {
            if wants_refill && let Err(error) = Box::pin(service.rebuild_queue()).await {
                tracing::warn!(%error, "cannot refill the queue, so that is left to the repair job");
            }
            let failed = service.wake(&batch.wakes).await;
            batch.fail(failed);
        });
    }
}

async fn repair(service: Service, clock: Arc<LocalClock>, activity: Arc<Activity>) {
    while let Err(error) = service.rebuild_queue().await {
        tracing::error!(%error, "cannot rebuild the queues yet");
        clock.wait_until(service.now() + 5 * SECOND).await;
    }
    let mut next_run = service.now() + REPAIR_INTERVAL;
    loop {
        activity.end(1);
        clock.wait_until(next_run).await;
        activity.begin(1);
        next_run = service.now() + REPAIR_INTERVAL;
        if let Err(error) = service.repair().await {
            tracing::error!(%error, "the repair job failed");
        }
    }
}

async fn free_space(service: Service, clock: Arc<LocalClock>, table: Arc<LocalTable>) {
    let mut due = service.now() + 10 * REPAIR_INTERVAL;
    loop {
        clock.wait_until(due).await;
        due = service.now() + EXPIRY_INTERVAL;
        // The margin lets a repair that is under way still find the rows of the events that it has read.
        match table.drop_expired(service.now() - HOUR).await {
            Ok(dropped) => tracing::debug!(dropped, "dropped expired rows"),
            Err(error) => tracing::error!(%error, "cannot drop expired rows"),
        }
    }
}
