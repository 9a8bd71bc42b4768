//! What has become of a message at one endpoint, in Svix's terms. Resends give it several deliveries there.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::attempt::Attempt;
use crate::delivery::{Delivery, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageStatus {
    Success = 0,
    /// It has had no attempt yet.
    Pending = 1,
    Fail = 2,
    /// A retry is to come.
    Sending = 3,
    Canceled = 4,
}

impl MessageStatus {
    pub fn numbered(number: u8) -> Option<Self> {
        [Self::Success, Self::Pending, Self::Fail, Self::Sending, Self::Canceled].get(usize::from(number)).copied()
    }

    pub fn of_attempt(attempt: &Attempt) -> Self {
        if attempt.error.is_none() { Self::Success } else { Self::Fail }
    }

    /// `None` if there are no deliveries. A message that has arrived once stays a success.
    pub fn of(deliveries: &[Delivery]) -> Option<Self> {
        let statuses = [Self::Success, Self::Sending, Self::Pending, Self::Fail, Self::Canceled];
        statuses.into_iter().find(|status| deliveries.iter().any(|delivery| Self::of_delivery(delivery) == *status))
    }

    pub fn of_delivery(delivery: &Delivery) -> Self {
        match delivery.status() {
            Status::Delivered => Self::Success,
            Status::Pending | Status::Sending if delivery.attempts == 0 => Self::Pending,
            Status::Pending | Status::Sending => Self::Sending,
            Status::Failed => Self::Fail,
            Status::Cancelled => Self::Canceled,
        }
    }
}

pub fn last_attempt(deliveries: &[Delivery]) -> Option<&Attempt> {
    deliveries.iter().flat_map(|delivery| &delivery.history).max_by_key(|attempt| attempt.started_at)
}

pub fn is_status_code_class(class: u16) -> bool {
    class.is_multiple_of(100) && class <= 500
}

/// 100 to 500, or 0 if nothing answered.
pub fn status_code_class(attempt: &Attempt) -> u16 {
    attempt.http_status.unwrap_or(0) / 100 * 100
}
