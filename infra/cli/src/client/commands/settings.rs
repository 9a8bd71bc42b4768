//! `settings`.

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};
use watchpost_domain::json::merge;
use watchpost_domain::portal::Logo;
use watchpost_domain::text::abridged;

use crate::client::session::Session;

#[derive(Subcommand)]
pub enum Action {
    /// Show every setting
    Show,
    /// Change some settings and keep the rest
    Set {
        /// Like header_brand=Acme, retention.history_days=null or coverage=[14,49,24.2,55]
        #[arg(required_unless_present = "logo", value_name = "NAME=VALUE", value_parser = assignment)]
        assignments: Vec<Value>,
        /// An image to store as portal.logo
        #[arg(long, value_name = "FILE", value_parser = logo)]
        logo: Option<Value>,
    },
}

/// `a.b=1` is `{"a": {"b": 1}}`. A value that is not JSON is text.
fn assignment(text: &str) -> Result<Value, &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let value = value.parse().unwrap_or_else(|_| json!(value.trim()));
    Ok(name.trim().rsplit('.').fold(value, |value, name| json!({name: value})))
}

fn logo(path: &str) -> Result<Value> {
    Ok(json!({"portal": {"logo": Logo::of_image(std::fs::read(path)?)?.data_url()}}))
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let path = ["admin", "settings"];
        let mut settings = match self {
            Self::Show => session.api.get(&path).await?,
            Self::Set { assignments, logo } => {
                let mut patch = json!({});
                assignments.into_iter().chain(logo).for_each(|assignment| merge(&mut patch, assignment));
                session.api.patch(&path, &patch).await?
            }
        };
        if let (false, Value::String(logo)) = (session.json, &mut settings["portal"]["logo"]) {
            *logo = abridged(logo, 40);
        }
        session.show(&settings)
    }
}
