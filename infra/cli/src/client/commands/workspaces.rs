//! `workspaces`, `plans` and `usage`.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use watchpost_domain::json::merge;

use super::keys::Grant;
use super::metadata::MetadataOptions;
use super::{given, text};
use crate::client::failure::Failure;
use crate::client::output::{self, Column};
use crate::client::session::{Consent, Rows, Session};
use crate::client::when::When;

const WORKSPACES: &[Column] = &[
    ("ID", "/id"),
    ("NAME", "/name"),
    ("CONTACT", "/contact_email"),
    ("PLAN EXPIRES", "/plan/expires_at"),
    ("CREATED", "/created_at"),
];
const USAGE: &[Column] = &[
    ("WORKSPACE", "/workspace_id"),
    ("PERIOD", "/period"),
    ("EVENTS READ", "/events_read"),
    ("OF", "/event_read_limit"),
    ("WATCH ITEMS", "/watch_items"),
    ("OF", "/watch_item_limit"),
    ("ENDPOINTS", "/endpoints"),
    ("OF", "/endpoint_limit"),
    ("WATCHLISTS", "/watchlists"),
    ("OF", "/watchlist_limit"),
];
const SUSPENSIONS: &[Column] = &[("SUSPENDED FROM", "/from"), ("UNTIL", "/until"), ("REASON", "/reason")];

#[derive(Subcommand)]
pub enum Action {
    /// List the workspaces
    List(Rows),
    /// Show a workspace and its plan
    Show { id: String },
    /// Create a workspace
    Create {
        name: String,
        /// Your own id for this customer; one is made if it is left out
        #[arg(long)]
        id: Option<String>,
        /// Where notices about failing endpoints are mailed
        #[arg(long, value_name = "ADDRESS")]
        contact_email: Option<String>,
        #[command(flatten)]
        metadata: MetadataOptions,
        #[command(flatten)]
        plan: Plan,
    },
    /// Change a workspace's name, contact or metadata
    #[command(group = clap::ArgGroup::new("change").args(["metadata", "no_metadata"]).required(true).multiple(true))]
    Update {
        id: String,
        #[arg(long, group = "change")]
        name: Option<String>,
        /// An address, or "none"
        #[arg(long, group = "change", value_name = "ADDRESS")]
        contact_email: Option<String>,
        #[command(flatten)]
        metadata: MetadataOptions,
    },
    /// Erase a workspace and all its data
    Delete {
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Print a link that signs in to the workspace's dashboard once
    PortalLink {
        id: String,
        #[command(flatten)]
        grant: Grant,
        /// Who it is for, as the audit log will show
        #[arg(long)]
        user: Option<String>,
        /// A page of yours that the dashboard links back to
        #[arg(long, value_name = "URL")]
        return_url: Option<String>,
        /// en, fi or pl; the browser's if left out
        #[arg(long)]
        language: Option<String>,
        /// Like Europe/Warsaw; the browser's if left out
        #[arg(long, value_name = "ZONE")]
        time_zone: Option<String>,
    },
    /// End the workspace's portal links, and sign everyone out of its dashboard
    EndSessions { id: String },
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let api = &session.api;
        match self {
            Self::List(rows) => session.list(&["admin", "workspaces"], &[], &rows, WORKSPACES).await,
            Self::Show { id } => session.show(&api.get(&["admin", "workspaces", &id]).await?),
            Self::Create { name, id, contact_email, metadata, plan } => {
                let mut body =
                    given(json!({"name": name, "id": id, "contact_email": contact_email, "plan": plan.patch()}));
                metadata.add_to(&mut body);
                session.show(&api.post(&["admin", "workspaces"], &body).await?)
            }
            Self::Update { id, name, contact_email, metadata } => {
                let mut body = given(json!({"name": name}));
                metadata.add_to(&mut body);
                if let Some(address) = contact_email {
                    body["contact_email"] = json!(Some(address).filter(|address| address != "none"));
                }
                session.show(&api.patch(&["admin", "workspaces", &id], &body).await?)
            }
            Self::Delete { id, consent } => {
                consent.ask(&format!("erases the workspace {id} and all its data"))?;
                api.delete(&["admin", "workspaces", &id]).await?;
                session.done(&format!("Deleted {id}."), &json!({"deleted": id}))
            }
            Self::PortalLink { id, grant, user, return_url, language, time_zone } => {
                let mut body = given(
                    json!({"user": user, "return_url": return_url, "language": language, "time_zone": time_zone}),
                );
                merge(&mut body, grant.body());
                let link = api.post(&["admin", "workspaces", &id, "portal-links"], &body).await?;
                session.done(text(&link, "url"), &link)
            }
            Self::EndSessions { id } => {
                api.delete(&["admin", "workspaces", &id, "portal-sessions"]).await?;
                session.done(&format!("Ended the links and sign-ins of {id}."), &json!({"ended": id}))
            }
        }
    }
}

