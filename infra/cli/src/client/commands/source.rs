//! `source`. A load checks the whole file, sends it to a version named after its prices, and activates that if complete.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use watchpost_domain::limits::MAX_OBSERVATIONS;

use super::jobs::Waiting;
use super::versions::{Activation, changes, name};
use crate::client::api::{Api, MAX_PAGE};
use crate::client::failure::Failure;
use crate::client::files::faults::Tolerance;
use crate::client::files::prices::{self, Layout, PriceList};
use crate::client::files::spool::{self, IN_FLIGHT, Row, Spool};
use crate::client::output::{Column, count};
use crate::client::session::{Rows, Session};
use crate::client::when::now;

const SOURCES: &[Column] = &[
    ("ID", "/id"),
    ("HOLDS", "/holds"),
    ("STATUS", "/status"),
    ("COUNT", "/count"),
    ("ACTIVATED", "/activated_at"),
    ("EXPIRES", "/expires_at"),
    ("VERSION", "/current_version"),
];

#[derive(Subcommand)]
pub enum Action {
    /// List the sources of prices and of layers, and whether each is current
    List,
    /// Replace a source's offers with those in a file
    Load(Box<Load>),
}

#[derive(Args)]
pub struct Load {
    /// CSV, xlsx, JSON Lines or a Google Merchant feed; - for standard input
    file: PathBuf,
    /// The source that it replaces
    #[arg(long, value_name = "ID", value_parser = name)]
    source: String,
    /// Also publish the products whose best offer changed, as events of this feed type
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    #[command(flatten)]
    activation: Activation,
    /// Begin the version's name with this. A new label makes a new version of unchanged prices
    #[arg(long, value_parser = name)]
    label: Option<String>,
    /// Check the file and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    waiting: Waiting,
    #[command(flatten)]
    layout: Layout,
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::List => session.list(&["admin", "sources"], &[], &Rows::ALL, SOURCES).await,
            Self::Load(load) => load.run(session).await,
        }
    }
}

impl Load {
    async fn run(self, session: &Session) -> Result<()> {
        self.activation.check()?;
        let PriceList { mut spool, digest, products, columns, sheet, skipped } =
            prices::read(&self.file, &self.layout, self.tolerance)?;
        // Other prices make another name, so they can never be mixed into a version that was left half loaded.
        let digest = hex::encode(&digest[..12]);
        let name = self.label.as_ref().map_or(digest.clone(), |label| format!("{label}-{digest}"));
        let mut version = name.clone();
        let source = &self.source;
        let offers = spool.len();
        let mut contents = count(products, "product");
        if offers > products {
            contents = format!("{offers} offers of {contents}");
        }
        if skipped > 0 {
            contents += &format!(" ({} skipped)", count(skipped, "bad row"));
        }
        let mut summary = json!({
            "source": source,
            "version": version,
            "products": products,
            "offers": offers,
            "skipped": skipped,
            "sheet": sheet,
            "columns": columns,
        });
        if self.dry_run {
            return session.done(&format!("Checked {contents} for the version {version}; nothing was sent."), &summary);
        }
        if let Some(current) = current_version(&session.api, source).await?.filter(|it| is_return_of(it, &version)) {
            version = current;
        }
        let mut activation = self.load_and_activate(&session.api, &version, &mut spool).await;
        // These prices were current once, and have been replaced or have expired. A version never comes back.
        if activation.as_ref().is_err_and(|error| Failure::code_of(error) == Some("stale_version")) {
            version = format!("{name}-{}", now().micros());
            activation = self.load_and_activate(&session.api, &version, &mut spool).await;
        }
        let (queued, is_new) = activation?;
        let job = if is_new { self.waiting.job(session, &queued).await? } else { Value::Null };
        let outcome = match (job["status"].as_str(), job["queued"].as_u64()) {
            (Some("done"), Some(fired)) => match job["skipped"].as_u64().unwrap_or(0) {
                0 => format!("{} fired", count(fired, "watchlist")),
                waiting => format!("{} fired, and {waiting} had nobody to alert", count(fired, "watchlist")),
            },
            (Some(_), _) => format!("{} is checking the watchlists", super::text(&job, "id")),
            (None, _) => "it was current already, so only its expiry moved".to_owned(),
        };
        let has_changes = self.event_type.is_some() && job["status"] == "done";
        let changes = if has_changes { format!(" Products: {}", changes(&job)) } else { String::new() };
        summary["version"] = json!(version);
        summary["new"] = json!(is_new);
        summary["job"] = job;
        let sentence = format!("The version {version} of {source} is current, with {contents}; {outcome}.{changes}");
        session.done(&sentence, &summary)
    }

    /// Returns the queued job, and whether the version was not current before.
    async fn load_and_activate(&self, api: &Api, version: &str, spool: &mut Spool) -> Result<(Value, bool)> {
        let bar = spool.progress();
        let observations = ["admin", "sources", &self.source, "versions", version, "observations"];
        let send = |batch: io::Result<Vec<Row>>| async {
            let batch = batch?;
            api.post_repeatable::<Value>(&observations, spool::body("observations", &batch)).await?;
            bar.inc(batch.len() as u64);
            anyhow::Ok(())
        };
        let batches = stream::iter(spool::batches(spool.rows()?, MAX_OBSERVATIONS));
        let is_new = match batches.map(send).buffer_unordered(IN_FLIGHT).try_collect::<()>().await {
            Ok(()) => true,
            Err(error) if Failure::code_of(&error) == Some("version_active") => false,
            Err(error) => return Err(error.context("the load stopped and the current prices stand; run it again")),
        };
        Ok((self.activation.run(api, &self.source, version, spool.len(), self.event_type.as_deref()).await?, is_new))
    }
}

async fn current_version(api: &Api, source: &str) -> Result<Option<String>> {
    let mut offset = None;
    loop {
        let page = api.page::<Value>(&["admin", "sources"], &[], MAX_PAGE, offset.as_deref()).await?;
        let found = page.result.iter().find(|listed| listed["id"] == source);
        if found.is_some() || page.next_offset.is_none() {
            return Ok(found.and_then(|listed| listed["current_version"].as_str()).map(str::to_owned));
        }
        offset = page.next_offset;
    }
}

/// Whether `version` holds the prices of `name`, under the name that they got when they came back.
fn is_return_of(version: &str, name: &str) -> bool {
    version.rsplit_once('-').is_some_and(|(start, time)| start == name && time.parse::<u64>().is_ok())
}
