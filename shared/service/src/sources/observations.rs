//! Loading offers into a version. Each product and seller is one row, so loading it again is harmless.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_OBSERVATIONS;
use watchpost_domain::offer::{Details, Offer, product_name, web_link};
use watchpost_domain::price::{self, Price};
use watchpost_domain::product::filing_id;
use watchpost_domain::text::{self, quoted};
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

/// One seller's offer of a product.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub canonical_product_id: String,
    /// An exact decimal, as a number or a string. Zero is no offer.
    #[schema(value_type = Value)]
    pub price: Box<RawValue>,
    /// An ISO 4217 code.
    pub currency: String,
    pub seller: Option<String>,
    /// `true` by default.
    pub available: Option<bool>,
    /// Like the price, and in its currency.
    #[schema(value_type = Option<Value>)]
    pub shipping: Option<Box<RawValue>>,
    /// Kept on one line, and to 300 characters.
    pub name: Option<String>,
    /// Kept only if it is HTTP or HTTPS, and at most 2,000 bytes.
    pub url: Option<String>,
}

impl Observation {
    fn read(&self) -> Result<(String, Offer), Invalid> {
        let price = Price::from_json(&self.price).map_err(|invalid| invalid.at("price"))?;
        let currency = price::currency(&self.currency).map_err(|invalid| invalid.at("currency"))?;
        let shipping = self.shipping.as_deref().map(Price::from_json).transpose().map_err(|it| it.at("shipping"))?;
        if shipping.is_some_and(|shipping| price.plus(shipping).is_none()) {
            return Err(Invalid::field("shipping", "with the price it has over 28 digits"));
        }
        let details = Details {
            seller: text::optional_line("seller", self.seller.as_deref().map(text::composed).as_deref())?,
            is_sold_out: self.available == Some(false),
            shipping,
            name: self.name.as_deref().and_then(product_name),
            url: self.url.as_deref().and_then(web_link).map(str::to_owned),
            extras: Default::default(),
        };
        let id = product_id(&self.canonical_product_id)?;
        let product = filing_id(&id).to_owned();
        let padded_id = Some(id).filter(|id| *id != product);
        Ok((product, Offer { price, currency, details, padded_id }))
    }
}

/// By product and seller.
fn read_all(observations: &[Observation]) -> Result<BTreeMap<(String, Option<String>), Offer>, Invalid> {
    if !(1..=MAX_OBSERVATIONS).contains(&observations.len()) {
        return Err(Invalid::field("observations", format!("give 1 to {MAX_OBSERVATIONS} a call")));
    }
    let mut offers = BTreeMap::new();
    for (position, observation) in observations.iter().enumerate() {
        let at = |invalid: Invalid| invalid.at(format!("observations[{position}]"));
        let (product, offer) = observation.read().map_err(at)?;
        match offers.entry((product, offer.details.seller.clone())) {
            Entry::Vacant(place) => drop(place.insert(offer)),
            Entry::Occupied(earlier) if earlier.get().has_terms_of(&offer) => {}
            Entry::Occupied(earlier) => {
                let product = quoted(&earlier.key().0);
                let reason = format!("{product} is given twice, with different offers; give each its own seller");
                return Err(at(Invalid::request(reason)));
            }
        }
    }
    Ok(offers)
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
            let offers = read_all(&input.observations)?;
            store.check_room()?;
            let version = loading_version(store, source, name, Holds::Observations).await?;
            let partition = keys::observations(source, version.begun_at);
            let writes = offers.iter().map(|((product, seller), offer)| {
                let mut tx = store.tx();
                tx.put_at(keys::offer(&partition, product, seller.as_deref()), offer, Seen::ANYTHING, None);
                store.commit(tx)
            });
            for written in concurrently(250, writes).await {
                written?;
            }
            // An activation that raced with this call did not count these rows, and the caller must know.
            loading_version(store, source, name, Holds::Observations).await?;
            Ok(Change::new(store.tx(), Loaded { accepted: offers.len() }))
        };
        command(store, caller, change).await
    }
}
