//! Creating, reading, changing and deleting price watchlists.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{CrossingId, EndpointId, Mode, Tenant, WatchlistId};
use watchpost_domain::price::{Price, Quote};
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;

use super::{Source, product_id};
use crate::access::Caller;
use crate::command::{Change, Created};
use crate::engine::Router;
use crate::listing::{Listing, Paging};
use crate::ports::Key;
use crate::store::{Range, Row, Seen, Stored, all, keys};
use crate::workspaces::Slot;
use crate::{Answer, Error, Result, Service};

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Watchlist {
    pub(super) tenant: Tenant,
    pub(super) id: WatchlistId,
    pub(super) source: String,
    pub(super) product: String,
    pub(super) target: Quote,
    pub(super) email: Option<String>,
    pub(super) enabled: bool,
    /// Only a version begun after this one can change its state.
    pub(super) seen_version: Timestamp,
    /// `None` while it is armed.
    pub(super) crossing: Option<Crossing>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub(super) extras: Extras,
}

/// One fall below the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Crossing {
    pub id: CrossingId,
    /// The endpoints that were told of it and are not known to have acknowledged. It is empty only once one has.
    pub owed: Vec<EndpointId>,
}

impl Row for Watchlist {
    fn key(&self) -> Key {
        Key::new(keys::watchlists(&self.tenant), self.id.as_str())
    }
}

impl Watchlist {
    /// Its entry under its source, which holds its key. Only a live one has it.
    pub(crate) fn pointer(&self) -> Key {
        keys::watchlists_of_source(&self.source).key(self.id.as_str())
    }
}

fn read_target(json: &RawValue) -> Result<Price> {
    match Price::from_json(json).map_err(|invalid| invalid.at("target_price"))? {
        zero if zero.is_zero() => Err(Error::invalid("target_price: no price is below zero, so give more than 0")),
        price => Ok(price),
    }
}

impl Service {
    pub async fn create_watchlist(&self, caller: &Caller, input: &NewWatchlist) -> Result<Answer<WatchlistView>> {
        let tenant = caller.customer(Scope::WatchlistsWrite)?;
        let plan = || async {
            let (product, price) = (&product_id(&input.canonical_product_id)?, read_target(&input.target_price)?);
            let email = match (input.channel, &input.email) {
                (Channel::Webhook, None) => None,
                (Channel::Email, Some(email)) => Some(text::email("email", email)?.to_owned()),
                (Channel::Webhook, Some(_)) => return Err(Error::invalid("email: the channel webhook takes none")),
                (Channel::Email, None) => return Err(Error::invalid("email: the channel email needs an address")),
            };
            let (source, quote) = self.find_product(product).await?;
            if email.is_some() && !self.has_bridge(&Router::new(self, self.now())).await? {
                return Err(Error::conflict(
                    "delivery_unavailable",
                    "channel: e-mail is not set up here; use the channel webhook",
                ));
            }
            let watchlist = Watchlist {
                tenant: tenant.clone(),
                id: WatchlistId::new(self.now(), self.random()),
                source: source.id,
                product: product.to_owned(),
                target: Quote { price, currency: quote.currency },
                email,
                enabled: true,
                seen_version: source.current.begun_at,
                crossing: None,
                extras: Extras::default(),
            };
            let (view, mut tx) = (self.show_watchlist(watchlist.clone()).await?, self.store.tx());
            self.use_slots(&mut tx, tenant, Slot::Watchlist, (1, 0)).await?;
            tx.put(&watchlist, Seen::ABSENT);
            if tenant.mode == Mode::Live {
                tx.put_at(watchlist.pointer(), &watchlist.key(), Seen::ANYTHING, None);
            }
            Ok(Change::new(tx, view).creating(Created::Row(watchlist.key())))
        };
        self.command(caller, plan).await
    }

