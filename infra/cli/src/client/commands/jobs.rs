//! `jobs`, `repair` and `reseal`, and the wait for any job.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::text;
use crate::client::output::{self, cell};
use crate::client::session::Session;

const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_secs(1);

#[derive(Subcommand)]
pub enum Action {
    /// Show how far a job has come
    Show { id: String },
    /// Show its progress until it is done
    Wait { id: String },
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        session.show(&match self {
            Self::Show { id } => session.api.get(&["jobs", &id]).await?,
            Self::Wait { id } => wait(session, &id).await?,
        })
    }
}

#[derive(Args)]
pub struct Waiting {
    /// Return once the job has begun
    #[arg(long)]
    no_wait: bool,
}

impl Waiting {
    /// Starts one of the operator's jobs.
    pub async fn start(self, session: &Session, name: &str) -> Result<()> {
        let queued = session.api.post(&["admin", name], &json!({})).await?;
        session.show(&self.job(session, &queued).await?)
    }

    /// The job that `queued` names: when it is done, or as it stands.
    pub async fn job(&self, session: &Session, queued: &Value) -> Result<Value> {
        let id = text(queued, "job_id");
        let job = if self.no_wait { session.api.get(&["jobs", id]).await } else { wait(session, id).await };
        job.with_context(|| format!("the job has begun and carries on; follow it with `watchpost jobs wait {id}`"))
    }
}

async fn wait(session: &Session, id: &str) -> Result<Value> {
    let bar = output::progress("{spinner} {msg} ({elapsed})", None);
    let mut pause = FIRST_POLL;
    loop {
        let job = session.api.get(&["jobs", id]).await?;
        if job["status"] != "running" {
            return Ok(job);
        }
        let [id, queued, skipped] = ["id", "queued", "skipped"].map(|field| cell(&job[field]));
        bar.set_message(format!("{id}: {queued} queued, {skipped} skipped"));
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(SLOWEST_POLL);
    }
}
