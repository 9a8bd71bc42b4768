//! `settings`.

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};
use watchpost_domain::json::merge;

use crate::client::session::Session;

#[derive(Subcommand)]
pub enum Action {
    /// Show every setting
    Show,
    /// Change some settings and keep the rest
    Set {
        /// Like header_brand=Acme, retention.history_days=null or coverage=[14,49,24.2,55]
        #[arg(required = true, value_name = "NAME=VALUE", value_parser = assignment)]
        assignments: Vec<Value>,
    },
}

/// `a.b=1` is `{"a": {"b": 1}}`. A value that is not JSON is text.
fn assignment(text: &str) -> Result<Value, &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let value = value.parse().unwrap_or_else(|_| json!(value.trim()));
    Ok(name.trim().rsplit('.').fold(value, |value, name| json!({name: value})))
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let path = ["admin", "settings"];
        session.show(&match self {
            Self::Show => session.api.get(&path).await?,
            Self::Set { assignments } => {
                let mut patch = json!({});
                assignments.into_iter().for_each(|assignment| merge(&mut patch, assignment));
                session.api.patch(&path, &patch).await?
            }
        })
    }
}
