//! Testing the items of one watch.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::OnceCell;
use watchpost_domain::ids::{ItemId, WatchId};
use watchpost_domain::matching::{Selector, Shape};

use super::{Allowance, Outlines, Tested, is_near, needs_outline, test_area, test_id};
use crate::records::subject::EventSubject;
use crate::records::watch::WatchItem;
use crate::records::watch_parts::{Extent, load_item_extents, load_polygon};
use crate::tasks::compute;
use crate::{Error, Result, Store};

pub struct WatchTester {
    watch: WatchId,
    /// Read when an item first needs them.
    extents: OnceCell<BTreeMap<ItemId, Extent>>,
}

impl WatchTester {
    pub fn new(watch: WatchId) -> Self {
        Self { watch, extents: OnceCell::new() }
    }

    pub async fn extents(&self, store: &Store) -> Result<&BTreeMap<ItemId, Extent>> {
        self.extents.get_or_try_init(|| load_item_extents(store, &self.watch)).await
    }

    /// Reads in a few calls the outlines that these items' tests will read.
    pub async fn preload(&self, items: &[WatchItem], subject: &EventSubject, outlines: &Outlines<'_>) -> Result<()> {
        if !items.iter().any(|item| needs_outline(&item.selector, subject)) {
            return Ok(());
        }
        let extents = self.extents(outlines.store).await?;
        let is_near =
            |item: &&WatchItem| extents.get(&item.id).is_some_and(|it| is_near(&item.selector, &it.bounds, subject));
        outlines.preload(Vec::from_iter(items.iter().filter(is_near).filter_map(|item| item.selector.place()))).await
    }

    pub async fn test(
        &self,
        item: &WatchItem,
        subject: &Arc<EventSubject>,
        outlines: &Outlines<'_>,
        allowance: &Allowance,
    ) -> Result<Tested> {
        if !item.takes(&subject.event_type) {
            return Ok(Tested::Misses);
        }
        let Selector::Area(bounds) = &item.selector else {
            let mut extent = None;
            if needs_outline(&item.selector, subject) {
                extent = self.extents(outlines.store).await?.get(&item.id).map(|extent| extent.bounds);
            }
            return test_id(outlines, subject, &item.selector, extent, allowance).await;
        };
        if !subject.sides.iter().any(|side| side.is_near(bounds)) {
            return Ok(Tested::Misses);
        }
        let polygon = load_polygon(outlines.store, &self.watch, &item.id).await?;
        if !allowance.spend(polygon.len()) {
            return Ok(Tested::Unfinished);
        }
        let area = compute(polygon.len(), move || Shape::parse_stored(&polygon)).await;
        let area = area.map_err(|_| Error::Unreadable(format!("the polygon of {} is damaged", item.id)))?;
        test_area(outlines, subject, &Arc::new(area), allowance).await
    }

    /// Whether any of these items matches. The allowance is an unlimited one.
    pub async fn matches_any(
        &self,
        items: impl IntoIterator<Item = &WatchItem>,
        subject: &Arc<EventSubject>,
        outlines: &Outlines<'_>,
        allowance: &Allowance,
    ) -> Result<bool> {
        for item in items {
            if self.test(item, subject, outlines, allowance).await?.is_a_match() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
