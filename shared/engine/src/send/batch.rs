//! What the deliveries of one batch share.

use std::sync::Arc;
use std::time::Duration;

use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::EventId;
use watchpost_domain::limits::{ATTEMPT_DEADLINE, HANDLER_TIMEOUT};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::event::Event;
use watchpost_store::records::workspace::WorkspaceLookups;
use watchpost_store::{Error, Result, Store, Stored};

use crate::Engine;
use crate::queues::Handled;

/// Left for recording an attempt that has taken all of its time.
const RECORDING_TIME: Duration = Duration::from_secs(15);
/// Work that cannot start this soon after its batch arrived might not finish in time, and goes back to the queue.
const START_WINDOW: Duration = HANDLER_TIMEOUT.saturating_sub(ATTEMPT_DEADLINE).saturating_sub(RECORDING_TIME);

pub struct Batch<'a> {
    pub engine: &'a Engine,
    pub began_at: Timestamp,
    pub cancellations: CancellationLookups<'a>,
    pub workspaces: WorkspaceLookups<'a>,
}

impl<'a> Batch<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            began_at: engine.store.now(),
            cancellations: CancellationLookups::new(&engine.store),
            workspaces: WorkspaceLookups::new(&engine.store),
        }
    }

    pub fn store(&self) -> &'a Store {
        &self.engine.store
    }

    pub fn is_too_late_to_start(&self) -> bool {
        self.store().now().since(self.began_at) > START_WINDOW
    }

    pub async fn until_too_late_to_start(&self) {
        self.store().clock().sleep((self.began_at + START_WINDOW).since(self.store().now())).await;
    }

    pub async fn event(&self, id: &EventId) -> Result<Option<Arc<Event>>> {
        self.engine.payloads.event(self.store(), id).await
    }
}

/// A delivery that is due, and the position of its wake-up.
pub struct Due {
    pub position: usize,
    pub delivery: Stored<Delivery>,
    /// Whether no other wake-up for it has been sent or taken, as far as we can tell.
    pub is_only_wake_up: bool,
    pub is_in_slow_queue: bool,
}

impl Due {
    pub fn span(&self) -> tracing::Span {
        tracing::info_span!("send", delivery = self.delivery.id.as_str(), event = self.delivery.event.id.as_str())
    }
}

pub fn fail_all(positions: impl Iterator<Item = usize>, error: &Error) -> Vec<Handled> {
    positions.map(|position| Handled { position, result: Err(error.clone()) }).collect()
}
