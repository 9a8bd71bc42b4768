//! Price watchlists.

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{CrossingId, EndpointId, Mode, Tenant, WatchlistId};
use watchpost_domain::price::Quote;
use watchpost_domain::time::Timestamp;

use crate::ports::Key;
use crate::row::stored;
use crate::{Range, Result, Row, Seen, Store, Stored, Tx, keys};

// A watchlist's pointer holds its key.
stored!(Watchlist, Key);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watchlist {
    pub tenant: Tenant,
    pub id: WatchlistId,
    pub source: String,
    pub product: String,
    pub target: Quote,
    pub email: Option<String>,
    pub enabled: bool,
    /// Only a version begun after this one can change its state.
    pub seen_version: Timestamp,
    /// `None` while it is armed.
    pub crossing: Option<Crossing>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

/// One fall below the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crossing {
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
    /// Its entry under its source, by which an evaluation finds it. Only a live one has it.
    pub fn pointer(&self) -> Key {
        keys::watchlists_of_source(&self.source).key(self.id.as_str())
    }
}

pub fn add_watchlist(tx: &mut Tx, watchlist: &Watchlist) {
    tx.put(watchlist, Seen::ABSENT);
    if watchlist.tenant.mode == Mode::Live {
        tx.put_at(watchlist.pointer(), &watchlist.key(), Seen::ANYTHING, None);
    }
}

pub fn remove_watchlist(tx: &mut Tx, watchlist: &Stored<Watchlist>) {
    tx.delete(watchlist.key(), watchlist.seen);
    tx.delete(watchlist.pointer(), Seen::ANYTHING);
}

/// The endpoints that have acknowledged a crossing.
pub async fn load_acknowledgements(store: &Store, crossing: &Crossing) -> Result<Vec<EndpointId>> {
    let mut marks = store.scan(vec![keys::acknowledgements(&crossing.id)], Range::all(), crossing.owed.len());
    Ok(marks.take(usize::MAX).await?.iter().filter_map(|mark| EndpointId::parse(&mark.key.sort)).collect())
}
