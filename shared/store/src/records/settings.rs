//! The deployment's settings.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::{Addressee, Delivery, EventRef, RETRY_WINDOW};
use watchpost_domain::extras::Extras;
use watchpost_domain::guard::UrlRule;
use watchpost_domain::ids::EndpointKind;
use watchpost_domain::matching::Bounds;
use watchpost_domain::plan::Plan;
use watchpost_domain::policy::Policy;
use watchpost_domain::portal::Portal;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::SignatureType;
use watchpost_domain::time::{DAY, SECOND, Timestamp};

use crate::cache::Expiring;
use crate::row::private::Marked;
use crate::row::{decode_with_trailers, encode_with_trailers};
use crate::tasks::rare;
use crate::{Result, Seen, Store, encode, keys};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub header_brand: Option<String>,
    pub coverage: Bounds,
    pub subscription_policy: Policy,
    pub watch_policy: Policy,
    pub retention: Retention,
    /// The plan that each Stripe price buys.
    pub stripe_prices: BTreeMap<String, Plan>,
    /// Stored after the other fields. A release that does not know of it turns it off, which is the safe side.
    #[serde(skip)]
    pub keep_private_replies: bool,
    /// Stored after that.
    #[serde(skip)]
    pub extras: Extras<SettingsExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SettingsExtras {
    pub allow_http_receivers: bool,
    pub svix_signature_type: SignatureType,
    pub portal: Portal,
}

impl Marked for Settings {
    fn to_body(&self) -> Bytes {
        let extras = (!self.extras.is_empty()).then(|| encode(&self.extras));
        encode_with_trailers(self, &[self.keep_private_replies.then(|| encode(&true)), extras])
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let (mut settings, mut trailers) = decode_with_trailers::<Self>(body)?;
        settings.keep_private_replies = trailers.read() == Some(true);
        settings.extras = trailers.read().unwrap_or_default();
        Ok(settings)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retention {
    pub delivery_days: u32,
    /// `None` keeps the history for good.
    pub history_days: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            header_brand: None,
            coverage: Bounds::WORLD,
            subscription_policy: Policy::SUBSCRIPTION,
            watch_policy: Policy::WATCH,
            retention: Retention { delivery_days: 7, history_days: None },
            stripe_prices: BTreeMap::new(),
            keep_private_replies: false,
            extras: Extras::default(),
        }
    }
}

impl Settings {
    pub fn policy(&self, kind: EndpointKind, profile: Profile) -> &Policy {
        match (kind, profile) {
            (_, Profile::Svix) => &Policy::SVIX,
            (EndpointKind::Subscription, _) => &self.subscription_policy,
            (EndpointKind::Watch, _) => &self.watch_policy,
        }
    }

    pub fn policy_of(&self, delivery: &Delivery) -> &Policy {
        self.policy(delivery.id.kind(), delivery.extras.profile)
    }

    pub fn new_delivery(&self, to: Addressee, event: EventRef, created_at: Timestamp) -> Delivery {
        let policy = self.policy(to.endpoint.kind(), to.profile);
        Delivery::new(to, event, created_at, policy)
    }

    pub fn url_rule(&self, profile: Profile) -> UrlRule {
        match profile {
            Profile::Native => UrlRule::HttpsOn443,
            Profile::Svix if self.extras.allow_http_receivers => UrlRule::HttpOrHttps,
            Profile::Svix => UrlRule::Https,
        }
    }

    pub fn delivery_retention(&self) -> Duration {
        DAY * self.retention.delivery_days
    }

    /// For a delivery that ends then. Svix's callers can recover any message whose payload is kept, so in that profile
    /// a delivery lasts as long.
    pub fn delivery_kept_until(&self, delivery: &Delivery, ends_at: Timestamp) -> Timestamp {
        let until = ends_at + self.delivery_retention();
        match delivery.extras.profile {
            Profile::Native => until,
            Profile::Svix => until.max(delivery.event.id.created_at() + self.payload_lifetime()),
        }
    }

    /// An event may be recovered for a week, retried for another, run one last round, and then be looked at.
    pub fn payload_lifetime(&self) -> Duration {
        2 * RETRY_WINDOW + self.subscription_policy.round().max(self.watch_policy.round()) + self.delivery_retention()
    }

    /// A feed event outlives its deliveries like any other, and also stays for as long as the history does.
    pub fn feed_event_kept_until(&self, accepted_at: Timestamp) -> Option<Timestamp> {
        Some(accepted_at + self.payload_lifetime().max(DAY * self.retention.history_days?))
    }
}

/// As they are now, and what a write of them is conditional on.
pub async fn load_settings(store: &Store) -> Result<(Settings, Seen)> {
    let (settings, seen) = store.load_for_write(&keys::settings()).await?;
    Ok((settings.unwrap_or_default(), seen))
}

pub(crate) struct SettingsCache {
    kept: Expiring<(), Arc<Settings>>,
    /// Every delivery of a batch asks at once, and they share one read.
    reading: tokio::sync::Mutex<()>,
}

impl Default for SettingsCache {
    fn default() -> Self {
        Self { kept: Expiring::new(4, 10 * SECOND), reading: Default::default() }
    }
}

impl Store {
    /// At most ten seconds old.
    pub async fn settings(&self) -> Result<Arc<Settings>> {
        let load = || async { load_settings(self).await.map(|(settings, _)| Arc::new(settings)) };
        let SettingsCache { kept, reading } = &self.settings_cache;
        if let Some(settings) = kept.peek(&(), self.now()) {
            return Ok(settings);
        }
        let _reading = rare(reading.lock()).await;
        kept.get((), self.now(), load).await
    }

    /// Makes this process see a change of them at once.
    pub fn forget_settings(&self) {
        self.settings_cache.kept.forget(&());
    }
}
