//! What the operator's monitoring is told of each attempt.

use std::time::Duration;

use watchpost_domain::attempt::{ErrorCode, ErrorDetail};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::event::Event;

use crate::Engine;

/// A host's metrics or traces. The sender waits for it, so it must not block.
pub trait Observer: Send + Sync {
    fn attempt_ended(&self, attempt: &EndedAttempt);
}

pub struct EndedAttempt<'a> {
    /// As it was when the attempt began.
    pub delivery: &'a Delivery,
    pub event: &'a Event,
    pub endpoint: &'a Endpoint,
    pub workspace_id: &'a str,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
    /// `None` is a success.
    pub error: Option<ErrorCode>,
    pub http_status: Option<u16>,
    pub detail: Option<ErrorDetail>,
}

impl EndedAttempt<'_> {
    /// From 1.
    pub fn number(&self) -> u32 {
        self.delivery.attempts + 1
    }

    pub fn duration(&self) -> Duration {
        self.finished_at.since(self.started_at)
    }

    /// From when it was due until it began.
    pub fn lateness(&self) -> Duration {
        self.started_at.since(self.delivery.alarm.unwrap_or(self.delivery.id.created_at()))
    }

    pub(crate) fn report_to(&self, engine: &Engine) {
        let mut worst = engine.worst_lateness.lock();
        *worst = worst.max(Some(self.lateness()));
        drop(worst);
        engine.observers.iter().for_each(|observer| observer.attempt_ended(self));
        if let Some(code) = self.error {
            tracing::info!(
                workspace = self.workspace_id,
                event = %self.event.id,
                endpoint = %self.endpoint.id,
                delivery = %self.delivery.id,
                %code,
                detail = self.detail.map(tracing::field::display),
                status = self.http_status,
                "an attempt failed"
            );
        }
    }
}
