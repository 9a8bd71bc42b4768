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

use super::versions::stale_version;
use super::{Version, check_names, product_id};
use crate::access::Caller;
use crate::command::Change;
use crate::store::{Seen, concurrently, keys};
use crate::{Answer, Error, Result, Service};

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
        return Err(Invalid::request(format!("observations: give 1 to {MAX_OBSERVATIONS} a call")));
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
        let plan = || async {
            let ((source, name), quotes) = (check_names(source, name)?, read_all(&input.observations)?);
            self.store.check_room()?;
            let partition = keys::observations(source, self.loading_version(source, name).await?.begun_at);
            let writes = quotes.iter().map(|(product, quote)| {
                let mut tx = self.store.tx();
                tx.put_at(partition.key(product), quote, Seen::ANYTHING, None);
                self.store.commit(tx)
            });
            concurrently(250, writes).await.into_iter().collect::<Result<()>>()?;
            // An activation that raced with this call did not count these rows, and the caller must know.
            self.loading_version(source, name).await?;
            Ok(Change::new(self.store.tx(), Loaded { accepted: quotes.len() }))
        };
        self.command(caller, plan).await
    }

    /// Begins the version if it is new.
    async fn loading_version(&self, source: &str, name: &str) -> Result<Version> {
        let current = self.current_version(source).await?;
        let (version, seen) = self.store.slot::<Version>(&crate::ports::Key::new(keys::versions(source), name)).await?;
        match (version, current) {
            (Some(version), Some(current)) if version.begun_at < current.begun_at => Err(stale_version(name, &current)),
            (Some(Version { count: Some(_), .. }), _) => Err(Error::conflict(
                "version_active",
                format!("the version {name} is active and cannot change; load a new one"),
            )),
            (Some(version), _) => Ok(version),
            (None, current) => {
                // Later than the current one even on a clock that lags, since this time is what orders versions.
                let begun_at = current
                    .map(|current| current.begun_at + std::time::Duration::from_micros(1))
                    .unwrap_or_default()
                    .max(self.now());
                let version = Version {
                    source: source.to_owned(),
                    name: name.to_owned(),
                    begun_at,
                    count: None,
                    extras: Default::default(),
                };
                self.store.put(&version, seen).await.map(|_| version)
            }
        }
    }
}
