//! A replay: a new delivery of each kept event that an endpoint wants now, whatever became of it before.
//!
//! Each delivery commits with a mark of its job and event, so a page that is run again queues nothing twice and counts
//! the same.

use watchpost_domain::delivery::{Delivery, EventRef};
use watchpost_domain::event_type::pattern_matches;
use watchpost_domain::ids::{EndpointKind, EventId};
use watchpost_domain::skip::SkipReason;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::event::{Event, Route};
use watchpost_store::records::event_deliveries::{deliveries_to, later_deliveries};
use watchpost_store::records::event_log::{EventLog, Walk};
use watchpost_store::records::job::Counts;
use watchpost_store::records::markers::Missed;
use watchpost_store::records::replay::{Replay, Selection, count_replayed, replays_resume_at};
use watchpost_store::records::workspace::standing_at;
use watchpost_store::tasks::all;
use watchpost_store::{HISTORY_LIFETIME, Mark, Result, Seen, Store, keys};

use super::sending_again::Recipient;
use super::svix_task;
use crate::Engine;
use crate::progress::{Progress, RowOutcome, count, skip_if_unreadable};

const EVENTS_PER_PAGE: usize = 250;
/// An event has a row in the log for each of its deliveries.
const ROWS_PER_PAGE: usize = 5000;

pub async fn run_page(engine: &Engine, replay: &mut Replay, counts: &mut Counts) -> Result<Progress> {
    let store = &*engine.store;
    let Replay { job, tenant, endpoint, .. } = &*replay;
    let Some(mut to) = Recipient::load(engine, job, tenant, endpoint).await? else { return Ok(Progress::Done) };
    if let Selection::Task(.., task) = &replay.selection {
        to.task = Some(task);
    }
    // The change has cancelled the rest of this replay too.
    if replay.generation.is_some_and(|generation| generation != to.endpoint.routing.generation) {
        return Ok(Progress::Done);
    }
    if replay.is_counted
        && let Some(tomorrow) = replays_resume_at(store, &tenant.workspace).await?
    {
        return Ok(Progress::Until(tomorrow));
    }
    let page = match &replay.selection {
        Selection::Events(ids) => named_page(ids, &replay.after),
        Selection::Accepted(since, until) | Selection::Task(since, until, _) => {
            logged_page(store, replay, *since, *until).await?
        }
    };
    let context = ReplayContext { store, replay, to };
    let replays =
        page.events.iter().map(|id| async { skip_if_unreadable(store.retrying(|| context.replay(id)).await) });
    count(counts, store.bulk_step(page.events.len(), all(replays)).await?);
    if replay.is_counted && page.examined > 0 {
        count_replayed(store, &tenant.workspace, page.examined as u64).await?;
    }
    Ok(Progress::advance(&mut replay.after, page.after))
}

struct Page {
    events: Vec<EventId>,
    /// What it takes of the day's allowance.
    examined: usize,
    after: Option<String>,
}

fn named_page(ids: &[EventId], after: &str) -> Page {
    let rest = &ids[ids.partition_point(|id| id.as_str() <= after)..];
    let events = rest[..rest.len().min(EVENTS_PER_PAGE)].to_vec();
    let after = events.last().filter(|_| events.len() < rest.len()).map(EventId::to_string);
    Page { examined: events.len(), events, after }
}

async fn logged_page(store: &Store, replay: &Replay, since: Timestamp, until: Timestamp) -> Result<Page> {
    let walk = Walk { since, until, newest_first: false, after: replay.after.clone() };
    let mut log = EventLog::of_tenant(store, &replay.tenant, walk, EVENTS_PER_PAGE);
    if replay.endpoint.kind() == EndpointKind::Watch {
        log = log.with_missed_by(&replay.endpoint, EVENTS_PER_PAGE);
    }
    let (events, after) = log.page(EVENTS_PER_PAGE, ROWS_PER_PAGE, |event_type| takes_type(replay, event_type)).await?;
    // Passing over rows is far cheaper than sending, but it is not free.
    Ok(Page { examined: events.len().max(log.rows_read * EVENTS_PER_PAGE / ROWS_PER_PAGE), events, after })
}

fn takes_type(replay: &Replay, event_type: &str) -> bool {
    replay.types.is_empty() || replay.types.iter().any(|pattern| pattern_matches(pattern, event_type))
}

enum Eligibility {
    /// With what the new delivery is to keep of the event.
    Eligible(EventRef),
    Forbidden(SkipReason),
    /// It was never this endpoint's business, which is news only to a caller who has named it.
    Unrelated(SkipReason),
}

struct ReplayContext<'a> {
    store: &'a Store,
    replay: &'a Replay,
    to: Recipient<'a>,
}

