//! How many events a query would return, which is what reading them would cost.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::time::SECOND;
use watchpost_store::Store;

use super::finder::Finder;
use super::meter::Meter;
use super::query::HistoryQuery;
use crate::command::{Change, command};
use crate::{Answer, Caller, Error, Result, Service};

const MAX_COUNT: u64 = 10_000;
/// A count gives up after this much, so that selectors that rarely match cannot make a request slow.
const MAX_STEPS: usize = 200_000;
const MAX_BYTES_READ: usize = 128 * 1024 * 1024;
const MAX_SECONDS: u32 = 15;
const EVENTS_AT_ONCE: usize = 100;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EventCount {
    pub count: u64,
    /// There may be more: counting stops at 10,000, or when the search has gone on too long.
    pub capped: bool,
}

impl Service {
    /// It costs one read, whatever it finds.
    pub async fn count_history(&self, caller: &Caller, query: &HistoryQuery) -> Result<Answer<EventCount>> {
        caller.customer(Scope::EventsRead)?;
        let store = &self.store;
        let change = || async {
            for (field, is_given) in [("limit", query.limit.is_some()), ("offset", query.offset.is_some())] {
                if is_given {
                    return Err(Error::invalid_field(field, "a count has no pages, so leave it out"));
                }
            }
            let finder = Finder::new(store, caller, query).await?;
            let meter = Meter::of(store, caller).await?;
            let count = count(store, &finder).await?;
            Ok(Change::new(meter.charge(store, 1).await?, count))
        };
        command(store, caller, change).await
    }
}

async fn count(store: &Store, finder: &Finder<'_>) -> Result<EventCount> {
    let stop_at = store.now() + SECOND * MAX_SECONDS;
    let mut search = finder.search(&finder.range().await?.newest_first(), EVENTS_AT_ONCE, MAX_STEPS);
    let mut count = 0;
    while count <= MAX_COUNT && finder.bytes_read() < MAX_BYTES_READ && store.now() < stop_at {
        let ids = search.next_ids(EVENTS_AT_ONCE).await?;
        if ids.is_empty() {
            return Ok(EventCount { count, capped: search.stopped_at().is_some() });
        }
        if finder.criteria.needs_no_test() {
            count += ids.len() as u64;
        } else {
            for row in finder.rows_of(&ids).await? {
                count += u64::from(finder.if_wanted(row).await?.is_some());
            }
        }
        tokio::task::yield_now().await;
    }
    Ok(EventCount { count: count.min(MAX_COUNT), capped: true })
}
