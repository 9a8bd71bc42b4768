//! An endpoint together with what its workspace's plan means for it.

use tokio::sync::OnceCell;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::{Endpoint, Gate};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;
use watchpost_store::Stored;
use watchpost_store::records::workspace::Workspace;

/// An endpoint as it was just read. Any change that was answered before the read binds what is done with it.
pub struct Destination {
    pub endpoint: Stored<Endpoint>,
    pub suspended: bool,
    /// Opened once for all the attempts of a batch.
    pub secrets: OnceCell<(Secret, CustomHeaders)>,
}

impl Destination {
    pub fn new(endpoint: Stored<Endpoint>, workspace: &Workspace, now: Timestamp) -> Self {
        Self { suspended: workspace.suspends(&endpoint, now), endpoint, secrets: OnceCell::new() }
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
