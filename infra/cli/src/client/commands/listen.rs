//! `listen`: test-mode deliveries never reach the network, so this fetches them and plays the sender.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use reqwest::Url;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use watchpost_domain::headers::{CustomHeaders, Stamp};
use watchpost_domain::ids::{DeliveryId, EndpointId, EndpointKind, EventId, digest};
use watchpost_domain::limits::ATTEMPT_DEADLINE;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;

use super::controls::SecretFile;
use super::deliveries::PATH;
use super::text;
use crate::client::api::MAX_PAGE;
use crate::client::failure::Failure;
use crate::client::output;
use crate::client::session::{Session, web_url};
use crate::client::when::{When, now};

const POLL: Duration = Duration::from_millis(500);
/// A delivery is listed by the time of its event, so a slow fan-out adds it behind ones that are already seen.
const LOOKBACK: Duration = Duration::from_secs(300);
/// Most polls stop at the first page that has nothing new. One in this many reads the whole lookback.
const DEEP_POLL_EVERY: u64 = 10;
/// A subscription needs a URL, and this one can never resolve.
const NOWHERE: &str = "https://listen.invalid/";

#[derive(Args)]
pub struct Listen {
    /// Your receiver, like http://127.0.0.1:8000/webhooks
    #[arg(long, value_name = "URL")]
    forward_to: String,
    /// Comma-separated types for a subscription that lasts while this runs
    #[arg(long, value_delimiter = ',', default_value = "*", value_name = "TYPES")]
    events: Vec<String>,
    /// Follow this test-mode subscription or watch's webhook instead
    #[arg(long, value_name = "ID", conflicts_with = "events")]
    endpoint: Option<String>,
    /// Also forward its deliveries since this time, or a distance back like 10m
    #[arg(long, value_name = "WHEN", requires = "endpoint")]
    since: Option<When>,
    /// Add the branded headers, if the deployment has a header_brand
    #[arg(long)]
    brand: Option<String>,
    #[command(flatten)]
    secret: SecretFile,
}

#[derive(serde::Deserialize)]
struct Delivery {
    id: DeliveryId,
    event_id: EventId,
    event_type: String,
    subscription_id: EndpointId,
    is_test: bool,
}

impl Listen {
    pub async fn run(self, session: &Session) -> Result<()> {
        if !session.is_in_test_mode() {
            return Err(Failure::usage(
                "listen needs a test key (wp_test_…), or --workspace and --test; live deliveries go to their own URL",
            ));
        }
        let receiver = Receiver {
            url: web_url("--forward-to", &self.forward_to)?,
            // The same for every run with this key, so that the receiver is set up once.
            secret: (self.secret.read()?)
                .unwrap_or_else(|| Secret::generate(digest(&[b"listen", session.key.as_bytes()]))),
            brand: self.brand,
            http: reqwest::Client::builder()
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .timeout(ATTEMPT_DEADLINE)
                .build()?,
        };
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut hangup = signal(SignalKind::hangup())?;
        let (endpoint, since) = match &self.endpoint {
            Some(id) => (session.api.get(&["webhooks", id]).await?, self.since.map(When::past)),
            None => {
                let body = json!({"url": NOWHERE, "events": self.events, "description": "watchpost listen"});
                (session.api.post(&["webhooks"], &body).await?, Some(Timestamp::EPOCH))
            }
        };
        let id = text(&endpoint, "id");
        if endpoint["status"] != "active" {
            output::note(format!("warning: {id} is {}, so it gets no new deliveries", text(&endpoint, "status")));
        }
        let outcome = tokio::select! {
            outcome = relay(session, id, since, &receiver) => outcome,
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
            _ = hangup.recv() => Ok(()),
        };
        if self.endpoint.is_some() {
            return outcome;
        }
        let deleted = session.api.delete(&["webhooks", id]).await;
        outcome.and(deleted.with_context(|| format!("the subscription {id} is left behind; delete it")))
    }
}

