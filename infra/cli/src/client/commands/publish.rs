//! `publish`: check the whole file, then send it in batches under dedupe keys that another run would repeat.

use std::io;
use std::path::{Path, PathBuf};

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
use crate::client::files::faults::Faults;
use crate::client::files::repeats::Repeats;
use crate::client::files::spool::{self, IN_FLIGHT, Row, Spool};
use crate::client::files::text::Input;
use crate::client::output::count;
use crate::client::session::Session;

#[derive(Args)]
pub struct Publish {
    /// JSON Lines with an event to a line, or GeoJSON with an event to a feature; - for standard input
    file: PathBuf,
    #[command(flatten)]
    defaults: Defaults,
    /// Events are not repeated within an import of this name [default: the file's name]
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
        if self.dry_run {
            let sentence = format!("Checked {}; nothing was sent.", count(total, "event"));
            return session.done(&sentence, &json!({"checked": total}));
        }
        let import = self.import.unwrap_or_else(|| file_name(&self.file));
        let (bar, mut repeats, mut faults) = (spool.progress(), Repeats::new(total)?, Faults::new(&self.file));
        let keyed = spool.rows()?.map(|row| with_dedupe_key(row?, &import, &mut repeats));
        let send = |batch: io::Result<Vec<Row>>| async { send(&session.api, batch?).await };
        let mut answers = stream::iter(spool::batches(keyed, MAX_BATCH_EVENTS)).map(send).buffered(IN_FLIGHT);
        let stopped = "the import stopped; run the same command again, and no event will be repeated";
        while let Some(outcomes) = answers.try_next().await.context(stopped)? {
            bar.inc(outcomes.len() as u64);
            for (line, EntryError { code, detail }) in outcomes.into_iter().flatten() {
                bar.suspend(|| faults.add(line, format!("{detail} ({code})")));
            }
        }
        bar.finish_and_clear();
        let (accepted, refused) = (total - faults.len(), faults.len());
        let sentence =
            format!("Accepted {} in the import {import}, counting any that it had already.", count(accepted, "event"));
        session.done(&sentence, &json!({"import": import, "accepted": accepted, "refused": refused}))?;
        faults.finish("the rest were published; correct the file and run the same command again")
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The key comes from what the event says and how many equal ones went before it. It does not come from its place,
/// so it survives the correction or removal of other lines.
fn with_dedupe_key(mut row: Row, import: &str, repeats: &mut Repeats) -> io::Result<Row> {
    #[derive(serde::Deserialize)]
    struct Keyed {
        dedupe_key: Option<serde::de::IgnoredAny>,
    }

    if serde_json::from_str::<Keyed>(&row.json)?.dedupe_key.is_none() {
        let content = digest(&[import.as_bytes(), &fingerprint(serde_json::from_str(&row.json)?)]);
        let key = format!("{}-{}", hex::encode(&content[..16]), repeats.count(&content)?);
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
