//! One seller's offer of a product, and which of several is the best.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::extras::Extras;
use crate::price::Price;

pub const MAX_NAME_CHARACTERS: usize = 300;
pub const MAX_LINK_BYTES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub price: Price,
    pub currency: String,
    /// Left out while empty, so that a bare price keeps the bytes that the first release reads.
    #[serde(default, skip_serializing_if = "Details::is_empty")]
    pub details: Details,
    /// The product's id as it was loaded, if that is not the one that it is filed under. It follows the row's value.
    #[serde(skip)]
    pub padded_id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Details {
    pub seller: Option<String>,
    pub is_sold_out: bool,
    pub shipping: Option<Price>,
    pub name: Option<String>,
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl Details {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// An offer as the API and an alert show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = Offer)]
pub struct OfferView {
    pub seller: Option<String>,
    /// Without shipping.
    pub price: Price,
    pub shipping: Option<Price>,
    pub name: Option<String>,
    /// Always HTTP or HTTPS.
    pub url: Option<String>,
}

impl From<Offer> for OfferView {
    fn from(Offer { price, details: Details { seller, shipping, name, url, .. }, .. }: Offer) -> Self {
        Self { seller, price, shipping, name, url }
    }
}

impl Offer {
    /// What a buyer pays, if it can be bought. Feeds write a price of zero for "sold out" or "ask us".
    pub fn total(&self) -> Option<Price> {
        if self.details.is_sold_out || self.price.is_zero() {
            return None;
        }
        self.details.shipping.map_or(Some(self.price), |shipping| self.price.plus(shipping))
    }

    /// Whether they differ at most in the spelling of the product's id.
    pub fn has_terms_of(&self, other: &Self) -> bool {
        (self.price, &self.currency, &self.details) == (other.price, &other.currency, &other.details)
    }

    fn beats(&self, other: &Self) -> bool {
        self.total().is_some_and(|total| other.total().is_none_or(|other| total < other))
    }
}

/// The best of one product's offers in each currency. It is a sold-out one only if all are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BestOffers(pub BTreeMap<String, Offer>);

impl BestOffers {
    /// Of equals, the first stays.
    pub fn add(&mut self, offer: Offer) {
        let is_listed = offer.details.is_sold_out || !offer.price.is_zero();
        if is_listed && self.0.get(&offer.currency).is_none_or(|best| offer.beats(best)) {
            self.0.insert(offer.currency.clone(), offer);
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.0.values().find_map(|offer| offer.details.name.as_deref())
    }

    /// Those that can be bought.
    pub fn available(self) -> impl Iterator<Item = Offer> {
        self.0.into_values().filter(|offer| offer.total().is_some())
    }
}

/// A feed's title, on one line and of a length to show. A whole load is not refused over one.
pub fn product_name(title: &str) -> Option<String> {
    let words: Vec<_> =
        title.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()).collect();
    let name: String = words.join(" ").chars().take(MAX_NAME_CHARACTERS).collect();
    (!name.is_empty()).then_some(name)
}

/// A feed's link, if it is one to a web page. Any other is unsafe to put before a reader.
pub fn web_link(link: &str) -> Option<&str> {
    let link = link.trim();
    let (scheme, rest) = link.split_once("://")?;
    let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    let has_host = rest.starts_with(|c: char| c.is_alphanumeric() || c == '[');
    (is_web && has_host && link.len() <= MAX_LINK_BYTES && !link.contains(char::is_control)).then_some(link)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer(price: &str, shipping: &str, currency: &str, is_sold_out: bool) -> Offer {
        let details = Details { shipping: Price::parse(shipping).ok(), is_sold_out, ..Details::default() };
        Offer { price: Price::parse(price).unwrap(), currency: currency.into(), details, padded_id: None }
    }

    #[test]
    fn the_best_offer_is_the_lowest_total_that_can_be_bought() {
        let mut best = BestOffers::default();
        best.add(offer("1", "", "EUR", true));
        best.add(offer("0", "5", "EUR", false));
        best.add(offer("240", "15", "EUR", false));
        best.add(offer("250", "", "EUR", false));
        best.add(offer("245", "5", "EUR", false));
        best.add(offer("0", "", "PLN", true));
        best.add(offer("0", "", "USD", false));
        assert_eq!(Vec::from_iter(best.0.keys()), ["EUR", "PLN"]);
        assert_eq!(Vec::from_iter(best.available()), [offer("250", "", "EUR", false)]);
    }

    #[test]
    fn only_a_link_to_a_web_page_is_kept() {
        assert_eq!(web_link(" HTTPS://shop.example/a b "), Some("HTTPS://shop.example/a b"));
        for link in
            ["javascript://%0aalert(1)", "data:text/html,x", "//shop.example", "http://", "http://a\n.b", "www.a.fi"]
        {
            assert_eq!(web_link(link), None, "{link}");
        }
    }

    #[test]
    fn a_name_is_one_line() {
        assert_eq!(product_name(" Sony\r\n XM5\u{2028}\0black ").as_deref(), Some("Sony XM5 black"));
        assert_eq!(product_name(" \t"), None);
    }
}
