//! Loading prices into a version. A product is one row, so loading it again is harmless.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_OBSERVATIONS;
use watchpost_domain::price::{self, Price, Quote};
use watchpost_domain::text::quoted;
use watchpost_store::tasks::concurrently;
use watchpost_store::{Seen, keys};

use super::list::Holds;
use super::loading::{Loaded, loading_version};
use super::names::{check_names, product_id};
use crate::command::{Change, command};
use crate::{Answer, Caller, Result, Service};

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
            let version = loading_version(store, source, name, Holds::Observations).await?;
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
            loading_version(store, source, name, Holds::Observations).await?;
            Ok(Change::new(store.tx(), Loaded { accepted: quotes.len() }))
        };
        command(store, caller, change).await
    }
}
