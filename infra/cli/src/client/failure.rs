//! Why a command failed, and the exit code that tells a script.

use std::io;
use std::process::ExitCode;

use super::output;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    BadFile(String),
    #[error("{detail} ({code})")]
    Refused { status: u16, code: String, detail: String },
    #[error("{0}")]
    Unavailable(String),
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> anyhow::Error {
        Self::Usage(message.into()).into()
    }

    pub fn bad_file(message: impl Into<String>) -> anyhow::Error {
        Self::BadFile(message.into()).into()
    }

    /// The API's error code, if that is what went wrong.
    pub fn code_of(error: &anyhow::Error) -> Option<&str> {
        match error.downcast_ref() {
            Some(Self::Refused { code, .. }) => Some(code),
            _ => None,
        }
    }

    /// Whether the API refused this one request, so that others may still succeed.
    pub fn is_about_the_request(&self) -> bool {
        matches!(self.exit_code(), 1 | 5)
    }

    fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::BadFile(_) => 3,
            Self::Refused { status: 401, .. } => 4,
            Self::Refused { code, .. } if code == "insufficient_scope" || code == "insufficient access" => 4,
            Self::Refused { status: 404, .. } => 5,
            Self::Unavailable(_) | Self::Refused { status: 429 | 500.., .. } => 6,
            Self::Refused { .. } => 1,
        }
    }
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    // Whoever reads our output, such as `head`, has seen enough.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    output::note(format!("error: {error:#}"));
    ExitCode::from(error.downcast_ref().map_or(1, Failure::exit_code))
}
