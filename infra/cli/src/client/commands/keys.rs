//! `keys` and `audit`.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::given;
use crate::client::failure::Failure;
use crate::client::output::Column;
use crate::client::session::{Rows, Session};
use crate::client::when::When;

const KEYS: &[Column] = &[
    ("ID", "/id"),
    ("NAME", "/name"),
    ("MODE", "/mode"),
    ("ACTOR", "/actor"),
    ("CREATED", "/created_at"),
    ("EXPIRES", "/expires_at"),
    ("SCOPES", "/scopes"),
];
const AUDIT: &[Column] = &[
    ("WHEN", "/created_at"),
    ("ACTION", "/action"),
    ("TARGET", "/target_id"),
    ("WORKSPACE", "/workspace_id"),
    ("ACTOR", "/actor"),
    ("KEY", "/key_name"),
];

#[derive(Subcommand)]
pub enum Action {
    /// List keys, without the keys themselves
    List {
        #[command(flatten)]
        owner: Owner,
        #[command(flatten)]
        rows: Rows,
    },
    /// Make a key, which is shown once
    Create {
        #[command(flatten)]
        owner: Owner,
        #[command(flatten)]
        grant: Grant,
        /// For people, such as who holds it
        #[arg(long)]
        name: Option<String>,
        /// When it stops working: a time, or a distance like 90d
        #[arg(long, value_name = "WHEN")]
        expires: Option<When>,
    },
    /// Stop a key from working, within 30 s
    Revoke {
        /// Its id, key_…
        id: String,
        #[command(flatten)]
        owner: Owner,
    },
}

/// Never implied, so that nobody hands a customer an operator's key by leaving an option out.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Owner {
    /// This workspace's keys
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
    /// The operator's keys
    #[arg(long)]
    operator: bool,
}

impl Owner {
    fn path(&self) -> Vec<&str> {
        match &self.workspace {
            Some(id) => vec!["admin", "workspaces", id, "keys"],
            None => vec!["admin", "keys"],
        }
    }
}

#[derive(Args)]
pub struct Grant {
    /// Test mode instead of live
    #[arg(long)]
    test: bool,
    /// Comma-separated, like webhooks:read; for a workspace, all of them if left out
    #[arg(long, value_delimiter = ',')]
    scopes: Option<Vec<String>>,
}

impl Grant {
    pub fn body(&self) -> Value {
        let scopes: Option<Value> = self.scopes.as_ref().map(|all| all.iter().map(|scope| scope.trim()).collect());
        given(json!({"mode": if self.test { "test" } else { "live" }, "scopes": scopes}))
    }
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::List { owner, rows } => session.list(&owner.path(), &[], &rows, KEYS).await,
            Self::Create { owner, grant, name, expires } => {
                if owner.operator && (grant.test || grant.scopes.is_none()) {
                    return Err(Failure::usage(
                        "an operator's key takes --scopes admin, publish or read, and no --test",
                    ));
                }
                let mut body = if owner.operator { json!({"scopes": grant.body()["scopes"]}) } else { grant.body() };
                body["name"] = json!(name);
                body["expires_at"] = json!(expires.map(When::future));
                session.show(&session.api.post(&owner.path(), &given(body)).await?)
            }
            Self::Revoke { id, owner } => {
                session.api.delete(&[owner.path(), vec![&id]].concat()).await?;
                session.done(&format!("Revoked {id}."), &json!({"revoked": id}))
            }
        }
    }
}

#[derive(Args)]
pub struct Audit {
    /// Only what was done to or for this workspace
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
    #[command(flatten)]
    rows: Rows,
}

impl Audit {
    pub async fn run(self, session: &Session) -> Result<()> {
        session.list(&["admin", "audit"], &[("workspace_id", self.workspace.as_deref())], &self.rows, AUDIT).await
    }
}
