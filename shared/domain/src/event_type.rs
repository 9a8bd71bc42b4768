//! Event types, and the patterns that subscriptions choose them by.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Invalid;
use crate::text::quoted;

pub const TEST: &str = "webhook.test";
pub const WATCHLIST_TRIGGERED: &str = "watchlist.triggered";
pub const INCIDENT_OPENED: &str = "incident.opened";
pub const INCIDENT_REMINDER: &str = "incident.reminder";
pub const INCIDENT_RESOLVED: &str = "incident.resolved";
pub const ENDPOINT_DISABLED: &str = "endpoint.disabled";
pub const EMAIL_REQUESTED: &str = "email.requested";
pub const DELIVERY_FAILED: &str = "watchpost.delivery.failed";
pub const SOURCE_EXPIRED: &str = "watchpost.source.expired";
pub const WORKSPACE_SUSPENDED: &str = "watchpost.workspace.suspended";
pub const WORKSPACE_RESUMED: &str = "watchpost.workspace.resumed";

/// Starts the names of the notices that Watchpost sends about itself.
pub const RESERVED_PREFIX: &str = "watchpost.";

/// Names and descriptions.
pub const BUILT_IN: [(&str, &str); 11] = [
    (TEST, "Sent to one endpoint when its owner asks for a test."),
    (WATCHLIST_TRIGGERED, "A watched product became cheap enough, or came back in stock."),
    (INCIDENT_OPENED, "An endpoint began to fail."),
    (INCIDENT_REMINDER, "An incident is still open, a day later."),
    (INCIDENT_RESOLVED, "A failing endpoint acknowledged a delivery."),
    (ENDPOINT_DISABLED, "A watch's webhook was disabled after failures."),
    (DELIVERY_FAILED, "A delivery to another endpoint has failed for good."),
    (EMAIL_REQUESTED, "Asks the operator's e-mail bridge to send a mail. For the workspace `operator` only."),
    (SOURCE_EXPIRED, "A source's current version has expired. For the workspace `operator` only."),
    (WORKSPACE_SUSPENDED, "A workspace's plan has stopped its deliveries. For the workspace `operator` only."),
    (WORKSPACE_RESUMED, "A workspace's suspension has ended. For the workspace `operator` only."),
];

/// The `data` of a plain test event.
pub const TEST_DATA: &str = r#"{"test":true}"#;

/// Whether only the workspace `operator` can subscribe to it.
pub fn is_for_the_operator(name: &str) -> bool {
    [EMAIL_REQUESTED, SOURCE_EXPIRED, WORKSPACE_SUSPENDED, WORKSPACE_RESUMED].contains(&name)
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(built_in, _)| *built_in == name)
}

/// The operator's own types may share a prefix with these, as `incident.created` does.
pub fn is_notice(name: &str) -> bool {
    [INCIDENT_OPENED, INCIDENT_REMINDER, INCIDENT_RESOLVED, ENDPOINT_DISABLED].contains(&name)
        || name.starts_with(RESERVED_PREFIX)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    /// Goes to one workspace's subscriptions.
    Workspace,
    /// Enters the history and reaches watches.
    Feed,
}

pub fn check_name(name: &str) -> Result<&str, Invalid> {
    let name = name.trim();
    let word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
    if name.len() > 128 || !name.split('.').all(word) {
        let remedy = "use up to 128 ASCII letters, digits, _ and -, in parts joined by dots";
        return Err(Invalid::request(format!("{} is not the name of an event type; {remedy}", quoted(name))));
    }
    Ok(name)
}

/// Whether a subscription's `pattern` takes events of this workspace type.
pub fn pattern_matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        None => pattern == name,
        Some(_) if name == EMAIL_REQUESTED => false,
        Some("") => !is_notice(name),
        Some(prefix) => name.starts_with(prefix),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards() {
        assert!(pattern_matches("invoice.*", "invoice.line.added") && !pattern_matches("invoice.*", "invoices.paid"));
        assert!(pattern_matches("*", WATCHLIST_TRIGGERED) && pattern_matches("incident.*", INCIDENT_OPENED));
        assert!([INCIDENT_OPENED, ENDPOINT_DISABLED, EMAIL_REQUESTED].iter().all(|name| !pattern_matches("*", name)));
        assert!(["incident.created", "endpoint.deployed", "email.sent"].iter().all(|name| pattern_matches("*", name)));
        assert!(!pattern_matches("*", "watchpost.source.expired"));
        assert!(!pattern_matches("email.*", EMAIL_REQUESTED) && pattern_matches(EMAIL_REQUESTED, EMAIL_REQUESTED));
    }
}
