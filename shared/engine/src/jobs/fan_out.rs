//! The part of a fan-out that the dispatcher left: later pages, costly watches, or an endpoint whose rows could not be
//! read.

use watchpost_domain::ids::{EndpointId, EventId, Tenant, WatchId};
use watchpost_store::Result;
use watchpost_store::records::cursors::{FanOutCursor, ItemTests};
use watchpost_store::records::event::{Event, load_event};

use crate::Engine;
use crate::fan_out::{
    Allowance, EventRouter, Target, Waking, WatchMatch, WatchMatcher, audience, create_rows, fan_out_feed_page,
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
    let audience = audience(&event);
    // A feed event has no audience: it goes to the watches that match.
    let Some(tenant) = audience.get(cursor.tenant) else {
        return fan_out_feed_page(&router, &event, &mut cursor.feed).await.map(Progress::more_if);
    };
    let page = router.subscription_page(&event, tenant, &cursor.after).await?;
    create_and_wake(engine, &event, &page.targets).await?;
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

async fn create_and_wake(engine: &Engine, event: &Event, targets: &[Target]) -> Result<()> {
    let messages = create_rows(engine, event, targets, Waking::OwnTimer).await?;
    engine.queues.send(messages).await
}
