//! `deliveries`.

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};
use watchpost_service::deliveries::ReplyView;

use crate::client::ids;
use crate::client::output::{self, Column};
use crate::client::session::{Rows, Session};
use crate::client::when::Period;

pub const PATH: &str = "webhook-deliveries";
const DELIVERIES: &[Column] = &[
    ("ID", "/id"),
    ("CREATED", "/created_at"),
    ("TYPE", "/event_type"),
    ("STATUS", "/status"),
    ("ATTEMPTS", "/attempts"),
    ("LAST ERROR", "/last_error_code"),
    ("ENDPOINT", "/subscription_id"),
];
const ATTEMPTS: &[Column] = &[
    ("STARTED", "/started_at"),
    ("MS", "/duration_ms"),
    ("HTTP", "/http_status"),
    ("ERROR", "/error_code"),
    ("DETAIL", "/error_detail"),
    ("NEXT ATTEMPT", "/next_attempt_at"),
];

#[derive(Subcommand)]
pub enum Action {
    /// List deliveries
    List {
        /// Only those to this endpoint
        #[arg(long, value_name = "ID", value_parser = ids::endpoint)]
        endpoint: Option<String>,
        /// Only those of this event
        #[arg(long, value_name = "ID", value_parser = ids::event)]
        event: Option<String>,
        #[arg(long, value_parser = ["pending", "sending", "delivered", "failed", "cancelled"])]
        status: Option<String>,
        /// Only those of this event type, or of prefix.*
        #[arg(long = "type", value_name = "TYPE")]
        event_type: Option<String>,
        /// Only those of the events with this tag
        #[arg(long)]
        tag: Option<String>,
        #[command(flatten)]
        period: Period,
        #[command(flatten)]
        rows: Rows,
    },
    /// Show a delivery and its attempts
    Show {
        #[arg(value_parser = ids::delivery)]
        id: String,
    },
    /// Print the exact body that the receiver gets
    Payload {
        #[arg(value_parser = ids::delivery)]
        id: String,
    },
    /// Print what the receiver said to the failed attempts, if the endpoint keeps replies
    Replies {
        #[arg(value_parser = ids::delivery)]
        id: String,
    },
    /// Begin a new round of attempts for a failed delivery
    Retry {
        #[arg(value_parser = ids::delivery)]
        id: String,
    },
    /// Sum up the last seven days
    Metrics {
        /// Only for this endpoint
        #[arg(long, value_name = "ID", value_parser = ids::endpoint)]
        endpoint: Option<String>,
    },
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let api = &session.api;
        match self {
            Self::List { endpoint, event, status, event_type, tag, period, rows } => {
                let filters = [
                    ("subscription_id", &endpoint),
                    ("event_id", &event),
                    ("status", &status),
                    ("event_type", &event_type),
                    ("tag", &tag),
                    ("since", &period.since),
                    ("until", &period.until),
                ];
                session.list(&[PATH], &filters.map(|(name, value)| (name, value.as_deref())), &rows, DELIVERIES).await
            }
            Self::Show { id } => show(session, &api.get(&[PATH, &id]).await?),
            Self::Payload { id } => output::payload(&api.get_bytes(&[PATH, &id, "payload"]).await?),
            Self::Replies { id } => show_replies(session, api.get(&[PATH, &id, "replies"]).await?),
            Self::Retry { id } => show(session, &api.post(&[PATH, &id, "retry"], &json!({})).await?),
            Self::Metrics { endpoint } => {
                session.show(&api.query(&["webhook-metrics"], &[("subscription_id", endpoint.as_deref())]).await?)
            }
        }
    }
}

fn show(session: &Session, delivery: &Value) -> Result<()> {
    session.show(delivery)?;
    if session.json { Ok(()) } else { output::nested_table(ATTEMPTS, &delivery["attempt_history"]) }
}

fn show_replies(session: &Session, replies: Value) -> Result<()> {
    if session.json {
        return output::json(&replies);
    }
    let replies: Vec<ReplyView> = serde_json::from_value(replies)?;
    if replies.is_empty() {
        output::note(
            "No reply is kept. `watchpost endpoints update ID --keep-replies` keeps those that come from now on. \
             A receiver on a private address also needs the setting keep_private_replies.",
        );
    }
    for ReplyView { attempt, http_status, body, truncated } in replies {
        output::line(&format!("Attempt {attempt}: HTTP {http_status}{}", if truncated { ", cut short" } else { "" }))?;
        // Indented, so that a receiver's text cannot pass for a heading.
        body.lines().try_for_each(|line| output::line(&format!("  {}", line.replace('\t', "    "))))?;
    }
    Ok(())
}
