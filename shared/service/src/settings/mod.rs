//! Reading and changing the deployment's settings.

mod view;

use serde_json::{Map, Value};
use watchpost_domain::access::Scope;
use watchpost_store::keys;
use watchpost_store::records::settings::{Retention, Settings, load_settings};

pub use self::view::{PolicyView, RetentionView, SettingsView};
use crate::command::{Change, command};
use crate::input::patched;
use crate::{Caller, Error, Result, Service};

const MAX_STRIPE_PRICES: usize = 200;

impl Service {
    pub async fn get_settings(&self, caller: &Caller) -> Result<SettingsView> {
        caller.operator(Scope::Read)?;
        let (settings, _) = load_settings(&self.store).await?;
        Ok(settings.into())
    }

    pub async fn update_settings(&self, caller: &Caller, patch: &Map<String, Value>) -> Result<SettingsView> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let (before, seen) = load_settings(store).await?;
            let after = Settings::from(patched("", &SettingsView::from(before), patch)?);
            check(&after)?;
            let mut tx = store.tx();
            tx.put_at(keys::settings(), &after, seen, None);
            Ok(Change::new(tx, after.into()).audited("settings.updated", "settings"))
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
