//! Reading the feed's history, which is the one metered thing.

pub mod export;
mod query;
mod search;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EventId, Mode};
use watchpost_domain::time::{DAY, Moment, Timestamp};
use watchpost_store::ports::Item;
use watchpost_store::records::event::{Event, Route, parse_subject};
use watchpost_store::records::workspace::Workspace;
use watchpost_store::tasks::compute;
use watchpost_store::{Store, Tx, keys, unless_unreadable};

use self::query::{Criteria, read_criteria};
pub use self::query::{HistoryParams, HistoryQuery};
use self::search::Search;
use crate::command::{Change, command};
use crate::listing::{Listing, Pager, Paging};
use crate::workspaces::{plan_required, workspace_of};
use crate::{Answer, Caller, Error, RefusalKind, Result, Service, StoreError};

/// A page ends short once it has read this much, so that large shapes that miss cannot make a request slow.
const MAX_BYTES_READ: usize = 8 * 1024 * 1024;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FeedEvent {
    pub id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    /// When it occurred, according to its publisher.
    pub timestamp: Moment,
    /// When Watchpost accepted it. This is no claim about legal effect.
    pub detected_at: Timestamp,
    #[schema(value_type = Object)]
    pub subject: Box<RawValue>,
    #[schema(value_type = Value)]
    pub data: Box<RawValue>,
}

/// A page as it is kept for an `Idempotency-Key`. Events never change, so their ids are enough.
#[derive(Serialize, Deserialize)]
struct KeptPage {
    result: Vec<KeptEvent>,
    next_offset: Option<String>,
    /// Empty in a replay.
    #[serde(skip)]
    events: Vec<FeedEvent>,
}

#[derive(Serialize, Deserialize)]
struct KeptEvent {
    id: EventId,
}

impl KeptPage {
    fn of(Listing { result: events, next_offset }: Listing<FeedEvent>) -> Self {
        Self { result: events.iter().map(|event| KeptEvent { id: event.id.clone() }).collect(), next_offset, events }
    }

    async fn read_again(&mut self, store: &Store) -> Result<()> {
        let keys: Vec<_> = self.result.iter().map(|event| keys::event(&event.id)).collect();
        for item in store.items(&keys).await? {
            if let Some(candidate) = Candidate::of(store, item).await? {
                self.events.push(candidate.show()?);
            }
        }
        Ok(())
    }
}

impl Service {
    /// The count of events read commits with the answer, so a replay of an idempotent query is free.
    pub async fn read_history(&self, caller: &Caller, query: &HistoryQuery) -> Result<Answer<Listing<FeedEvent>>> {
        let tenant = caller.customer(Scope::EventsRead)?;
        let store = &self.store;
        let change = || async {
            if caller.idempotency.is_some() {
                // The page is stored for a replay.
                store.check_room()?;
            }
            let criteria = Arc::new(read_criteria(store, query).await?);
            let pager = Pager::new(&Paging { limit: query.limit, offset: query.offset.clone() })?;
            let workspace = workspace_of(store, tenant).await?;
            let mut tx = store.tx();
            let page = match tenant.mode {
                Mode::Test => search_history(store, Mode::Test, &criteria, pager).await?,
                Mode::Live => search_and_meter(store, &mut tx, &workspace, &criteria, pager).await?,
            };
            Ok(Change::new(tx, KeptPage::of(page)))
        };
        let Answer { value: mut page, replayed } = command(store, caller, change).await?;
        if replayed {
            page.read_again(store).await?;
        }
        Ok(Answer { value: Listing { result: page.events, next_offset: page.next_offset }, replayed })
    }
}

