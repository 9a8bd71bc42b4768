//! Price watchlists, and the pointers by which they are found.

use std::collections::BTreeSet;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::event_type::{EMAIL_REQUESTED, WATCHLIST_TRIGGERED};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{Mode, Tenant, WatchlistId};
use watchpost_domain::language::Language;
use watchpost_domain::price::Quote;
use watchpost_domain::price_rule::Rule;
use watchpost_domain::time::Timestamp;

use super::crossing::{Crossing, MARK_LIFETIME, Trigger};
use crate::ports::Key;
use crate::row::private::Marked;
use crate::row::{decode_with_trailer, encode_with_trailer, stored};
use crate::{Mark, Range, Result, Row, Seen, Store, Stored, Tx, keys};

// A watchlist's pointer holds its key.
stored!(Key);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watchlist {
    pub tenant: Tenant,
    pub id: WatchlistId,
    /// One that listed the product at its creation.
    pub source: String,
    /// As its owner spelt it.
    pub product: String,
    /// Its price counts only if there is no other rule.
    pub target: Quote,
    pub email: Option<String>,
    pub enabled: bool,
    /// Only a later revision of its product's row can change its state.
    pub seen_revision: Timestamp,
    /// `None` while it is armed.
    pub crossing: Option<Crossing>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<WatchlistExtras>,
    #[serde(skip)]
    pub hints: Hints,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WatchlistExtras {
    other_rule: Option<Rule>,
    pub label: Option<String>,
    pub language: Option<Language>,
}

/// What we note ourselves, in the row's trailer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    /// So that a search need not read the product.
    pub product_name: Option<String>,
    /// Oldest first.
    pub triggers: Vec<Trigger>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl Marked for Watchlist {
    fn to_body(&self) -> Bytes {
        encode_with_trailer(self, Some(&self.hints).filter(|hints| **hints != Hints::default()))
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let (watchlist, hints) = decode_with_trailer(body)?;
        Ok(Self { hints: hints.unwrap_or_default(), ..watchlist })
    }
}

impl Row for Watchlist {
    fn key(&self) -> Key {
        Key::new(keys::watchlists(&self.tenant), self.id.as_str())
    }
}

impl Watchlist {
    pub fn rule(&self) -> Rule {
        self.extras.other_rule.unwrap_or(Rule::TargetPrice(self.target.price))
    }

    pub fn set_rule(&mut self, rule: Rule) {
        match rule {
            Rule::TargetPrice(price) => self.target.price = price,
            other => self.extras.other_rule = Some(other),
        }
    }

    /// Whose subscriptions get its triggers, and as which type.
    pub fn audience(&self) -> (Tenant, &'static str) {
        match self.email {
            Some(_) => (Tenant::operator(Mode::Live), EMAIL_REQUESTED),
            None => (self.tenant.clone(), WATCHLIST_TRIGGERED),
        }
    }

    /// Its entries under its product and under its address. That under its source is for the first release, which
    /// finds it by no other after a rollback.
    pub fn pointers(&self) -> Vec<Key> {
        let Self { tenant, id, .. } = self;
        let of_product =
            Key::new(keys::watchlists_of_product(tenant.mode, &self.product), pointer_prefix(tenant) + id.as_str());
        let of_address = self.email.iter().map(|to| Key::new(keys::watchlists_of_address(tenant, to), id.as_str()));
        let of_source = (tenant.mode == Mode::Live).then(|| keys::watchlists_of_source(&self.source).key(id.as_str()));
        of_address.chain([of_product]).chain(of_source).collect()
    }

    pub fn pause(&mut self, tx: &mut Tx, now: Timestamp) {
        self.enabled = false;
        self.cancel_alerts(tx, now);
    }

    /// Adds what cancels its unsent alerts.
    fn cancel_alerts(&self, tx: &mut Tx, now: Timestamp) {
        let unheard = self.crossing.iter().filter(|crossing| !crossing.owed.is_empty()).map(|crossing| &crossing.id);
        let crossings = BTreeSet::from_iter(unheard.chain(self.hints.triggers.iter().map(|trigger| &trigger.crossing)));
        for crossing in crossings {
            tx.put_at(keys::stop_mark(crossing), &Mark, Seen::ANYTHING, Some(now + MARK_LIFETIME));
        }
    }
}

/// `seen` is absent for a new one.
pub fn file_watchlist(tx: &mut Tx, watchlist: &Watchlist, seen: Seen) {
    tx.put(watchlist, seen);
    for pointer in watchlist.pointers() {
        tx.put_at(pointer, &watchlist.key(), Seen::ANYTHING, None);
    }
}

pub fn remove_watchlist(tx: &mut Tx, watchlist: &Stored<Watchlist>, now: Timestamp) {
    watchlist.cancel_alerts(tx, now);
    tx.delete(watchlist.key(), watchlist.seen);
    watchlist.pointers().into_iter().for_each(|pointer| tx.delete(pointer, Seen::ANYTHING));
}

/// What comes before a watchlist's id among a product's pointers.
pub fn pointer_prefix(tenant: &Tenant) -> String {
    format!("{tenant}#")
}

/// Where one tenant's pointers are among a product's.
pub fn pointers_of(tenant: &Tenant) -> Range {
    Range::prefix(&pointer_prefix(tenant))
}

/// The watchlists that a page of pointers leads to.
pub struct WatchlistPage {
    pub watchlists: Vec<Stored<Watchlist>>,
    /// It may have some that lead to no row that can be read.
    pub has_pointers: bool,
    /// The key to go on after, unless this is the last page.
    pub after: Option<String>,
}

pub async fn follow_pointers(store: &Store, partition: String, range: Range, count: usize) -> Result<WatchlistPage> {
    let (pointers, after) = store.scan(vec![partition], range, count).rows::<Key>(count).await?;
    let keys: Vec<Key> = pointers.into_iter().map(|pointer| pointer.row).collect();
    let watchlists = store.readable(store.items(&keys).await?.iter().flatten()).collect();
    Ok(WatchlistPage { watchlists, has_pointers: !keys.is_empty(), after })
}
