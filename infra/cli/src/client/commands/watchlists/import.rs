//! `watchlists import`.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use watchpost_domain::limits::MAX_BATCH_WATCHLISTS;
use watchpost_service::prices::NewWatchlist;
use watchpost_sheets::watchlists;

use crate::client::commands::text;
use crate::client::failure::Failure;
use crate::client::files::faults::{Faults, Tolerance};
use crate::client::files::text::unreadable;
use crate::client::output::{self, count};
use crate::client::session::Session;

#[derive(Args)]
pub struct Import {
    /// With the headings Product, and Target price, Percent or Condition; - for standard input
    file: PathBuf,
    #[command(flatten)]
    tolerance: Tolerance,
    /// Only read the file; with --json, print the watchlists that it holds
    #[arg(long)]
    dry_run: bool,
}

struct Row {
    /// Like `row 7`.
    place: String,
    watchlist: NewWatchlist,
}

#[derive(Default, Serialize)]
struct Summary {
    created: u64,
    existing: u64,
    skipped: u64,
    refused: u64,
}

impl Import {
    pub async fn run(self, session: &Session) -> Result<()> {
        let (rows, skipped) = self.read()?;
        if self.dry_run {
            let sentence = format!("Checked {}; nothing was sent.", count(rows.len() as u64, "watchlist"));
            let watchlists: Vec<_> = rows.iter().map(|row| &row.watchlist).collect();
            return session.done(&sentence, &json!({"watchlists": watchlists, "skipped": skipped}));
        }
        let mut summary = Summary { skipped, ..Summary::default() };
        let bar = output::progress("Importing {wide_bar} {pos}/{len}", Some(rows.len() as u64));
        for batch in rows.chunks(MAX_BATCH_WATCHLISTS) {
            for (row, answer) in batch.iter().zip(send(session, batch).await?) {
                if answer["error"].is_object() {
                    summary.refused += 1;
                    let why = text(&answer["error"], "detail");
                    bar.suspend(|| output::note(format!("{}: {}: {why}", self.file.display(), row.place)));
                } else if answer["duplicate"].is_null() {
                    summary.created += 1;
                } else {
                    summary.existing += 1;
                }
            }
            bar.inc(batch.len() as u64);
        }
        drop(bar);
        let sentence =
            format!("Created {}; {} existed already.", count(summary.created, "watchlist"), summary.existing);
        session.done(&sentence, &json!(summary))?;
        if summary.refused > 0 && !self.tolerance.skip_bad_rows {
            let rows = count(summary.refused, "row");
            return Err(Failure::bad_file(format!(
                "the deployment refused {rows}; correct the file and import it again"
            )));
        }
        Ok(())
    }

    /// The good rows, and how many were skipped.
    fn read(&self) -> Result<(Vec<Row>, u64)> {
        let name = self.file.display();
        let bytes = match self.file.to_str() {
            Some("-") => io::Read::bytes(io::stdin().lock()).collect(),
            _ => fs::read(&self.file),
        };
        let bytes = bytes.map_err(|error| unreadable(&self.file, &error))?;
        let import = watchlists::read(&bytes).map_err(|invalid| Failure::bad_file(format!("{name}: {invalid}")))?;
        if !import.unused.is_empty() {
            output::note(format!("{name}: not read: {}", import.unused.join(", ")));
        }
        let mut faults = Faults::new(&self.file, self.tolerance);
        let mut rows = Vec::new();
        for entry in import.entries {
            let place = format!("row {}", entry.row);
            match entry.watchlist {
                Ok(watchlist) => rows.push(Row { place, watchlist }),
                Err(invalid) => faults.add(place, invalid),
            }
        }
        Ok((rows, faults.finish("no watchlist was created")?))
    }
}

/// One answer for each row.
async fn send(session: &Session, rows: &[Row]) -> Result<Vec<Value>> {
    let watchlists: Vec<_> = rows.iter().map(|row| &row.watchlist).collect();
    let body = json!({"watchlists": watchlists, "skip_existing": true});
    session.api.post_repeatable(&["watchlists", "batch"], body.to_string()).await
}
