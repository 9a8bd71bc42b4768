//! Creating, reading, changing and deleting price watchlists.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{Mode, WatchlistId};
use watchpost_domain::price::{Price, Quote};
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Key;
use watchpost_store::records::idempotency::Created;
use watchpost_store::records::source::{Source, all_sources, current_version, load_quote};
use watchpost_store::records::subscriptions::SubscriptionLookups;
use watchpost_store::records::watchlist::{Watchlist, add_watchlist, remove_watchlist};
use watchpost_store::tasks::all;
use watchpost_store::{Range, Row, Store, Stored, keys};

use crate::command::{Change, command};
use crate::listing::{Listing, Paging, list_rows};
use crate::sources::product_id;
use crate::workspaces::{Slot, use_slots};
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    TargetPrice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Webhook,
    Email,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWatchlist {
    pub canonical_product_id: String,
    pub condition: Condition,
    /// An exact decimal, as a number or a string. A price strictly below it fires.
    #[schema(value_type = Value)]
    pub target_price: Box<RawValue>,
    pub channel: Channel,
    /// For the channel `email` only.
    pub email: Option<String>,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WatchlistPatch {
    pub enabled: Option<bool>,
    /// A new target arms the watchlist.
    #[schema(value_type = Option<Value>)]
    pub target_price: Option<Box<RawValue>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Watchlist)]
pub struct WatchlistView {
    pub id: WatchlistId,
    pub canonical_product_id: String,
    pub condition: Condition,
    pub target_price: Price,
    /// `null` in test mode, and while no current version has the product in this currency.
    pub current_price: Option<Price>,
    pub currency: String,
    pub channel: Channel,
    pub email: Option<String>,
    pub enabled: bool,
    /// Whether the next fall below the target is a new one.
    pub armed: bool,
    pub source_id: String,
    pub created_at: Timestamp,
}

impl Service {
    pub async fn create_watchlist(&self, caller: &Caller, input: &NewWatchlist) -> Result<Answer<WatchlistView>> {
        let tenant = caller.customer(Scope::WatchlistsWrite)?;
        let store = &self.store;
        let change = || async {
            let product = product_id(&input.canonical_product_id)?;
            let price = read_target(&input.target_price)?;
            let email = read_email(input)?;
            let (source, quote) = find_product(store, &product).await?;
            if email.is_some() && !SubscriptionLookups::new(store, store.now()).has_mail_bridge().await? {
                let reason = "e-mail is not set up here; use the channel webhook";
                return Err(Error::conflict("delivery_unavailable", reason).at("channel"));
            }
            let watchlist = Watchlist {
                tenant: tenant.clone(),
                id: store.new_id(WatchlistId::new),
                source: source.id,
                product,
                target: Quote { price, currency: quote.currency },
                email,
                enabled: true,
                seen_version: source.current.begun_at,
                crossing: None,
                extras: Extras::default(),
            };
            let view = show_watchlist(store, watchlist.clone()).await?;
            let mut tx = store.tx();
            use_slots(store, &mut tx, tenant, Slot::Watchlist.take(1)).await?;
            add_watchlist(&mut tx, &watchlist);
            Ok(Change::new(tx, view).creating(Created::Row(watchlist.key())))
        };
        command(store, caller, change).await
    }

    /// The currency that a new watchlist of the product would have.
    pub async fn product_currency(&self, caller: &Caller, product: &str) -> Result<String> {
        caller.customer(Scope::WatchlistsWrite)?;
        let (_, quote) = find_product(&self.store, &product_id(product)?).await?;
        Ok(quote.currency)
    }

    pub async fn get_watchlist(&self, caller: &Caller, id: &str) -> Result<WatchlistView> {
        let watchlist = own_watchlist(&self.store, caller, id, Scope::WatchlistsRead).await?;
        show_watchlist(&self.store, watchlist.row).await
    }

    pub async fn list_watchlists(&self, caller: &Caller, paging: &Paging) -> Result<Listing<WatchlistView>> {
        let partition = keys::watchlists(caller.customer(Scope::WatchlistsRead)?);
        let store = &self.store;
        list_rows(store, vec![partition], Range::all(), paging, |watchlist| show_watchlist(store, watchlist)).await
    }

