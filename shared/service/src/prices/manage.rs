//! Reading, changing and deleting a watchlist.

use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Mode, WatchlistId};
use watchpost_domain::price_rule::Rule;
use watchpost_domain::text;
use watchpost_store::ports::Key;
use watchpost_store::records::market::Market;
use watchpost_store::records::unsubscribe::resubscribe;
use watchpost_store::records::watchlist::{Watchlist, remove_watchlist};
use watchpost_store::{Store, Stored, Tx, keys};

use super::input::{WatchlistPatch, read_rule};
use super::view::{WatchlistView, show_one};
use crate::command::{Change, command};
use crate::workspaces::{Slot, use_slots};
use crate::{Caller, Error, Result, Service};

impl Service {
    pub async fn get_watchlist(&self, caller: &Caller, id: &str) -> Result<WatchlistView> {
        let watchlist = own_watchlist(&self.store, caller, id, Scope::WatchlistsRead).await?;
        show_one(&self.store, watchlist.row).await
    }

    pub async fn update_watchlist(&self, caller: &Caller, id: &str, patch: &WatchlistPatch) -> Result<WatchlistView> {
        let store = &self.store;
        let change = || async {
            let Stored { row: mut watchlist, seen } = own_watchlist(store, caller, id, Scope::WatchlistsWrite).await?;
            let mut tx = store.tx();
            match patch.enabled {
                Some(false) => watchlist.pause(&mut tx, store.now()),
                Some(true) if !watchlist.enabled => {
                    watchlist.enabled = true;
                    resubscribe(&mut tx, &watchlist);
                }
                _ => {}
            }
            if let Some(label) = &patch.label {
                watchlist.extras.label = text::optional_line("label", label.as_deref())?;
            }
            watchlist.extras.language = patch.language.or(watchlist.extras.language);
            let rule = read_rule(watchlist.rule().condition(), &patch.target_price, &patch.percent)?;
            if let Some(rule) = rule.filter(|rule| !rule.is_like(watchlist.rule())) {
                start_afresh(store, &mut tx, &mut watchlist, rule).await?;
            }
            tx.put(&watchlist, seen);
            Ok(Change::new(tx, show_one(store, watchlist).await?).audited_if_named(
                caller,
                "watchlist.updated",
                id.trim(),
            ))
        };
        Ok(command(store, caller, change).await?.value)
    }

    pub async fn delete_watchlist(&self, caller: &Caller, id: &str) -> Result<()> {
        let store = &self.store;
        let change = || async {
            let watchlist = own_watchlist(store, caller, id, Scope::WatchlistsWrite).await?;
            let mut tx = store.tx();
            use_slots(store, &mut tx, &watchlist.tenant, Slot::Watchlist.free(1)).await?;
            remove_watchlist(&mut tx, &watchlist, store.now());
            Ok(Change::new(tx, ()).audited_if_named(caller, "watchlist.deleted", &watchlist.id))
        };
        command(store, caller, change).await.map(drop)
    }
}

/// Arms it with a new rule, which only versions from now on can meet.
async fn start_afresh(store: &Store, tx: &mut Tx, watchlist: &mut Watchlist, rule: Rule) -> Result<()> {
    let mut best = None;
    if watchlist.tenant.mode == Mode::Live {
        let (market, mut draft) = Market::survey_one(store, &watchlist.product).await?;
        market.secure(vec![&mut draft]).await?;
        market.save(tx, &mut draft);
        best = market.best(&draft.product, &watchlist.target.currency).map(|best| best.total);
        watchlist.seen_revision = draft.product.revision;
    }
    watchlist.set_rule(rule.armed_at(best));
    watchlist.crossing = None;
    Ok(())
}

pub(super) async fn own_watchlist(store: &Store, caller: &Caller, id: &str, scope: Scope) -> Result<Stored<Watchlist>> {
    let partition = keys::watchlists(caller.customer(scope)?);
    let id = WatchlistId::parse(id).ok_or_else(|| Error::not_found("watchlist"))?;
    store.load(&Key::new(partition, id.as_str())).await?.ok_or_else(|| Error::not_found("watchlist"))
}
