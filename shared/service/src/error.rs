//! What can go wrong, kept apart from how HTTP says it.

use std::time::Duration;

use watchpost_domain::Invalid;

use crate::ports::Unavailable;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The caller's to fix. Nothing was changed.
    #[error("{}", .0.detail)]
    Refused(Refusal),
    /// Someone changed a row between our read and our write.
    #[error("lost a race for a row")]
    Race,
    /// Worth trying again later. The text is for the log.
    #[error("unavailable: {0}")]
    Unavailable(String),
    /// Stored data cannot be read. The text is for the log.
    #[error("unreadable: {0}")]
    Unreadable(String),
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub kind: RefusalKind,
    /// Stable, for programs.
    pub code: &'static str,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    Invalid,
    Unauthorized,
    OverReadLimit,
    Forbidden,
    NotFound,
    Conflict,
    Gone,
    TooLarge,
    RateLimited(Duration),
}

impl Error {
    pub fn refused(kind: RefusalKind, code: &'static str, detail: impl Into<String>) -> Self {
        Self::Refused(Refusal { kind, code, detail: detail.into() })
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Invalid::request(detail).into()
    }

    pub fn not_found(what: &str) -> Self {
        Self::refused(RefusalKind::NotFound, "not_found", format!("there is no such {what}"))
    }

    pub fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Self::refused(RefusalKind::Conflict, code, detail)
    }

    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::refused(RefusalKind::TooLarge, "payload_too_large", detail)
    }

    /// Says which field of the request a refusal is about.
    pub(crate) fn at(mut self, field: &str) -> Self {
        if let Self::Refused(refusal) = &mut self {
            refusal.detail = format!("{field}: {}", refusal.detail);
        }
        self
    }

    pub fn unauthorized(detail: impl Into<String>) -> Self {
        Self::refused(RefusalKind::Unauthorized, "unauthorized", detail)
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::refused(RefusalKind::Invalid, invalid.code, invalid.detail)
    }
}

impl From<Unavailable> for Error {
    fn from(unavailable: Unavailable) -> Self {
        Self::Unavailable(unavailable.0)
    }
}
