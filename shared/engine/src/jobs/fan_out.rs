//! The part of a fan-out that the dispatcher left: later pages, costly watches, an endpoint whose rows could not be read,
//! or events that it had no time for.

use watchpost_domain::ids::{EndpointId, EventId, Tenant, WatchId};
use watchpost_store::matching::Allowance;
use watchpost_store::records::cursors::{FanOutCursor, FeedCursor, ItemTests};
use watchpost_store::records::event::{Event, load_event};
use watchpost_store::tasks::all;
use watchpost_store::{Error, Result};

use crate::Engine;
use crate::fan_out::{
    EventRouter, FirstPage, Target, WATCHES_PER_PAGE, WatchMatch, WatchMatcher, check_earlier_run, create_in_steps,
    first_page, leave_to_job, next_feed_page, repeat_in_a_job,
};
use crate::progress::Progress;

pub async fn run_page(engine: &Engine, id: &EventId, cursor: &mut FanOutCursor) -> Result<Progress> {
    let store = &engine.store;
    let Some(event) = load_event(store, id).await? else {
        // A younger one can only have been erased.
        if id.created_at() + store.settings().await?.payload_lifetime() < store.now() {
            tracing::error!(event = %id, "an event had expired before its fan-out ended");
        }
        return Ok(Progress::Done);
    };
    let router = EventRouter::new(engine, event.accepted_at());
    let audience = event.audience();
    // A feed event has no audience: it goes to the watches that match.
    let Some(tenant) = audience.get(cursor.tenant) else {
        if cursor.feed == FeedCursor::default() {
            check_earlier_run(store, &event).await?;
            router.file_in_log(&event, &[]).await?;
        }
        let page = next_feed_page(&router, &event, &mut cursor.feed, WATCHES_PER_PAGE).await?;
        create_and_wake(engine, &event, &page.targets).await?;
        return Ok(Progress::more_if(page.has_more));
    };
    let page = router.subscription_page(&event, tenant, &cursor.after).await?;
    create_and_wake(engine, &event, &page.targets).await?;
    if cursor.tenant == 0 && cursor.after.is_empty() {
        router.file_in_log(&event, &page.targets).await?;
    }
    if page.after.is_none() {
        cursor.tenant += 1;
    }
    cursor.after = page.after.unwrap_or_default();
    Ok(Progress::more_if(cursor.tenant < audience.len()))
}

pub async fn run_for_one(
    engine: &Engine,
    id: &EventId,
    tenant: &Tenant,
    endpoint: &EndpointId,
    tests: &mut ItemTests,
) -> Result<Progress> {
    let Some(event) = load_event(&engine.store, id).await? else { return Ok(Progress::Done) };
    let router = EventRouter::new(engine, event.accepted_at());
    let targets = match (endpoint.watch(), WatchMatcher::of(&router, &event).await?) {
        (Some(watch), Some(matcher)) => match matcher.test(tenant, &watch, tests, &Allowance::of_a_job()).await? {
            WatchMatch::Matched(target) => vec![target],
            WatchMatch::Unmatched => Vec::new(),
            WatchMatch::Unfinished => return Ok(Progress::More),
        },
        _ => router.single_subscription(&event, tenant, endpoint).await?,
    };
    create_and_wake(engine, &event, &targets).await?;
    Ok(Progress::Done)
}

/// Takes each watch off the list once it has been tested.
pub async fn run_for_watches(
    engine: &Engine,
    id: &EventId,
    tenant: &Tenant,
    watches: &mut Vec<WatchId>,
    tests: &mut ItemTests,
) -> Result<Progress> {
    let Some(event) = load_event(&engine.store, id).await? else { return Ok(Progress::Done) };
    let router = EventRouter::new(engine, event.accepted_at());
    let Some(matcher) = WatchMatcher::of(&router, &event).await? else { return Ok(Progress::Done) };
    let allowance = Allowance::of_a_job();
    let mut targets = Vec::new();
    while let Some(watch) = watches.last() {
        match matcher.test_or_put_off(tenant, watch, tests, &allowance).await? {
            WatchMatch::Matched(target) => targets.push(target),
            WatchMatch::Unmatched => {}
            WatchMatch::Unfinished => break,
        }
        watches.pop();
        *tests = ItemTests::default();
    }
    create_and_wake(engine, &event, &targets).await?;
    Ok(Progress::more_if(!watches.is_empty()))
}

/// Takes each event off the list once its first page is done. The dispatcher has bounded what they come to.
pub async fn run_for_many(engine: &Engine, ids: &mut Vec<EventId>) -> Result<Progress> {
    let router = EventRouter::new(engine, ids[0].created_at());
    let pages = all(ids.iter().map(|id| route_or_leave_to_job(&router, id))).await?;
    let pages: Vec<_> = pages.into_iter().flatten().collect();
    let targets: Vec<_> = pages.iter().map(|(event, page)| (event, &page.targets[..])).collect();
    let (done, left) = pages.split_at(create_in_steps(engine, &targets).await?);

    // Even when a feed event has no more pages, its job's row tells repair so.
    let with_jobs = done.iter().filter(|(event, page)| page.rest.is_some() || event.is_of_the_feed());
    all(with_jobs.map(|(event, page)| leave_to_job(&engine.store, &event.id, page.rest.clone()))).await?;
    *ids = left.iter().map(|(event, _)| event.id.clone()).collect();
    Ok(Progress::more_if(!ids.is_empty()))
}

async fn route_or_leave_to_job(router: &EventRouter<'_>, id: &EventId) -> Result<Option<(Event, FirstPage)>> {
    let store = &router.engine.store;
    let routing = async {
        let Some(event) = load_event(store, id).await? else { return Ok(None) };
        if event.is_of_the_feed() {
            check_earlier_run(store, &event).await?;
        }
        let page = first_page(router, &event).await?;
        router.file_in_log(&event, &page.targets).await?;
        Ok(Some((event, page)))
    };
    match routing.await {
        Err(Error::Unreadable(_)) => repeat_in_a_job(store, id).await.map(|()| None),
        routed => routed,
    }
}

async fn create_and_wake(engine: &Engine, event: &Event, targets: &[Target]) -> Result<()> {
    create_in_steps(engine, &[(event, targets)]).await.map(drop)
}
