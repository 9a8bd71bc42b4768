//! The settings as the API shows them. A patch is merged over this form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::extras::Extras;
use watchpost_domain::matching::Bounds;
use watchpost_domain::policy::Policy;
use watchpost_domain::portal::Logo;
use watchpost_domain::signature::SignatureType;
use watchpost_store::records::settings::{Retention, Settings, SettingsExtras};

use super::portal::PortalView;
use crate::mirror::mirror;
use crate::workspaces::PlanView;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = Settings)]
pub struct SettingsView {
    /// Adds a copy of the `X-Webhook-` headers under this name.
    pub header_brand: Option<String>,
    /// `[west, south, east, north]`. Shapes wholly outside it are refused.
    pub coverage: Bounds,
    pub subscription_policy: PolicyView,
    pub watch_policy: PolicyView,
    pub retention: RetentionView,
    /// The plan that each Stripe price buys. `null` removes a price.
    #[schema(value_type = HashMap<String, PlanView>)]
    pub stripe_prices: BTreeMap<String, Option<PlanView>>,
    /// Lets `keep_replies` keep replies from the ranges that are opened for private receivers too. Any customer can then
    /// read what a server there says to a POST.
    pub keep_private_replies: bool,
    /// Lets `svix` endpoints have plain HTTP URLs, which anyone on the way can read.
    pub allow_http_receivers: bool,
    /// What a new `svix` endpoint signs with, unless it is given a secret.
    pub svix_signature_type: SignatureType,
    pub portal: PortalView,
}

impl Default for SettingsView {
    fn default() -> Self {
        Self::of(Settings::default(), None)
    }
}

impl SettingsView {
    pub(super) fn of(settings: Settings, logo: Option<&Logo>) -> Self {
        Self {
            header_brand: settings.header_brand,
            coverage: settings.coverage,
            keep_private_replies: settings.keep_private_replies,
            allow_http_receivers: settings.extras.allow_http_receivers,
            svix_signature_type: settings.extras.svix_signature_type,
            portal: PortalView::of(&settings.extras.portal, logo),
            subscription_policy: settings.subscription_policy.into(),
            watch_policy: settings.watch_policy.into(),
            retention: settings.retention.into(),
            stripe_prices: settings.stripe_prices.into_iter().map(|(price, plan)| (price, Some(plan.into()))).collect(),
        }
    }

    pub(super) fn read(self) -> Result<(Settings, Option<Logo>), Invalid> {
        let prices = self.stripe_prices.into_iter();
        let (portal, logo) = self.portal.read().map_err(|invalid| invalid.at("portal"))?;
        let mut extras = Extras::<SettingsExtras>::default();
        extras.allow_http_receivers = self.allow_http_receivers;
        extras.svix_signature_type = self.svix_signature_type;
        extras.portal = portal;
        let settings = Settings {
            extras,
            header_brand: self.header_brand.map(|brand| brand.trim().to_owned()),
            coverage: self.coverage,
            keep_private_replies: self.keep_private_replies,
            subscription_policy: self.subscription_policy.into(),
            watch_policy: self.watch_policy.into(),
            retention: self.retention.into(),
            stripe_prices: prices.filter_map(|(price, plan)| Some((price.trim().to_owned(), plan?.into()))).collect(),
        };
        Ok((settings, logo))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, expecting = "struct Retention")]
#[schema(as = Retention)]
pub struct RetentionView {
    /// How long a delivery is kept after it ends.
    pub delivery_days: u32,
    /// How long feed events stay in the history, or `null` for good.
    pub history_days: Option<u32>,
}

mirror!(RetentionView, Retention { delivery_days, history_days });

impl Default for RetentionView {
    fn default() -> Self {
        Settings::default().retention.into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, expecting = "struct Policy")]
#[schema(as = Policy)]
pub struct PolicyView {
    pub first_wait_seconds: u32,
    pub wait_factor: u32,
    pub max_wait_seconds: u32,
    /// Up to this share is added to each wait at random.
    pub jitter_percent: u32,
    /// Attempts in a round, or `null` for as many as fit.
    pub max_attempts: Option<u32>,
    pub round_seconds: u32,
    /// Whether a 4xx other than 408, 409, 425 and 429 fails the delivery at once.
    pub client_errors_are_permanent: bool,
    /// Transient failures in a row that start a cooldown.
    pub cooldown_after: u32,
    /// The cooldown after those, or `null` for the wait that belongs to the failure's number.
    pub cooldown_seconds: Option<u32>,
    /// The cooldown after a permanent failure, or `null` to disable the endpoint instead.
    pub permanent_cooldown_seconds: Option<u32>,
    /// Failures in a row that disable the endpoint, or `null` for never.
    pub disable_after: Option<u32>,
}

mirror!(
    PolicyView,
    Policy {
        first_wait_seconds,
        wait_factor,
        max_wait_seconds,
        jitter_percent,
        max_attempts,
        round_seconds,
        client_errors_are_permanent,
        cooldown_after,
        cooldown_seconds,
        permanent_cooldown_seconds,
        disable_after
    },
    schedule
);

impl Default for PolicyView {
    fn default() -> Self {
        Policy::SUBSCRIPTION.into()
    }
}
