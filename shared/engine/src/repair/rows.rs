//! Finding the new deliveries that have only their first wake-up to count on.

use watchpost_domain::delivery::Delivery;
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::{Item, Key};
use watchpost_store::records::cursors::RowList;
use watchpost_store::{Result, Store, Stored};

use super::overdue::Overdue;
use super::traffic::count_for_watches;
use crate::Engine;
use crate::progress::Progress;

/// Nearly all have ended, and no write undoes that unseen: a retry gives an alarm. So an outdated read will do for
/// those, and for any that has an alarm or is not a delivery.
pub async fn read_rows(store: &Store, keys: &[Key]) -> Result<Vec<Option<Item>>> {
    store.items_cheaply(keys, |item| !may_lack_alarm(item)).await
}

/// One that has ended has an expiry.
fn may_lack_alarm(item: &Item) -> bool {
    item.expires_at.is_none() && item.timer.is_none() && keys::kind_of(&item.key) == Some(Kind::Delivery)
}

pub fn lacks_alarm(item: &Item) -> Result<bool> {
    Ok(may_lack_alarm(item) && Stored::<Delivery>::of(item)?.lacks_alarm())
}

/// A row that is absent was never made, and the page that listed it is run again.
pub async fn unwoken_among(store: &Store, rows: &RowList) -> Result<Vec<Key>> {
    unwoken(&read_listed(store, rows).await?)
}

async fn read_listed(store: &Store, rows: &RowList) -> Result<Vec<Item>> {
    Ok(read_rows(store, &rows.keys().collect::<Vec<_>>()).await?.into_iter().flatten().collect())
}

fn unwoken(items: &[Item]) -> Result<Vec<Key>> {
    let mut unwoken = Vec::new();
    for item in items {
        if lacks_alarm(item)? {
            unwoken.push(item.key.clone());
        }
    }
    Ok(unwoken)
}

pub async fn check_rows(engine: &Engine, rows: &RowList) -> Result<Progress> {
    let mut overdue = Overdue::default();
    let items = read_listed(&engine.store, rows).await?;
    unwoken(&items)?.into_iter().for_each(|delivery| overdue.add(delivery, None));
    overdue.see_to(engine).await?;
    count_for_watches(&engine.store, &items).await?;
    Ok(Progress::Done)
}
