//! One POST, and what its reply means.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::extras::Extras;
use crate::policy::Policy;
use crate::time::{HOUR, Timestamp};

/// Why an attempt failed, or why a delivery ended without success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    HttpError,
    DnsError,
    TlsError,
    Timeout,
    TransportError,
    BlockedDestination,
    Interrupted,
    EncryptionError,
    DeadlineExceeded,
    EndpointChanged,
    EndpointDeleted,
    SourceSuperseded,
    SourceExpired,
    PayloadExpired,
    TestMode,
    AlreadyAcknowledged,
    WatchlistStopped,
    PayloadErased,
}

/// Why an attempt got no answer, more exactly than its code says. It holds nothing of the receiver's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorDetail {
    UnknownHost,
    LookupFailed,
    ConnectionRefused,
    HostUnreachable,
    ConnectionReset,
    ConnectionClosed,
    InvalidResponse,
    ConnectTimeout,
    HandshakeTimeout,
    ResponseTimeout,
    CertificateExpired,
    CertificateNotYetValid,
    CertificateUntrusted,
    CertificateWrongName,
    CertificateInvalid,
    NoCommonCipher,
    NoCommonVersion,
    NotTls,
    ClientCertificateRequired,
    HandshakeFailed,
}

crate::json::display_as_serialized!(ErrorCode, ErrorDetail);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Answered { status: u16, retry_after: Option<String> },
    Failed(ErrorCode),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success,
    Transient(ErrorCode),
    Permanent(ErrorCode),
    /// Counts against neither the endpoint nor the round.
    OurFault(ErrorCode),
}

impl Outcome {
    pub fn error(self) -> Option<ErrorCode> {
        match self {
            Self::Success => None,
            Self::Transient(code) | Self::Permanent(code) | Self::OurFault(code) => Some(code),
        }
    }
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self::Answered { status, retry_after: None }
    }

    pub fn outcome(&self, policy: &Policy) -> Outcome {
        match *self {
            Self::Answered { status: 200..=299, .. } => Outcome::Success,
            Self::Answered { status: 408 | 409 | 425 | 429, .. } => Outcome::Transient(ErrorCode::HttpError),
            Self::Answered { status: 400..=499, .. } if policy.client_errors_are_permanent => {
                Outcome::Permanent(ErrorCode::HttpError)
            }
            Self::Answered { .. } => Outcome::Transient(ErrorCode::HttpError),
            Self::Failed(code @ ErrorCode::BlockedDestination) if policy.schedule.is_none() => Outcome::Permanent(code),
            Self::Failed(code @ (ErrorCode::Interrupted | ErrorCode::EncryptionError)) => Outcome::OurFault(code),
            Self::Failed(code) => Outcome::Transient(code),
        }
    }

    pub fn http_status(&self) -> Option<u16> {
        match self {
            Self::Answered { status, .. } => Some(*status),
            Self::Failed(_) => None,
        }
    }

    /// How long the receiver asked us to wait, at most an hour. A date is read against `now`.
    pub fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let Self::Answered { retry_after: Some(text), .. } = self else { return None };
        let text = text.trim();
        let wait = if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
            text.parse().map_or(HOUR, Duration::from_secs)
        } else {
            let date = httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
            (Timestamp::EPOCH + date).since(now)
        };
        Some(wait.min(HOUR))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
    pub error: Option<ErrorCode>,
    pub http_status: Option<u16>,
    pub next_attempt_at: Option<Timestamp>,
    /// What the reply meant. It is not stored: the write that adds the attempt also makes all that follows from it.
    #[serde(skip)]
    pub outcome: Option<Outcome>,
    /// It is stored after the fields of the row that holds the attempt.
    #[serde(skip)]
    pub detail: Option<ErrorDetail>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl Attempt {
    pub fn duration(&self) -> Duration {
        self.finished_at.since(self.started_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_junk_is_ignored() {
        let now = "2026-01-01T00:00:00Z".parse().unwrap();
        let read = |text: &str| {
            Reply::Answered { status: 503, retry_after: Some(text.into()) }.retry_after(now).map(|wait| wait.as_secs())
        };
        assert_eq!([read(" 120 "), read("7200"), read(&"9".repeat(40))], [Some(120), Some(3600), Some(3600)]);
        assert_eq!(
            [read("Thu, 01 Jan 2026 00:10:00 GMT"), read("Wed, 31 Dec 2025 00:00:00 GMT")],
            [Some(600), Some(0)]
        );
        assert_eq!([read("-5"), read("1.5"), read("soon"), read("")], [None; 4]);
    }

    #[test]
    fn only_a_subscription_takes_a_client_error_as_permanent() {
        let permanent = |status, policy| matches!(Reply::status(status).outcome(policy), Outcome::Permanent(_));
        assert!(permanent(404, &Policy::SUBSCRIPTION) && !permanent(404, &Policy::WATCH));
        assert!([301, 408, 409, 425, 429, 500].into_iter().all(|status| !permanent(status, &Policy::SUBSCRIPTION)));
    }
}