    pub async fn update_watchlist(&self, caller: &Caller, id: &str, patch: &WatchlistPatch) -> Result<WatchlistView> {
        let store = &self.store;
        let change = || async {
            let Stored { row: mut watchlist, seen } = own_watchlist(store, caller, id, Scope::WatchlistsWrite).await?;
            watchlist.enabled = patch.enabled.unwrap_or(watchlist.enabled);
            if let Some(price) = patch.target_price.as_deref().map(read_target).transpose()?
                && price != watchlist.target.price
            {
                let current = current_version(store, &watchlist.source).await?;
                watchlist.seen_version = current.map_or(watchlist.seen_version, |current| current.begun_at);
                watchlist.target.price = price;
                watchlist.crossing = None;
            }
            let mut tx = store.tx();
            tx.put(&watchlist, seen);
            Ok(Change::new(tx, show_watchlist(store, watchlist).await?))
        };
        Ok(command(store, caller, change).await?.value)
    }

    pub async fn delete_watchlist(&self, caller: &Caller, id: &str) -> Result<()> {
        let store = &self.store;
        let change = || async {
            let watchlist = own_watchlist(store, caller, id, Scope::WatchlistsWrite).await?;
            let mut tx = store.tx();
            use_slots(store, &mut tx, &watchlist.tenant, Slot::Watchlist.free(1)).await?;
            remove_watchlist(&mut tx, &watchlist);
            Ok(Change::new(tx, ()))
        };
        command(store, caller, change).await.map(drop)
    }
}

fn read_target(json: &RawValue) -> Result<Price> {
    match Price::from_json(json).map_err(|invalid| invalid.at("target_price"))? {
        zero if zero.is_zero() => {
            Err(Error::invalid_field("target_price", "no price is below zero, so give more than 0"))
        }
        price => Ok(price),
    }
}

fn read_email(input: &NewWatchlist) -> Result<Option<String>> {
    match (input.channel, &input.email) {
        (Channel::Webhook, None) => Ok(None),
        (Channel::Email, Some(email)) => Ok(Some(text::email("email", email)?.to_owned())),
        (Channel::Webhook, Some(_)) => Err(Error::invalid_field("email", "the channel webhook takes none")),
        (Channel::Email, None) => Err(Error::invalid_field("email", "the channel email needs an address")),
    }
}

/// The first source, by id, whose current version has the product.
async fn find_product(store: &Store, product: &str) -> Result<(Source, Quote)> {
    let sources = all_sources(store).await?;
    let quotes = all(sources.iter().map(|source| load_quote(store, &source.id, &source.current, product))).await?;
    let found = sources.into_iter().zip(quotes).find_map(|(source, quote)| Some((source, quote?)));
    let reason = "no current source has a price for this product; check the id, or try after the next refresh";
    found.ok_or_else(|| Error::conflict("source_unavailable", reason).at("canonical_product_id"))
}

async fn own_watchlist(store: &Store, caller: &Caller, id: &str, scope: Scope) -> Result<Stored<Watchlist>> {
    let partition = keys::watchlists(caller.customer(scope)?);
    let id = WatchlistId::parse(id).ok_or_else(|| Error::not_found("watchlist"))?;
    store.load(&Key::new(partition, id.as_str())).await?.ok_or_else(|| Error::not_found("watchlist"))
}

async fn show_watchlist(store: &Store, watchlist: Watchlist) -> Result<WatchlistView> {
    let quote = match current_version(store, &watchlist.source).await? {
        Some(current) if watchlist.tenant.mode == Mode::Live => {
            load_quote(store, &watchlist.source, &current, &watchlist.product).await?
        }
        _ => None,
    };
    Ok(WatchlistView {
        created_at: watchlist.id.created_at(),
        id: watchlist.id,
        canonical_product_id: watchlist.product,
        condition: Condition::TargetPrice,
        target_price: watchlist.target.price,
        current_price: quote.filter(|quote| quote.currency == watchlist.target.currency).map(|quote| quote.price),
        currency: watchlist.target.currency,
        channel: if watchlist.email.is_some() { Channel::Email } else { Channel::Webhook },
        email: watchlist.email,
        enabled: watchlist.enabled,
        armed: watchlist.crossing.is_none(),
        source_id: watchlist.source,
    })
}
