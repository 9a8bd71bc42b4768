//! `events`. Reads are metered, so what has been read is always shown or saved, even when the rest cannot be.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};
use watchpost_domain::json::minified;
use watchpost_service::history::FeedEvent;
use watchpost_service::history::export::{Exporter, Format};

use super::selectors::Selectors;
use crate::client::api::{Api, MAX_PAGE};
use crate::client::failure::Failure;
use crate::client::output::{self, Column, cell, count};
use crate::client::session::{Rows, Session};

const EVENTS: &[Column] = &[
    ("ID", "/id"),
    ("TYPE", "/type"),
    ("OCCURRED", "/timestamp"),
    ("DETECTED", "/detected_at"),
    ("ABOUT", "/about"),
    ("LABEL", "/label"),
];

#[derive(Subcommand)]
pub enum Action {
    /// List events. Each one is a read of the plan
    List {
        #[command(flatten)]
        rows: Rows,
        #[command(flatten)]
        selectors: Selectors,
    },
    /// Count events, up to 10,000, for one read
    Count(Selectors),
    /// Write all the matching events for a spreadsheet or a GIS tool. Each one is a read of the plan
    Export(Export),
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::List { rows, selectors } => list(session, &selectors, &rows).await,
            Self::Export(export) => export.run(session).await,
            Self::Count(selectors) => {
                let counted = session.api.post(&["events", "count"], &selectors.body()?).await?;
                let events = count(counted["count"].as_u64().unwrap_or(0), "event");
                let sentence = if counted["capped"] == true { format!("At least {events}.") } else { events + "." };
                session.done(&sentence, &counted)
            }
        }
    }
}

/// One search, page by page.
struct Search<'a> {
    api: &'a Api,
    body: Value,
    read: usize,
    has_more: bool,
}

impl<'a> Search<'a> {
    fn new(api: &'a Api, selectors: &Selectors) -> Result<Self> {
        Ok(Self { api, body: selectors.body()?, read: 0, has_more: true })
    }

    /// A page may be short or empty, so only the lack of a `next_offset` is the end.
    async fn run(&mut self, wanted: usize, mut each: impl FnMut(FeedEvent) -> Result<()>) -> Result<()> {
        let bar = output::progress("{spinner} {human_pos} events ({elapsed})", None);
        while self.has_more && self.read < wanted {
            self.body["limit"] = json!((wanted - self.read).min(MAX_PAGE));
            let page = self.api.post_for_page(&["events", "query"], &self.body).await;
            let page = page.map_err(|error| self.explain(error))?;
            self.read += page.result.len();
            self.has_more = page.next_offset.is_some();
            self.body["offset"] = json!(page.next_offset);
            bar.set_position(self.read as u64);
            bar.suspend(|| page.result.into_iter().try_for_each(&mut each))?;
        }
        Ok(())
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match self.read {
            0 => error,
            read => {
                error.context(format!("the result is incomplete, with only the newest {}", count(read as u64, "event")))
            }
        }
    }
}

async fn list(session: &Session, selectors: &Selectors, rows: &Rows) -> Result<()> {
    let mut search = Search::new(&session.api, selectors)?;
    let mut texts = Vec::new();
    let mut lines = Vec::new();
    let outcome = search.run(rows.wanted(), |event| {
        match session.json {
            // Through a `Value`, long numbers in its data would be rounded.
            true => texts.push(minified(&serde_json::to_string(&event)?)),
            false => lines.push(line_of(&event)),
        }
        Ok(())
    });
    let outcome = outcome.await;
    match search.read {
        0 if outcome.is_err() => {}
        _ if session.json => output::line(&format!("[{}]", texts.join(",")))?,
        0 => output::note("None."),
        _ => output::table(EVENTS, &lines)?,
    }
    if outcome.is_ok() && search.has_more {
        output::note(Rows::MORE);
    }
    outcome
}

fn line_of(event: &FeedEvent) -> Value {
    let subject: Value = event.subject.get().parse().unwrap_or_default();
    let lists = ["parcel_ids", "gmina_teryts", "keys"].map(|field| subject[field].as_array());
    let ids: Vec<_> = lists.into_iter().flatten().flatten().collect();
    let about = match ids[..] {
        [] => subject.get("geometry").map(|_| "a shape".to_owned()),
        [only] => Some(cell(only)),
        [first, ..] => Some(format!("{} and {} more", cell(first), ids.len() - 1)),
    };
    let FeedEvent { id, event_type, timestamp, detected_at, .. } = event;
    let label = &subject["label"];
    json!({"id": id, "type": event_type, "timestamp": timestamp, "detected_at": detected_at, "about": about, "label": label})
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Csv,
    Geojson,
}

#[derive(Args)]
pub struct Export {
    /// [default: geojson if the name of --output ends in json, and otherwise csv]
    #[arg(long, ignore_case = true)]
    format: Option<FormatName>,
    /// Write to this file instead of standard output. An incomplete export goes to FILE.incomplete
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    selectors: Selectors,
}

impl Export {
    async fn run(self, session: &Session) -> Result<()> {
        let mut search = Search::new(&session.api, &self.selectors)?;
        let Some(path) = &self.output else {
            self.write(&mut search, output::document()).await?;
            output::note(format!("Exported {}.", count(search.read as u64, "event")));
            return Ok(());
        };
        self.save(&mut search, path).await?;
        let sentence = format!("Exported {} to {}.", count(search.read as u64, "event"), path.display());
        session.done(&sentence, &json!({"events": search.read, "file": path.to_string_lossy()}))
    }

    /// The file gets its name only when it is whole, so that a cut export never replaces a good one.
    async fn save(&self, search: &mut Search<'_>, path: &Path) -> Result<()> {
        let unwritable = |why: String| Failure::bad_file(format!("{} cannot be written: {why}", path.display()));
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(unwritable("it is not a plain file".to_owned()));
        }
        // Under a name of its own until it has events, since an earlier run's incomplete export was paid for too.
        let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
        let file = File::create(&draft).map_err(|error| unwritable(error.to_string()))?;
        let rename = |name: &Path| {
            let stranded = || format!("the events are in {}, which cannot be renamed", draft.display());
            fs::rename(&draft, name).with_context(stranded)
        };
        match self.write(search, BufWriter::new(file)).await {
            Ok(()) => rename(path),
            Err(error) if search.read == 0 => {
                fs::remove_file(&draft)?;
                Err(error)
            }
            Err(error) => {
                let incomplete = path.with_added_extension("incomplete");
                rename(&incomplete)?;
                Err(error.context(format!("what was read is in {}", incomplete.display())))
            }
        }
    }

    async fn write(&self, search: &mut Search<'_>, out: impl Write) -> Result<()> {
        let mut exporter = Exporter::new(self.format(), out)?;
        let outcome = search.run(usize::MAX, |event| Ok(exporter.add(&event)?)).await;
        let finished = exporter.finish();
        outcome?;
        Ok(finished.map(drop)?)
    }

    fn format(&self) -> Format {
        let ends_in_json = |path: &PathBuf| path.to_string_lossy().to_lowercase().ends_with("json");
        match self.format {
            Some(FormatName::Geojson) => Format::GeoJson,
            None if self.output.as_ref().is_some_and(ends_in_json) => Format::GeoJson,
            Some(FormatName::Csv) | None => Format::Csv,
        }
    }
}
