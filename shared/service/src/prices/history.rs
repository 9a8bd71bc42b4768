//! How a watchlist's best offer has moved since it was created.

use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_domain::price::Price;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::watched_product::{PRICE_HISTORY_LIFETIME, past_prices};

use super::manage::own_watchlist;
use super::view::current_products;
use crate::{Caller, Result, Service};

const MOST_CHANGES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PricePoint {
    pub at: Timestamp,
    /// From then on. `None` while there was no offer.
    pub price: Option<Price>,
}

impl Service {
    /// Oldest first: the last thousand changes within a year.
    pub async fn price_history(&self, caller: &Caller, id: &str) -> Result<Vec<PricePoint>> {
        let store = &self.store;
        let watchlist = own_watchlist(store, caller, id, Scope::WatchlistsRead).await?;
        if watchlist.tenant.mode == Mode::Test {
            return Ok(Vec::new());
        }
        let now = store.now();
        let start = watchlist.id.created_at().max(now - PRICE_HISTORY_LIFETIME);
        let currency = &watchlist.target.currency;
        let (market, products) = current_products(store, &[&watchlist.product]).await?;
        let product = &products[0];

        let mut prices = vec![product.best.clone()];
        if start < product.best.since {
            prices.extend(past_prices(store, &product.id, start, MOST_CHANGES).await?);
        }
        let point = |at: Timestamp, price| PricePoint { at: at.max(start), price };
        let mut points: Vec<_> =
            prices.iter().rev().map(|it| point(it.since, it.totals.get(currency).copied())).collect();
        // An expiry, or a version that is not evaluated yet, is not in the row.
        let changed_at = market.last_expiry(product, currency).filter(|expiry| product.best.since < *expiry);
        points.push(point(
            changed_at.unwrap_or(now).max(product.best.since),
            market.best(product, currency).map(|best| best.total),
        ));
        points.dedup_by_key(|point| point.price);
        Ok(points)
    }
}
