//! `endpoints`.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::controls::{Controls, SecretFile};
use super::sending_again::{Recover, Replay};
use super::{given, text};
use crate::client::api::Api;
use crate::client::failure::Failure;
use crate::client::ids;
use crate::client::output::Column;
use crate::client::session::{Consent, Rows, Session};

const ENDPOINTS: &[Column] = &[
    ("ID", "/id"),
    ("STATUS", "/status"),
    ("LAST ERROR", "/last_error_code"),
    ("INCIDENT", "/incident/status"),
    ("URL", "/url"),
    ("EVENTS", "/events"),
];
const INCIDENTS: &[Column] = &[
    ("ID", "/id"),
    ("STATUS", "/status"),
    ("CAUSE", "/error_code"),
    ("OPENED", "/opened_at"),
    ("RESOLVED", "/resolved_at"),
];

#[derive(Subcommand)]
pub enum Action {
    /// List the subscriptions
    List(Rows),
    /// Show a subscription or a watch's webhook
    Show {
        #[arg(value_parser = ids::endpoint)]
        id: String,
    },
    /// Subscribe a URL to events
    Create(Create),
    /// Change an endpoint. A new URL, events or filter cancels what is queued
    Update(Update),
    /// Hold what is queued and queue nothing new
    Pause {
        #[arg(value_parser = ids::endpoint)]
        id: String,
    },
    /// End a pause, a cooldown or a disabling
    Resume {
        #[arg(value_parser = ids::endpoint)]
        id: String,
    },
    /// Delete an endpoint and cancel what is queued
    Delete {
        #[arg(value_parser = ids::endpoint)]
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Send a webhook.test event, even during a cooldown
    Test {
        #[arg(value_parser = ids::endpoint)]
        id: String,
        /// Send this type's first example instead
        #[arg(long, alias = "type", value_name = "TYPE")]
        event_type: Option<String>,
    },
    /// Say why an event did or did not come to an endpoint
    Explain {
        #[arg(value_parser = ids::endpoint)]
        id: String,
        #[arg(value_parser = ids::event)]
        event_id: String,
    },
    /// Stage a new secret; then activate or cancel it
    Rotate {
        #[arg(value_parser = ids::endpoint)]
        id: String,
        /// Begin to sign with the secret that this rotation staged
        #[arg(long, value_name = "ROTATION_ID")]
        activate: Option<String>,
        /// Discard it
        #[arg(long, value_name = "ROTATION_ID", conflicts_with = "activate")]
        cancel: Option<String>,
    },
    /// List an endpoint's incidents
    Incidents {
        #[arg(value_parser = ids::endpoint)]
        id: String,
        #[command(flatten)]
        rows: Rows,
    },
    /// Stop the reminders of its open incident
    Acknowledge {
        #[arg(value_parser = ids::endpoint)]
        id: String,
    },
    /// Queue again what failed or was missed in the last seven days; without --since, from its latest trouble
    Recover(Recover),
    /// Send kept events again, even delivered ones and those from before the endpoint
    Replay(Replay),
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let api = &session.api;
        let result = match self {
            Self::List(rows) => return session.list(&["webhooks"], &[], &rows, ENDPOINTS).await,
            Self::Incidents { id, rows } => {
                return session.list(&["webhooks", &id, "incidents"], &[], &rows, INCIDENTS).await;
            }
            Self::Recover(recover) => return recover.run(session).await,
            Self::Replay(replay) => return replay.run(session).await,
            Self::Delete { id, consent } => {
                consent.ask(&format!("deletes {id} and cancels its queued deliveries"))?;
                api.delete(&["webhooks", &id]).await?;
                return session.done(&format!("Deleted {id}."), &json!({"deleted": id}));
            }
            Self::Show { id } => api.get(&["webhooks", &id]).await?,
            Self::Create(create) => api.post(&["webhooks"], &create.body()?).await?,
            Self::Update(update) => api.patch(&["webhooks", &update.id], &update.body()?).await?,
            Self::Pause { id } => api.patch(&["webhooks", &id], &json!({"enabled": false})).await?,
            Self::Resume { id } => api.patch(&["webhooks", &id], &json!({"enabled": true})).await?,
            Self::Test { id, event_type } => {
                api.post(&["webhooks", &id, "test"], &given(json!({"confirm": true, "event_type": event_type}))).await?
            }
            Self::Explain { id, event_id } => explain(api, &id, &event_id).await?,
            Self::Rotate { id, activate: Some(rotation), .. } => {
                let body = json!({"rotation_id": rotation, "confirm": true});
                api.post(&["webhooks", &id, "secret-rotation", "activate"], &body).await?
            }
            Self::Rotate { id, cancel: Some(rotation), .. } => {
                api.post(&["webhooks", &id, "secret-rotation", "cancel"], &json!({"rotation_id": rotation})).await?
            }
            Self::Rotate { id, .. } => api.post(&["webhooks", &id, "secret-rotation"], &json!({})).await?,
            Self::Acknowledge { id } => {
                let incident = &api.get(&["webhooks", &id]).await?["incident"];
                anyhow::ensure!(incident.is_object() && incident["status"] != "resolved", "{id} has no open incident");
                let body = json!({"incident_id": text(incident, "id")});
                api.post(&["webhooks", &id, "incidents", "acknowledge"], &body).await?
            }
        };
        session.show(&result)
    }
}

pub async fn explain(api: &Api, id: &str, event_id: &str) -> Result<Value> {
    api.query(&["webhooks", id, "explain"], &[("event_id", Some(event_id))]).await
}

#[derive(Args)]
pub struct Create {
    url: String,
    /// Comma-separated type names, 'prefix.*' or '*'
    #[arg(long, required = true, value_delimiter = ',', value_name = "TYPES")]
    events: Vec<String>,
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    controls: Controls,
    #[command(flatten)]
    secret: SecretFile,
}

impl Create {
    fn body(&self) -> Result<Value> {
        let description = &self.description;
        let secret = self.secret.read()?;
        let mut body =
            given(json!({"url": self.url, "events": self.events, "description": description, "secret": secret}));
        self.controls.add_to(&mut body).map(|()| body)
    }
}

#[derive(Args)]
pub struct Update {
    #[arg(value_parser = ids::endpoint)]
    id: String,
    /// A new host drops the custom headers, unless they are given again
    #[arg(long)]
    url: Option<String>,
    /// Comma-separated type names, 'prefix.*' or '*'
    #[arg(long, value_delimiter = ',', value_name = "TYPES")]
    events: Option<Vec<String>>,
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    controls: Controls,
    #[command(flatten)]
    consent: Consent,
}

impl Update {
    fn body(&self) -> Result<Value> {
        let mut body = given(json!({"url": self.url, "events": self.events, "description": self.description}));
        self.controls.add_to(&mut body)?;
        if body == json!({}) {
            return Err(Failure::usage("say what to change; --help lists the options"));
        }
        if ["url", "events", "filter"].iter().any(|field| body.get(field).is_some()) {
            self.consent.ask("cancels the endpoint's queued deliveries if its URL, events or filter changes")?;
        }
        Ok(body)
    }
}
