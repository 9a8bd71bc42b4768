//! The deployment's settings.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::RETRY_WINDOW;
use watchpost_domain::ids::EndpointKind;
use watchpost_domain::matching::Bounds;
use watchpost_domain::plan::Plan;
use watchpost_domain::policy::Policy;
use watchpost_domain::time::DAY;

use crate::access::Caller;
use crate::command::Change;
use crate::input::patched;
use crate::store::keys;
use crate::{Error, Result, Service};

const MAX_STRIPE_PRICES: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Adds a copy of the `X-Webhook-` headers under this name.
    pub header_brand: Option<String>,
    /// `[west, south, east, north]`. Shapes wholly outside it are refused.
    pub coverage: Bounds,
    pub subscription_policy: Policy,
    pub watch_policy: Policy,
    pub retention: Retention,
    /// The plan that each Stripe price buys. `null` removes a price.
    #[schema(value_type = HashMap<String, Plan>)]
    pub stripe_prices: BTreeMap<String, Option<Plan>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// How long a delivery is kept after it ends.
    pub delivery_days: u32,
    /// How long feed events stay in the history, or `null` for good.
    pub history_days: Option<u32>,
}

impl Default for Retention {
    fn default() -> Self {
        Self { delivery_days: 7, history_days: None }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            header_brand: None,
            coverage: Bounds::WORLD,
            subscription_policy: Policy::SUBSCRIPTION,
            watch_policy: Policy::WATCH,
            retention: Retention::default(),
            stripe_prices: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub fn policy(&self, kind: EndpointKind) -> &Policy {
        match kind {
            EndpointKind::Subscription => &self.subscription_policy,
            EndpointKind::Watch => &self.watch_policy,
        }
    }

    pub(crate) fn delivery_retention(&self) -> Duration {
        DAY * self.retention.delivery_days
    }

    /// An event may be recovered for a week, retried for another, run one last round, and then be looked at.
    pub(crate) fn payload_lifetime(&self) -> Duration {
        2 * RETRY_WINDOW + self.subscription_policy.round().max(self.watch_policy.round()) + self.delivery_retention()
    }

    fn check(mut self) -> Result<Self> {
        self.header_brand = self.header_brand.map(|brand| brand.trim().to_owned());
        let is_token = |brand: &String| {
            (1..=32).contains(&brand.len()) && brand.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
        };
        if !self.header_brand.iter().all(is_token) {
            return Err(Error::invalid("header_brand: give 1 to 32 ASCII letters, digits or hyphens, or null"));
        }
        self.coverage.check().map_err(|invalid| invalid.at("coverage"))?;
        self.subscription_policy.check().map_err(|invalid| invalid.at("subscription_policy"))?;
        self.watch_policy.check().map_err(|invalid| invalid.at("watch_policy"))?;
        if !(7..=365).contains(&self.retention.delivery_days) || self.retention.history_days == Some(0) {
            return Err(Error::invalid("retention: give delivery_days from 7 to 365, and history_days from 1 or null"));
        }
        let prices = self.stripe_prices.into_iter().filter(|(_, plan)| plan.is_some());
        self.stripe_prices = prices.map(|(price, plan)| (price.trim().to_owned(), plan)).collect();
        if self.stripe_prices.len() > MAX_STRIPE_PRICES || self.stripe_prices.keys().any(|price| price.len() > 255) {
            return Err(Error::invalid("stripe_prices: give at most 200 price ids, each of at most 255 characters"));
        }
        self.stripe_prices
            .values()
            .flatten()
            .try_for_each(Plan::check)
            .map_err(|invalid| invalid.at("stripe_prices"))?;
        Ok(self)
    }
}

impl Service {
    /// At most ten seconds old.
    pub(crate) async fn settings(&self) -> Result<Arc<Settings>> {
        let load = async { Ok(Arc::new(self.store.slot(&keys::settings()).await?.0.unwrap_or_default())) };
        self.caches.settings.get((), self.now(), load).await
    }

    pub async fn get_settings(&self, caller: &Caller) -> Result<Settings> {
        caller.operator(Scope::Admin)?;
        Ok(self.store.slot(&keys::settings()).await?.0.unwrap_or_default())
    }

    pub async fn update_settings(&self, caller: &Caller, patch: &Map<String, Value>) -> Result<Settings> {
        caller.operator(Scope::Admin)?;
        let plan = || async {
            let (settings, seen) = self.store.slot::<Settings>(&keys::settings()).await?;
            let settings = patched("", &settings.unwrap_or_default(), patch)?.check()?;
            let mut tx = self.store.tx();
            tx.put_at(keys::settings(), &settings, seen, None);
            Ok(Change::new(tx, settings))
        };
        let answer = self.command(caller, plan).await?;
        self.caches.settings.forget(&());
        Ok(answer.value)
    }
}
