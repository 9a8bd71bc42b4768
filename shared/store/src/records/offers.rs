//! Reading a version's offers, which are a row each, a product at a time.

use bytes::Bytes;
use serde_json::json;
use watchpost_domain::offer::{BestOffers, Details, Offer};
use watchpost_domain::product::spellings;
use watchpost_domain::time::Timestamp;

use super::segment::SourceRecord;
use crate::ports::Item;
use crate::row::private::Marked;
use crate::row::{decode_with_trailer, encode_with_trailer};
use crate::{Range, Result, Scan, Store, keys};

impl Marked for Offer {
    fn to_body(&self) -> Bytes {
        encode_with_trailer(self, self.padded_id.as_ref())
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        decode_with_trailer(body).map(|(offer, padded_id)| Self { padded_id, ..offer })
    }
}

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

/// A version that the first release loaded has a product under the spelling that it was given.
pub async fn load_offers(store: &Store, source: &str, begun_at: Timestamp, product: &str) -> Result<BestOffers> {
    for id in spellings(product) {
        let shard = keys::observations(source, begun_at).key(&id).partition;
        let range = Range::all().from(&id).to(&keys::past_product(&id));
        let offers = OfferScan::new(store, shard, range, USUAL_SELLERS).take(&id).await?;
        if !offers.0.is_empty() {
            return Ok(offers);
        }
    }
    Ok(BestOffers::default())
}

/// A source's best offer as the `before` or `after` of a change.
pub fn as_record(source: &str, product: &str, offer: &Offer) -> SourceRecord {
    let Offer { price, currency, details: Details { seller, shipping, name, url, .. }, padded_id } = offer;
    let product = padded_id.as_deref().unwrap_or(product);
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
    // A watch compares its key as text.
    let subject = json!({"keys": spellings(product)}).to_string();
    SourceRecord { id: product.to_owned(), subject, data: data.to_string() }
}
