//! `endpoints recover` and `endpoints replay`.

use anyhow::Result;
use clap::{ArgGroup, Args};
use serde_json::json;

use super::given;
use super::jobs::Waiting;
use crate::client::ids;
use crate::client::session::Session;
use crate::client::when::Period;

#[derive(Args)]
pub struct Recover {
    #[arg(value_parser = ids::endpoint)]
    id: String,
    #[command(flatten)]
    period: Period,
    /// "missed" is what a pause or a disabling skipped, or a change of the endpoint cancelled
    #[arg(long, value_delimiter = ',', value_parser = ["failed", "missed"], default_value = "failed,missed")]
    include: Vec<String>,
    #[command(flatten)]
    waiting: Waiting,
}

impl Recover {
    pub async fn run(self, session: &Session) -> Result<()> {
        let since = match self.period.since {
            Some(since) => json!(since),
            None => session.api.get(&["webhooks", &self.id]).await?["missed_since"].take(),
        };
        anyhow::ensure!(!since.is_null(), "the endpoint has had no pause, disabling or incident; give --since");
        let until = self.period.until;
        let body = given(json!({"since": since, "until": until, "include": self.include, "confirm": true}));
        let queued = session.api.post(&["webhooks", &self.id, "recover"], &body).await?;
        session.show(&self.waiting.job(session, &queued).await?)
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("events").args(["event_ids", "since"]).required(true))]
pub struct Replay {
    #[arg(value_parser = ids::endpoint)]
    id: String,
    /// Send this event; repeatable, or a list with commas
    #[arg(long = "event", value_name = "ID", value_delimiter = ',', value_parser = ids::event, conflicts_with = "until")]
    event_ids: Option<Vec<String>>,
    #[command(flatten)]
    period: Period,
    /// Only events of this type, or of prefix.*; repeatable
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Option<Vec<String>>,
    #[command(flatten)]
    waiting: Waiting,
}

impl Replay {
    pub async fn run(self, session: &Session) -> Result<()> {
        let Self { id, event_ids, period: Period { since, until }, types, waiting } = self;
        let body = json!({"event_ids": event_ids, "since": since, "until": until, "types": types, "confirm": true});
        let queued = session.api.post(&["webhooks", &id, "replay"], &given(body)).await?;
        session.show(&waiting.job(session, &queued).await?)
    }
}
