//! Lets the parts that a watch no longer names expire. They stay a while, for a fan-out that is late.

use std::collections::BTreeSet;

use watchpost_domain::ids::{ItemId, Tenant, WatchId};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::stored::Blob;
use watchpost_store::ports::Item;
use watchpost_store::records::watch::{load_watch, load_watch_items};
use watchpost_store::records::watch_parts::{PARTS_PER_PAGE, index_entries_of};
use watchpost_store::tasks::all;
use watchpost_store::{HISTORY_LIFETIME, Range, Result, Store, keys};

use crate::progress::Progress;

pub async fn run_page(store: &Store, tenant: &Tenant, id: &WatchId, after: &mut String) -> Result<Progress> {
    // Anything newer may belong to a change that has yet to commit.
    let settled = Range::all().to(&ItemId::first_at(store.now() - REPAIR_GRACE)).after(after);
    let in_use = names_in_use(store, tenant, id).await?;
    let (parts, next) = store.scan(vec![keys::watch_parts(id)], settled, PARTS_PER_PAGE).page(PARTS_PER_PAGE).await?;
    let is_orphan = |part: &&Item| {
        // A chunk's key is its blob's name and its number.
        let name = part.key.sort.split('#').next().unwrap_or_default();
        part.expires_at.is_none() && !in_use.contains(name)
    };
    all(parts.iter().filter(is_orphan).map(|part| expire_part(store, part))).await?;
    Ok(Progress::advance(after, next))
}

/// Those of its items, and of its list of them if that is in chunks.
async fn names_in_use(store: &Store, tenant: &Tenant, id: &WatchId) -> Result<BTreeSet<String>> {
    let Some(watch) = load_watch(store, tenant, id).await? else { return Ok(BTreeSet::new()) };
    let items = load_watch_items(store, &watch.items).await?;
    let mut names: BTreeSet<_> = items.iter().map(|item| item.id.to_string()).collect();
    if let Blob::Chunks { name, .. } = watch.row.items {
        names.insert(name);
    }
    Ok(names)
}

async fn expire_part(store: &Store, part: &Item) -> Result<()> {
    let until = store.now() + HISTORY_LIFETIME;
    let index_entries = store.items(&index_entries_of(part)?).await?;
    let mut tx = store.tx();
    for item in index_entries.iter().flatten().chain([part]) {
        tx.expire(item, until);
    }
    store.commit(tx).await
}
