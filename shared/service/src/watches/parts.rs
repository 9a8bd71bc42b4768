//! The rows around a watch: each item's shape and index entries. They are staged before the watch names the item,
//! and expire some time after it stops doing so.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{ItemId, Mode, Tenant, WatchId};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::matching::{Bounds, Selector, terms};
use watchpost_domain::stored::Blob;

use super::items::NewItem;
use super::{Item, Watch};
use crate::jobs::{Job, Progress, Work};
use crate::ports::{Item as TableItem, Key};
use crate::store::{HISTORY_LIFETIME, Range, Row, Seen, Tx, all, decode, encode, keys};
use crate::{Error, Result, Service};

/// Rows may hold large shapes, so a page of them is small.
const PARTS_PAGE: usize = 50;

/// An entry in the index. It is only a hint: the watch's own row decides.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Shelved {
    pub tenant: Tenant,
    pub watch: WatchId,
    pub bounds: Option<Bounds>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    entries: Vec<Key>,
    polygon: Option<Blob>,
}

/// The job that clears up after a change, if the change removes items or never commits.
pub(super) struct Tidying {
    job: Job,
    seen: Seen,
}

impl Tidying {
    pub fn call_off(&self, tx: &mut Tx) {
        tx.delete(self.job.key(), self.seen);
    }
}

fn part_key(watch: &WatchId, item: &ItemId) -> Key {
    Key::new(keys::watch_parts(watch), item.as_str())
}

impl Service {
    pub(super) fn tidy_job(&self, tenant: &Tenant, watch: &WatchId) -> Job {
        let work = Work::TidyWatch(tenant.clone(), watch.clone(), String::new());
        Job::internal(format!("tidy#{watch}#{:016x}", self.random()), work, self.now() + 2 * REPAIR_GRACE)
    }

    pub(super) async fn stage_items(&self, tenant: &Tenant, watch: &WatchId, items: &[NewItem]) -> Result<Tidying> {
        let job = self.tidy_job(tenant, watch);
        let seen = self.store.put(&job, Seen::ABSENT).await?;
        all(items.iter().map(|item| self.stage_item(tenant, watch, item))).await?;
        Ok(Tidying { job, seen })
    }

    async fn stage_item(&self, tenant: &Tenant, watch: &WatchId, NewItem { item, polygon }: &NewItem) -> Result<()> {
        let polygon = match polygon {
            Some(json) => {
                Some(self.store.stage(keys::watch_parts(watch), item.id.as_str(), json.clone().into(), None).await?)
            }
            None => None,
        };
        let mode: Mode = tenant.mode;
        let entries: Vec<_> = terms::item_places(&item.selector)
            .iter()
            .map(|place| keys::shelved_item(mode, place, watch, &item.id))
            .collect();
        let bounds = if let Selector::Area(bounds) = item.selector { Some(bounds) } else { None };
        let (shelved, mut tx) = (Shelved { tenant: tenant.clone(), watch: watch.clone(), bounds }, self.store.tx());
        entries.iter().for_each(|key| tx.put_at(key.clone(), &shelved, Seen::ANYTHING, None));
        tx.put_at(part_key(watch, &item.id), &Part { entries, polygon }, Seen::ANYTHING, None);
        self.store.commit(tx).await
    }

    pub(super) async fn stage_list(&self, watch: &WatchId, items: &[Item]) -> Result<Blob> {
        self.store
            .stage(keys::watch_parts(watch), ItemId::new(self.now(), self.random()).as_str(), encode(items), None)
            .await
    }

    /// An area item's GeoJSON.
    pub(super) async fn polygon_of(&self, watch: &WatchId, item: &ItemId) -> Result<String> {
        let polygon =
            self.store.load_even_if_expired::<Part>(&part_key(watch, item)).await?.and_then(|part| part.row.polygon);
        self.store
            .fetch_text(&polygon.ok_or_else(|| Error::Unreadable(format!("the polygon of {item} is missing")))?)
            .await
    }

    /// Lets the parts that the watch does not name expire. They stay a while, for a fan-out that is late.
    pub(crate) async fn tidy_watch_page(&self, tenant: &Tenant, id: &WatchId, after: &mut String) -> Result<Progress> {
        // Anything newer may belong to a change that has yet to commit.
        let settled = Range::all().to(&ItemId::first_at(self.now() - REPAIR_GRACE)).after(after);
        let mut named = BTreeSet::new();
        if let Some(watch) = self.store.load::<Watch>(&keys::watch(tenant, id)).await? {
            named.extend(self.read_items(&watch.items).await?.iter().map(|item| item.id.to_string()));
            named.extend(if let Blob::Chunks { name, .. } = watch.row.items { Some(name) } else { None });
        }
        let (parts, next) = self.store.scan(vec![keys::watch_parts(id)], settled, PARTS_PAGE).page(PARTS_PAGE).await?;
        let is_orphan = |part: &&TableItem| {
            part.expires_at.is_none() && !named.contains(part.key.sort.split('#').next().unwrap_or_default())
        };
        all(parts.iter().filter(is_orphan).map(|part| self.expire_part(part))).await?;
        *after = next.unwrap_or_default();
        Ok(Progress::more_if(!after.is_empty()))
    }

    async fn expire_part(&self, part: &TableItem) -> Result<()> {
        let (mut tx, until) = (self.store.tx(), self.now() + HISTORY_LIFETIME);
        for item in self.store.items(&entries_of(part)?).await?.iter().flatten().chain([part]) {
            tx.expire(item, until);
        }
        self.store.commit(tx).await
    }

    /// Deletes a page of them at once, and returns how many.
    pub(crate) async fn erase_watch_parts(&self, id: &WatchId) -> Result<usize> {
        let mut commits = Vec::new();
        for part in self.store.scan(vec![keys::watch_parts(id)], Range::all(), PARTS_PAGE).take(PARTS_PAGE).await? {
            let mut tx = self.store.tx();
            entries_of(&part)?.into_iter().chain([part.key]).for_each(|key| tx.delete(key, Seen::ANYTHING));
            commits.push(self.store.commit(tx));
        }
        Ok(all(commits).await?.len())
    }
}

/// An item's index entries. A chunk has none.
fn entries_of(part: &TableItem) -> Result<Vec<Key>> {
    if part.key.sort.contains('#') { Ok(Vec::new()) } else { Ok(decode::<Part>(&part.body)?.entries) }
}
