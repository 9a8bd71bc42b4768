//! `apply`: settings and event types from one document.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use watchpost_domain::text::quoted;
use watchpost_service::events::EventTypeInput;

use crate::client::failure::Failure;
use crate::client::files::{document, text};
use crate::client::output::count;
use crate::client::session::Session;

const PRESETS: [(&str, &str); 2] = [
    ("land-parcels", include_str!("../../../../presets/land-parcels.json")),
    ("prices", include_str!("../../../../presets/prices.json")),
];

#[derive(Args)]
pub struct Apply {
    /// A JSON file with `settings` and `event_types`, or a preset: land-parcels or prices
    #[arg(value_name = "FILE|PRESET")]
    file: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `settings` and `event_types`")]
struct Document<T> {
    settings: Option<Map<String, Value>>,
    #[serde(default = "BTreeMap::new")]
    event_types: BTreeMap<String, T>,
}

impl Apply {
    pub async fn run(self, session: &Session) -> Result<()> {
        let Document { settings, event_types } = read(&self.file)?;
        if let Some(settings) = &settings {
            session.api.patch(&["admin", "settings"], &json!(settings)).await.context("nothing was applied")?;
        }
        for (name, event_type) in &event_types {
            let stopped = || format!("stopped at the event type {name}; correct it and apply the file again");
            session.api.put(&["admin", "event-types", name], event_type).await.with_context(stopped)?;
        }
        let settings = settings.unwrap_or_default();
        let counts = [count(settings.len() as u64, "setting"), count(event_types.len() as u64, "event type")];
        let summary = json!({"settings": settings, "event_types": event_types.keys().collect::<Vec<_>>()});
        session.done(&format!("Applied {}.", counts.join(" and ")), &summary)
    }
}

fn read(path: &Path) -> Result<Document<Value>> {
    let bad = |why: &dyn std::fmt::Display| Failure::bad_file(format!("{}: {why}", path.display()));
    let json = match PRESETS.iter().find(|(name, _)| path == Path::new(name)) {
        Some((_, preset)) => (*preset).to_owned(),
        None if path != Path::new("-") && !path.exists() => {
            return Err(bad(&format!("no such file; the presets are {}", PRESETS.map(|(name, _)| name).join(" and "))));
        }
        None => text::read_small(path)?,
    };
    // Read with the API's own types first, so that a slip is found, with its line, before anything changes.
    let checked: Document<EventTypeInput> = document::parse(&json).map_err(|why| bad(&why))?;
    for (name, event_type) in &checked.event_types {
        event_type.check(name).map_err(|why| bad(&format!("the event type {}: {why}", quoted(name))))?;
    }
    if checked.settings.is_none() && checked.event_types.is_empty() {
        return Err(bad(&"it has neither `settings` nor `event_types`"));
    }
    Ok(serde_json::from_str(&json)?)
}