impl ReplayContext<'_> {
    async fn replay(&self, id: &EventId) -> Result<RowOutcome> {
        let Self { store, replay, to } = self;
        let once = keys::dedupe(&["replay", replay.job.as_str(), id.as_str()]);
        let items = store.items(&[once.clone(), keys::event(id)]).await?;
        if items[0].is_some() {
            return Ok(RowOutcome::Queued);
        }
        let Some(event) = store.open::<Event>(items[1].as_ref())?.filter(|event| event.is_visible_to(&replay.tenant))
        else {
            return Ok(RowOutcome::Skipped(SkipReason::NotFound));
        };
        if !takes_type(replay, &event.event_type) || !self.is_wanted_by_task(&event).await? {
            return Ok(RowOutcome::NothingToDo);
        }
        let is_named = matches!(replay.selection, Selection::Events(_));
        let carried = match self.eligibility(&event).await? {
            Eligibility::Eligible(carried) => carried,
            Eligibility::Unrelated(_) if !is_named => return Ok(RowOutcome::NothingToDo),
            Eligibility::Unrelated(reason) | Eligibility::Forbidden(reason) => return Ok(RowOutcome::Skipped(reason)),
        };
        let mut tx = store.tx();
        let outcome = to.add_delivery(&mut tx, &event, carried).await?;
        if let RowOutcome::Queued = outcome {
            tx.put_at(once, &Mark, Seen::ABSENT, Some(store.now() + HISTORY_LIFETIME));
            store.commit(tx).await?;
        }
        Ok(outcome)
    }

    /// Always so for a plain replay.
    async fn is_wanted_by_task(&self, event: &Event) -> Result<bool> {
        let Replay { tenant, endpoint, selection, .. } = self.replay;
        let Selection::Task(_, until, task) = selection else { return Ok(true) };
        let deliveries = deliveries_to(self.store, tenant, &event.id, endpoint).await?;
        Ok(svix_task::is_wanted(task, *until, event, &deliveries))
    }

    async fn eligibility(&self, event: &Event) -> Result<Eligibility> {
        let Replay { tenant, endpoint, .. } = self.replay;
        match (&event.route, endpoint.kind()) {
            (Route::Direct(_), _) if self.to.takes_any_event() => Ok(Eligibility::Eligible(event.to_ref(None))),
            (Route::Direct(_), _) => Ok(Eligibility::Unrelated(SkipReason::NotSubscribed)),
            (Route::Feed { .. }, EndpointKind::Watch) => self.as_it_matched(&event.id).await,
            (Route::Feed { .. }, _) | (_, EndpointKind::Watch) => Ok(Eligibility::Unrelated(SkipReason::NotSubscribed)),
            (Route::Workspace(_, recipients), _) if !recipients.include(endpoint) => {
                Ok(Eligibility::Unrelated(SkipReason::MeantForOthers))
            }
            (Route::Workspace(..), _) => {
                let standing = standing_at(self.store, &self.to.workspace, event.accepted_at()).await?;
                if standing.suspends(endpoint.kind(), tenant.mode, event.accepted_at()) {
                    return Ok(Eligibility::Forbidden(SkipReason::Suspended));
                }
                self.without_its_acknowledged_crossing(event).await.map(Eligibility::Eligible)
            }
        }
    }

    /// A watch gets only what it has a delivery or a note of. The rest of the feed is history, which is paid for.
    async fn as_it_matched(&self, event: &EventId) -> Result<Eligibility> {
        let Replay { tenant, endpoint, .. } = self.replay;
        let rows = [keys::original_delivery(tenant, event, endpoint), keys::missed(endpoint).key(event.as_str())];
        let items = self.store.items(&rows).await?;
        let delivered = self.store.open::<Delivery>(items[0].as_ref())?.map(|delivery| delivery.row.event);
        let missed = self.store.open::<Missed>(items[1].as_ref())?.map(|note| note.row.event);
        if let Some(carried) = delivered.or(missed) {
            return Ok(Eligibility::Eligible(carried));
        }
        // A delivery that was made later may have outlasted both.
        let own = later_deliveries(self.store, tenant, event, endpoint).await?.into_iter().next();
        Ok(own.map_or(Eligibility::Unrelated(SkipReason::NotMatched), |own| Eligibility::Eligible(own.event)))
    }

    /// An endpoint is not told twice of a price alert that it has acknowledged, unless it asks. Mail to someone who
    /// has unsubscribed keeps its crossing, which then stops it.
    async fn without_its_acknowledged_crossing(&self, event: &Event) -> Result<EventRef> {
        let mut carried = event.to_ref(None);
        if let Some(crossing) = &event.crossing {
            let marks = [keys::acknowledgement(crossing, &self.replay.endpoint), keys::stop_mark(crossing)];
            if let [Some(_), None] = self.store.items(&marks).await?[..] {
                carried.crossing = None;
            }
        }
        Ok(carried)
    }
}
