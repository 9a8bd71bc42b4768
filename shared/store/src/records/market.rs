//! The price sources at one moment, and a product's best offer among them.

use std::collections::{BTreeMap, BTreeSet};

use watchpost_domain::offer::Offer;
use watchpost_domain::price::{Price, SourceTie};
use watchpost_domain::time::Timestamp;

use super::offers::load_offers;
use super::source::{Source, all_sources, sources_named};
use super::watched_product::{Listing, ProductDraft, WatchedProduct};
use crate::tasks::all;
use crate::{Error, Mark, Result, Seen, Store, Tx};

pub struct Market<'a> {
    store: &'a Store,
    sources: BTreeMap<String, Source>,
    now: Timestamp,
}

#[derive(Clone, Copy)]
pub struct Best<'a> {
    pub source: &'a Source,
    pub total: Price,
}

impl Best<'_> {
    pub fn tie(&self) -> SourceTie {
        SourceTie { source: self.source.id.clone(), begun_at: self.source.current.begun_at }
    }
}

impl<'a> Market<'a> {
    pub async fn load(store: &'a Store) -> Result<Self> {
        Ok(Self::of(store, all_sources(store).await?))
    }

    /// With only the sources that list these products. That is enough to refresh and show them, but not to survey.
    pub async fn load_listers(store: &'a Store, products: &[WatchedProduct]) -> Result<Self> {
        let ids = products.iter().flat_map(|product| product.listings.keys().map(String::as_str)).collect();
        Ok(Self::of(store, sources_named(store, ids).await?))
    }

    fn of(store: &'a Store, sources: Vec<Source>) -> Self {
        let sources = sources.into_iter().filter(|source| !source.extras.has_records);
        Self { store, sources: sources.map(|source| (source.id.clone(), source)).collect(), now: store.now() }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.values()
    }

    /// Whether the version is its source's current one, and has not expired.
    pub fn is_current(&self, tie: &SourceTie) -> bool {
        tie.cancellation(self.sources.get(&tie.source).map(|source| &source.current), self.now).is_none()
    }

    /// Whether the row knows of a version that was activated after the sources were read.
    pub fn is_behind(&self, product: &WatchedProduct) -> bool {
        let is_newer = |(id, listing): (&String, &Listing)| {
            self.sources.get(id).is_none_or(|source| source.current.begun_at < listing.version)
        };
        product.listings.iter().any(is_newer)
    }

    /// Enters the versions that have replaced those in the row, and whose own evaluations have not come to it yet.
    pub async fn refresh(&self, product: &mut WatchedProduct) -> Result<()> {
        let listed = product.listings.keys().filter_map(|id| self.sources.get(id));
        self.enter(listed.collect(), product).await
    }

    /// Like [`Market::refresh`], but asks every source. Before the row is saved, it needs [`Market::secure`].
    pub async fn survey(&self, product: &mut WatchedProduct) -> Result<()> {
        self.enter(self.sources().collect(), product).await
    }

    /// The rows are read before the sources, so that those are never behind them.
    pub async fn survey_all(store: &'a Store, products: &[&str]) -> Result<(Self, Vec<ProductDraft>)> {
        let mut drafts = all(products.iter().map(|id| ProductDraft::load(store, id))).await?;
        let market = Self::load(store).await?;
        all(drafts.iter_mut().map(|draft| market.survey(&mut draft.product))).await?;
        Ok((market, drafts))
    }

    pub async fn survey_one(store: &'a Store, product: &str) -> Result<(Self, ProductDraft)> {
        let (market, mut drafts) = Self::survey_all(store, &[product]).await?;
        Ok((market, drafts.remove(0)))
    }

    async fn enter(&self, mut sources: Vec<&Source>, product: &mut WatchedProduct) -> Result<()> {
        sources.retain(|source| product.listings.get(&source.id).is_none_or(|it| it.version < source.current.begun_at));
        let reads = sources.iter().map(|it| load_offers(self.store, &it.id, it.current.begun_at, &product.id));
        for (source, offers) in sources.iter().zip(all(reads).await?) {
            product.enter(&source.id, source.current.begun_at, &offers);
        }
        Ok(())
    }

