//! A delivery and its attempts as their owner sees them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::attempt::{Attempt, ErrorCode, ErrorDetail};
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, WatchId};
use watchpost_domain::time::Timestamp;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Delivery)]
pub struct DeliveryView {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub event_type: String,
    /// Whether it came from `POST /v1/webhooks/{id}/test`, and so holds an example and nothing that happened.
    #[serde(default)]
    pub is_test: bool,
    /// The endpoint, also when it is a watch's webhook.
    pub subscription_id: EndpointId,
    pub watch_id: Option<WatchId>,
    pub status: Status,
    /// Of all its rounds.
    pub attempts: u32,
    pub manual_retries: u32,
    pub last_error_code: Option<ErrorCode>,
    /// Not before this. A cooldown, a pause or a rate limit may hold it longer.
    pub next_attempt_at: Option<Timestamp>,
    pub created_at: Timestamp,
    /// Oldest first.
    pub attempt_history: Vec<AttemptView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Attempt)]
pub struct AttemptView {
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
    pub duration_ms: u64,
    pub error_code: Option<ErrorCode>,
    /// What exactly went wrong, if no answer came. More words may be added.
    pub error_detail: Option<ErrorDetail>,
    pub http_status: Option<u16>,
    pub next_attempt_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WatchAttempt {
    pub delivery_id: DeliveryId,
    pub event_id: EventId,
    #[serde(flatten)]
    pub attempt: AttemptView,
}

impl From<Attempt> for AttemptView {
    fn from(attempt: Attempt) -> Self {
        let duration_ms = attempt.duration().as_millis() as u64;
        let Attempt { started_at, finished_at, error, detail, http_status, next_attempt_at, .. } = attempt;
        Self {
            started_at,
            finished_at,
            duration_ms,
            error_code: error,
            error_detail: detail,
            http_status,
            next_attempt_at,
        }
    }
}

impl From<Delivery> for DeliveryView {
    fn from(delivery: Delivery) -> Self {
        let status = delivery.status();
        let created_at = delivery.id.created_at();
        Self {
            id: delivery.id,
            event_id: delivery.event.id,
            event_type: delivery.event.event_type,
            is_test: delivery.event.is_test,
            watch_id: delivery.endpoint.watch(),
            subscription_id: delivery.endpoint,
            status,
            attempts: delivery.attempts,
            manual_retries: delivery.manual_retries,
            last_error_code: delivery.last_error,
            next_attempt_at: (status == Status::Pending).then_some(delivery.due_at.max(created_at)),
            created_at,
            attempt_history: delivery.history.into_iter().map(Into::into).collect(),
        }
    }
}