async fn search_and_meter(
    store: &Store,
    tx: &mut Tx,
    workspace: &Workspace,
    criteria: &Arc<Criteria>,
    mut pager: Pager<FeedEvent>,
) -> Result<Listing<FeedEvent>> {
    if workspace.plan.is_expired(store.now()) {
        return Err(plan_required("the plan has expired; renew it to read the history"));
    }
    let limit = workspace.plan.event_read_limit.unwrap_or(u64::MAX);
    let key = workspace.reads_key(store.now());
    let read = store.load::<u64>(&key).await?.map_or(0, |count| count.row);
    if read >= limit {
        let reason = "the plan's event_read_limit for this month is used up; ask for an upgrade";
        return Err(Error::refused(RefusalKind::OverReadLimit, "read_limit_exceeded", reason));
    }
    pager.limit = (limit - read).min(pager.limit as u64) as usize;
    let page = search_history(store, Mode::Live, criteria, pager).await?;

    // Read again after the search, so that racing readers contend only for a moment.
    let (read, seen) = store.load_for_write::<u64>(&key).await?;
    if !page.result.is_empty() {
        let total = read.unwrap_or(0) + page.result.len() as u64;
        if total > limit {
            return Err(StoreError::Race.into());
        }
        tx.put_at(key, &total, seen, None);
    }
    Ok(page)
}

async fn search_history(
    store: &Store,
    mode: Mode,
    criteria: &Arc<Criteria>,
    mut pager: Pager<FeedEvent>,
) -> Result<Listing<FeedEvent>> {
    let oldest = store.settings().await?.retention.history_days.map(|days| store.now() - DAY * days);
    let range = pager.rest_of(criteria.range(oldest));
    let mut search = Search::new(store, mode, &criteria.lookups(), &range, pager.limit);
    let mut bytes_read = 0;
    loop {
        let ids = search.next_ids((pager.limit + 1 - pager.len()).min(32)).await?;
        if ids.is_empty() {
            let Some(stopped_at) = search.stopped_at() else { return Ok(pager.finish(false)) };
            pager.pass(stopped_at);
            return Ok(pager.finish(true));
        }
        let keys: Vec<_> = ids.iter().map(|id| keys::events().key(id)).collect();
        for (id, item) in ids.iter().zip(store.items(&keys).await?) {
            if bytes_read >= MAX_BYTES_READ {
                return Ok(pager.finish(true));
            }
            let wanted = unless_unreadable(show_if_wanted(store, item, criteria, &mut bytes_read).await)?;
            let Some(event) = wanted.flatten() else {
                pager.pass(id);
                continue;
            };
            if !pager.offer(id, event) {
                return Ok(pager.finish(true));
            }
        }
    }
}

async fn show_if_wanted(
    store: &Store,
    item: Option<Item>,
    criteria: &Arc<Criteria>,
    bytes_read: &mut usize,
) -> Result<Option<FeedEvent>> {
    let Some(candidate) = Candidate::of(store, item).await? else { return Ok(None) };
    let bytes = candidate.subject.len() + candidate.event.data.len();
    *bytes_read += bytes;
    let criteria = criteria.clone();
    let test = move || {
        let is_wanted = criteria.matches(&candidate.event, &parse_subject(&candidate.subject)?);
        is_wanted.then(|| candidate.show()).transpose()
    };
    compute(bytes, test).await
}

/// A feed event with its subject as JSON.
struct Candidate {
    event: Event,
    subject: String,
}

impl Candidate {
    async fn of(store: &Store, item: Option<Item>) -> Result<Option<Self>> {
        let Some(event) = store.open::<Event>(item.as_ref())?.map(|stored| stored.row) else { return Ok(None) };
        let Route::Feed { subject, .. } = &event.route else { return Ok(None) };
        Ok(Some(Self { subject: store.fetch_text(subject).await?, event }))
    }

    fn show(self) -> Result<FeedEvent> {
        let Self { event, subject } = self;
        let damaged = |_| Error::unreadable(format!("the JSON of {} is damaged", event.id));
        Ok(FeedEvent {
            subject: RawValue::from_string(subject).map_err(damaged)?,
            data: serde_json::from_slice(&event.data).map_err(damaged)?,
            detected_at: event.accepted_at(),
            timestamp: event.occurred_at,
            id: event.id,
            event_type: event.event_type,
        })
    }
}
