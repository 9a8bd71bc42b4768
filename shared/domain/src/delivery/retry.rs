//! A new round for a failed delivery, which its owner asks for by hand or through a recovery.

use super::{Delivery, MAX_MANUAL_RETRIES, RETRY_WINDOW, Status};
use crate::attempt::ErrorCode;
use crate::policy::Policy;
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RetryRefusal {
    NotFailed,
    EndpointInactive,
    EndpointChanged,
    SourceInvalid,
    AlertWithdrawn,
    PayloadErased,
    RetryLimit,
}

/// What has become of a delivery's endpoint and source.
#[derive(Clone, Copy)]
pub struct RetryConditions {
    pub endpoint_is_active: bool,
    pub cancellation: Option<ErrorCode>,
}

fn is_about_the_source(code: Option<ErrorCode>) -> bool {
    matches!(code, Some(ErrorCode::SourceSuperseded | ErrorCode::SourceExpired))
}

impl Delivery {
    pub fn retry(&mut self, conditions: RetryConditions, policy: &Policy, now: Timestamp) -> Result<(), RetryRefusal> {
        self.check_retry(conditions, now)?;
        self.manual_retries += 1;
        self.round_attempts = 0;
        self.round_deadline = now + policy.round();
        self.held_until = None;
        self.due_at = now;
        self.wake_at(now);
        Ok(())
    }

    fn check_retry(&self, conditions: RetryConditions, now: Timestamp) -> Result<(), RetryRefusal> {
        let RetryConditions { endpoint_is_active, cancellation } = conditions;
        // A pending delivery reads as cancelled before its row says so.
        let reads_as_cancelled = self.status() == Status::Pending && cancellation.is_some();
        let last_error = if reads_as_cancelled { cancellation } else { self.last_error };
        if is_about_the_source(last_error) {
            Err(RetryRefusal::SourceInvalid)
        } else if cancellation == Some(ErrorCode::PayloadErased) {
            Err(RetryRefusal::PayloadErased)
        } else if self.status() != Status::Failed {
            Err(RetryRefusal::NotFailed)
        } else if !endpoint_is_active {
            Err(RetryRefusal::EndpointInactive)
        } else if is_about_the_source(cancellation) {
            Err(RetryRefusal::SourceInvalid)
        } else if matches!(cancellation, Some(ErrorCode::AlreadyAcknowledged | ErrorCode::WatchlistStopped)) {
            Err(RetryRefusal::AlertWithdrawn)
        } else if cancellation.is_some() {
            Err(RetryRefusal::EndpointChanged)
        } else if self.manual_retries >= MAX_MANUAL_RETRIES || now.since(self.id.created_at()) > RETRY_WINDOW {
            Err(RetryRefusal::RetryLimit)
        } else {
            Ok(())
        }
    }
}
