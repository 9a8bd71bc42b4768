//! Reading and changing the deployment's settings.

mod portal;
mod view;

use serde_json::{Map, Value};
use watchpost_domain::access::Scope;
use watchpost_store::keys;
use watchpost_store::records::logo::{load_logo, replace_logo};
use watchpost_store::records::settings::{Retention, Settings, load_settings};

pub use self::portal::PortalView;
pub(crate) use self::portal::read_language;
pub use self::view::{PolicyView, RetentionView, SettingsView};
use crate::command::{Change, command};
use crate::input::patched;
use crate::{Caller, Error, Result, Service};

const MAX_STRIPE_PRICES: usize = 200;

impl Service {
    pub async fn get_settings(&self, caller: &Caller) -> Result<SettingsView> {
        caller.operator(Scope::Read)?;
        let (settings, _) = load_settings(&self.store).await?;
        Ok(SettingsView::of(settings, load_logo(&self.store).await?.as_ref()))
    }

    pub async fn update_settings(&self, caller: &Caller, patch: &Map<String, Value>) -> Result<SettingsView> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let (before, seen) = load_settings(store).await?;
            let old_logo = load_logo(store).await?;
            let (after, logo) = patched("", &SettingsView::of(before, old_logo.as_ref()), patch)?.read()?;
            check(&after)?;
            let mut tx = store.tx();
            tx.put_at(keys::settings(), &after, seen, None);
            if logo != old_logo {
                replace_logo(&mut tx, logo.as_ref());
            }
            Ok(Change::new(tx, SettingsView::of(after, logo.as_ref())).audited("settings.updated", "settings"))
        };
        let answer = command(store, caller, change).await?;
        store.forget_settings();
        Ok(answer.value)
    }
}

fn check(settings: &Settings) -> Result<()> {
    let is_token = |brand: &String| {
        (1..=32).contains(&brand.len()) && brand.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    if !settings.header_brand.iter().all(is_token) {
        return Err(Error::invalid_field("header_brand", "give 1 to 32 ASCII letters, digits or hyphens, or null"));
    }
    settings.coverage.check().map_err(|invalid| invalid.at("coverage"))?;
    settings.subscription_policy.check().map_err(|invalid| invalid.at("subscription_policy"))?;
    settings.watch_policy.check().map_err(|invalid| invalid.at("watch_policy"))?;
    let Retention { delivery_days, history_days } = settings.retention;
    if !(7..=365).contains(&delivery_days) || history_days == Some(0) {
        let remedy = "give delivery_days from 7 to 365, and history_days from 1 or null";
        return Err(Error::invalid_field("retention", remedy));
    }
    let prices = &settings.stripe_prices;
    if prices.len() > MAX_STRIPE_PRICES || prices.keys().any(|price| price.len() > 255) {
        let remedy = "give at most 200 price ids, each of at most 255 characters";
        return Err(Error::invalid_field("stripe_prices", remedy));
    }
    for plan in prices.values() {
        plan.check().map_err(|invalid| invalid.at("stripe_prices"))?;
    }
    Ok(())
}
