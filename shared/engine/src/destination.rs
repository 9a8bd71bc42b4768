//! An endpoint together with what its workspace's plan means for it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::OnceCell;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::{Endpoint, Gate, SLOW_ATTEMPT};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;
use watchpost_store::Stored;
use watchpost_store::records::workspace::Workspace;

/// An endpoint as it was just read. Any change that was answered before the read binds what is done with it.
pub struct Destination {
    pub endpoint: Stored<Endpoint>,
    /// The operator's id for its workspace.
    pub workspace_id: String,
    pub suspended: bool,
    /// Opened once for all the attempts of a batch.
    pub secrets: OnceCell<Secrets>,
    pub speed: Speed,
}

pub struct Secrets {
    pub current: Secret,
    pub previous: Vec<Secret>,
    /// With the `Authorization` that its URL's credentials stand for.
    pub headers: CustomHeaders,
}

/// How long the attempts of one batch took.
#[derive(Default)]
pub struct Speed {
    quick: AtomicU32,
    slow: AtomicU32,
}

impl Speed {
    pub fn note(&self, took: Duration) {
        (if took > SLOW_ATTEMPT { &self.slow } else { &self.quick }).fetch_add(1, Relaxed);
    }

    /// Its `slow_since` after these attempts. Most of them decide, so that the odd slow answer moves no busy endpoint.
    pub fn slow_since(&self, endpoint: &Endpoint, now: Timestamp) -> Option<Timestamp> {
        match (self.slow.load(Relaxed), self.quick.load(Relaxed)) {
            (0, 0) => endpoint.slow_since,
            (slow, quick) => endpoint.slow_since_after(slow >= quick, now),
        }
    }
}

impl Destination {
    pub fn new(endpoint: Stored<Endpoint>, workspace: &Workspace, now: Timestamp) -> Self {
        let suspended = workspace.suspends(&endpoint, now);
        let workspace_id = workspace.id.clone();
        Self { endpoint, workspace_id, suspended, secrets: OnceCell::new(), speed: Speed::default() }
    }

    /// For another read of the same endpoint, with its workspace as it was.
    pub fn with_endpoint(&self, endpoint: Stored<Endpoint>) -> Self {
        let workspace_id = self.workspace_id.clone();
        Self { endpoint, workspace_id, suspended: self.suspended, secrets: OnceCell::new(), speed: Speed::default() }
    }

    pub fn gate(&self, now: Timestamp) -> Gate {
        self.endpoint.gate(self.suspended, now)
    }

    /// Whether this delivery may be sent now.
    pub fn admits(&self, delivery: &Delivery, now: Timestamp) -> bool {
        match self.gate(now) {
            Gate::Open => true,
            Gate::Inactive => false,
            Gate::Cooling | Gate::WantsProbe => delivery.jumps_cooldown() || self.endpoint.is_probed_by(delivery, now),
        }
    }
}
