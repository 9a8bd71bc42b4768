//! What runs behind the stream and the queues. No caller waits for any of it.
//!
//! | Entry point | Fed by | Goes on in |
//! |---|---|---|
//! | [`Engine::dispatch`] | the table's stream | `dispatch`, then `fan_out` |
//! | [`Engine::wake`] | the queues | `wake`, then `send` for a delivery, `backlog` for an endpoint, or `jobs` |
//! | [`Engine::repair`] | a schedule | `repair` |

mod backlog;
mod destination;
mod dispatch;
mod fan_out;
mod jobs;
mod notices;
mod observer;
mod operational;
mod outcome;
mod progress;
mod queues;
mod repair;
mod send;
mod wake;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Item, Network, Ports, Wake};
use watchpost_store::{Result, Store};

use self::dispatch::Stream;
use self::fan_out::{Filters, Subjects};
pub use self::observer::{EndedAttempt, Observer};
use self::queues::Queues;
use self::send::{Lead, Payloads, RecentOutcomes};

/// One process's workers.
pub struct Engine {
    store: Arc<Store>,
    queues: Queues,
    network: Arc<dyn Network>,
    public_url: String,
    filters: Filters,
    subjects: Subjects,
    payloads: Payloads,
    recent: RecentOutcomes,
    lead: Lead,
    observers: Vec<Arc<dyn Observer>>,
    worst_lateness: Mutex<Option<Duration>>,
    is_upgraded: AtomicBool,
}

impl Engine {
    /// `public_url` is where a mail's reader reaches this deployment, to unsubscribe.
    pub fn new(store: Arc<Store>, ports: &Ports, public_url: &str) -> Self {
        Self {
            store,
            queues: Queues::new(ports),
            network: ports.network.clone(),
            public_url: public_url.to_owned(),
            filters: Filters::default(),
            subjects: Subjects::default(),
            payloads: Payloads::default(),
            recent: RecentOutcomes::default(),
            lead: Lead::default(),
            observers: Vec::new(),
            worst_lateness: Mutex::default(),
            is_upgraded: false.into(),
        }
    }

    pub fn add_observer(&mut self, observer: Arc<dyn Observer>) {
        self.observers.push(observer);
    }

    /// Takes signalled writes from the stream: it fans events out, and turns new alarms into queue messages. Returns
    /// the positions that it failed at, to be tried again.
    pub async fn dispatch(&self, items: &[Item]) -> Vec<usize> {
        dispatch::dispatch(self, items, Stream::PerSource).await
    }

    /// The same for a shard that all workspaces share, as DynamoDB's are. What would hold it up is left to jobs.
    pub async fn dispatch_shard(&self, items: &[Item]) -> Vec<usize> {
        dispatch::dispatch(self, items, Stream::Shared).await
    }

    /// Takes wake-ups from any queue. Returns the positions that it failed at, to be tried again; a receiver's
    /// failure is a result and never one of those. The others may be acknowledged, since what follows them is set.
    pub async fn wake(&self, wakes: &[Wake]) -> Vec<usize> {
        wake::wake(self, wakes).await
    }

    /// The same for messages that each hold several wake-ups. Returns the positions of the messages to be tried again.
    pub async fn wake_packs(&self, packs: &[Vec<Wake>]) -> Vec<usize> {
        wake::wake_packs(self, packs).await
    }

    /// The scheduled run of repair. It stops in good time, and the next goes on from its watermark.
    pub async fn repair(&self) -> Result<()> {
        let seems_well = self.repair_without_survey().await?;
        repair::survey_if_due(&self.store, seems_well).await
    }

    /// For a caller that runs [`Self::survey`] itself. Returns whether all seems well.
    pub async fn repair_without_survey(&self) -> Result<bool> {
        // First, since it goes by the watermark as the last release left it.
        self.upgrade().await?;
        repair::run(self).await
    }

    /// Has a job bring up to date what an earlier release stored, if there is any. Returns whether none is left.
    async fn upgrade(&self) -> Result<bool> {
        if !self.is_upgraded.load(Relaxed) {
            self.is_upgraded.store(jobs::start_upgrade(&self.store).await?, Relaxed);
        }
        Ok(self.is_upgraded.load(Relaxed))
    }

    /// Starts a full repair, for a host whose queues live in memory.
    pub async fn rebuild_queues(&self) -> Result<()> {
        repair::start_full_repair(&self.store).await?;
        self.upgrade().await.map(drop)
    }

    /// Works out the health of the whole now, and not only at the next run of repair.
    pub async fn survey(&self) -> Result<()> {
        repair::survey(&self.store).await
    }

    /// When the oldest work that is still undone was due, or now. It may need any row that has expired since.
    pub async fn caught_up_to(&self) -> Result<Timestamp> {
        repair::caught_up_to(&self.store).await
    }

    /// The longest that an attempt began after it was due, since the last call.
    pub fn take_lateness(&self) -> Option<Duration> {
        self.worst_lateness.lock().take()
    }
}
