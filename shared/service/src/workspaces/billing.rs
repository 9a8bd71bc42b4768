//! Stripe's subscription webhooks set plans.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use watchpost_domain::signature;
use watchpost_domain::stripe::{Billing, Payment, Stage, StripeEvent, Terms};
use watchpost_store::records::settings::{Settings, load_settings};
use watchpost_store::records::workspace::save_workspace;
use watchpost_store::{Store, keys};

use super::find::workspace_named;
use crate::{Error, Result, Service, parse_json};

#[derive(Debug, Serialize, ToSchema)]
pub struct StripeReceipt {
    /// Why the event changed nothing, if it did not. Stripe's dashboard shows this.
    pub ignored: Option<&'static str>,
}

impl StripeReceipt {
    const APPLIED: Self = Self { ignored: None };

    fn ignored(why: &'static str) -> Self {
        Self { ignored: Some(why) }
    }
}

/// The Stripe subscription that an event is about.
#[derive(Clone, Copy)]
struct StripeSubscription<'a> {
    id: &'a str,
    created: Option<u64>,
}

impl Service {
    pub async fn receive_stripe_event(&self, signature: &str, body: &[u8]) -> Result<StripeReceipt> {
        let store = &self.store;
        let secret = store.stripe_secret().await?.filter(|secret| !secret.is_empty());
        let secret = secret.ok_or_else(|| Error::not_found("route"))?;
        if !signature::verify(&secret, signature, body, store.clock().wall().secs()) {
            let reason = "it is missing, older than 300 s, or made with another secret";
            return Err(Error::invalid_field("Stripe-Signature", reason));
        }
        let json: Value = parse_json(body)?;
        let (settings, _) = load_settings(store).await?;
        apply_event(store, &json, &settings).await
    }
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

async fn apply_event(store: &Store, json: &Value, settings: &Settings) -> Result<StripeReceipt> {
    if json["object"] == "v2.core.event" || json["type"].as_str().is_some_and(|name| name.starts_with("v1.")) {
        let why = "it is a thin event, which holds no subscription; send snapshot events to this destination";
        return Ok(StripeReceipt::ignored(why));
    }
    let object = &json["data"]["object"];
    let (Some(id), Some(event)) = (object["id"].as_str(), read_event(json, settings)) else {
        return Ok(StripeReceipt::ignored("it is not about a subscription"));
    };
    let subscription = StripeSubscription { id, created: object["created"].as_u64() };
    let record = |workspace, event: StripeEvent| {
        store.retrying(move || record_event(store, workspace, subscription, event.clone(), settings))
    };
    let workspace = object["metadata"]["workspace_id"].as_str().unwrap_or_default();
    let former_workspace = json["data"]["previous_attributes"]["metadata"]["workspace_id"].as_str();
    let mut has_left_one = false;
    // No later event will name the workspace that a subscription is moved away from.
    if let Some(former) = former_workspace.filter(|former| *former != workspace) {
        let mut farewell = event.clone();
        farewell.after.payment = farewell.before.payment.min(Payment::Lapsed);
        has_left_one = record(former, farewell).await?.ignored.is_none();
    }
    let receipt = record(workspace, event).await?;
    Ok(if has_left_one { StripeReceipt::APPLIED } else { receipt })
}

async fn record_event(
    store: &Store,
    workspace: &str,
    subscription: StripeSubscription<'_>,
    event: StripeEvent,
    settings: &Settings,
) -> Result<StripeReceipt> {
    let before = match workspace_named(store, workspace).await {
        Err(Error::Refused(_)) => {
            return Ok(StripeReceipt::ignored("the subscription's metadata.workspace_id names no workspace"));
        }
        found => found?,
    };
    let (billing, seen) = store.load_for_write(&keys::billing(&before.uid)).await?;
    let mut billing = billing.unwrap_or_else(|| Billing::from_words(&before.stripe));
    let terms_before = billing.terms(subscription.id);
    let price_before = billing.price();
    let is_latest = billing.is_latest(subscription.id, &event);
    let has_listed_price = event.after.price.is_some();
    if !billing.record(subscription.id, subscription.created, event) {
        return Ok(StripeReceipt::ignored("it is a repeat"));
    }

    let terms = billing.terms(subscription.id);
    let price = billing.price();
    let mut after = before.row.clone();
    let mut receipt = StripeReceipt::APPLIED;
    if price == price_before && !has_listed_price {
        receipt = StripeReceipt::ignored("none of its prices is in the settings' stripe_prices");
    } else if price == price_before && terms == terms_before && !is_latest {
        receipt = StripeReceipt::ignored("it is older than what is known");
    } else if let Some(price) = price {
        after.plan = settings.stripe_prices.get(&price).cloned().unwrap_or(after.plan);
    } else if terms.is_none_or(|terms| terms.payment != Payment::Incomplete) {
        // The plan lapses. Only a checkout that was never paid leaves the one that the customer had before it.
        let now = store.now();
        after.plan.expires_at = Some(after.plan.expires_at.map_or(now, |at| at.min(now)));
    }
    let mut tx = store.tx();
    tx.put_at(keys::billing(&before.uid), &billing, seen, None);
    save_workspace(store, &mut tx, &before, after);
    store.commit(tx).await?;
    Ok(receipt)
}
