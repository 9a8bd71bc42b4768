//! The stages up to the fan-out, and the clean-up.

use std::time::Duration;

use anyhow::Context;
use serde_json::{Value, json};
use watchpost_domain::event_type::TEST;
use watchpost_domain::ids::Mode;
use watchpost_domain::policy::Policy;
use watchpost_service::deliveries::DeliveryView;

use super::attempts::Delivery;
use super::fault::{Fault, Part};
use super::poll::poll;
use super::sink::Sink;
use super::stage::{Outcome, passed};
use crate::client::api::{Api, Peer};
use crate::client::commands::{deliveries, text};
use crate::client::failure::Failure;

/// A subscription needs a URL, and this one can never resolve.
const NOWHERE: &str = "https://doctor.invalid/";

pub struct Checks<'a> {
    pub operator: &'a Api,
    pub workspace: &'a str,
    pub timeout: Duration,
}

pub struct Endpoint {
    /// With the workspace's key.
    api: Api,
    id: String,
    pub target: Target,
}

pub enum Target {
    Sink,
    /// The guard has refused the sink with this code, so the endpoint is in test mode.
    Nowhere {
        refusal: String,
    },
}

impl Target {
    fn mode(&self) -> Mode {
        match self {
            Self::Sink => Mode::Live,
            Self::Nowhere { .. } => Mode::Test,
        }
    }
}

impl Checks<'_> {
    /// On AWS the two requests go to different functions.
    pub async fn reach(&self) -> Outcome<Policy> {
        let read_policy = async {
            let mut settings = self.operator.get(&["admin", "settings"]).await?;
            let policy = settings.get_mut("subscription_policy").map(Value::take).unwrap_or_default();
            serde_json::from_value(policy).context("the answer is not Watchpost's; check WATCHPOST_URL")
        };
        let policy = Part::AdminApi.ask(read_policy).await?;
        Part::CustomerApi.ask(self.operator.page::<Value>(&["event-types"], &[], 1, None)).await?;
        passed(policy, "both APIs answer and take the key")
    }

    /// With no idempotency key, whose record is sealed and so would need the keyring too. With no contact, so no mail.
    pub async fn create_workspace(&self) -> Outcome<()> {
        let body = json!({"id": self.workspace, "name": "watchpost doctor"});
        let create = async {
            match self.operator.post_without_idempotency_key(&["admin", "workspaces"], &body).await {
                // An earlier try has taken effect.
                Err(error) if Failure::code_of(&error) == Some("workspace_exists") => Ok(()),
                created => created.map(drop),
            }
        };
        Part::Table.ask(create).await?;
        passed((), format!("created the workspace {}", self.workspace))
    }

    pub async fn subscribe(&self, sink: &Sink, fail_first: bool) -> Outcome<Endpoint> {
        let fault = match self.create_endpoint(Target::Sink, &sink.url(fail_first)).await {
            Ok(endpoint) => return passed(endpoint, "created an endpoint with a sealed secret"),
            Err(fault) => fault,
        };
        let Some(code @ ("invalid_url" | "unsafe_url")) = Failure::code_of(&fault.error) else { return Err(fault) };
        let endpoint = self.create_endpoint(Target::Nowhere { refusal: code.to_owned() }, NOWHERE).await?;
        passed(endpoint, "created a test-mode endpoint with a sealed secret")
    }

    /// The operator's API seals its answer with the new key, and the customers' seals the secret and the header.
    async fn create_endpoint(&self, target: Target, url: &str) -> Result<Endpoint, Fault> {
        let create = async {
            let grant = json!({"mode": target.mode(), "scopes": ["webhooks:write"]});
            let created = self.operator.post(&["admin", "workspaces", self.workspace, "keys"], &grant).await?;
            let key = text(&created, "key");
            let api = Api::new(Peer::WATCHPOST, self.operator.base().clone(), key)?;
            let body = json!({"url": url, "events": [TEST], "headers": {"Authorization": format!("Bearer {key}")}});
            let id = text(&api.post(&["webhooks"], &body).await?, "id").to_owned();
            Ok(Endpoint { api, id, target })
        };
        Part::Keyring.ask(create).await
    }

    /// The type is built in, since one that is registered cannot be deleted. Published like this, the event takes the
    /// path of any other, which an endpoint's own test event does not.
    pub async fn publish(&self, endpoint: &Endpoint) -> Outcome<String> {
        let mode = endpoint.target.mode();
        let event = json!({"type": TEST, "workspace_id": self.workspace, "mode": mode, "data": {"test": true}});
        let accepted = Part::AdminApi.ask(self.operator.post(&["admin", "events"], &event)).await?;
        let id = text(&accepted, "id");
        passed(id.to_owned(), format!("accepted {id}"))
    }

    pub async fn await_delivery<'e>(&self, endpoint: &'e Endpoint, event: &str) -> Outcome<Delivery<'e>> {
        let filters = [("event_id", Some(event)), ("subscription_id", Some(&endpoint.id))];
        let look = async || {
            let page = endpoint.api.page::<DeliveryView>(&[deliveries::PATH], &filters, 1, None);
            Ok(Part::CustomerApi.ask(page).await?.result.pop())
        };
        let Some(DeliveryView { id, created_at, .. }) = poll(self.timeout, look).await? else {
            return Err(Part::Stream.fault(format!("{event} has no delivery after {} s", self.timeout.as_secs())));
        };
        let detail = format!("made {id}");
        passed(Delivery { api: &endpoint.api, id, created_at, timeout: self.timeout }, detail)
    }

    pub async fn clean_up(&self) -> Outcome<()> {
        match Part::AdminApi.ask(self.operator.delete(&["admin", "workspaces", self.workspace])).await {
            Ok(()) => passed((), format!("deleted the workspace {}", self.workspace)),
            Err(fault) if Failure::code_of(&fault.error) == Some("not_found") => {
                passed((), format!("there is no workspace {}", self.workspace))
            }
            Err(fault) => Err(fault),
        }
    }

    pub fn clean_up_command(&self) -> String {
        format!("watchpost workspaces delete {} --yes --server {}", self.workspace, self.operator.base())
    }
}
