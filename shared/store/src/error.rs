//! How reading or writing can fail.

use crate::ports::Unavailable;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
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

impl From<Unavailable> for Error {
    fn from(unavailable: Unavailable) -> Self {
        Self::Unavailable(unavailable.0)
    }
}

/// An error that may be the store's, so that code with more ways to fail can use the store's helpers.
pub trait AsStoreError: From<Error> {
    fn as_store_error(&self) -> Option<&Error>;
}

impl AsStoreError for Error {
    fn as_store_error(&self) -> Option<&Error> {
        Some(self)
    }
}

/// For work on many rows, where one that cannot be read must not hold up the others. It is logged, and gives `None`.
pub fn unless_unreadable<T, E: AsStoreError>(result: Result<T, E>) -> Result<Option<T>, E> {
    if let Some(error @ Error::Unreadable(_)) = result.as_ref().err().and_then(E::as_store_error) {
        tracing::error!(%error, "passed over a row");
        return Ok(None);
    }
    result.map(Some)
}
