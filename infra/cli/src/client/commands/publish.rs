//! `publish`: check the whole file, then send it in batches under dedupe keys that another run would repeat.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use watchpost_domain::ids::digest;
use watchpost_domain::json::fingerprint;
use watchpost_domain::limits::MAX_BATCH_EVENTS;
use watchpost_service::events::{BatchEntry, EntryError};

use crate::client::api::{Api, Patience};
use crate::client::failure::Failure;
use crate::client::files::events::{self, Defaults};
use crate::client::files::faults::{Faults, Line, Tolerance};
use crate::client::files::spool::{self, IN_FLIGHT, Row, Spool};
use crate::client::files::text::Input;
use crate::client::output::{self, count};
use crate::client::session::Session;

#[derive(Args)]
pub struct Publish {
    /// JSON Lines with an event to a line, or GeoJSON with an event to a feature; - for standard input
    file: PathBuf,
    #[command(flatten)]
    defaults: Defaults,
    /// Events are not repeated within an import of this name [default: a digest of the file's events]
    #[arg(long, value_name = "NAME")]
    import: Option<String>,
    /// Check the file and send nothing
    #[arg(long)]
    dry_run: bool,
}

impl Publish {
    pub async fn run(self, session: &Session) -> Result<()> {
        let mut spool = Spool::new()?;
        events::read(&self.file, Input::open(&self.file, None)?, &self.defaults, &mut spool)?;
        let total = spool.len();
        if total == 0 {
            output::note(format!("warning: {} has no events", self.file.display()));
        }
        let import = self.import.map_or_else(|| content_name(&mut spool), Ok)?;
        if self.dry_run {
            let sentence = format!("Checked {} for the import {import}; nothing was sent.", count(total, "event"));
            return session.done(&sentence, &json!({"import": import, "checked": total}));
        }
        let (bar, mut repeats, mut faults) =
            (spool.progress(), Repeats::new(), Faults::new(&self.file, Tolerance::default()));
        let keyed = spool.rows()?.map(|row| with_dedupe_key(row?, &import, &mut repeats));
        let send = |batch: io::Result<Vec<Row>>| async { send(&session.api, batch?).await };
        let mut answers = stream::iter(spool::batches(keyed, MAX_BATCH_EVENTS)).map(send).buffered(IN_FLIGHT);
        let stopped = "the import stopped; run the same command again, and no event will be repeated";
        while let Some(outcomes) = answers.try_next().await.context(stopped)? {
            bar.inc(outcomes.len() as u64);
            for (line, EntryError { code, detail }) in outcomes.into_iter().flatten() {
                bar.suspend(|| faults.add(Line(line), format!("{detail} ({code})")));
            }
        }
        bar.finish_and_clear();
        let (accepted, refused) = (total - faults.len(), faults.len());
        let sentence =
            format!("Accepted {} in the import {import}, counting any that it had already.", count(accepted, "event"));
        session.done(&sentence, &json!({"import": import, "accepted": accepted, "refused": refused}))?;
        faults
            .finish(&format!("the rest were published; correct the file and run it again with --import {import}"))
            .map(drop)
    }
}

/// How often each event has been seen, by the start of its digest.
type Repeats = HashMap<[u8; 12], u32>;

/// Not the file's name: tomorrow's file may have that too, and an event in it that equals one of today's is news.
fn content_name(spool: &mut Spool) -> Result<String> {
    let mut name = [0; 32];
    for row in spool.rows()? {
        name = digest(&[&name, &fingerprint(serde_json::from_str(&row?.json)?)]);
    }
    Ok(hex::encode(&name[..8]))
}

/// The key comes from what the event says and how many equal ones went before it. It does not come from its place,
/// so within an import it survives the correction or removal of other lines.
fn with_dedupe_key(mut row: Row, import: &str, repeats: &mut Repeats) -> io::Result<Row> {
    #[derive(serde::Deserialize)]
    struct Keyed {
        dedupe_key: Option<serde::de::IgnoredAny>,
    }

    if serde_json::from_str::<Keyed>(&row.json)?.dedupe_key.is_none() {
        let content = digest(&[import.as_bytes(), &fingerprint(serde_json::from_str(&row.json)?)]);
        let seen = repeats.entry(std::array::from_fn(|position| content[position])).or_default();
        *seen += 1;
        let key = format!("{}-{seen}", hex::encode(&content[..16]));
        row.json.insert_str(1, &format!(r#""dedupe_key":"{key}","#));
    }
    Ok(row)
}

/// For each row, nothing or its line and why it was refused.
async fn send(api: &Api, mut rows: Vec<Row>) -> Result<Vec<Option<(u64, EntryError)>>> {
    let (mut outcomes, mut patience) = (Vec::new(), Patience::LONG);
    loop {
        let entries: Vec<BatchEntry> =
            api.post_repeatable(&["admin", "events", "batch"], spool::body("events", &rows)).await?;
        ensure!(entries.len() == rows.len(), "the answer has {} entries for {} events", entries.len(), rows.len());
        for (row, entry) in std::mem::take(&mut rows).into_iter().zip(entries) {
            match entry.error {
                Some(error) if error.code == "unavailable" => rows.push(row),
                error => outcomes.push(error.map(|error| (row.line, error))),
            }
        }
        let Some(first) = rows.first() else { return Ok(outcomes) };
        if !patience.wait(None).await {
            return Err(Failure::Unavailable(format!("the deployment could not store line {}", first.line)).into());
        }
    }
}
