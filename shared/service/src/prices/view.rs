//! A watchlist as its owner sees it, with its best offer and what keeps it from firing.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::ids::{Mode, WatchlistId};
use watchpost_domain::language::Language;
use watchpost_domain::offer::OfferView;
use watchpost_domain::price::{Percent, Price};
use watchpost_domain::price_rule::{Condition, Rule};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::market::Market;
use watchpost_store::records::subscriptions::SubscriptionLookups;
use watchpost_store::records::watched_product::{ProductDraft, WatchedProduct};
use watchpost_store::records::watchlist::Watchlist;
use watchpost_store::tasks::all;
use watchpost_store::{Store, unless_unreadable};

use super::input::Channel;
use crate::{Result, StoreError};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Watchlist)]
pub struct WatchlistView {
    pub id: WatchlistId,
    pub canonical_product_id: String,
    /// The product's, if a source gives one.
    pub name: Option<String>,
    pub label: Option<String>,
    pub condition: Condition,
    pub target_price: Option<Price>,
    pub percent: Option<Percent>,
    /// What `percent` is measured from: the best offer at creation, or at the last alert.
    pub reference_price: Option<Price>,
    /// The best offer's price with shipping. `null` in test mode, and while there is no offer in this currency.
    pub current_price: Option<Price>,
    pub offer: Option<OfferView>,
    pub currency: String,
    pub channel: Channel,
    pub email: Option<String>,
    pub language: Option<Language>,
    pub enabled: bool,
    /// Whether the next version that meets the condition is a new crossing.
    pub armed: bool,
    /// What keeps it from firing. `null` in test mode.
    pub problem: Option<WatchlistProblem>,
    /// The best offer's source or, while there is none, one that listed the product at creation.
    pub source_id: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WatchlistProblem {
    /// No current source has an available offer in its currency. For `back_in_stock`: none even lists the product.
    NoOffer,
    /// It has no offer, and a source that listed the product has expired.
    SourceExpired,
    /// No active endpoint would get its alert.
    NoSubscription,
}

impl WatchlistView {
    /// The price that it fires below or, for a percentage, at.
    pub fn threshold(&self) -> Option<Price> {
        self.target_price.or(self.reference_price.zip(self.percent).map(|(price, percent)| price.less(percent)))
    }
}

/// These products as they are now, and the sources that list them.
pub(super) async fn current_products<'a>(store: &'a Store, ids: &[&str]) -> Result<(Market<'a>, Vec<WatchedProduct>)> {
    let load = async |id: &&str| {
        let draft = unless_unreadable(ProductDraft::load(store, id).await)?;
        Ok::<_, StoreError>(draft.unwrap_or_else(|| ProductDraft::new(id, None)).product)
    };
    let mut products = all(ids.iter().map(load)).await?;
    // A row with no listings may be one whose survey is still under way.
    let market = match products.iter().any(|product| product.listings.is_empty()) {
        true => Market::load(store).await?,
        false => Market::load_listers(store, &products).await?,
    };
    let update = async |product: &mut WatchedProduct| {
        if product.listings.is_empty() { market.survey(product).await } else { market.refresh(product).await }
    };
    all(products.iter_mut().map(update)).await?;
    Ok((market, products))
}

/// One that rests on a row which cannot be read is left out.
pub(super) async fn show_all(store: &Store, watchlists: Vec<Watchlist>) -> Result<Vec<WatchlistView>> {
    let ids: Vec<_> = watchlists.iter().map(|watchlist| watchlist.product.as_str()).collect();
    let (market, products) = current_products(store, &ids).await?;
    let lookups = SubscriptionLookups::new(store, store.now());
    let view = async |(watchlist, product)| unless_unreadable(show(&market, &lookups, product, watchlist).await);
    Ok(all(watchlists.into_iter().zip(&products).map(view)).await?.into_iter().flatten().collect())
}

pub(super) async fn show_one(store: &Store, watchlist: Watchlist) -> Result<WatchlistView> {
    let (market, products) = current_products(store, &[&watchlist.product]).await?;
    show(&market, &SubscriptionLookups::new(store, store.now()), &products[0], watchlist).await
}

pub(super) async fn show(
    market: &Market<'_>,
    lookups: &SubscriptionLookups<'_>,
    product: &WatchedProduct,
    watchlist: Watchlist,
) -> Result<WatchlistView> {
    let is_live = watchlist.tenant.mode == Mode::Live;
    let currency = &watchlist.target.currency;
    let best = market.best(product, currency).filter(|_| is_live);
    let offer = match best {
        Some(best) => market.offer(best, &product.id, currency).await?,
        None => None,
    };
    let rule = watchlist.rule();
    Ok(WatchlistView {
        problem: if is_live { find_problem(market, lookups, product, &watchlist).await? } else { None },
        created_at: watchlist.id.created_at(),
        id: watchlist.id,
        canonical_product_id: watchlist.product,
        name: watchlist.hints.product_name.or_else(|| product.name.clone()),
        label: watchlist.extras.label.clone(),
        condition: rule.condition(),
        target_price: rule.target_price(),
        percent: rule.percent(),
        reference_price: rule.reference(),
        current_price: best.map(|best| best.total),
        offer: offer.map(OfferView::from),
        currency: watchlist.target.currency,
        channel: if watchlist.email.is_some() { Channel::Email } else { Channel::Webhook },
        email: watchlist.email,
        language: watchlist.extras.language,
        enabled: watchlist.enabled,
        // Each further drop is a new crossing.
        armed: watchlist.crossing.is_none() || rule.condition() == Condition::PercentDrop,
        source_id: best.map_or(watchlist.source, |best| best.source.id.clone()),
    })
}

async fn find_problem(
    market: &Market<'_>,
    lookups: &SubscriptionLookups<'_>,
    product: &WatchedProduct,
    watchlist: &Watchlist,
) -> Result<Option<WatchlistProblem>> {
    let currency = &watchlist.target.currency;
    let waits_for_stock = watchlist.rule() == Rule::BackInStock && market.lister(product, currency).is_some();
    if market.best(product, currency).is_none() && !waits_for_stock {
        let has_expired = market.last_expiry(product, currency).is_some();
        return Ok(Some(if has_expired { WatchlistProblem::SourceExpired } else { WatchlistProblem::NoOffer }));
    }
    let (tenant, event_type) = watchlist.audience();
    let is_heard =
        lookups.is_paid_up(&watchlist.tenant).await? && lookups.has_active_subscriber(&tenant, event_type).await?;
    Ok((!is_heard).then_some(WatchlistProblem::NoSubscription))
}