    /// The first source, by id, whose current version has the product.
    async fn find_product(&self, product: &str) -> Result<(Source, Quote)> {
        let items = self.store.scan(vec![keys::SOURCES.into()], Range::all(), 100).take(usize::MAX).await?;
        let sources: Vec<Stored<Source>> = self.store.readable(&items).collect();
        let quotes = all(sources.iter().map(|source| self.quote(&source.id, &source.current, product))).await?;
        let found = sources.into_iter().zip(quotes).find_map(|(source, quote)| Some((source.row, quote?)));
        let detail = "canonical_product_id: no current source has a price for this product; check the id, or try after the next refresh";
        found.ok_or_else(|| Error::conflict("source_unavailable", detail))
    }

    /// The currency that a new watchlist of the product would have.
    pub async fn product_currency(&self, caller: &Caller, product: &str) -> Result<String> {
        caller.customer(Scope::WatchlistsWrite)?;
        Ok(self.find_product(&product_id(product)?).await?.1.currency)
    }

    pub(super) async fn has_bridge(&self, router: &Router<'_>) -> Result<bool> {
        let operator = Tenant::operator(Mode::Live);
        let workspace = router.workspace(&operator.workspace).await?;
        let bridges = router.subscribers(&operator, EMAIL_REQUESTED).await?;
        let Some(workspace) = workspace.as_ref() else { return Ok(false) };
        Ok(bridges.iter().any(|bridge| bridge.routing.is_active() && !workspace.suspends_endpoint(bridge, self.now())))
    }

    async fn show_watchlist(&self, watchlist: Watchlist) -> Result<WatchlistView> {
        let quote = match self.current_version(&watchlist.source).await?.filter(|_| watchlist.tenant.mode == Mode::Live)
        {
            Some(current) => self.quote(&watchlist.source, &current, &watchlist.product).await?,
            None => None,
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

    async fn own_watchlist(&self, caller: &Caller, id: &str, scope: Scope) -> Result<Stored<Watchlist>> {
        let partition = keys::watchlists(caller.customer(scope)?);
        let id = WatchlistId::parse(id).ok_or_else(|| Error::not_found("watchlist"))?;
        self.store.load(&Key::new(partition, id.as_str())).await?.ok_or_else(|| Error::not_found("watchlist"))
    }

    pub async fn get_watchlist(&self, caller: &Caller, id: &str) -> Result<WatchlistView> {
        self.show_watchlist(self.own_watchlist(caller, id, Scope::WatchlistsRead).await?.row).await
    }

    pub async fn list_watchlists(&self, caller: &Caller, paging: &Paging) -> Result<Listing<WatchlistView>> {
        let partition = keys::watchlists(caller.customer(Scope::WatchlistsRead)?);
        self.store.list((vec![partition], Range::all()), paging, |watchlist| self.show_watchlist(watchlist)).await
    }

    pub async fn update_watchlist(&self, caller: &Caller, id: &str, patch: &WatchlistPatch) -> Result<WatchlistView> {
        let plan = || async {
            let Stored { row: mut watchlist, seen } = self.own_watchlist(caller, id, Scope::WatchlistsWrite).await?;
            watchlist.enabled = patch.enabled.unwrap_or(watchlist.enabled);
            let target = patch.target_price.as_deref().map(read_target).transpose()?;
            if let Some(price) = target.filter(|price| *price != watchlist.target.price) {
                let current = self.current_version(&watchlist.source).await?;
                watchlist.seen_version = current.map_or(watchlist.seen_version, |current| current.begun_at);
                (watchlist.target.price, watchlist.crossing) = (price, None);
            }
            let mut tx = self.store.tx();
            tx.put(&watchlist, seen);
            Ok(Change::new(tx, self.show_watchlist(watchlist).await?))
        };
        Ok(self.command(caller, plan).await?.value)
    }

    pub async fn delete_watchlist(&self, caller: &Caller, id: &str) -> Result<()> {
        let plan = || async {
            let (watchlist, mut tx) = (self.own_watchlist(caller, id, Scope::WatchlistsWrite).await?, self.store.tx());
            self.use_slots(&mut tx, &watchlist.tenant, Slot::Watchlist, (0, 1)).await?;
            tx.delete(watchlist.key(), watchlist.seen);
            tx.delete(watchlist.pointer(), Seen::ANYTHING);
            Ok(Change::new(tx, ()))
        };
        self.command(caller, plan).await.map(drop)
    }
}
