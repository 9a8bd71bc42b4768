//! `layer load`: send an export to a new version while it is read, and activate that only if all of it was good.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::{Args, Subcommand};
use futures::stream;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::jobs::Waiting;
use super::versions::{Activation, changes, name};
use super::{INCOMPLETE_SUBJECT_HINT, text};
use crate::client::api::Api;
use crate::client::files::faults::{Faults, MAX_SHOWN, Tolerance};
use crate::client::files::snapshot::{self, NOT_ACTIVATED};
use crate::client::output::{self, count};
use crate::client::session::Session;
use crate::client::upload::{Ending, Refusal, Upload};
use crate::client::when::now;

#[derive(Subcommand)]
pub enum Action {
    /// Replace a source's records with a file's features, and publish those that were added, changed or removed
    Load(Load),
}

#[derive(Args)]
pub struct Load {
    /// GeoJSON with the whole layer; - for standard input
    file: PathBuf,
    /// The source that it replaces
    #[arg(long, value_name = "ID", value_parser = name)]
    source: String,
    /// The feed type of its changes
    #[arg(long = "type", value_name = "TYPE")]
    event_type: String,
    #[command(flatten)]
    columns: snapshot::Columns,
    #[command(flatten)]
    activation: Activation,
    /// Check the file's ids and columns, and send nothing. Only the deployment checks the shapes
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let Self::Load(load) = self;
        load.run(session).await
    }
}

impl Load {
    async fn run(self, session: &Session) -> Result<()> {
        self.activation.check()?;
        let source = &self.source;
        if self.dry_run {
            let records = snapshot::read(&self.file, &self.columns, &mut |_| Ok(()))?;
            let sentence = format!("Checked {}; nothing was sent.", count(records, "record"));
            return session.done(&sentence, &json!({"source": source, "records": records}));
        }
        let version = new_version_name();
        let records = self.send(&session.api, &version).await?;
        let queued = self.activation.run(&session.api, source, &version, records, Some(&self.event_type)).await?;
        let job = self.waiting.job(session, &queued).await?;
        let sentence = format!("Loaded {} into {source}{}", count(records, "record"), outcome(&job));
        session.done(&sentence, &json!({"source": source, "version": version, "records": records, "job": job}))
    }

    /// Returns how many records the version has.
    async fn send(&self, api: &Api, version: &str) -> Result<u64> {
        let (sender, mut batches) = mpsc::channel(1);
        let file = self.file.clone();
        let columns = self.columns.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let mut pass_on = |batch| sender.blocking_send(Ok(batch)).map_err(|_| anyhow!("the sending stopped"));
            snapshot::read(&file, &columns, &mut pass_on)
        });
        let upload = Upload {
            api,
            path: &["admin", "sources", &self.source, "versions", version, "records"],
            field: "records",
            event_type: Some(&self.event_type),
            most_refusals: MAX_SHOWN as usize,
        };
        let mut refusals = Vec::new();
        let stream = stream::poll_fn(move |context| batches.poll_recv(context));
        let ending = upload.run(stream, |receipt| refusals.extend(receipt.refusals)).await;
        // The channel is closed by now, which ends a reading that is still under way.
        let records = reading.await?;
        self.report(&refusals, ending.context(format!("the load stopped, and {NOT_ACTIVATED}"))?)?;
        records
    }

    /// Fails if the deployment refused any record.
    fn report(&self, refusals: &[Refusal], ending: Ending) -> Result<()> {
        let mut faults = Faults::new(&self.file, Tolerance::default());
        for Refusal { place, code, detail } in refusals {
            faults.add(place, format!("{detail} ({code})"));
        }
        if refusals.iter().any(|refusal| refusal.code == "subject_incomplete") {
            output::note(INCOMPLETE_SUBJECT_HINT);
        }
        let unchecked = if ending == Ending::AllSent { "" } else { "the rest were not checked, and " };
        faults.finish(&format!("{unchecked}{NOT_ACTIVATED}")).map(drop)
    }
}

/// Every load has its own. Named after its content, a layer that changed back would meet its old version.
fn new_version_name() -> String {
    let time = now().to_string().replace(['-', ':'], "");
    format!("{}Z-{}", &time[.."20260301T120000".len()], hex::encode(rand::random::<[u8; 4]>()))
}

fn outcome(job: &Value) -> String {
    if job["status"] == "running" {
        return format!("; {} is publishing the changes.", text(job, "id"));
    }
    format!(": {}", changes(job))
}
