//! Testing a feed event against the items of one watch, as far as an allowance goes.

use std::collections::BTreeSet;
use std::sync::Arc;

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{Tenant, WatchId};
use watchpost_domain::stored::Blob;
use watchpost_store::body::stored_matches;
use watchpost_store::matching::{Allowance, Outlines, Tested, WatchTester};
use watchpost_store::records::cursors::ItemTests;
use watchpost_store::records::event::Event;
use watchpost_store::records::watch::{MatchedBy, Watch, WatchItem, item_list_at};
use watchpost_store::tasks::compute;
use watchpost_store::{Result, Stored, decode, keys, unless_unreadable};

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

/// One event, as it is tested against watches.
pub struct WatchMatcher<'a> {
    router: &'a EventRouter<'a>,
    filters: EventMatcher<'a>,
    feed: Arc<FeedSubject>,
    outlines: Outlines<'a>,
}

impl<'a> WatchMatcher<'a> {
    pub fn new(router: &'a EventRouter<'a>, event: &'a Event, feed: Arc<FeedSubject>) -> Self {
        let outlines = Outlines::new(&router.engine.store);
        Self { router, filters: EventMatcher::new(router.engine, event), feed, outlines }
    }

    /// For a job. `None` unless it is a feed event.
    pub async fn of(router: &'a EventRouter<'a>, event: &'a Event) -> Result<Option<Self>> {
        if !event.is_of_the_feed() {
            return Ok(None);
        }
        let feed = router.engine.subjects.of(&router.engine.store, event).await?;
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
        let watch = store.open::<Watch>(watch_row.as_ref())?.map(|watch| watch.row);
        let Some(list) = item_list_at(store, id, watch, event.accepted_at()).await? else {
            return Ok(WatchMatch::Unmatched);
        };
        let list_bytes = if let Blob::Inline(bytes) = &list { bytes.len() } else { LONG_LIST_BYTES };
        if !allowance.spend(list_bytes) {
            return Ok(WatchMatch::Unfinished);
        }
        let list = store.fetch(&list).await?;
        // A list is far quicker to read than JSON, so only a long one is worth a turn on another thread.
        let items: Vec<WatchItem> = compute(list.len() / 8, move || decode(&list)).await?;
        let tester = WatchTester::new(id.clone());
        tester.preload(items.get(tests.done..).unwrap_or_default(), &self.feed.subject, &self.outlines).await?;
        for item in items.iter().skip(tests.done) {
            match tester.test(item, &self.feed.subject, &self.outlines, allowance).await? {
                Tested::Matches(by) => {
                    tests.matched.push(item.id.clone());
                    tests.by_outline.extend((by == MatchedBy::Outline).then(|| item.id.clone()));
                }
                Tested::Misses => {}
                Tested::Unfinished => return Ok(WatchMatch::Unfinished),
            }
            tests.done += 1;
        }
        Ok(naming_the_matched(target, &items, tests))
    }
}

fn naming_the_matched(target: Target, items: &[WatchItem], tests: &ItemTests) -> WatchMatch {
    let ids: BTreeSet<_> = tests.matched.iter().collect();
    let by_outline: BTreeSet<_> = tests.by_outline.iter().collect();
    let name = |item: &WatchItem| {
        item.as_matched(if by_outline.contains(&item.id) { MatchedBy::Outline } else { MatchedBy::OwnForm })
    };
    let matched: Vec<_> = items.iter().filter(|item| ids.contains(&item.id)).map(name).collect();
    if matched.is_empty() {
        return WatchMatch::Unmatched;
    }
    WatchMatch::Matched(Target { matched: Some(stored_matches(&matched)), ..target })
}