    /// Makes sure that no version falls between a survey and the evaluations after it.
    ///
    /// It writes the rows and pointers by which an evaluation finds the products, and then checks that no source has
    /// moved on meanwhile. The evaluation of a later version comes to the row, and so fails the survey's commit or
    /// follows it.
    pub async fn secure(&self, drafts: Vec<&mut ProductDraft>) -> Result<()> {
        let store = self.store;
        let pointers: Vec<_> = drafts.iter().flat_map(|draft| draft.new_pointers()).collect();
        if pointers.is_empty() && drafts.iter().all(|draft| draft.is_stored()) {
            return Ok(());
        }
        all(drafts.into_iter().map(|draft| draft.reserve(store))).await?;
        let writes = pointers.into_iter().map(|pointer| {
            let mut tx = store.tx();
            tx.put_at(pointer, &Mark, Seen::ANYTHING, None);
            store.commit(tx)
        });
        all(writes).await?;
        if Self::load(store).await?.versions().eq(self.versions()) { Ok(()) } else { Err(Error::Race) }
    }

    fn versions(&self) -> impl Iterator<Item = (&str, Timestamp)> {
        self.sources().map(|source| (source.id.as_str(), source.current.begun_at))
    }

    /// Adds the write of a product's row, with its best prices of this moment.
    pub fn save(&self, tx: &mut Tx, draft: &mut ProductDraft) {
        let product = &draft.product;
        let best_in = |currency: &str| Some((currency.to_owned(), self.best(product, currency)?.total));
        let totals = self.currencies(product).into_iter().filter_map(best_in).collect();
        draft.save(tx, totals, self.store.now());
    }

    fn listings<'p>(&self, product: &'p WatchedProduct) -> impl Iterator<Item = (&Source, &'p Listing)> {
        product.listings.iter().filter_map(|(id, listing)| Some((self.sources.get(id)?, listing)))
    }

    fn current_listings<'p>(&self, product: &'p WatchedProduct) -> impl Iterator<Item = (&Source, &'p Listing)> {
        self.listings(product).filter(|(source, _)| self.now < source.current.expires_at)
    }

    /// Those that the product is listed in, in stock or not.
    pub fn currencies<'p>(&self, product: &'p WatchedProduct) -> BTreeSet<&'p str> {
        self.current_listings(product).flat_map(|(_, listing)| listing.totals.keys()).map(String::as_str).collect()
    }

    /// The first source that lists the product in this currency, in stock or not.
    pub fn lister(&self, product: &WatchedProduct, currency: &str) -> Option<&Source> {
        self.current_listings(product).find(|(_, listing)| listing.totals.contains_key(currency)).map(|(it, _)| it)
    }

    /// When the last source expired, of those that listed the product in this currency and have.
    pub fn last_expiry(&self, product: &WatchedProduct, currency: &str) -> Option<Timestamp> {
        let listers = self.listings(product).filter(|(_, listing)| listing.totals.contains_key(currency));
        listers.map(|(source, _)| source.current.expires_at).filter(|expiry| *expiry <= self.now).max()
    }

    /// Of equal totals, that of the first source by id.
    pub fn best(&self, product: &WatchedProduct, currency: &str) -> Option<Best<'_>> {
        let totals = self.current_listings(product);
        let totals =
            totals.filter_map(|(source, listing)| Some(Best { source, total: (*listing.totals.get(currency)?)? }));
        totals.min_by_key(|best| best.total)
    }

    /// The row keeps only totals, so the seller and the link are read when they are shown.
    pub async fn offer(&self, best: Best<'_>, product: &str, currency: &str) -> Result<Option<Offer>> {
        let mut offers = load_offers(self.store, &best.source.id, best.source.current.begun_at, product).await?;
        Ok(offers.0.remove(currency))
    }
}
