//! The link in a price mail, which needs no key.

use watchpost_domain::language::Language;
use watchpost_store::ports::Key;
use watchpost_store::records::unsubscribe::{Addressee, load_addressee, mark_unsubscribed};
use watchpost_store::records::watchlist::Watchlist;
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, Store, Stored};

use crate::{Error, Result, Service};

impl Service {
    /// That of the mail which had the link.
    pub async fn unsubscribe_language(&self, token: &str) -> Result<Language> {
        Ok(addressee(&self.store, token).await?.language)
    }

    /// Pauses all of the address's watchlists in the mail's workspace, and keeps a batch from giving it new ones.
    pub async fn unsubscribe(&self, token: &str) -> Result<()> {
        let store = &self.store;
        let addressee = addressee(store, token).await?;
        // First, so that a batch either meets the mark or has its watchlists paused below.
        mark_unsubscribed(store, &addressee).await?;
        let mut pointers = store.scan(vec![addressee.watchlists], Range::all(), PAGE);
        loop {
            let (page, after) = pointers.rows::<Key>(PAGE).await?;
            all(page.iter().map(|pointer| store.retrying(|| pause(store, pointer)))).await?;
            if after.is_none() {
                return Ok(());
            }
        }
    }
}

async fn addressee(store: &Store, token: &str) -> Result<Addressee> {
    load_addressee(store, token).await?.ok_or_else(|| Error::not_found("link"))
}

async fn pause(store: &Store, key: &Key) -> Result<()> {
    let watchlist = store.load::<Watchlist>(key).await?.filter(|watchlist| watchlist.enabled);
    let Some(Stored { row: mut watchlist, seen }) = watchlist else { return Ok(()) };
    let mut tx = store.tx();
    watchlist.pause(&mut tx, store.now());
    tx.put(&watchlist, seen);
    Ok(store.commit(tx).await?)
}