async fn relay(session: &Session, endpoint: &str, since: Option<Timestamp>, receiver: &Receiver) -> Result<()> {
    let mut feed = Feed { session, endpoint, seen: BTreeSet::new(), floor: since.unwrap_or_default() };
    if since.is_none() {
        feed.skip_the_past().await?;
    }
    let url = receiver.url.as_str();
    let secret = receiver.secret.reveal();
    let ready = json!({"endpoint_id": endpoint, "forward_to": url, "secret": secret});
    session.done(&format!("Forwarding {endpoint} to {url}, signed with {secret}. Ctrl-C stops."), &ready)?;
    for round in 0.. {
        if let Err(error) = feed.forward_new(receiver, round % DEEP_POLL_EVERY == 0).await {
            match error.downcast_ref() {
                Some(Failure::Unavailable(_) | Failure::Refused { status: 429 | 500.., .. }) => {
                    output::note(format!("warning: {error}; still trying"));
                }
                _ => return Err(error),
            }
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}

/// An endpoint's deliveries, each of them once.
struct Feed<'a> {
    session: &'a Session,
    endpoint: &'a str,
    seen: BTreeSet<DeliveryId>,
    /// Nothing older is looked at.
    floor: Timestamp,
}

impl Feed<'_> {
    async fn skip_the_past(&mut self) -> Result<()> {
        let filter = [("subscription_id", Some(self.endpoint))];
        let newest = self.session.api.page::<Delivery>(&[PATH], &filter, 1, None).await?.result;
        self.floor = newest.first().map_or(self.floor, |delivery| delivery.id.created_at() - LOOKBACK);
        self.seen = self.unseen(true).await?.into_iter().map(|delivery| delivery.id).collect();
        Ok(())
    }

    async fn forward_new(&mut self, receiver: &Receiver, is_deep: bool) -> Result<()> {
        for delivery in self.unseen(is_deep).await?.into_iter().rev() {
            let body = self.session.api.get_bytes(&[PATH, delivery.id.as_str(), "payload"]).await?;
            receiver.post(self.session, &delivery, body).await?;
            self.seen.insert(delivery.id);
        }
        if is_deep && let Some(newest) = self.seen.last() {
            self.floor = self.floor.max(newest.created_at() - LOOKBACK);
            self.seen.retain(|id| id.created_at() >= self.floor);
        }
        Ok(())
    }

    /// Newest first.
    async fn unseen(&self, is_deep: bool) -> Result<Vec<Delivery>> {
        let filter = [("subscription_id", Some(self.endpoint))];
        let mut found = Vec::new();
        let mut offset = None;
        loop {
            let page = self.session.api.page::<Delivery>(&[PATH], &filter, MAX_PAGE, offset.as_deref()).await?;
            let is_recent = |delivery: &Delivery| delivery.id.created_at() >= self.floor;
            let goes_on = page.result.iter().all(is_recent);
            let before = found.len();
            found.extend(page.result.into_iter().filter(|it| is_recent(it) && !self.seen.contains(&it.id)));
            offset = page.next_offset;
            let wants_more = goes_on && (is_deep || found.len() > before);
            if offset.is_none() || !wants_more {
                return Ok(found);
            }
        }
    }
}

struct Receiver {
    http: reqwest::Client,
    url: Url,
    secret: Secret,
    brand: Option<String>,
}

impl Receiver {
    /// Sends it once and prints the outcome. A failing receiver is what its author is here to see.
    async fn post(&self, session: &Session, delivery: &Delivery, body: Vec<u8>) -> Result<()> {
        let Delivery { id, event_id, event_type, subscription_id: endpoint, is_test } = delivery;
        let body_id = if endpoint.kind() == EndpointKind::Watch { id.as_str() } else { event_id.as_str() };
        let secret = &self.secret;
        let brand = self.brand.as_deref();
        let unix_seconds = now().secs();
        let stamp = Stamp {
            secret,
            previous_secret: None,
            body_id,
            delivery: id,
            endpoint,
            brand,
            unix_seconds,
            is_test: *is_test,
        };
        let headers = stamp.headers(&[&body], CustomHeaders::new()).into_iter();
        let request =
            headers.fold(self.http.post(self.url.clone()), |request, (name, value)| request.header(name, value));
        let started = Instant::now();
        let (status, error) = match request.body(body).send().await {
            Ok(reply) => (Some(reply.status().as_u16()), None),
            Err(error) => (None, Some(anyhow::Error::from(error).root_cause().to_string())),
        };
        let ms = started.elapsed().as_millis() as u64;
        let outcome = error.clone().or(status.map(|code| code.to_string()));
        let record = json!({
            "delivery_id": id, "event_id": event_id, "event_type": event_type,
            "http_status": status, "error": error, "duration_ms": ms,
        });
        session.done(&format!("{id}  {event_type}  {}  {ms} ms", outcome.unwrap_or_default()), &record)
    }
}
