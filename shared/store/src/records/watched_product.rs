//! What each source asks for a product that someone watches, in one row.
//!
//! The row is why a new version of one source needs no look at the others. It also orders the sources' evaluations of
//! the product: each change to a watchlist commits together with the row that it was judged by.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::sortable;
use watchpost_domain::offer::BestOffers;
use watchpost_domain::price::Price;
use watchpost_domain::product::filing_id;
use watchpost_domain::time::{DAY, INSTANT, Timestamp};

use crate::ports::Key;
use crate::row::stored;
use crate::{Mark, Range, Result, Row, Seen, Store, Stored, Tx, keys};

stored!(WatchedProduct, BestPrices);

pub const PRICE_HISTORY_LIFETIME: Duration = DAY.saturating_mul(366);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatchedProduct {
    /// Its [`filing_id`].
    pub id: String,
    /// The first that a source gave it.
    pub name: Option<String>,
    /// By source. Each has a pointer in [`keys::listed_by`], by which that source's next evaluation comes here.
    pub listings: BTreeMap<String, Listing>,
    /// Grows with each version that is entered, and is never below when that was begun.
    pub revision: Timestamp,
    pub best: BestPrices,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// When the version was begun.
    pub version: Timestamp,
    /// The lowest total in each currency, or `None` where it is sold out. Empty if the version lacks the product.
    pub totals: BTreeMap<String, Option<Price>>,
}

/// The best total in each currency, across sources. When they change, the old ones become a row of the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BestPrices {
    pub since: Timestamp,
    pub totals: BTreeMap<String, Price>,
}

impl Row for WatchedProduct {
    fn key(&self) -> Key {
        keys::watched_products().key(&self.id)
    }
}

impl WatchedProduct {
    /// Takes in what a version has for the product, unless it has that or a newer one already.
    pub fn enter(&mut self, source: &str, version: Timestamp, offers: &BestOffers) {
        let known = self.listings.get(source);
        if known.map_or(offers.0.is_empty(), |known| version <= known.version) {
            return;
        }
        if !offers.0.is_empty() || known.is_some_and(|known| !known.totals.is_empty()) {
            self.revision = version.max(self.revision + INSTANT);
        }
        let totals = offers.0.iter().map(|(currency, offer)| (currency.clone(), offer.total())).collect();
        self.listings.insert(source.to_owned(), Listing { version, totals });
        self.name = self.name.take().or_else(|| offers.name().map(str::to_owned));
    }
}

/// A product's row while it is being changed.
#[derive(Clone)]
pub struct ProductDraft {
    pub product: WatchedProduct,
    /// As it is stored.
    before: Option<WatchedProduct>,
    seen: Seen,
}

impl ProductDraft {
    pub fn new(id: &str, stored: Option<Stored<WatchedProduct>>) -> Self {
        match stored {
            Some(Stored { row, seen }) => Self { product: row.clone(), before: Some(row), seen },
            None => Self {
                product: WatchedProduct { id: filing_id(id).to_owned(), ..WatchedProduct::default() },
                before: None,
                seen: Seen::ABSENT,
            },
        }
    }

    pub async fn load(store: &Store, id: &str) -> Result<Self> {
        Ok(Self::new(id, store.load(&keys::watched_products().key(filing_id(id))).await?))
    }

    pub fn is_stored(&self) -> bool {
        self.before.is_some()
    }

    pub fn has_changed(&self) -> bool {
        self.before.as_ref() != Some(&self.product)
    }

    /// The pointers that its stored row does not have yet.
    pub(super) fn new_pointers(&self) -> impl Iterator<Item = Key> {
        let is_new = |source: &&String| self.before.as_ref().is_none_or(|it| !it.listings.contains_key(*source));
        self.product.listings.keys().filter(is_new).map(|source| keys::listed_by(source).key(&self.product.id))
    }

    /// Stores an empty row if there is none, so that evaluations come to the product from now on.
    pub(super) async fn reserve(&mut self, store: &Store) -> Result<()> {
        if self.before.is_none() {
            let empty = Self::new(&self.product.id, None).product;
            self.seen = store.put(&empty, Seen::ABSENT).await?;
            self.before = Some(empty);
        }
        Ok(())
    }

    /// Adds the source's pointer, if the product is new to it.
    pub fn point_from(&self, tx: &mut Tx, source: &str) {
        let pointer = keys::listed_by(source).key(&self.product.id);
        if self.new_pointers().any(|new| new == pointer) {
            tx.put_at(pointer, &Mark, Seen::ANYTHING, None);
        }
    }

    /// Takes out a source that no longer lists the product.
    pub fn forget(&mut self, tx: &mut Tx, source: &str) {
        self.product.listings.remove(source);
        tx.delete(keys::listed_by(source).key(&self.product.id), Seen::ANYTHING);
    }

    /// Adds the row's write. The draft is then as it will be once that commits.
    pub fn save(&mut self, tx: &mut Tx, totals: BTreeMap<String, Price>, now: Timestamp) {
        let product = &mut self.product;
        if totals != product.best.totals {
            let since = now.max(product.best.since + INSTANT);
            let past = std::mem::replace(&mut product.best, BestPrices { since, totals });
            if past != BestPrices::default() {
                let key = Key::new(keys::price_history(&product.id), sortable(past.since));
                tx.put_at(key, &past, Seen::ANYTHING, Some(now + PRICE_HISTORY_LIFETIME));
            }
        }
        self.seen = tx.put(product, self.seen);
        self.before = Some(product.clone());
    }

    /// For a product that nobody watches. Other sources' pointers go at their own next evaluations.
    pub fn remove(&mut self, tx: &mut Tx, source: &str) {
        self.forget(tx, source);
        tx.delete(self.product.key(), self.seen);
    }
}

/// The best prices before today's, newest first, back to those that were in force at `since`.
pub async fn past_prices(store: &Store, product: &str, since: Timestamp, most: usize) -> Result<Vec<BestPrices>> {
    let mut rows = store.scan(vec![keys::price_history(product)], Range::all().newest_first(), most.min(100));
    let mut past = Vec::<BestPrices>::new();
    while past.len() < most
        && past.last().is_none_or(|oldest| since < oldest.since)
        && let Some((_, prices)) = rows.next_row().await?
    {
        past.push(prices.row);
    }
    Ok(past)
}
