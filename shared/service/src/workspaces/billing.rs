//! Stripe's subscription webhooks set plans.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use watchpost_domain::signature;
use watchpost_domain::stripe::{Billing, Payment, Stage, StripeEvent, Terms};

use crate::ports::SecretName;
use crate::settings::Settings;
use crate::store::keys;
use crate::{Error, Result, Service, parse_json};

#[derive(Debug, Serialize, ToSchema)]
pub struct StripeReceipt {
    /// Why the event changed nothing, if it did not. Stripe's dashboard shows this.
    pub ignored: Option<&'static str>,
}

/// `None` unless it is a snapshot event about a subscription.
fn read_event(event: &Value, settings: &Settings) -> Option<StripeEvent> {
    let stage = match event["type"].as_str()?.strip_prefix("customer.subscription.")? {
        "created" => Stage::Created,
        "deleted" => Stage::Deleted,
        _ => Stage::Updated,
    };
    let listed_price = |items: &Value| {
        let mut prices = items["data"].as_array()?.iter().filter_map(|item| item["price"]["id"].as_str());
        prices.find(|price| settings.stripe_prices.contains_key(*price)).map(str::to_owned)
    };
    let subscription = &event["data"]["object"];
    let payment = match Payment::of(subscription["status"].as_str().unwrap_or_default()) {
        Payment::Paying if stage == Stage::Deleted => Payment::Lapsed,
        payment => payment,
    };
    let after = Terms { payment, price: listed_price(&subscription["items"]) };

    // It holds only what has changed.
    let previous = &event["data"]["previous_attributes"];
    let mut before = after.clone();
    if let Some(status) = previous["status"].as_str() {
        before.payment = Payment::of(status);
    }
    if previous["items"]["data"][0]["price"]["id"].is_string() {
        before.price = listed_price(&previous["items"]);
    }
    let id = event["id"].as_str().unwrap_or_default().to_owned();
    Some(StripeEvent { stage, sent: event["created"].as_u64()?, id, before, after })
}

impl Service {
    pub async fn hear_stripe(&self, signature: &str, body: &[u8]) -> Result<StripeReceipt> {
        let secret = self.secret(SecretName::Stripe).await?.filter(|secret| !secret.is_empty());
        let secret = secret.ok_or_else(|| Error::not_found("route"))?;
        if !signature::verify(&secret, signature, body, self.ports.clock.wall().secs()) {
            return Err(Error::invalid(
                "Stripe-Signature: it is missing, older than 300 s, or made with another secret",
            ));
        }
        let event: Value = parse_json(body)?;
        let (settings, _) = self.store.slot::<Settings>(&keys::settings()).await?;
        let settings = settings.unwrap_or_default();
        Ok(StripeReceipt { ignored: self.apply_stripe_event(&event, &settings).await? })
    }

    async fn apply_stripe_event(&self, event: &Value, settings: &Settings) -> Result<Option<&'static str>> {
        if event["object"] == "v2.core.event" || event["type"].as_str().is_some_and(|name| name.starts_with("v1.")) {
            return Ok(Some(
                "it is a thin event, which holds no subscription; send snapshot events to this destination",
            ));
        }
        let subscription = &event["data"]["object"];
        let former_workspace = event["data"]["previous_attributes"]["metadata"]["workspace_id"].as_str();
        let (Some(id), Some(event)) = (subscription["id"].as_str(), read_event(event, settings)) else {
            return Ok(Some("it is not about a subscription"));
        };
        let created = subscription["created"].as_u64();
        let record = |workspace, event: StripeEvent| {
            self.store.retrying(move || self.record_stripe_event(workspace, (id, created), event.clone(), settings))
        };
        let workspace = subscription["metadata"]["workspace_id"].as_str().unwrap_or_default();
        let mut has_left_one = false;
        // No later event will name the workspace that a subscription is moved away from.
        if let Some(former) = former_workspace.filter(|former| *former != workspace) {
            let mut farewell = event.clone();
            farewell.after.payment = farewell.before.payment.min(Payment::Lapsed);
            has_left_one = record(former, farewell).await?.is_none();
        }
        Ok(record(workspace, event).await?.filter(|_| !has_left_one))
    }

    /// Returns why it changed nothing, if it did not.
    async fn record_stripe_event(
        &self,
        workspace: &str,
        (id, created): (&str, Option<u64>),
        event: StripeEvent,
        settings: &Settings,
    ) -> Result<Option<&'static str>> {
        let before = match self.workspace_named(workspace).await {
            Err(Error::Refused(_)) => return Ok(Some("the subscription's metadata.workspace_id names no workspace")),
            found => found?,
        };
        let (billing, seen) = self.store.slot(&keys::billing(&before.uid)).await?;
        let mut billing = billing.unwrap_or_else(|| Billing::from_words(&before.stripe));
        let (known, is_latest) = (billing.terms(id), billing.is_latest(id, &event));
        let (price_before, is_listed) = (billing.price(), event.after.price.is_some());
        if !billing.record(id, created, event) {
            return Ok(Some("it is a repeat"));
        }

        let terms = billing.terms(id);
        let is_news = terms != known || billing.price() != price_before;
        let mut after = before.row.clone();
        let mut ignored = None;
        match billing.price() {
            _ if !is_listed && billing.price() == price_before => {
                ignored = Some("none of its prices is in the settings' stripe_prices")
            }
            _ if !is_news && !is_latest => ignored = Some("it is older than what is known"),
            Some(price) => after.plan = settings.stripe_prices.get(&price).cloned().flatten().unwrap_or(after.plan),
            // A checkout that was never paid leaves the plan that the customer had before it.
            None if terms.is_some_and(|terms| terms.payment == Payment::Incomplete) => {}
            None => after.plan.expires_at = Some(after.plan.expires_at.map_or(self.now(), |at| at.min(self.now()))),
        }
        let mut tx = self.store.tx();
        tx.put_at(keys::billing(&before.uid), &billing, seen, None);
        self.save_workspace(&mut tx, &before, after);
        self.store.commit(tx).await.map(|()| ignored)
    }
}
