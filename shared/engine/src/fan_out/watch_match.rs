//! Testing a feed event against the items of one watch, as far as an allowance goes.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{Tenant, WatchId};
use watchpost_domain::matching::{Selector, Shape};
use watchpost_domain::stored::Blob;
use watchpost_store::records::cursors::ItemTests;
use watchpost_store::records::event::{Event, Route};
use watchpost_store::records::watch::{Watch, WatchItem};
use watchpost_store::records::watch_parts::load_polygon;
use watchpost_store::tasks::compute;
use watchpost_store::{Error, Result, Stored, decode, keys, unless_unreadable};

use super::handover::put_off;
use super::matcher::EventMatcher;
use super::routing::{Decision, EventRouter, Target};
use super::subjects::FeedSubject;

/// What a list of items counts as if it is too long for its watch's row.
const LONG_LIST_BYTES: usize = 1024 * 1024;

pub enum WatchMatch {
    Matched(Target),
    Unmatched,
    /// The allowance ran out first.
    Unfinished,
}

/// How many more bytes of item lists and polygons may be read. The time that matching takes follows them.
pub struct Allowance(AtomicUsize);

impl Allowance {
    /// For all of a workspace's watches on a page that other workspaces wait for: a millisecond or two.
    pub fn of_a_shared_page() -> Self {
        Self((128 * 1024).into())
    }

    /// More than a list and the largest polygon together, so that every page gets on.
    pub fn of_a_job() -> Self {
        Self((8 * 1024 * 1024).into())
    }

    /// Returns whether there was that much. If not, none is left.
    fn spend(&self, bytes: usize) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(bytes))).is_ok_and(|left| bytes <= left)
    }

    fn is_spent(&self) -> bool {
        self.0.load(Relaxed) == 0
    }
}

/// One event, as it is tested against watches.
pub struct WatchMatcher<'a> {
    router: &'a EventRouter<'a>,
    filters: EventMatcher<'a>,
    feed: Arc<FeedSubject>,
}

impl<'a> WatchMatcher<'a> {
    pub fn new(router: &'a EventRouter<'a>, event: &'a Event, feed: Arc<FeedSubject>) -> Self {
        Self { router, filters: EventMatcher::new(router.engine, event), feed }
    }

    /// For a job. `None` unless it is a feed event.
    pub async fn of(router: &'a EventRouter<'a>, event: &'a Event) -> Result<Option<Self>> {
        let Route::Feed { subject, .. } = &event.route else { return Ok(None) };
        let feed = router.engine.subjects.of(&router.engine.store, event, subject).await?;
        Ok(Some(Self::new(router, event, feed)))
    }

    /// For one watch among others. If its rows cannot be read, it gets a job of its own and holds none of them up.
    pub async fn test_or_put_off(
        &self,
        tenant: &Tenant,
        id: &WatchId,
        tests: &mut ItemTests,
        allowance: &Allowance,
    ) -> Result<WatchMatch> {
        if let Some(tested) = unless_unreadable(self.test(tenant, id, tests, allowance).await)? {
            return Ok(tested);
        }
        put_off(&self.router.engine.store, &self.filters.event.id, tenant, &id.webhook()).await?;
        Ok(WatchMatch::Unmatched)
    }

    /// Tests all the items that the watch had then, so it gets one delivery that names each that matched.
    pub async fn test(
        &self,
        tenant: &Tenant,
        id: &WatchId,
        tests: &mut ItemTests,
        allowance: &Allowance,
    ) -> Result<WatchMatch> {
        if allowance.is_spent() {
            return Ok(WatchMatch::Unfinished);
        }
        let store = &self.router.engine.store;
        let event = self.filters.event;
        let rows = store.items(&[keys::endpoint(tenant, &id.webhook()), keys::watch(tenant, id)]).await?;
        let [Some(endpoint_row), watch_row] = &rows[..] else { return Ok(WatchMatch::Unmatched) };
        let endpoint = Stored::<Endpoint>::of(endpoint_row)?;
        let Decision::Wanted(target) = self.router.decide(&self.filters, &endpoint).await? else {
            return Ok(WatchMatch::Unmatched);
        };
        let list = match store.open::<Watch>(watch_row.as_ref())? {
            Some(watch) if watch.items_since <= event.accepted_at() => Some(watch.row.items),
            _ => store.recall(id.as_str(), event.accepted_at()).await?,
        };
        let Some(list) = list else { return Ok(WatchMatch::Unmatched) };
        let list_bytes = if let Blob::Inline(bytes) = &list { bytes.len() } else { LONG_LIST_BYTES };
        if !allowance.spend(list_bytes) {
            return Ok(WatchMatch::Unfinished);
        }
        let list = store.fetch(&list).await?;
        // A list is far quicker to read than JSON, so only a long one is worth a turn on another thread.
        let items: Vec<WatchItem> = compute(list.len() / 8, move || decode(&list)).await?;
        for item in items.iter().skip(tests.done) {
            let mut matches = item.takes(&event.event_type) && item.selector.matches(&self.feed.subject);
            // An area's selector is only its bounding box, so the polygon itself decides.
            if matches && let Selector::Area(_) = item.selector {
                let polygon = load_polygon(store, id, &item.id).await?;
                if !allowance.spend(polygon.len()) {
                    return Ok(WatchMatch::Unfinished);
                }
                matches = self.touches(item, polygon).await?;
            }
            tests.matched.extend(matches.then(|| item.id.clone()));
            tests.done += 1;
        }
        naming_the_matched(target, &items, tests)
    }

    async fn touches(&self, item: &WatchItem, polygon: String) -> Result<bool> {
        let feed = self.feed.clone();
        let test =
            compute(polygon.len(), move || Shape::parse_stored(&polygon).map(|area| feed.subject.touches(&area)));
        test.await.map_err(|_| Error::Unreadable(format!("the polygon of {} is damaged", item.id)))
    }
}

fn naming_the_matched(target: Target, items: &[WatchItem], tests: &ItemTests) -> Result<WatchMatch> {
    let ids: BTreeSet<_> = tests.matched.iter().collect();
    let matched: Vec<_> = items.iter().filter(|item| ids.contains(&item.id)).map(WatchItem::as_matched).collect();
    if matched.is_empty() {
        return Ok(WatchMatch::Unmatched);
    }
    let json = serde_json::to_vec(&matched).map_err(|error| Error::Unreadable(error.to_string()))?;
    Ok(WatchMatch::Matched(Target { matched: Some(json.into()), ..target }))
}
