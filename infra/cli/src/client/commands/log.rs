//! `log`: what was published, and what became of it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use clap::Subcommand;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use watchpost_domain::json::minified;

use crate::client::ids;
use crate::client::output::{self, Column};
use crate::client::session::{Consent, Rows, Session};
use crate::client::when::Period;

const EVENTS: &[Column] = &[
    ("ID", "/id"),
    ("ACCEPTED", "/accepted_at"),
    ("WORKSPACE", "/workspace_id"),
    ("TYPE", "/type"),
    ("TAGS", "/tags"),
    ("DEDUPE KEY", "/dedupe_key"),
];
const DELIVERIES: &[Column] = &[
    ("DELIVERY", "/id"),
    ("WORKSPACE", "/workspace_id"),
    ("ENDPOINT", "/subscription_id"),
    ("STATUS", "/status"),
    ("ATTEMPTS", "/attempts"),
    ("LAST ERROR", "/last_error_code"),
];
const UNREACHED: &[Column] = &[("NOT SENT TO", "/endpoint_id"), ("REASON", "/reason"), ("DETAIL", "/detail")];

#[derive(Subcommand)]
pub enum Action {
    /// List a workspace's events, or everyone's that have a tag
    List {
        #[arg(long, value_name = "ID", required_unless_present = "tag")]
        workspace: Option<String>,
        /// Those of test mode
        #[arg(long)]
        test: bool,
        /// A type's name, or prefix.*
        #[arg(long = "type", value_name = "TYPE")]
        event_type: Option<String>,
        #[arg(long)]
        tag: Option<String>,
        #[arg(long, value_name = "KEY")]
        dedupe_key: Option<String>,
        #[command(flatten)]
        period: Period,
        #[command(flatten)]
        rows: Rows,
    },
    /// Show an event with its deliveries, and why other endpoints got none
    Show {
        /// The event's id, or that of one of its deliveries
        #[arg(value_parser = ids::event_or_delivery)]
        id: String,
        /// For a feed event: tell only of this workspace
        #[arg(long, value_name = "ID")]
        workspace: Option<String>,
    },
    /// Erase an event's data and kept replies, and cancel its unsent deliveries
    Erase {
        #[arg(value_parser = ids::event)]
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::List { workspace, test, event_type, tag, dedupe_key, period, rows } => {
                let filters = [
                    ("workspace_id", workspace.as_deref()),
                    ("mode", test.then_some("test")),
                    ("type", event_type.as_deref()),
                    ("tag", tag.as_deref()),
                    ("dedupe_key", dedupe_key.as_deref()),
                    ("since", period.since.as_deref()),
                    ("until", period.until.as_deref()),
                ];
                session.list(&["admin", "events"], &filters, &rows, EVENTS).await
            }
            Self::Show { id, workspace } => {
                let filters = [("workspace_id", workspace.as_deref())];
                show(session, &session.api.query::<Box<RawValue>>(&["admin", "events", &id], &filters).await?)
            }
            Self::Erase { id, consent } => {
                consent.ask(&format!("erases the data of {id} for good, and cancels its unsent deliveries"))?;
                session.api.delete(&["admin", "events", &id, "payload"]).await?;
                session.done(&format!("Erased the payload of {id}."), &json!({"erased": id}))
            }
        }
    }
}

/// The data stays text, since a `Value` would round its long numbers.
fn show(session: &Session, story: &RawValue) -> Result<()> {
    if session.json {
        return output::json_text(story.get());
    }
    let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_str(story.get())?;
    let data = fields.remove("data").context("the answer has no data")?;
    let story: Value = serde_json::to_value(fields)?;
    let mut event = story.clone();
    event["data"] = minified(data.get()).into();
    for table in ["deliveries", "unreached", "truncated"] {
        event.as_object_mut().and_then(|fields| fields.remove(table));
    }
    output::fields(&event)?;
    output::nested_table(DELIVERIES, &story["deliveries"])?;
    output::nested_table(UNREACHED, &story["unreached"])?;
    if story["truncated"] == true {
        output::note("There are more. `deliveries list --event ID` and `endpoints explain` tell of the rest.");
    } else if story["deliveries"] == json!([]) && story["unreached"] == json!([]) {
        output::note("There was no endpoint to send it to.");
    }
    Ok(())
}
