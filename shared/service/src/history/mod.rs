//! Reading the feed's history, which is the one metered thing.

mod alternatives;
mod count;
mod criteria;
pub mod export;
mod finder;
mod meter;
mod query;
mod search;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EventId;
use watchpost_domain::time::{Moment, Timestamp};
use watchpost_store::records::event::{Event, Route};
use watchpost_store::tasks::compute;
use watchpost_store::{Store, keys, unless_unreadable};

pub use self::count::EventCount;
use self::finder::Finder;
use self::meter::Meter;
pub use self::query::{HistoryParams, HistoryQuery};
use crate::command::{Change, command};
use crate::listing::{Listing, Pager, Paging};
use crate::{Answer, Caller, Error, Result, Service};

/// A page ends short after this much, so that selectors that rarely agree and large shapes that miss cannot make a
/// request slow.
const MAX_STEPS: usize = 1000;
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

/// A page as it is kept for an `Idempotency-Key`. It holds only ids, so that an erasure reaches it too.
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
        for event in store.load_many::<Event>(&keys).await?.into_iter().flatten() {
            self.events.push(show(store, event.row).await?);
        }
        Ok(())
    }
}

impl Service {
    /// The count of events read commits with the answer, so a replay of an idempotent query is free.
    pub async fn read_history(&self, caller: &Caller, query: &HistoryQuery) -> Result<Answer<Listing<FeedEvent>>> {
        caller.customer(Scope::EventsRead)?;
        let store = &self.store;
        let change = || async {
            if caller.idempotency.is_some() {
                // The page is stored for a replay.
                store.check_room()?;
            }
            let finder = Finder::new(store, caller, query).await?;
            let mut pager = Pager::new(&Paging { limit: query.limit, offset: query.offset.clone() })?;
            let meter = Meter::of(store, caller).await?;
            pager.limit = meter.reads_left.min(pager.limit as u64) as usize;
            let page = read_page(store, &finder, pager).await?;
            let tx = meter.charge(store, page.result.len() as u64).await?;
            Ok(Change::new(tx, KeptPage::of(page)))
        };
        let Answer { value: mut page, replayed } = command(store, caller, change).await?;
        if replayed {
            page.read_again(store).await?;
        }
        Ok(Answer { value: Listing { result: page.events, next_offset: page.next_offset }, replayed })
    }
}

async fn read_page(store: &Store, finder: &Finder<'_>, mut pager: Pager<FeedEvent>) -> Result<Listing<FeedEvent>> {
    let mut search = finder.search(&pager.rest_of(finder.range().await?), pager.limit, MAX_STEPS);
    loop {
        let ids = search.next_ids((pager.limit + 1 - pager.len()).min(32)).await?;
        if ids.is_empty() {
            let Some(stopped_at) = search.stopped_at() else { return Ok(pager.finish(false)) };
            pager.pass(stopped_at);
            return Ok(pager.finish(true));
        }
        for (id, row) in ids.iter().zip(finder.rows_of(&ids).await?) {
            if finder.bytes_read() >= MAX_BYTES_READ {
                return Ok(pager.finish(true));
            }
            let shown = match finder.if_wanted(row).await? {
                Some(event) => unless_unreadable(show(store, event).await)?,
                None => None,
            };
            let Some(event) = shown else {
                pager.pass(id);
                continue;
            };
            if !pager.offer(id, event) {
                return Ok(pager.finish(true));
            }
        }
    }
}

async fn show(store: &Store, event: Event) -> Result<FeedEvent> {
    let damaged = Error::unreadable(format!("the JSON of {} is damaged", event.id));
    let Route::Feed { subject, .. } = &event.route else { return Err(damaged) };
    let subject = store.fetch_text(subject).await?;
    let data = event.data.load(store).await?;
    let bytes = subject.len() + data.len();
    let check = move || {
        Some(FeedEvent {
            subject: RawValue::from_string(subject).ok()?,
            data: serde_json::from_slice(&data).ok()?,
            detected_at: event.accepted_at(),
            timestamp: event.occurred_at,
            id: event.id,
            event_type: event.event_type,
        })
    };
    compute(bytes, check).await.ok_or(damaged)
}
