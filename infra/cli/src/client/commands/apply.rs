//! `apply`: settings and event types from one document.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use watchpost_domain::text::quoted;
use watchpost_openapi as openapi;
use watchpost_service::events::EventTypeInput;

use crate::client::failure::Failure;
use crate::client::files::{document, text};
use crate::client::output::{self, Column, count};
use crate::client::session::Session;

const PRESETS: [(&str, &str); 2] = [
    ("land-parcels", include_str!("../../../../presets/land-parcels.json")),
    ("prices", include_str!("../../../../presets/prices.json")),
];
const PLANNED: &[Column] =
    &[("TYPE", "/name"), ("AUDIENCE", "/audience"), ("SCHEMA", "/has_schema"), ("EXAMPLES", "/examples")];
const FOR_OPENAPI: &str = "For an OpenAPI document";
const MAX_LINES_SHOWN: usize = 20;

#[derive(Args)]
pub struct Apply {
    /// A JSON file with `settings` and `event_types`, an OpenAPI document with `webhooks` in YAML or JSON, or a preset:
    /// land-parcels or prices
    #[arg(value_name = "FILE|PRESET")]
    file: PathBuf,
    /// Check the file and show its types, but change nothing. With --json, print it as `settings` and `event_types`
    #[arg(long)]
    dry_run: bool,
    /// Take each body as an event's data, even if it has a `type` and a `data` of its own
    #[arg(long, help_heading = FOR_OPENAPI)]
    whole_body: bool,
    /// Leave out the examples that do not satisfy their schema
    #[arg(long, help_heading = FOR_OPENAPI)]
    skip_bad_examples: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `settings` and `event_types`")]
struct Document {
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<Map<String, Value>>,
    #[serde(default)]
    event_types: BTreeMap<String, EventTypeInput>,
}

impl Apply {
    pub async fn run(self, session: &Session) -> Result<()> {
        let document = self.read()?;
        if self.dry_run {
            return show(&document, session);
        }
        let Document { settings, event_types } = document;
        if let Some(settings) = &settings {
            session.api.patch(&["admin", "settings"], &json!(settings)).await.context("nothing was applied")?;
        }
        let bar = output::progress("Applying {wide_bar} {pos}/{len}", Some(event_types.len() as u64));
        for (name, event_type) in bar.wrap_iter(event_types.iter()) {
            let stopped = || format!("stopped at the event type {name}; correct it and apply the file again");
            session.api.put(&["admin", "event-types", name], event_type).await.with_context(stopped)?;
        }
        let settings = settings.unwrap_or_default();
        let counts = [count(settings.len() as u64, "setting"), count(event_types.len() as u64, "event type")];
        let summary = json!({"settings": settings, "event_types": event_types.keys().collect::<Vec<_>>()});
        session.done(&format!("Applied {}.", counts.join(" and ")), &summary)
    }

    /// All that it gives has been checked, so that a slip is found before anything changes.
    fn read(&self) -> Result<Document> {
        let path = &self.file;
        let bad = |why: String| Failure::bad_file(format!("{}: {why}", path.display()));
        let text = match PRESETS.iter().find(|(name, _)| path == Path::new(name)) {
            Some((_, preset)) => (*preset).to_owned(),
            None if path != Path::new("-") && !path.exists() => {
                return Err(bad(format!(
                    "no such file; the presets are {}",
                    PRESETS.map(|(name, _)| name).join(" and ")
                )));
            }
            None => text::read_small(path)?,
        };
        if text.trim().is_empty() {
            return Err(bad("it is empty".to_owned()));
        }
        let Self { whole_body, skip_bad_examples, .. } = *self;
        let options = openapi::Options { whole_body, skip_bad_examples, takes_built_in_names: false };
        let document = match as_openapi(path, &text).map_err(bad)? {
            Some(document) => read_webhooks(&document, &options),
            None => read_our_own(&text),
        };
        document.map_err(bad)
    }
}

fn as_openapi(path: &Path, text: &str) -> Result<Option<openapi::Document>, String> {
    let extension = path.extension().and_then(OsStr::to_str).map(str::to_lowercase);
    let is_json = match extension.as_deref() {
        Some("json") => true,
        Some("yaml" | "yml") => false,
        _ => text.trim_start().starts_with(['{', '[', '/']),
    };
    if is_json {
        // What is wrong with bad JSON is explained when it is read as our own.
        return Ok(serde_json::from_str(text).ok().filter(openapi::Document::is_openapi));
    }
    match openapi::Document::of_yaml(text)? {
        document if document.is_openapi() => Ok(Some(document)),
        _ if text.trim_start().starts_with('{') => Ok(None),
        _ => Err("it is neither JSON nor an OpenAPI document; write `settings` and `event_types` in JSON".to_owned()),
    }
}

fn read_our_own(json: &str) -> Result<Document, String> {
    let document: Document = document::parse(json)?;
    for (name, event_type) in &document.event_types {
        event_type.check(name).map_err(|why| format!("the event type {}: {why}", quoted(name)))?;
    }
    if document.settings.is_none() && document.event_types.is_empty() {
        return Err("it has neither `settings` nor `event_types`".to_owned());
    }
    Ok(document)
}

fn read_webhooks(document: &openapi::Document, options: &openapi::Options) -> Result<Document, String> {
    let openapi::Webhooks { event_types, notes, faults, .. } = openapi::read(document, options)?;
    match &faults[..] {
        [] => notes.iter().for_each(|note| output::note(format!("note: {note}"))),
        [only] => return Err(only.clone()),
        _ => {
            faults.iter().take(MAX_LINES_SHOWN).for_each(output::note);
            return Err(format!("it has {} faults, so nothing was applied", faults.len()));
        }
    }
    Ok(Document { settings: None, event_types })
}

fn show(document: &Document, session: &Session) -> Result<()> {
    if session.json {
        return output::json_text(&serde_json::to_string(document)?);
    }
    let row = |(name, event_type): (&String, &EventTypeInput)| {
        let EventTypeInput { audience, schema, examples, .. } = event_type;
        let examples = examples.as_ref().map_or(0, Vec::len);
        json!({"name": name, "audience": audience, "has_schema": schema.is_some(), "examples": examples})
    };
    output::table(PLANNED, &Vec::from_iter(document.event_types.iter().map(row)))?;
    output::note("Nothing was applied.");
    Ok(())
}
