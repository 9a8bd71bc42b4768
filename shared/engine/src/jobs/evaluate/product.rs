//! Enters a version's offers of one product, and tests a page of its watchlists.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use watchpost_domain::ids::Mode;
use watchpost_domain::price::SourceTie;
use watchpost_domain::price_rule::Verdict;
use watchpost_domain::skip::SkipReason;
use watchpost_store::records::cursors::ProductCursor;
use watchpost_store::records::job::Job;
use watchpost_store::records::market::Market;
use watchpost_store::records::watched_product::{ProductDraft, WatchedProduct};
use watchpost_store::records::watchlist::{Watchlist, WatchlistPage, follow_pointers};
use watchpost_store::tasks::{all, rare};
use watchpost_store::{Error, Range, Result, Stored, keys, unless_unreadable};

use super::Evaluator;
use super::join::Found;
use super::judge::Judge;
use crate::progress::RowOutcome;

/// Each may write its row, an event and a token. With the product's own three writes they fit in one transaction.
const WATCHLISTS_PER_COMMIT: usize = 32;
const COMMITS_PER_STEP: usize = 8;

#[derive(Default)]
pub struct Evaluated {
    pub outcomes: Vec<RowOutcome>,
    /// The watchlist to go on after, unless these were the product's last.
    pub after: Option<String>,
}

impl Evaluator<'_> {
    pub fn is_current_in(&self, market: &Market) -> bool {
        market.is_current(&SourceTie { source: self.source.to_owned(), begun_at: self.version })
    }

    /// One that cannot be read stays as it is, for the next version to try again.
    pub async fn evaluate(&self, found: &Found, cursor: &ProductCursor) -> Result<Evaluated> {
        let is_resumed = found.id == cursor.from;
        // The version before left it half done, and this walk comes back to its first watchlists.
        let will_return = found.id == cursor.start && !cursor.has_wrapped;
        let mut done = Evaluated { outcomes: Vec::new(), after: Some(cursor.after.clone()).filter(|_| is_resumed) };
        let is_first_try = AtomicBool::new(true);
        for _ in 0..COMMITS_PER_STEP {
            let after = done.after.take().unwrap_or_default();
            let once = || async {
                let draft = if is_first_try.swap(false, Relaxed) {
                    ProductDraft::new(&found.id, self.store.open(found.row.as_ref())?)
                } else {
                    ProductDraft::load(self.store, &found.id).await?
                };
                self.evaluate_page(found, draft, &after, will_return).await
            };
            let unreadable = || Evaluated { outcomes: vec![RowOutcome::Skipped(SkipReason::Unreadable)], after: None };
            let page = unless_unreadable(self.store.retrying(once).await)?.unwrap_or_else(unreadable);
            done.outcomes.extend(page.outcomes);
            done.after = page.after;
            if done.after.is_none() {
                break;
            }
        }
        Ok(done)
    }

    async fn evaluate_page(
        &self,
        found: &Found,
        mut draft: ProductDraft,
        after: &str,
        will_return: bool,
    ) -> Result<Evaluated> {
        let store = self.store;
        let pointers = keys::watchlists_of_product(Mode::Live, &found.id);
        let WatchlistPage { watchlists, has_pointers, after: next } =
            follow_pointers(store, pointers, Range::all().after(after), WATCHLISTS_PER_COMMIT).await?;
        let mut tx = store.tx();
        if !draft.is_stored() || (!has_pointers && after.is_empty()) {
            draft.remove(&mut tx, self.source);
            return store.commit(tx).await.map(|()| Evaluated::default());
        }

        let mut fresh =
            if self.market.is_behind(&draft.product) { Some(rare(Market::load(store)).await?) } else { None };
        draft.product.enter(self.source, self.version, &found.offers);
        let market = fresh.as_ref().unwrap_or(&self.market);
        market.refresh(&mut draft.product).await?;
        if would_arm_any(market, &draft.product, &watchlists) && self.are_others_running().await? {
            fresh = Some(rare(self.survey(&mut draft)).await?);
        }
        let market = fresh.as_ref().unwrap_or(&self.market);
        if !self.is_current_in(market) {
            return Ok(Evaluated::default());
        }

        let judge = Judge::new(self, market, &draft.product);
        let judgements = all(watchlists.iter().map(|it| async { unless_unreadable(judge.judge(it).await) })).await?;
        let mut outcomes = Vec::new();
        for judgement in judgements {
            outcomes.push(match judgement {
                Some(judgement) => judge.add(&mut tx, judgement).await?,
                None => RowOutcome::Skipped(SkipReason::Unreadable),
            });
        }
        // Until the last watchlist has seen that the product is gone, the next version must come here too.
        if found.offers.0.is_empty() && next.is_none() && !will_return {
            draft.forget(&mut tx, self.source);
        }
        draft.point_from(&mut tx, self.source);
        if draft.has_changed() || !tx.is_empty() {
            market.save(&mut tx, &mut draft);
            store.commit(tx).await?;
        }
        Ok(Evaluated { outcomes, after: next })
    }

    /// Whether another source has a version that may list products which their rows do not know of yet.
    async fn are_others_running(&self) -> Result<bool> {
        let load = || async {
            let others = self.market.sources().filter(|source| source.id != self.source);
            let jobs: Vec<_> = others.map(|source| keys::job(source.job.as_str())).collect();
            let jobs = self.store.items(&jobs).await?;
            Ok::<_, Error>(self.store.readable::<Job>(jobs.iter().flatten()).any(|job| job.is_running()))
        };
        self.are_others_running.get(&(), load).await
    }

    /// A product that has only moved to another source must not read as gone, or as dearer, and then alert again.
    async fn survey(&self, draft: &mut ProductDraft) -> Result<Market<'_>> {
        let market = Market::load(self.store).await?;
        market.survey(&mut draft.product).await?;
        market.secure(vec![draft]).await?;
        Ok(market)
    }
}

fn would_arm_any(market: &Market, product: &WatchedProduct, watchlists: &[Stored<Watchlist>]) -> bool {
    watchlists.iter().any(|watchlist| {
        let best = market.best(product, &watchlist.target.currency).map(|best| best.total);
        watchlist.crossing.is_some() && watchlist.rule().verdict(best, true) == Verdict::Arms
    })
}
