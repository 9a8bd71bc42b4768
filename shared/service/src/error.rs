//! What can go wrong, kept apart from how HTTP says it.

use std::time::Duration;

use watchpost_domain::{Detail, Invalid};
use watchpost_store::{AsStoreError, Error as StoreError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The caller's to fix. Nothing was changed.
    #[error("{}", .0.detail)]
    Refused(Refusal),
    /// A publisher has outrun the fan-out, and may try again shortly.
    #[error(
        "events for this workspace, or for the feed, come faster than they can be fanned out; slow down, and send it again"
    )]
    Outrun,
    /// Ours to fix.
    #[error(transparent)]
    Store(#[from] StoreError),
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub kind: RefusalKind,
    /// Stable, for programs.
    pub code: &'static str,
    pub detail: Detail,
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
    /// It has got some way, and the same request goes on from there.
    Unfinished,
}

impl Error {
    pub fn refused(kind: RefusalKind, code: &'static str, reason: impl Into<String>) -> Self {
        Self::Refused(Refusal { kind, code, detail: Detail::new(reason) })
    }

    pub fn invalid(reason: impl Into<String>) -> Self {
        Invalid::request(reason).into()
    }

    pub fn invalid_field(field: &str, reason: impl Into<String>) -> Self {
        Invalid::field(field, reason).into()
    }

    pub fn not_found(what: &str) -> Self {
        Self::refused(RefusalKind::NotFound, "not_found", format!("there is no such {what}"))
    }

    pub fn conflict(code: &'static str, reason: impl Into<String>) -> Self {
        Self::refused(RefusalKind::Conflict, code, reason)
    }

    pub fn too_large(reason: impl Into<String>) -> Self {
        Self::refused(RefusalKind::TooLarge, "payload_too_large", reason)
    }

    pub fn unauthorized(reason: impl Into<String>) -> Self {
        Self::refused(RefusalKind::Unauthorized, "unauthorized", reason)
    }

    pub(crate) fn unreadable(why: impl ToString) -> Self {
        StoreError::Unreadable(why.to_string()).into()
    }

    /// Says which field of the request a refusal is about.
    pub(crate) fn at(self, field: &str) -> Self {
        match self {
            Self::Refused(refusal) => Self::Refused(Refusal { detail: refusal.detail.at(field), ..refusal }),
            ours => ours,
        }
    }
}

impl From<Invalid> for Error {
    fn from(Invalid { code, detail }: Invalid) -> Self {
        Self::Refused(Refusal { kind: RefusalKind::Invalid, code, detail })
    }
}

impl AsStoreError for Error {
    fn as_store_error(&self) -> Option<&StoreError> {
        match self {
            Self::Store(error) => Some(error),
            Self::Refused(_) | Self::Outrun => None,
        }
    }
}
