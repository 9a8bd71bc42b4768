//! A feed event's fan-out: into the history, and to the watches that it concerns. Its cost follows what it finds.

use std::collections::BTreeSet;

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{Mode, Tenant, WatchId};
use watchpost_domain::matching::terms::{self, Place};
use watchpost_domain::matching::{Selector, Shape, Subject};
use watchpost_store::records::cursors::FeedCursor;
use watchpost_store::records::event::{Event, Route, load_subject};
use watchpost_store::records::watch::{Watch, WatchItem, load_watch_items};
use watchpost_store::records::watch_parts::{IndexedItem, load_polygon};
use watchpost_store::tasks::all;
use watchpost_store::{Error, Mark, PAGE, Range, Result, Seen, Store, Stored, keys, unless_unreadable};

use super::handover::put_off;
use super::matcher::EventMatcher;
use super::routing::{Decision, EventRouter, Target};
use super::rows::{Waking, create_rows};

const LOOKUPS_PER_PAGE: usize = 128;
/// Small, since the dispatcher does the first page while other events wait.
const WATCHES_PER_PAGE: usize = 200;

/// Returns whether there is more.
pub async fn fan_out_feed_page(router: &EventRouter<'_>, event: &Event, cursor: &mut FeedCursor) -> Result<bool> {
    let store = &router.engine.store;
    let Route::Feed { mode, subject, notify } = &event.route else { return Ok(false) };
    let (_, subject) = load_subject(store, subject).await?;
    let terms = terms::event_terms(&event.event_type, &subject);
    let lookups = if *notify { terms::item_lookups(&subject) } else { Vec::new() };

    let filing = file_in_history(store, event, *mode, terms.iter().skip(cursor.terms_filed).take(PAGE).collect());
    let delivering = async {
        let candidates = next_candidates(store, *mode, &subject, &lookups, cursor).await?;
        deliver_to_watches(router, event, &subject, &candidates).await
    };
    let (filed, delivered) = futures::join!(filing, delivering);
    delivered?;
    cursor.terms_filed += filed?;
    Ok(cursor.terms_filed < terms.len() || cursor.lookups_done < lookups.len())
}

/// Returns under how many terms it filed the event.
async fn file_in_history(store: &Store, event: &Event, mode: Mode, terms: Vec<&String>) -> Result<usize> {
    let until = event.kept_until(&*store.settings().await?);
    let filings = terms.iter().map(|term| {
        let mut tx = store.tx();
        tx.put_at(keys::history(mode, term).key(event.id.as_str()), &Mark, Seen::ANYTHING, until);
        store.commit(tx)
    });
    Ok(all(filings).await?.len())
}

/// The watches that the next lookups point to.
async fn next_candidates(
    store: &Store,
    mode: Mode,
    subject: &Subject,
    lookups: &[Place],
    cursor: &mut FeedCursor,
) -> Result<BTreeSet<(Tenant, WatchId)>> {
    // A lookup that has already filled a page is likely to fill the next alone.
    let count = if cursor.after.is_empty() { LOOKUPS_PER_PAGE } else { 1 };
    let look_up = |place: &Place| {
        let range = Range::prefix(&place.slot).after(&cursor.after);
        let mut entries = store.scan(vec![keys::item_index(mode, place)], range, WATCHES_PER_PAGE);
        async move { entries.rows::<IndexedItem>(WATCHES_PER_PAGE).await }
    };
    let pages = all(lookups.iter().skip(cursor.lookups_done).take(count).map(look_up)).await?;

    let is_near = |entry: &IndexedItem| entry.bounds.is_none_or(|bounds| Selector::Area(bounds).matches(subject));
    let mut candidates = BTreeSet::new();
    for (entries, after) in pages {
        let near = entries.into_iter().map(|entry| entry.row).filter(is_near);
        candidates.extend(near.map(|entry| (entry.tenant, entry.watch)));
        if after.is_none() {
            cursor.lookups_done += 1;
        }
        cursor.after = after.unwrap_or_default();
        if !cursor.after.is_empty() || candidates.len() >= WATCHES_PER_PAGE {
            break;
        }
    }
    Ok(candidates)
}

async fn deliver_to_watches(
    router: &EventRouter<'_>,
    event: &Event,
    subject: &Subject,
    candidates: &BTreeSet<(Tenant, WatchId)>,
) -> Result<()> {
    let matcher = EventMatcher::new(router.engine, event);
    let targets = candidates.iter().map(|(tenant, watch)| async {
        match unless_unreadable(watch_target(router, &matcher, subject, tenant, watch).await)? {
            Some(target) => Ok(target),
            None => put_off(&router.engine.store, &event.id, tenant, &watch.webhook()).await.map(|()| None),
        }
    });
    let targets: Vec<Target> = all(targets).await?.into_iter().flatten().collect();
    // Each of these has had an alarm from the start, so there is nothing to enqueue.
    create_rows(router.engine, event, &targets, Waking::OwnTimer).await.map(drop)
}

pub async fn single_watch_target(
    router: &EventRouter<'_>,
    event: &Event,
    tenant: &Tenant,
    id: &WatchId,
) -> Result<Option<Target>> {
    let Route::Feed { subject, .. } = &event.route else { return Ok(None) };
    let (_, subject) = load_subject(&router.engine.store, subject).await?;
    watch_target(router, &EventMatcher::new(router.engine, event), &subject, tenant, id).await
}

/// Tests all the items that the watch had then, so it gets one delivery that names each that matched.
async fn watch_target(
    router: &EventRouter<'_>,
    matcher: &EventMatcher<'_>,
    subject: &Subject,
    tenant: &Tenant,
    id: &WatchId,
) -> Result<Option<Target>> {
    let store = &router.engine.store;
    let event = matcher.event;
    let rows = store.items(&[keys::endpoint(tenant, &id.webhook()), keys::watch(tenant, id)]).await?;
    let [Some(endpoint_row), watch_row] = &rows[..] else { return Ok(None) };
    let endpoint = Stored::<Endpoint>::of(endpoint_row)?;
    let Decision::Wanted(target) = router.decide(matcher, &endpoint).await? else { return Ok(None) };
    let list = match store.open::<Watch>(watch_row.as_ref())? {
        Some(watch) if watch.items_since <= event.accepted_at() => Some(watch.row.items),
        _ => store.recall(id.as_str(), event.accepted_at()).await?,
    };
    let Some(list) = list else { return Ok(None) };

    let mut matched = Vec::new();
    for item in load_watch_items(store, &list).await? {
        if item.takes(&event.event_type)
            && item.selector.matches(subject)
            && is_touched(store, id, &item, subject).await?
        {
            matched.push(item.as_matched());
        }
    }
    if matched.is_empty() {
        return Ok(None);
    }
    let json = serde_json::to_vec(&matched).map_err(|error| Error::Unreadable(error.to_string()))?;
    Ok(Some(Target { matched: Some(json.into()), ..target }))
}

/// An area's selector is only its bounding box, so the polygon itself decides.
async fn is_touched(store: &Store, watch: &WatchId, item: &WatchItem, subject: &Subject) -> Result<bool> {
    let Selector::Area(_) = item.selector else { return Ok(true) };
    let shape = Shape::parse_stored(&load_polygon(store, watch, &item.id).await?);
    let shape = shape.map_err(|_| Error::Unreadable(format!("the polygon of {} is damaged", item.id)))?;
    Ok(subject.touches(&shape))
}
