//! The token in a price mail's link, which lets its reader pause their watchlists without a key, and the mark that this
//! leaves. Like the token, the mark holds neither the address nor the workspace.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::Tenant;
use watchpost_domain::language::Language;
use watchpost_domain::time::DAY;

use super::watchlist::Watchlist;
use crate::ports::Key;
use crate::row::stored;
use crate::{Mark, Result, Seen, Store, Tx, keys};

stored!(Addressee);

const LIFETIME: Duration = DAY.saturating_mul(400);

/// It holds neither the address nor the workspace, so it need not be erased with them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Addressee {
    /// The partition of the pointers to their watchlists.
    pub watchlists: String,
    pub language: Language,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

/// Adds a new token, and returns it. Only its hash is stored.
pub fn add_unsubscribe_token(store: &Store, tx: &mut Tx, tenant: &Tenant, address: &str, language: Language) -> String {
    let token = hex::encode(store.random().bytes::<24>());
    let watchlists = keys::watchlists_of_address(tenant, address);
    let addressee = Addressee { watchlists, language, extras: Extras::default() };
    tx.put_at(keys::unsubscribe_token(&token), &addressee, Seen::ANYTHING, Some(store.now() + LIFETIME));
    token
}

pub async fn load_addressee(store: &Store, token: &str) -> Result<Option<Addressee>> {
    Ok(store.load(&keys::unsubscribe_token(token.trim())).await?.map(|stored| stored.row))
}

/// The mark stays until someone asks for that address's mail again.
pub async fn mark_unsubscribed(store: &Store, addressee: &Addressee) -> Result<()> {
    let mut tx = store.tx();
    tx.put_at(keys::unsubscribed(&addressee.watchlists), &Mark, Seen::ANYTHING, None);
    store.commit(tx).await
}

fn mark_of(watchlist: &Watchlist) -> Option<Key> {
    let address = watchlist.email.as_ref()?;
    Some(keys::unsubscribed(&keys::watchlists_of_address(&watchlist.tenant, address)))
}

pub async fn has_unsubscribed(store: &Store, watchlist: &Watchlist) -> Result<bool> {
    let Some(mark) = mark_of(watchlist) else { return Ok(false) };
    Ok(store.item(&mark).await?.is_some())
}

/// Makes the commit fail if the watchlist's address has unsubscribed by then.
pub fn require_subscribed(tx: &mut Tx, watchlist: &Watchlist) {
    if let Some(mark) = mark_of(watchlist).filter(|mark| !tx.has_write_of(mark)) {
        tx.delete(mark, Seen::ABSENT);
    }
}

pub fn resubscribe(tx: &mut Tx, watchlist: &Watchlist) {
    if let Some(mark) = mark_of(watchlist) {
        tx.delete(mark, Seen::ANYTHING);
    }
}
