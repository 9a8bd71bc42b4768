//! The watched products that a version lists, or that its source listed before.
//!
//! The offers and the watched products are both in order, so each skips ahead to where the other is. The reads then
//! follow the shorter of the two.

use watchpost_domain::offer::BestOffers;
use watchpost_domain::product::spellings;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Item;
use watchpost_store::records::cursors::ProductCursor;
use watchpost_store::records::offers::{OfferScan, load_offers};
use watchpost_store::{Range, Result, Scan, Store, keys};

use super::Evaluator;

/// How many rows a read takes after a skip.
const ROWS_PER_READ: usize = 64;

pub struct Found {
    pub id: String,
    /// The version's. There are none if it lacks the product.
    pub offers: BestOffers,
    /// The product's row, unless nobody watches it any more.
    pub row: Option<Item>,
}

pub struct Join<'a> {
    store: &'a Store,
    source: &'a str,
    version: Timestamp,
    offers: OfferScan<'a>,
    watched: Scan<'a, Item>,
    listed_before: Scan<'a, Item>,
}

impl<'a> Join<'a> {
    pub fn new(evaluator: &Evaluator<'a>, shard: usize, cursor: &ProductCursor) -> Self {
        let Evaluator { store, source, version, .. } = *evaluator;
        let mut range = Range::all().from(&cursor.from);
        if cursor.has_wrapped {
            range = range.to(&keys::past_product(&cursor.start));
        }
        let scan = |rows: keys::Sharded| store.scan(vec![rows.partition(shard)], range.clone(), ROWS_PER_READ);
        let offers = keys::observations(source, version).partition(shard);
        Self {
            store,
            source,
            version,
            offers: OfferScan::new(store, offers, range.clone(), ROWS_PER_READ),
            watched: scan(keys::watched_products()),
            listed_before: scan(keys::listed_by(source)),
        }
    }

    pub async fn take(&mut self, count: usize) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        while found.len() < count
            && let Some(id) = self.next_id().await?
        {
            self.offers.skip_to(&id);
            self.watched.skip_to(&id);
            take_row(&mut self.listed_before, &id).await?;
            let mut offers = self.offers.take(&id).await?;
            if offers.0.is_empty() && spellings(&id).len() > 1 {
                // The first release may have loaded it under a longer spelling, which lies in another shard.
                offers = load_offers(self.store, self.source, self.version, &id).await?;
            }
            let row = take_row(&mut self.watched, &id).await?;
            found.push(Found { id, offers, row });
        }
        Ok(found)
    }

    async fn next_id(&mut self) -> Result<Option<String>> {
        let listed_before = self.listed_before.peek().await?.map(|pointer| pointer.key.sort.clone());
        while let Some(watched) = self.watched.peek().await?
            && let Some(offered) = self.offers.peek().await?
        {
            let further = offered.max(&watched.key.sort).to_owned();
            if listed_before.as_ref().is_some_and(|listed| *listed <= further) {
                break;
            }
            if offered == watched.key.sort {
                return Ok(Some(further));
            }
            self.offers.skip_to(&further);
            self.watched.skip_to(&further);
        }
        Ok(listed_before)
    }
}

/// Takes the product's row, if that comes next.
async fn take_row(rows: &mut Scan<'_, Item>, id: &str) -> Result<Option<Item>> {
    if rows.peek().await?.is_some_and(|row| row.key.sort == id) { rows.next().await } else { Ok(None) }
}
