//! Tests one event against endpoints' choices of types and their filters.
//!
//! A workspace's filters have equal shares of one budget. Their number is that of the moment when the event was
//! accepted, so a verdict does not depend on when the fan-out runs or how it is paged. Nearly every filter decides within
//! the smallest share there is, and only one that does not makes us count them.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};
use tokio::task::coop::consume_budget;
use watchpost_domain::endpoint::{Endpoint, Routing};
use watchpost_domain::filter::{Budget, Facts, Filter, Verdict};
use watchpost_domain::ids::{EndpointKind, Tenant};
use watchpost_store::cache::Memo;
use watchpost_store::records::endpoint::routing_at;
use watchpost_store::records::event::Event;
use watchpost_store::tasks::rare;
use watchpost_store::{Range, Result, keys};

use crate::Engine;

const FILTER_CACHE_BYTES: u64 = 32 * 1024 * 1024;
/// Parsed data is many times the size of its text, so a process holds only 2 MiB of large events parsed at once.
const PARSING_PERMITS: usize = 128;
const BYTES_PER_PERMIT: usize = 16 * 1024;
/// tokio makes a task yield after 128 units of its own budget, which is then a few milliseconds of filters.
const STEPS_PER_TOKIO_UNIT: usize = 1000;
/// In a workspace with more endpoints, every filter gets the smallest share.
const MOST_ENDPOINTS_COUNTED: usize = 1000;
const COUNTING_PAGE: usize = 100;

/// What all the filters of a process share.
pub struct Filters {
    /// By their text. `None` is one that does not compile.
    compiled: Cache<String, Option<Arc<Filter>>, FilterBytes>,
    /// Bounds the events that are held parsed.
    parsing: Semaphore,
}

impl Default for Filters {
    fn default() -> Self {
        let compiled = Cache::with_weighter(512, FILTER_CACHE_BYTES, FilterBytes);
        Self { compiled, parsing: Semaphore::new(PARSING_PERMITS) }
    }
}

#[derive(Clone)]
struct FilterBytes;

impl Weighter<String, Option<Arc<Filter>>> for FilterBytes {
    fn weight(&self, source: &String, filter: &Option<Arc<Filter>>) -> u64 {
        (source.len() + filter.as_deref().map_or(0, Filter::memory_usage)) as u64
    }
}

pub struct EventMatcher<'a> {
    engine: &'a Engine,
    pub event: &'a Event,
    parsed: OnceCell<Parsed<'a>>,
    /// An event goes to subscriptions or to watches, never to both, so the tenant is key enough.
    filter_counts: Memo<Tenant, usize>,
}

struct Parsed<'a> {
    facts: Facts,
    _permits: SemaphorePermit<'a>,
}

impl<'a> EventMatcher<'a> {
    pub fn new(engine: &'a Engine, event: &'a Event) -> Self {
        Self { engine, event, parsed: OnceCell::new(), filter_counts: Memo::default() }
    }

    pub async fn wants(&self, endpoint: &Endpoint, routing: &Routing) -> Result<bool> {
        // A watch's items choose its types.
        let takes_type = endpoint.id.kind() == EndpointKind::Watch || self.event.is_chosen_by(routing);
        if !routing.attached || !takes_type {
            return Ok(false);
        }
        match &routing.filter {
            Some(source) => rare(self.passes(endpoint, source)).await,
            None => Ok(true),
        }
    }

    /// Whether its verdict may have turned on its share of the budget, which a change of another endpoint moves.
    pub fn may_depend_on_other_filters(&self, endpoint: &Endpoint) -> bool {
        endpoint.routing.filter.is_some() && self.filter_counts.contains(&endpoint.tenant)
    }

    async fn passes(&self, endpoint: &Endpoint, source: &str) -> Result<bool> {
        let verdict = match self.compiled(source).await {
            Some(filter) => self.evaluate(endpoint, &filter).await?,
            None => Verdict::Undecided,
        };
        if verdict == Verdict::Undecided {
            tracing::info!(event = %self.event.id, endpoint = %endpoint.id, "an undecided filter let an event pass");
        }
        Ok(verdict != Verdict::NoMatch)
    }

    /// `None` for a stored filter that this release cannot compile.
    async fn compiled(&self, source: &str) -> Option<Arc<Filter>> {
        const COMPILING_STEPS: usize = 10_000;
        let cache = &self.engine.filters.compiled;
        if let Some(known) = cache.get(source) {
            return known;
        }
        yield_after(COMPILING_STEPS).await;
        let filter = Filter::compile_stored(source).ok().map(Arc::new);
        cache.insert(source.to_owned(), filter.clone());
        filter
    }

    async fn evaluate(&self, endpoint: &Endpoint, filter: &Filter) -> Result<Verdict> {
        let verdict = self.evaluate_among(Budget::MOST_SHARES, filter).await?;
        if verdict != Verdict::Undecided {
            return Ok(verdict);
        }
        let filters = self.filter_counts.get(&endpoint.tenant, || self.count_filters(endpoint)).await?;
        Ok(if filters < Budget::MOST_SHARES { self.evaluate_among(filters, filter).await? } else { verdict })
    }

    async fn evaluate_among(&self, filters: usize, filter: &Filter) -> Result<Verdict> {
        let parsed = self.parsed.get_or_try_init(|| self.parse()).await?;
        // The filter before may have been of another event in this task, and used up the task's turn.
        consume_budget().await;
        let mut budget = Budget::share(self.event.data.size(), filters);
        let verdict = filter.judge(&parsed.facts, &mut budget);
        yield_after(budget.spent()).await;
        Ok(verdict)
    }

    async fn parse(&self) -> Result<Parsed<'a>> {
        let needed = (self.event.data.size() / BYTES_PER_PERMIT).min(PARSING_PERMITS) as u32;
        let permits = self.engine.filters.parsing.acquire_many(needed).await.expect("it is never closed");
        let data = self.event.data.load(&self.engine.store).await?;
        let facts = Facts::new(&self.event.event_type, &data);
        yield_after(data.len()).await;
        Ok(Parsed { facts, _permits: permits })
    }

    /// How many endpoints of this one's tenant and kind had a filter when the event was accepted.
    async fn count_filters(&self, like: &Endpoint) -> Result<usize> {
        let accepted_at = self.event.accepted_at();
        let partition = vec![keys::endpoints(&like.tenant, like.id.kind())];
        let range = Range::all().from(&keys::deleted_since(accepted_at));
        let mut scan = self.engine.store.scan(partition, range, COUNTING_PAGE);
        let mut endpoints = 0;
        let mut filters = 0;
        while let Some((_, endpoint)) = scan.next_row::<Endpoint>().await? {
            if endpoint.retired_at.is_some_and(|retired_at| retired_at <= accepted_at) {
                continue;
            }
            let Some(routing) = routing_at(&self.engine.store, &endpoint, accepted_at).await? else { continue };
            endpoints += 1;
            filters += usize::from(routing.attached && routing.filter.is_some());
            if endpoints > MOST_ENDPOINTS_COUNTED || filters == Budget::MOST_SHARES {
                return Ok(Budget::MOST_SHARES);
            }
        }
        Ok(filters)
    }
}

/// Tells tokio of work that has no `await` in it, so that requests are answered between costly filters.
async fn yield_after(steps: usize) {
    for _ in 0..steps / STEPS_PER_TOKIO_UNIT {
        consume_budget().await;
    }
}
