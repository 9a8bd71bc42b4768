//! `incidents`, `failures` and `health`.

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::text;
use crate::client::output::{self, Column};
use crate::client::session::{Rows, Session};

const INCIDENTS: &[Column] = &[
    ("OPENED", "/opened_at"),
    ("WORKSPACE", "/workspace_id"),
    ("ENDPOINT", "/endpoint_id"),
    ("HOST", "/host"),
    ("LAST ERROR", "/last_error_code"),
    ("HTTP", "/last_http_status"),
    ("DETAIL", "/last_error_detail"),
    ("ENDPOINT STATUS", "/endpoint_status"),
    ("INCIDENT", "/status"),
];
const FAILURES: &[Column] = &[
    ("FAILED", "/failed"),
    ("WORKSPACE", "/workspace_id"),
    ("ENDPOINT", "/endpoint_id"),
    ("LAST ERROR", "/last_error_code"),
    ("HTTP", "/last_http_status"),
    ("DETAIL", "/last_error_detail"),
    ("LATEST", "/last_failed_at"),
    ("ITS EVENT", "/last_event_id"),
];
const FIGURES: &[Column] = &[("NOW", "/name"), ("COUNT", "/count"), ("OLDEST", "/oldest_at")];
const TRAFFIC: &[Column] = &[
    ("TRAFFIC", "/name"),
    ("SINCE", "/counted_since"),
    ("UNTIL", "/counted_until"),
    ("EVENTS", "/events"),
    ("DELIVERIES", "/deliveries"),
    ("DELIVERED", "/delivered"),
    ("DELAYED", "/delayed"),
    ("FAILED", "/failed"),
    ("CANCELLED", "/cancelled"),
];
const SOURCES: &[Column] = &[("LATE SOURCE", "/id"), ("EXPIRY", "/expires_at")];

#[derive(Args)]
pub struct Incidents {
    #[command(flatten)]
    rows: Rows,
}

impl Incidents {
    pub async fn run(self, session: &Session) -> Result<()> {
        session.list(&["admin", "incidents"], &[], &self.rows, INCIDENTS).await
    }
}

#[derive(Args)]
pub struct Failures {}

impl Failures {
    pub async fn run(self, session: &Session) -> Result<()> {
        let failures = session.api.get(&["admin", "failures"]).await?;
        if session.json {
            return output::json(&failures);
        }
        output::table(FAILURES, failures["endpoints"].as_array().map_or(&[], Vec::as_slice))?;
        if failures["truncated"] == true {
            output::note("There are more. These are the worst 20 among the newest 2,000 failures.");
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Health {}

impl Health {
    pub async fn run(self, session: &Session) -> Result<()> {
        let health = session.api.get(&["admin", "health"]).await?;
        if health["is_stale"] == true {
            output::note(
                "These figures are out of date: the repair job, which keeps them, has not run for ten minutes.",
            );
        }
        if session.json {
            return output::json(&health);
        }
        let times = ["measured_at", "overdue_since", "repair_checked_until"];
        output::fields(&Value::from_iter(times.map(|name| (name, health[name].clone()))))?;
        let figures = [
            ("Open incidents", "incidents"),
            ("Waiting for an endpoint", "waiting"),
            ("First attempt overdue", "unattempted"),
            ("Given up, last hour", "given_up_last_hour"),
            ("Given up, last day", "given_up_last_day"),
        ];
        let figure = |(name, field): (&str, &str)| json!({"name": name, "count": qualified(&health[field], "count"), "oldest_at": health[field]["oldest_at"]});
        output::nested_table(FIGURES, &Value::from_iter(figures.map(figure)))?;
        let traffic = [traffic_row("Last hour", &health["last_hour"]), traffic_row("Last day", &health["last_day"])];
        output::nested_table(TRAFFIC, &json!(traffic))?;
        output::nested_table(SOURCES, &health["late_sources"])
    }
}

fn traffic_row(name: &str, traffic: &Value) -> Value {
    let mut row = traffic.clone();
    row["name"] = name.into();
    row["deliveries"] = qualified(traffic, "deliveries").into();
    row["counted_since"] = traffic["since"].clone();
    row["counted_until"] = traffic["until"].clone();
    row
}

/// A count, as in "about 4800".
fn qualified(figure: &Value, field: &str) -> String {
    match text(figure, "accuracy") {
        "exact" => figure[field].to_string(),
        accuracy => format!("{} {}", accuracy.replace('_', " "), figure[field]),
    }
}
