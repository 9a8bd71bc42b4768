//! Svix's operational webhooks, which tell the operator of its customers' endpoints.
//!
//! Their endpoints belong to the workspace `operator`. There the types have a reserved prefix, since some of Svix's
//! names are also those of our own notices.

use crate::Invalid;
use crate::text::quoted;

const PREFIX: &str = "watchpost.operational.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operational(pub &'static str);

impl Operational {
    pub const ENDPOINT_CREATED: Self = Self("endpoint.created");
    pub const ENDPOINT_UPDATED: Self = Self("endpoint.updated");
    pub const ENDPOINT_DELETED: Self = Self("endpoint.deleted");
    pub const ENDPOINT_ENABLED: Self = Self("endpoint.enabled");
    pub const ENDPOINT_DISABLED: Self = Self("endpoint.disabled");
    pub const ATTEMPT_FAILING: Self = Self("message.attempt.failing");
    pub const ATTEMPT_RECOVERED: Self = Self("message.attempt.recovered");
    pub const ATTEMPT_EXHAUSTED: Self = Self("message.attempt.exhausted");
    pub const TASK_FINISHED: Self = Self("background_task.finished");

    const ALL: [Self; 9] = [
        Self::ENDPOINT_CREATED,
        Self::ENDPOINT_UPDATED,
        Self::ENDPOINT_DELETED,
        Self::ENDPOINT_ENABLED,
        Self::ENDPOINT_DISABLED,
        Self::ATTEMPT_FAILING,
        Self::ATTEMPT_RECOVERED,
        Self::ATTEMPT_EXHAUSTED,
        Self::TASK_FINISHED,
    ];

    pub fn named(name: &str) -> Result<Self, Invalid> {
        Self::ALL.into_iter().find(|known| known.0 == name).ok_or_else(|| {
            let known = Self::ALL.map(|known| known.0).join(", ");
            Invalid::request(format!("{} is no operational webhook; choose from {known}", quoted(name)))
        })
    }

    pub fn event_type(self) -> String {
        [PREFIX, self.0].concat()
    }

    pub fn is_type(event_type: &str) -> bool {
        event_type.starts_with(PREFIX)
    }

    /// The pattern that takes them all.
    pub fn wildcard() -> String {
        [PREFIX, "*"].concat()
    }

    /// A type or a pattern of ours as Svix would name it.
    pub fn without_prefix(pattern: &str) -> &str {
        pattern.strip_prefix(PREFIX).unwrap_or(pattern)
    }
}
