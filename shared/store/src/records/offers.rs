//! Reading a version's offers, which are a row each, a product at a time.

use serde_json::json;
use watchpost_domain::offer::{BestOffers, Details, Offer};
use watchpost_domain::time::Timestamp;

use super::segment::SourceRecord;
use crate::ports::Item;
use crate::row::stored;
use crate::{Range, Result, Scan, Store, keys};

stored!(Offer);

/// Most products have this many sellers in one source, or fewer.
const USUAL_SELLERS: usize = 4;

/// The products of one shard of a version, in order.
pub struct OfferScan<'a> {
    store: &'a Store,
    rows: Scan<'a, Item>,
}

impl<'a> OfferScan<'a> {
    /// `expected` is about how many offers the caller will take between two skips.
    pub fn new(store: &'a Store, shard: String, range: Range, expected: usize) -> Self {
        Self { store, rows: store.scan(vec![shard], range, expected) }
    }

    pub async fn peek(&mut self) -> Result<Option<&str>> {
        Ok(self.rows.peek().await?.map(|row| keys::product_of(&row.key.sort)))
    }

    pub fn skip_to(&mut self, product: &str) {
        self.rows.skip_to(product);
    }

    /// The offers of this product, if it comes next. One that cannot be read counts as none.
    pub async fn take(&mut self, product: &str) -> Result<BestOffers> {
        let mut best = BestOffers::default();
        while self.peek().await? == Some(product) {
            let row = self.rows.next().await?;
            self.store.readable::<Offer>(&row).for_each(|offer| best.add(offer.row));
        }
        Ok(best)
    }

    pub async fn next(&mut self) -> Result<Option<(String, BestOffers)>> {
        let Some(product) = self.peek().await?.map(str::to_owned) else { return Ok(None) };
        let offers = self.take(&product).await?;
        Ok(Some((product, offers)))
    }
}

pub async fn load_offers(store: &Store, source: &str, begun_at: Timestamp, product: &str) -> Result<BestOffers> {
    let shard = keys::observations(source, begun_at).key(product).partition;
    let range = Range::all().from(product).to(&keys::past_product(product));
    OfferScan::new(store, shard, range, USUAL_SELLERS).take(product).await
}

/// A source's best offer as the `before` or `after` of a change.
pub fn as_record(source: &str, product: &str, offer: &Offer) -> SourceRecord {
    let Offer { price, currency, details: Details { seller, shipping, name, url, .. } } = offer;
    let data = json!({
        "canonical_product_id": product,
        "source_id": source,
        "price": price,
        "shipping": shipping,
        "total": offer.total(),
        "currency": currency,
        "seller": seller,
        "name": name,
        "url": url,
    });
    SourceRecord { id: product.to_owned(), subject: json!({"keys": [product]}).to_string(), data: data.to_string() }
}
