//! `watches`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::controls::{Controls, SecretFile};
use super::{endpoints, given};
use crate::client::failure::Failure;
use crate::client::files::layer;
use crate::client::ids;
use crate::client::output::{self, Column};
use crate::client::session::{Consent, Rows, Session};

const WATCHES: &[Column] = &[
    ("ID", "/id"),
    ("NAME", "/name"),
    ("STATUS", "/status"),
    ("CREATED", "/created_at"),
    ("WEBHOOK", "/webhook/id"),
    ("URL", "/webhook/url"),
];
const ITEMS: &[Column] = &[
    ("ITEM", "/id"),
    ("LABEL", "/label"),
    ("PARCEL", "/parcel_id"),
    ("GMINA", "/gmina_teryt"),
    ("KEY", "/key"),
    ("POLYGON WITHIN", "/bbox"),
    ("ONLY TYPES", "/types"),
    ("UNREACHED BY", "/unreached_types"),
    ("PROBLEM", "/problem"),
];

/// What each `problem` of an item means, and its remedy.
const PROBLEMS: [(&str, &str); 2] = [
    ("unknown_place", "no such parcel or municipality is on the operator's map; check the id, which may have changed"),
    ("unreachable", "no event of its types can match it; watch the place in another way, or ask the operator"),
];

#[derive(Subcommand)]
pub enum Action {
    /// List the watches
    List(Rows),
    /// Show a watch and its items
    Show { id: String },
    /// Watch parcels, municipalities, areas or keys
    Create {
        /// What to call the watch
        #[arg(long, value_name = "TEXT")]
        name: Option<String>,
        #[command(flatten)]
        items: Items,
    },
    /// Give a watch another name
    Rename { id: String, name: String },
    /// Add items to a watch
    Add {
        id: String,
        #[command(flatten)]
        items: Items,
    },
    /// Remove items from a watch
    Remove {
        id: String,
        #[arg(required = true, value_name = "ITEM_ID")]
        items: Vec<String>,
    },
    /// Give a watch its webhook, with a new secret. An earlier one's queue is cancelled
    Webhook {
        id: String,
        url: String,
        #[command(flatten)]
        controls: Controls,
        #[command(flatten)]
        secret: SecretFile,
        #[command(flatten)]
        consent: Consent,
    },
    /// Say why an event did or did not come to a watch's webhook
    Explain {
        id: String,
        #[arg(value_parser = ids::event)]
        event_id: String,
    },
    /// Delete a watch and cancel what is queued
    Delete {
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Args)]
pub struct Items {
    /// A parcel id, like 146510_8.0502.1/3; repeatable, as are the next three
    #[arg(long, value_name = "ID")]
    parcel: Vec<String>,
    /// A municipality's TERYT code
    #[arg(long, value_name = "CODE")]
    gmina: Vec<String>,
    /// A GeoJSON file in WGS 84
    #[arg(long, value_name = "FILE")]
    polygon: Vec<PathBuf>,
    /// Any text that events list in `subject.keys`
    #[arg(long)]
    key: Vec<String>,
    /// Comma-separated feed types; all of them if left out
    #[arg(long, value_delimiter = ',')]
    types: Option<Vec<String>>,
    /// What to call these items. A delivery repeats it in `matched`
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
}

impl Items {
    fn read(&self) -> Result<Vec<Value>> {
        let item =
            |selector: &str, value: Value| given(json!({selector: value, "types": self.types, "label": self.label}));
        let mut items = Vec::new();
        for (selector, values) in [("parcel_id", &self.parcel), ("gmina_teryt", &self.gmina), ("key", &self.key)] {
            items.extend(values.iter().map(|value| item(selector, json!(value))));
        }
        for path in &self.polygon {
            items.push(item("polygon", layer::read_area(path, "no watch was changed")?));
        }
        if items.is_empty() {
            return Err(Failure::usage("give at least one --parcel, --gmina, --polygon or --key"));
        }
        Ok(items)
    }
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let api = &session.api;
        let watch = match self {
            Self::List(rows) => return session.list(&["watches"], &[], &rows, WATCHES).await,
            Self::Webhook { id, url, controls, secret, consent } => {
                let mut body = given(json!({"url": url, "secret": secret.read()?}));
                controls.add_to(&mut body)?;
                if api.get(&["watches", &id]).await?["webhook"].is_object() {
                    consent.ask(&format!("replaces the webhook of {id} and cancels its queued deliveries"))?;
                }
                return session.show(&api.put(&["watches", &id, "webhook"], &body).await?);
            }
            Self::Delete { id, consent } => {
                consent.ask(&format!("deletes {id} and cancels its queued deliveries"))?;
                api.delete(&["watches", &id]).await?;
                return session.done(&format!("Deleted {id}."), &json!({"deleted": id}));
            }
            Self::Explain { id, event_id } => {
                let watch = api.get(&["watches", &id]).await?;
                let Some(webhook) = watch["webhook"]["id"].as_str() else {
                    bail!("{id} has no webhook, so it gets no event; give it one with `watchpost watches webhook`");
                };
                return session.show(&endpoints::explain(api, webhook, &event_id).await?);
            }
            Self::Show { id } => api.get(&["watches", &id]).await?,
            Self::Create { name, items } => {
                api.post(&["watches"], &given(json!({"name": name, "items": items.read()?}))).await?
            }
            Self::Rename { id, name } => api.patch(&["watches", &id], &json!({"name": name})).await?,
            Self::Add { id, items } => api.patch(&["watches", &id], &json!({"add_items": items.read()?})).await?,
            Self::Remove { id, items } => api.patch(&["watches", &id], &json!({"remove_items": items})).await?,
        };
        session.show(&watch)?;
        if !session.json {
            output::nested_table(ITEMS, &watch["items"])?;
        }
        warn_of_problems(&watch);
        Ok(())
    }
}

fn warn_of_problems(watch: &Value) {
    for (problem, meaning) in PROBLEMS {
        let items = watch["items"].as_array().into_iter().flatten().filter(|item| item["problem"] == problem).count();
        if items > 0 {
            output::note(format!("warning: {problem} in {}: {meaning}", output::count(items as u64, "item")));
        }
    }
}
