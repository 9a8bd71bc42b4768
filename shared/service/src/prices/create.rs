//! Creating a watchlist.

use std::collections::{BTreeMap, BTreeSet};

use watchpost_domain::access::Scope;
use watchpost_domain::ids::{CrossingId, Mode, Tenant, WatchlistId};
use watchpost_domain::price::{Price, Quote};
use watchpost_domain::price_rule::Rule;
use watchpost_domain::product::filing_id;
use watchpost_store::records::crossing::Crossing;
use watchpost_store::records::idempotency::Created;
use watchpost_store::records::market::Market;
use watchpost_store::records::subscriptions::SubscriptionLookups;
use watchpost_store::records::unsubscribe::resubscribe;
use watchpost_store::records::watched_product::{ProductDraft, WatchedProduct};
use watchpost_store::records::watchlist::{Hints, Watchlist, file_watchlist};
use watchpost_store::{Row, Seen, Store, Tx};

use super::input::{NewWatchlist, Wanted};
use super::view::{WatchlistView, show};
use crate::command::{Change, command};
use crate::sources::product_id;
use crate::workspaces::{Slot, use_slots};
use crate::{Answer, Caller, Error, Result, Service};

impl Service {
    pub async fn create_watchlist(&self, caller: &Caller, input: &NewWatchlist) -> Result<Answer<WatchlistView>> {
        let tenant = caller.customer(Scope::WatchlistsWrite)?;
        let store = &self.store;
        let change = || async {
            let wanted = input.read()?;
            let mut survey = Survey::of(store, [wanted.product.as_str()]).await?;
            let watchlist = survey.draft(tenant, &wanted).await?;
            let mut tx = store.tx();
            use_slots(store, &mut tx, tenant, Slot::Watchlist.take(1)).await?;
            survey.add(&mut tx, std::slice::from_ref(&watchlist)).await?;
            resubscribe(&mut tx, &watchlist);
            let created = Created::Row(watchlist.key());
            let id = watchlist.id.clone();
            let view = show(&survey.market, &survey.lookups, survey.product(&wanted.product), watchlist).await?;
            Ok(Change::new(tx, view).audited_if_named(caller, "watchlist.created", id).creating(created))
        };
        command(store, caller, change).await
    }

    /// Those that a new watchlist of the product can have. There is one at least.
    pub async fn product_currencies(&self, caller: &Caller, product: &str) -> Result<Vec<String>> {
        caller.customer(Scope::WatchlistsWrite)?;
        let (market, draft) = Market::survey_one(&self.store, &product_id(product)?).await?;
        Ok(listed_currencies(&market, &draft.product)?.into_iter().map(str::to_owned).collect())
    }
}

/// What every source has for some products, which new watchlists of them start from.
pub(super) struct Survey<'a> {
    store: &'a Store,
    market: Market<'a>,
    lookups: SubscriptionLookups<'a>,
    products: BTreeMap<String, ProductDraft>,
}

impl<'a> Survey<'a> {
    pub async fn of(store: &'a Store, products: impl IntoIterator<Item = &str>) -> Result<Self> {
        let distinct = Vec::from_iter(BTreeSet::from_iter(products.into_iter().map(filing_id)));
        let (market, drafts) = Market::survey_all(store, &distinct).await?;
        let products = drafts.into_iter().map(|draft| (draft.product.id.clone(), draft)).collect();
        Ok(Self { store, market, lookups: SubscriptionLookups::new(store, store.now()), products })
    }

    fn product(&self, id: &str) -> &WatchedProduct {
        &self.products[filing_id(id)].product
    }

    pub async fn draft(&self, tenant: &Tenant, wanted: &Wanted) -> Result<Watchlist> {
        let product = self.product(&wanted.product);
        let currency = choose_currency(&listed_currencies(&self.market, product)?, wanted.currency.as_deref())?;
        if wanted.email.is_some() && !self.lookups.has_mail_bridge().await? {
            let reason = "e-mail is not set up here; use the channel webhook";
            return Err(Error::conflict("delivery_unavailable", reason).at("channel"));
        }
        let source = self.market.lister(product, &currency).map(|source| source.id.clone()).unwrap_or_default();
        let best = self.market.best(product, &currency).filter(|_| tenant.mode == Mode::Live).map(|best| best.total);
        // What is in stock already has to go before it can come back.
        let is_met_already = wanted.rule == Rule::BackInStock && best.is_some();
        let mut watchlist = Watchlist {
            tenant: tenant.clone(),
            id: self.store.new_id(WatchlistId::new),
            source,
            product: wanted.product.clone(),
            target: Quote { price: Price::ZERO, currency },
            email: wanted.email.clone(),
            enabled: true,
            seen_revision: product.revision,
            crossing: is_met_already.then(|| Crossing { id: self.store.new_id(CrossingId::new), owed: Vec::new() }),
            extras: Default::default(),
            hints: Hints { product_name: product.name.clone(), ..Hints::default() },
        };
        watchlist.set_rule(wanted.rule.armed_at(best));
        watchlist.extras.label = wanted.label.clone();
        watchlist.extras.language = wanted.language;
        Ok(watchlist)
    }

    /// Adds the watchlists together with their products' rows. One in test mode is never evaluated, and needs none.
    pub async fn add(&mut self, tx: &mut Tx, watchlists: &[Watchlist]) -> Result<()> {
        let is_watched =
            |id: &str| watchlists.iter().any(|it| filing_id(&it.product) == id && it.tenant.mode == Mode::Live);
        let mut drafts: Vec<_> = self.products.values_mut().filter(|draft| is_watched(&draft.product.id)).collect();
        self.market.secure(drafts.iter_mut().map(|draft| &mut **draft).collect()).await?;
        drafts.into_iter().for_each(|draft| self.market.save(tx, draft));
        watchlists.iter().for_each(|watchlist| file_watchlist(tx, watchlist, Seen::ABSENT));
        Ok(())
    }
}

fn listed_currencies<'p>(market: &Market, product: &'p WatchedProduct) -> Result<BTreeSet<&'p str>> {
    let reason = "no current source has a price for this product; check the id, or try after the next refresh";
    let listed = Some(market.currencies(product)).filter(|currencies| !currencies.is_empty());
    listed.ok_or_else(|| Error::conflict("source_unavailable", reason).at("canonical_product_id"))
}

fn choose_currency(listed: &BTreeSet<&str>, chosen: Option<&str>) -> Result<String> {
    let names = Vec::from_iter(listed.iter().copied()).join(", ");
    let reason = match chosen {
        Some(chosen) if listed.contains(chosen) => return Ok(chosen.to_owned()),
        None if listed.len() == 1 => return Ok(names),
        Some(chosen) => format!("the product has no offer in {chosen}, only in {names}"),
        None => format!("the product has offers in {names}; choose one"),
    };
    Err(Error::invalid_field("currency", reason))
}
