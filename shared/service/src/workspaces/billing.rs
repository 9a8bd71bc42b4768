//! Stripe's subscription webhooks set plans.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use watchpost_domain::signature;
use watchpost_domain::stripe::Word;

use crate::ports::SecretName;
use crate::settings::Settings;
use crate::{Error, Result, Service, parse_json};

/// `past_due` keeps the plan while Stripe retries the payment.
const GOOD_STANDING: [&str; 3] = ["active", "trialing", "past_due"];

#[derive(Debug, Serialize, ToSchema)]
pub struct StripeReceipt {
    /// Why the event changed nothing, if it did not. Stripe's dashboard shows this.
    pub ignored: Option<&'static str>,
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
        let (settings, _) = self.store.slot::<Settings>(&crate::store::keys::settings()).await?;
        let settings = settings.unwrap_or_default();
        Ok(StripeReceipt { ignored: self.store.retrying(|| self.apply_stripe_event(&event, &settings)).await? })
    }

    async fn apply_stripe_event(&self, event: &Value, settings: &Settings) -> Result<Option<&'static str>> {
        let kind = event["type"].as_str().and_then(|name| name.strip_prefix("customer.subscription."));
        let subscription = &event["data"]["object"];
        let (Some(kind), Some(id), Some(sent)) = (kind, subscription["id"].as_str(), event["created"].as_u64()) else {
            return Ok(Some("it is not about a subscription"));
        };
        let before = match self
            .workspace_named(subscription["metadata"]["workspace_id"].as_str().unwrap_or_default())
            .await
        {
            Err(Error::Refused(_)) => return Ok(Some("the subscription's metadata.workspace_id names no workspace")),
            found => found?,
        };
        let prices = subscription["items"]["data"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|item| item["price"]["id"].as_str());
        let price = prices.into_iter().find(|price| settings.stripe_prices.contains_key(*price));
        let deleted = kind == "deleted";
        let paying = !deleted && GOOD_STANDING.iter().any(|status| subscription["status"] == *status);
        // A price that the operator forgot to list must not cut a paying customer off.
        if price.is_none() && (paying || !before.stripe.knows(id)) {
            return Ok(Some("none of its prices is in the settings' stripe_prices"));
        }

        let mut after = before.row.clone();
        let word =
            Word { deleted, sent, is_update: kind != "created", price: price.filter(|_| paying).map(Into::into) };
        if !after.stripe.hear(id, word) {
            return Ok(Some("it is a repeat, or older than what is known"));
        }
        match after.stripe.price() {
            Some(price) => after.plan = settings.stripe_prices.get(price).cloned().flatten().unwrap_or(after.plan),
            // A checkout that was never paid leaves the plan that the customer had before it.
            None if subscription["status"].as_str().is_some_and(|status| status.starts_with("incomplete")) => {}
            None => after.plan.expires_at = Some(after.plan.expires_at.map_or(self.now(), |at| at.min(self.now()))),
        }
        let mut tx = self.store.tx();
        self.save_workspace(&mut tx, &before, after);
        self.store.commit(tx).await.map(|()| None)
    }
}
