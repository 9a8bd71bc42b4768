//! Why a job left something out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::attempt::ErrorCode;
use crate::delivery::RetryRefusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    /// The workspace has no such event, or it is no longer kept.
    NotFound,
    PayloadErased,
    NotSubscribed,
    FilteredOut,
    /// The watch did not match it at the time, or no longer has an item that did.
    NotMatched,
    /// A notice or an alert that was for other endpoints.
    MeantForOthers,
    /// It was accepted while the plan had stopped deliveries.
    Suspended,
    SourceInvalid,
    AlertWithdrawn,
    RetryLimit,
    /// It is past the week in which a recovery takes it.
    TooOld,
    EndpointInactive,
    EndpointChanged,
    /// A watchlist fired, and no endpoint was there to tell.
    NobodyListens,
    Unreadable,
}

crate::json::display_as_serialized!(SkipReason);

impl SkipReason {
    /// For a delivery that would be cancelled as soon as it was made.
    pub fn of_cancellation(code: ErrorCode) -> Self {
        match code {
            ErrorCode::SourceSuperseded | ErrorCode::SourceExpired => Self::SourceInvalid,
            ErrorCode::AlreadyAcknowledged | ErrorCode::WatchlistStopped => Self::AlertWithdrawn,
            ErrorCode::PayloadErased => Self::PayloadErased,
            _ => Self::EndpointChanged,
        }
    }
}

impl From<RetryRefusal> for SkipReason {
    fn from(refusal: RetryRefusal) -> Self {
        match refusal {
            RetryRefusal::EndpointInactive => Self::EndpointInactive,
            RetryRefusal::EndpointChanged => Self::EndpointChanged,
            RetryRefusal::SourceInvalid => Self::SourceInvalid,
            RetryRefusal::AlertWithdrawn => Self::AlertWithdrawn,
            RetryRefusal::PayloadErased => Self::PayloadErased,
            RetryRefusal::NotFailed | RetryRefusal::RetryLimit => Self::RetryLimit,
        }
    }
}
