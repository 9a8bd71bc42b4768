//! A watch's items may be too many for one transaction. So their rows are written first, and count only once the
//! watch's own row names them.

use watchpost_domain::ids::{Tenant, WatchId};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::stored::Blob;
use watchpost_store::matching::Families;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::place::load_places;
use watchpost_store::records::watch::{WatchItem, stage_item_list};
use watchpost_store::records::watch_parts::{refile_item, stage_watch_item};
use watchpost_store::tasks::all;
use watchpost_store::{Row, Seen, Store, Stored, Tx, encode};

use super::items::NewItem;
use crate::workspaces::{Slot, SlotChange, workspace_of};
use crate::{Caller, Result};

/// About what an item's rows and index entries take, without its polygon.
const BYTES_PER_ITEM: usize = 500;

pub struct StagedItems {
    pub items: Vec<WatchItem>,
    /// Clears up after the change, if that removes items or never commits.
    tidy_job: Stored<Job>,
}

impl StagedItems {
    /// For a change that leaves nothing behind.
    pub fn call_off_tidying(&self, tx: &mut Tx) {
        tx.delete(self.tidy_job.key(), self.tidy_job.seen);
    }
}

pub fn tidy_job(store: &Store, tenant: &Tenant, watch: &WatchId) -> Job {
    let name = format!("tidy#{watch}#{:016x}", store.random().number());
    let work = Work::TidyWatch(tenant.clone(), watch.clone(), String::new());
    Job::new(name, work, store.now() + 2 * REPAIR_GRACE)
}

/// Checks the plan before anything is written. `freed` is how many items the same change removes.
pub async fn stage_items(
    store: &Store,
    caller: &Caller,
    watch: &WatchId,
    items: Vec<NewItem>,
    freed: usize,
) -> Result<StagedItems> {
    let tenant = caller.any_customer()?;
    let mut workspace = workspace_of(store, tenant).await?.row;
    SlotChange { slot: Slot::WatchItem, taken: items.len(), freed }.apply(&mut workspace, tenant.mode)?;
    if !items.is_empty() {
        let polygons: usize = items.iter().filter_map(|new| new.polygon.as_ref()).map(String::len).sum();
        let bytes = polygons + BYTES_PER_ITEM * items.len();
        store.check_room()?;
        caller.check_storage(store, bytes).await?;
        caller.count_stored(store, bytes).await;
    }
    let job = tidy_job(store, tenant, watch);
    let seen = store.put(&job, Seen::ABSENT).await?;
    all(items.iter().map(|new| stage_watch_item(store, tenant, watch, &new.item, new.polygon.as_deref()))).await?;
    let items: Vec<_> = items.into_iter().map(|new| new.item).collect();
    file_by_outline(store, tenant, watch, &items).await?;
    Ok(StagedItems { items, tidy_job: Stored { row: job, seen } })
}

/// The places are read only now that the items are in the index, where the job of a later outline will find them.
async fn file_by_outline(store: &Store, tenant: &Tenant, watch: &WatchId, items: &[WatchItem]) -> Result<()> {
    let (places, items): (Vec<_>, Vec<_>) = items.iter().filter_map(|it| Some((it.selector.place()?, &it.id))).unzip();
    let rows = load_places(store, &places).await?;
    let outlined = items.into_iter().zip(rows).filter(|(_, row)| !row.outlines.is_empty());
    let families = Families::new(store);
    all(outlined.map(|(item, _)| refile_item(&families, tenant, watch, item))).await?;
    Ok(())
}

/// Returns the list for the watch's row to name. Every change stores it anew.
pub async fn stage_list(store: &Store, caller: &Caller, watch: &WatchId, items: &[WatchItem]) -> Result<Blob> {
    let list = stage_item_list(store, watch, items).await?;
    if let Blob::Chunks { .. } = list {
        caller.count_stored(store, encode(items).len()).await;
    }
    Ok(list)
}
