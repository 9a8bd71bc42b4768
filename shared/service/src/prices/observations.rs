//! Loading prices into a version. A product is one row, so loading it again is harmless.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_OBSERVATIONS;
use watchpost_domain::price::{self, Price, Quote};
use watchpost_domain::text::quoted;
use watchpost_domain::time::INSTANT;
use watchpost_store::records::source::{Version, current_version};
use watchpost_store::tasks::concurrently;
use watchpost_store::{Seen, Store, keys};

use super::names::{check_names, product_id};
use super::versions::stale_version;
use crate::command::{Change, command};
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Observations {
    #[schema(min_items = 1, max_items = 1000)]
    pub observations: Vec<Observation>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub canonical_product_id: String,
    /// An exact decimal, as a number or a string.
    #[schema(value_type = Value)]
    pub price: Box<RawValue>,
    /// An ISO 4217 code.
    pub currency: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Loaded {
    /// The distinct products of this call.
    pub accepted: usize,
}

impl Observation {
    fn read(&self) -> Result<(String, Quote), Invalid> {
        let price = Price::from_json(&self.price).map_err(|invalid| invalid.at("price"))?;
        let currency = price::currency(&self.currency).map_err(|invalid| invalid.at("currency"))?;
        Ok((product_id(&self.canonical_product_id)?, Quote { price, currency }))
    }
}

fn read_all(observations: &[Observation]) -> Result<BTreeMap<String, Quote>, Invalid> {
    if !(1..=MAX_OBSERVATIONS).contains(&observations.len()) {
        return Err(Invalid::field("observations", format!("give 1 to {MAX_OBSERVATIONS} a call")));
    }
    let mut quotes = BTreeMap::new();
    for (position, observation) in observations.iter().enumerate() {
        let at = |invalid: Invalid| invalid.at(format!("observations[{position}]"));
        let (product, quote) = observation.read().map_err(at)?;
        if quotes.insert(product.clone(), quote.clone()).is_some_and(|earlier| earlier != quote) {
            return Err(at(Invalid::request(format!("{} is given twice, with different prices", quoted(&product)))));
        }
    }
    Ok(quotes)
}

impl Service {
    pub async fn load_observations(
        &self,
        caller: &Caller,
        source: &str,
        name: &str,
        input: &Observations,
    ) -> Result<Answer<Loaded>> {
        caller.operator(Scope::Publish)?;
        let store = &self.store;
        let change = || async {
            let (source, name) = check_names(source, name)?;
            let quotes = read_all(&input.observations)?;
            store.check_room()?;
            let version = loading_version(store, source, name).await?;
            let partition = keys::observations(source, version.begun_at);
            let writes = quotes.iter().map(|(product, quote)| {
                let mut tx = store.tx();
                tx.put_at(partition.key(product), quote, Seen::ANYTHING, None);
                store.commit(tx)
            });
            for written in concurrently(250, writes).await {
                written?;
            }
            // An activation that raced with this call did not count these rows, and the caller must know.
            loading_version(store, source, name).await?;
            Ok(Change::new(store.tx(), Loaded { accepted: quotes.len() }))
        };
        command(store, caller, change).await
    }
}

/// The version, if it can still be loaded. A new one is begun.
async fn loading_version(store: &Store, source: &str, name: &str) -> Result<Version> {
    let current = current_version(store, source).await?;
    let (version, seen) = store.load_for_write::<Version>(&keys::version(source, name)).await?;
    let Some(version) = version else {
        // Later than the current one even on a clock that lags, since this time is what orders versions.
        let earliest = current.map(|current| current.begun_at + INSTANT).unwrap_or_default();
        let version = Version {
            source: source.to_owned(),
            name: name.to_owned(),
            begun_at: earliest.max(store.now()),
            count: None,
            extras: Default::default(),
        };
        store.put(&version, seen).await?;
        return Ok(version);
    };
    if let Some(current) = current
        && version.begun_at < current.begun_at
    {
        return Err(stale_version(name, &current));
    }
    if version.count.is_some() {
        let reason = format!("the version {name} is active and cannot change; load a new one");
        return Err(Error::conflict("version_active", reason));
    }
    Ok(version)
}
