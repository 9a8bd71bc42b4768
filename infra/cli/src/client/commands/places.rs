//! `places`. A load checks the whole file, and then adds or replaces its outlines, so it is harmless to run again.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use futures::stream;
use serde_json::{Value, json};
use watchpost_domain::limits::MAX_PLACES;

use super::jobs::Waiting;
use crate::client::api::Api;
use crate::client::failure::Failure;
use crate::client::files::faults::{Faults, MAX_SHOWN};
use crate::client::files::outlines::{self, Checked};
use crate::client::files::spool::{self, Spool};
use crate::client::output::count;
use crate::client::session::Session;
use crate::client::upload::{Ending, Refusal, Upload};

const PATH: &[&str] = &["admin", "places"];

#[derive(Subcommand)]
pub enum Action {
    /// Add or replace the outlines in a file
    Load(Load),
    /// Show a place; with --json, its outline too
    Get {
        /// A parcel's id, or a municipality's TERYT code
        id: String,
    },
}

#[derive(Args)]
pub struct Load {
    /// GeoJSON with the polygons of parcels or of municipalities; - for standard input
    file: PathBuf,
    #[command(flatten)]
    options: outlines::Options,
    /// Check the file and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Load(load) => load.run(session).await,
            Self::Get { id } => {
                let field = if id.contains('.') { "parcel_id" } else { "gmina_teryt" };
                let mut place: serde_json::Value = session.api.query(PATH, &[(field, Some(id.trim()))]).await?;
                if !session.json {
                    place["geometry"] = place["geometry"]["type"].take();
                }
                session.show(&place)
            }
        }
    }
}

struct Sent {
    loaded: u64,
    jobs: Vec<Value>,
    ending: Ending,
}

impl Load {
    async fn run(self, session: &Session) -> Result<()> {
        let Checked { mut places, joined, skipped } = outlines::read(&self.file, &self.options)?;
        if self.dry_run {
            let sentence = format!("Checked {}; nothing was sent.", contents(places.len(), joined, skipped));
            return session.done(&sentence, &json!({"checked": places.len(), "joined": joined, "skipped": skipped}));
        }
        let mut faults = Faults::new(&self.file, self.options.tolerance);
        let sent = self.send(&session.api, &mut places, &mut faults).await;
        let Sent { loaded, jobs, ending } = sent.context("the load stopped; run the same command again")?;
        for queued in &jobs {
            self.waiting.job(session, queued).await?;
        }
        let refused = faults.len();
        let summary = json!({"loaded": loaded, "joined": joined, "skipped": skipped, "refused": refused});
        session.done(&format!("Loaded {}.", contents(loaded, joined, skipped + refused)), &summary)?;
        let rest = match ending {
            Ending::AllSent if loaded == 0 => return Err(Failure::bad_file("the deployment refused every place")),
            Ending::AllSent => "the rest were loaded",
            Ending::TooManyRefusals => "the load stopped there",
        };
        faults.finish(&format!("{rest}; correct the file and run the same command again")).map(drop)
    }

    async fn send(&self, api: &Api, places: &mut Spool, faults: &mut Faults<'_>) -> Result<Sent> {
        let most_refusals = if self.options.tolerance.skip_bad_rows { usize::MAX } else { MAX_SHOWN as usize };
        let upload = Upload { api, path: PATH, field: "places", event_type: None, most_refusals };
        let bar = places.progress();
        let mut loaded = 0;
        let mut jobs = Vec::new();
        let batches = stream::iter(spool::batches(places.rows()?, MAX_PLACES));
        let ending = upload.run(batches, |receipt| {
            bar.inc(receipt.accepted + receipt.refusals.len() as u64);
            loaded += receipt.accepted;
            jobs.extend(receipt.answers);
            for Refusal { place, code, detail } in receipt.refusals {
                bar.suspend(|| faults.add(place, format!("{detail} ({code})")));
            }
        });
        let ending = ending.await?;
        Ok(Sent { loaded, jobs, ending })
    }
}

fn contents(places: u64, joined: u64, skipped: u64) -> String {
    let mut text = count(places, "place");
    if joined > 0 {
        text += &format!(", {joined} of them joined from several features");
    }
    if skipped > 0 {
        text += &format!(" ({} left out)", count(skipped, "bad row"));
    }
    text
}
