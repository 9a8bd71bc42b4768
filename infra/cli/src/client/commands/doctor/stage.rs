//! The stages, and what one gives when it passes.

use std::time::Duration;

use super::fault::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Reach,
    Table,
    Sealing,
    Publish,
    FanOut,
    FirstAttempt,
    Retry,
    Signature,
    CleanUp,
}

impl Stage {
    /// In the order in which they run.
    pub const ALL: [Self; 9] = [
        Self::Reach,
        Self::Table,
        Self::Sealing,
        Self::Publish,
        Self::FanOut,
        Self::FirstAttempt,
        Self::Retry,
        Self::Signature,
        Self::CleanUp,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Reach => "reach",
            Self::Table => "table",
            Self::Sealing => "sealing",
            Self::Publish => "publish",
            Self::FanOut => "fan-out",
            Self::FirstAttempt => "first-attempt",
            Self::Retry => "retry",
            Self::Signature => "signature",
            Self::CleanUp => "clean-up",
        }
    }

    /// Whether cutting it short could leave the workspace behind. A creation still under way could follow its deletion.
    pub fn must_finish(self) -> bool {
        matches!(self, Self::Table | Self::CleanUp)
    }
}

pub type Outcome<T> = Result<Passed<T>, Fault>;

pub struct Passed<T> {
    /// For the stages that follow.
    pub value: T,
    /// For the report.
    pub detail: String,
}

pub fn passed<T>(value: T, detail: impl Into<String>) -> Outcome<T> {
    Ok(Passed { value, detail: detail.into() })
}

pub fn show_duration(duration: Duration) -> String {
    match duration.as_millis() {
        millis @ ..1000 => format!("{millis} ms"),
        _ => format!("{:.1} s", duration.as_secs_f64()),
    }
}
