//! A feed event's fan-out: into the history, and to the watches that it concerns. Its cost follows what it finds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use watchpost_domain::ids::{Mode, Tenant, WatchId};
use watchpost_domain::matching::terms::IndexSlot;
use watchpost_store::matching::Allowance;
use watchpost_store::records::cursors::{FeedCursor, ItemTests};
use watchpost_store::records::event::{Event, Route};
use watchpost_store::records::subject::EventSubject;
use watchpost_store::records::watch_parts::IndexedItem;
use watchpost_store::tasks::all;
use watchpost_store::{Error, Mark, PAGE, Range, Result, Seen, Store, keys};

use super::handover::put_off_watches;
use super::routing::{EventRouter, Target};
use super::subjects::FeedSubject;
use super::watch_match::{WatchMatch, WatchMatcher};

const LOOKUPS_AT_ONCE: usize = 128;
pub const WATCHES_PER_PAGE: usize = 200;
/// The dispatcher's page is small, since other events wait for it.
pub const WATCHES_PER_FIRST_PAGE: usize = 40;
/// A watch has an entry for each of its items, so a page reads on for this many rounds while it has found few watches.
const ROUNDS_PER_PAGE: usize = 10;

type Candidates = BTreeSet<(Tenant, WatchId)>;

/// The watches of one page, whose rows are the caller's to create.
#[derive(Default)]
pub struct FeedPage {
    pub targets: Vec<Target>,
    pub has_more: bool,
}

/// It ends once it has found about this many `watches` to test.
pub async fn next_feed_page(
    router: &EventRouter<'_>,
    event: &Event,
    cursor: &mut FeedCursor,
    watches: usize,
) -> Result<FeedPage> {
    let store = &router.engine.store;
    let Route::Feed { mode, notify, .. } = &event.route else { return Ok(FeedPage::default()) };
    let feed = router.engine.subjects.of(store, event).await?;
    let terms = &feed.terms;
    let lookups = if *notify { &feed.lookups[..] } else { &[] };

    let filing = file_in_history(store, event, *mode, terms.iter().skip(cursor.terms_filed).take(PAGE).collect());
    let matching = async {
        let mut candidates = Candidates::new();
        // What is read beyond a full lookup is read again later, so a dense event's are made a few at a time.
        let mut width = if *cursor == FeedCursor::default() { LOOKUPS_AT_ONCE } else { 4 };
        for _ in 0..ROUNDS_PER_PAGE {
            let done = cursor.lookups_done.min(lookups.len());
            let next = &lookups[done..lookups.len().min(done + width)];
            add_candidates(store, *mode, &feed.subject, next, cursor, watches, &mut candidates).await?;
            let were_sparse = cursor.lookups_done == done + next.len();
            width = if were_sparse { LOOKUPS_AT_ONCE.min(width * 3) } else { 1 };
            if cursor.lookups_done >= lookups.len() || candidates.len() >= watches {
                break;
            }
        }
        match_watches(router, event, feed.clone(), &candidates).await
    };
    let (filed, matched) = futures::join!(filing, matching);
    cursor.terms_filed += filed?;
    Ok(FeedPage {
        targets: matched?,
        has_more: cursor.terms_filed < terms.len() || cursor.lookups_done < lookups.len(),
    })
}

/// Returns under how many terms it filed the event.
pub async fn file_in_history(store: &Store, event: &Event, mode: Mode, terms: Vec<&String>) -> Result<usize> {
    let until = event.kept_until(&*store.settings().await?);
    let filings = terms.iter().map(|term| {
        let mut tx = store.tx();
        tx.put_at(keys::history(mode, term).key(event.id.as_str()), &Mark, Seen::ANYTHING, until);
        store.commit(tx)
    });
    Ok(all(filings).await?.len())
}

/// Adds the watches that these lookups point to, as far as the first that has more than a page. They are the next to do.
async fn add_candidates(
    store: &Store,
    mode: Mode,
    subject: &EventSubject,
    lookups: &[IndexSlot],
    cursor: &mut FeedCursor,
    enough: usize,
    candidates: &mut Candidates,
) -> Result<()> {
    // The cursor is within the first, and means nothing in the others.
    let count = if cursor.after.is_empty() { lookups.len() } else { 1 };
    let look_up = |at: &IndexSlot| {
        let range = Range::prefix(&at.slot).after(&cursor.after);
        let mut entries = store.scan(vec![keys::item_index(mode, at)], range, enough);
        async move { entries.rows::<IndexedItem>(enough).await }
    };
    let pages = all(lookups.iter().take(count).map(look_up)).await?;

    let is_near =
        |entry: &IndexedItem| entry.bounds.is_none_or(|bounds| subject.sides.iter().any(|side| side.is_near(&bounds)));
    for (entries, after) in pages {
        let near = entries.into_iter().map(|entry| entry.row).filter(is_near);
        candidates.extend(near.map(|entry| (entry.tenant, entry.watch)));
        if after.is_none() {
            cursor.lookups_done += 1;
        }
        cursor.after = after.unwrap_or_default();
        if !cursor.after.is_empty() || candidates.len() >= enough {
            break;
        }
    }
    Ok(())
}

/// A workspace whose watches take more than its allowance gets the rest in a job of its own.
async fn match_watches(
    router: &EventRouter<'_>,
    event: &Event,
    feed: Arc<FeedSubject>,
    candidates: &Candidates,
) -> Result<Vec<Target>> {
    let matcher = WatchMatcher::new(router, event, feed);
    let allowances: BTreeMap<_, _> =
        candidates.iter().map(|(tenant, _)| (tenant, Allowance::of_a_shared_page())).collect();
    let store = &router.engine.store;
    let tests = candidates.iter().map(|(tenant, watch)| async {
        let tested = matcher.test_or_put_off(tenant, watch, &mut ItemTests::default(), &allowances[tenant]).await?;
        Ok::<_, Error>((&*tenant, &*watch, tested))
    });
    let mut targets = Vec::new();
    let mut costly = BTreeMap::<&Tenant, Vec<WatchId>>::new();
    for (tenant, watch, tested) in all(tests).await? {
        match tested {
            WatchMatch::Matched(target) => targets.push(target),
            WatchMatch::Unmatched => {}
            WatchMatch::Unfinished => costly.entry(tenant).or_default().push(watch.clone()),
        }
    }
    let handovers = costly.into_iter().map(|(tenant, watches)| put_off_watches(store, &event.id, tenant, watches));
    all(handovers).await?;
    Ok(targets)
}
