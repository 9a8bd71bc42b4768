//! Tests the watchlists against a source's new version of offers, and then publishes its changes if it has a type.
//!
//! [`join`] finds the watched products that the version concerns. [`product`] enters its offers beside those of the
//! other sources. [`judge`] works out what the best of them means for each watchlist, and [`trigger`] makes the alert.

mod join;
mod judge;
mod product;
mod trigger;

use std::time::Duration;

use watchpost_domain::time::{SECOND, Timestamp};
use watchpost_store::cache::Memo;
use watchpost_store::keys::{self, PRODUCT_SHARDS};
use watchpost_store::records::cursors::{Evaluation, ProductCursor};
use watchpost_store::records::job::Counts;
use watchpost_store::records::market::Market;
use watchpost_store::records::subscriptions::SubscriptionLookups;
use watchpost_store::tasks::all;
use watchpost_store::{Result, Store};

use self::join::Join;
use super::changes;
use super::upgrade::are_watchlists_filed;
use crate::Engine;
use crate::progress::{Progress, RowOutcome, count};

const TIME_FOR_A_PAGE: Duration = Duration::from_secs(5);
/// In each shard. The shards go side by side, since one partition takes only so many writes.
const STEPS_PER_PAGE: usize = 32;
const PRODUCTS_PER_STEP: usize = 16;
const WAIT_FOR_THE_UPGRADE: Duration = SECOND.saturating_mul(2);

/// What the products of one page share.
struct Evaluator<'a> {
    store: &'a Store,
    public_url: &'a str,
    source: &'a str,
    version: Timestamp,
    market: Market<'a>,
    lookups: SubscriptionLookups<'a>,
    are_others_running: Memo<(), bool>,
}

pub async fn run_page(
    engine: &Engine,
    Evaluation { source, version, .. }: &Evaluation,
    cursors: &mut Vec<ProductCursor>,
    counts: &mut Counts,
) -> Result<Progress> {
    let store = &*engine.store;
    if !are_watchlists_filed(engine).await? {
        return Ok(Progress::Until(store.now() + WAIT_FOR_THE_UPGRADE));
    }
    cursors.resize(PRODUCT_SHARDS, ProductCursor::default());
    let evaluator = Evaluator {
        store,
        public_url: &engine.public_url,
        source,
        version: *version,
        market: Market::load(store).await?,
        lookups: SubscriptionLookups::new(store, store.now()),
        are_others_running: Memo::default(),
    };
    // If it has been replaced, the rest are left to the newer version.
    if evaluator.is_current_in(&evaluator.market) {
        let stop_at = store.now() + TIME_FOR_A_PAGE;
        let walks = cursors.iter_mut().enumerate().map(|(shard, cursor)| evaluator.walk(shard, cursor, stop_at));
        all(walks).await?.into_iter().for_each(|outcomes| count(counts, outcomes));
        if cursors.iter().any(|cursor| !cursor.is_done) {
            return Ok(Progress::More);
        }
    }
    let progress = changes::run_for_offers(store, source, *version).await?;
    if let Progress::Done = progress {
        // The first release reads this row at the next activation, and knows no extras.
        cursors.clear();
    }
    Ok(progress)
}

impl Evaluator<'_> {
    async fn walk(&self, shard: usize, cursor: &mut ProductCursor, stop_at: Timestamp) -> Result<Vec<RowOutcome>> {
        let mut outcomes = Vec::new();
        let mut join = Join::new(self, shard, cursor);
        for _ in 0..STEPS_PER_PAGE {
            if cursor.is_done || stop_at < self.store.now() {
                break;
            }
            // A product with many watchlists has a step to itself.
            let products = join.take(if cursor.after.is_empty() { PRODUCTS_PER_STEP } else { 1 }).await?;
            let Some(last) = products.last() else {
                cursor.is_done = cursor.has_wrapped || cursor.start.is_empty();
                *cursor =
                    ProductCursor { from: String::new(), after: String::new(), has_wrapped: true, ..cursor.clone() };
                join = Join::new(self, shard, cursor);
                continue;
            };
            let evaluations = products.iter().map(|found| self.evaluate(found, cursor));
            let mut evaluated = self.store.bulk_step(products.len(), all(evaluations)).await?;
            outcomes.extend(evaluated.iter_mut().flat_map(|page| page.outcomes.drain(..)));

            match products.iter().zip(evaluated).find_map(|(found, page)| Some((found, page.after?))) {
                Some((unfinished, after)) => {
                    (cursor.from, cursor.after) = (unfinished.id.clone(), after);
                    join = Join::new(self, shard, cursor);
                }
                None => (cursor.from, cursor.after) = (keys::past_product(&last.id), String::new()),
            }
        }
        Ok(outcomes)
    }
}