#[derive(Args)]
pub struct Plan {
    /// Subscriptions: a number, or "unlimited"
    #[arg(long, value_name = "LIMIT", value_parser = limit)]
    endpoint_limit: Option<Value>,
    /// Items in all its watches
    #[arg(long, value_name = "LIMIT", value_parser = limit)]
    watch_item_limit: Option<Value>,
    /// Price watchlists
    #[arg(long, value_name = "LIMIT", value_parser = limit)]
    watchlist_limit: Option<Value>,
    /// Events read from the history in a month
    #[arg(long, value_name = "LIMIT", value_parser = limit)]
    event_read_limit: Option<Value>,
    /// Comma-separated, like webhooks:manage, or "none"
    #[arg(long, value_name = "NAMES", value_parser = entitlements)]
    entitlements: Option<Value>,
    /// A time, a distance like 30d, or "never"
    #[arg(long, value_name = "WHEN", value_parser = expiry)]
    expires: Option<Value>,
}

fn limit(text: &str) -> Result<Value, &'static str> {
    match text.trim() {
        "unlimited" => Ok(Value::Null),
        number => number.parse::<u64>().map(Value::from).or(Err("give a whole number, or \"unlimited\"")),
    }
}

fn entitlements(text: &str) -> Result<Value, &'static str> {
    Ok(text.split(',').map(str::trim).filter(|name| !["", "none"].contains(name)).collect())
}

fn expiry(text: &str) -> Result<Value, &'static str> {
    if text.trim() == "never" { Ok(Value::Null) } else { Ok(json!(text.parse::<When>()?.future())) }
}

impl Plan {
    fn patch(self) -> Value {
        let fields = [
            ("endpoint_limit", self.endpoint_limit),
            ("watch_item_limit", self.watch_item_limit),
            ("watchlist_limit", self.watchlist_limit),
            ("event_read_limit", self.event_read_limit),
            ("entitlements", self.entitlements),
            ("expires_at", self.expires),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

#[derive(Subcommand)]
pub enum PlanAction {
    /// Show a workspace's plan
    Show { workspace: String },
    /// Change some of a plan and keep the rest
    Set {
        workspace: String,
        #[command(flatten)]
        plan: Plan,
    },
}

impl PlanAction {
    pub async fn run(self, session: &Session) -> Result<()> {
        let workspace = match self {
            Self::Show { workspace } => session.api.get(&["admin", "workspaces", &workspace]).await?,
            Self::Set { workspace, plan } => {
                let plan = plan.patch();
                if plan == json!({}) {
                    return Err(Failure::usage("say what to change; --help lists the options"));
                }
                session.api.patch(&["admin", "workspaces", &workspace], &json!({"plan": plan})).await?
            }
        };
        session.show(&workspace["plan"])
    }
}

#[derive(Args)]
pub struct Usage {
    /// The UTC month whose reads to show, up to twelve back
    #[arg(long, value_name = "YYYY-MM")]
    period: Option<String>,
}

impl Usage {
    pub async fn run(self, session: &Session) -> Result<()> {
        let period = [("period", self.period.as_deref())];
        if session.has_operator_key() && session.api.acting_for.is_none() {
            return session.list(&["admin", "usage"], &period, &Rows::ALL, USAGE).await;
        }
        let usage = session.api.query(&["usage"], &period).await?;
        session.show(&usage)?;
        if session.json { Ok(()) } else { output::nested_table(SUSPENSIONS, &usage["suspensions"]) }
    }
}
