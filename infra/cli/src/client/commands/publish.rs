//! `publish`: check the whole file, then send it in batches under dedupe keys that another run would repeat.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::json;
use watchpost_domain::limits::MAX_BATCH_EVENTS;
use watchpost_service::batch::{BatchEntry, EntryError};

use super::INCOMPLETE_SUBJECT_HINT;
use crate::client::api::{Api, Patience};
use crate::client::failure::Failure;
use crate::client::files::dedupe::MadeKeys;
use crate::client::files::events::{self, Checked, Options};
use crate::client::files::faults::Faults;
use crate::client::files::spool::{self, IN_FLIGHT, Row};
use crate::client::output::{self, count};
use crate::client::session::Session;

#[derive(Args)]
pub struct Publish {
    /// JSON Lines with an event to a line, or GeoJSON with an event to a feature; - for standard input
    file: PathBuf,
    #[command(flatten)]
    options: Options,
    /// Events are not repeated within an import of this name [default: a digest of the file's events]
    #[arg(long, value_name = "NAME")]
    import: Option<String>,
    /// Check the file and send nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    import: &'a str,
    /// Those that the deployment had already, too.
    accepted: u64,
    new: u64,
    /// By the deployment.
    refused: u64,
    /// Before anything was sent.
    skipped: u64,
}

impl Publish {
    pub async fn run(self, session: &Session) -> Result<()> {
        let Checked { mut events, name, repeats, skipped } = events::read(&self.file, &self.options)?;
        if events.len() == 0 {
            output::note(format!("warning: {} has no events", self.file.display()));
        }
        let import = self.import.unwrap_or(name);
        if self.dry_run {
            let checked = events.len() + repeats;
            let sentence = format!("Checked {} for the import {import}; nothing was sent.", count(checked, "event"));
            let summary = json!({"import": import, "checked": checked, "skipped": skipped});
            return session.done(&(sentence + &about_skipped(skipped)), &summary);
        }
        let bar = events.progress();
        let mut faults = Faults::new(&self.file, self.options.tolerance);
        let mut summary = Summary { import: &import, accepted: repeats, new: 0, refused: 0, skipped };
        let mut keys = MadeKeys::new(&import);
        let keyed = events.rows()?.map(|row| keys.add_to(row?));
        let send = |batch: io::Result<Vec<Row>>| async { send(&session.api, batch?).await };
        let mut answers = stream::iter(spool::batches(keyed, MAX_BATCH_EVENTS)).map(send).buffered(IN_FLIGHT);
        let mut has_incomplete_subjects = false;
        let stopped = "the import stopped; run the same command again, and no event will be repeated";
        while let Some(outcomes) = answers.try_next().await.context(stopped)? {
            bar.inc(outcomes.len() as u64);
            for outcome in outcomes {
                match outcome {
                    Outcome::New => {
                        summary.accepted += 1;
                        summary.new += 1;
                    }
                    Outcome::Known => summary.accepted += 1,
                    Outcome::Refused { place, error: EntryError { code, detail } } => {
                        has_incomplete_subjects |= code == "subject_incomplete";
                        bar.suspend(|| faults.add(place, format!("{detail} ({code})")));
                    }
                }
            }
        }
        bar.finish_and_clear();
        if has_incomplete_subjects {
            output::note(INCOMPLETE_SUBJECT_HINT);
        }
        summary.refused = faults.len();
        summary.report(session, faults)
    }
}

impl Summary<'_> {
    fn report(&self, session: &Session, faults: Faults) -> Result<()> {
        let Self { import, accepted, new, refused, skipped } = *self;
        let events = count(accepted, "event");
        let sentence =
            format!("Accepted {events} in the import {import}: {new} new, {} known already.", accepted - new);
        let resume = format!("correct the file and run it again with --import {import}");
        session.done(&(sentence + &about_skipped(skipped + refused)), &json!(self))?;
        if accepted == 0 && refused > 0 {
            return Err(Failure::bad_file("the deployment refused every row; nothing was published"));
        }
        if skipped + faults.finish(&format!("the rest were published; {resume}"))? > 0 {
            // A corrected file is a new import, in which every event without a key of its own would be new.
            output::note(format!("To add the skipped rows and repeat no other, {resume}"));
        }
        Ok(())
    }
}

fn about_skipped(rows: u64) -> String {
    if rows == 0 { String::new() } else { format!(" Skipped {}.", count(rows, "bad row")) }
}

enum Outcome {
    New,
    /// The deployment had it before this run.
    Known,
    Refused {
        place: String,
        error: EntryError,
    },
}

/// An idempotency key would tell a retry what was new too, but costs every batch a digest and two more commits.
async fn send(api: &Api, mut rows: Vec<Row>) -> Result<Vec<Outcome>> {
    let first_sent = Instant::now();
    let mut tries = 0;
    let mut patience = Patience::LONG;
    let mut outcomes = Vec::new();
    loop {
        let body = spool::body("events", &rows);
        let entries: Vec<BatchEntry> = api.post_counting_tries(&["admin", "events", "batch"], body, &mut tries).await?;
        ensure!(entries.len() == rows.len(), "the answer has {} entries for {} events", entries.len(), rows.len());
        let is_from_an_earlier_try = |age_ms| tries > 1 && Duration::from_millis(age_ms) <= first_sent.elapsed();
        for (row, entry) in std::mem::take(&mut rows).into_iter().zip(entries) {
            match (entry.error, entry.duplicate) {
                (Some(error), _) if error.code == "unavailable" => rows.push(row),
                (Some(error), _) => outcomes.push(Outcome::Refused { place: row.place, error }),
                (None, Some(earlier)) if !is_from_an_earlier_try(earlier.age_ms) => outcomes.push(Outcome::Known),
                (None, _) => outcomes.push(Outcome::New),
            }
        }
        let Some(first) = rows.first() else { return Ok(outcomes) };
        if !patience.wait(None).await {
            return Err(Failure::Unavailable(format!("the deployment could not store {}", first.place)).into());
        }
    }
}
