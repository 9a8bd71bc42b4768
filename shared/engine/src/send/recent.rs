//! What an endpoint has answered lately, without a shared row for successes to write.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::{MINUTE, Timestamp};
use watchpost_store::ports::Index;
use watchpost_store::{Range, Result, Store, keys};

/// This many successes in a minute show that a permanent failure is about one event and not the endpoint.
const ENOUGH_SUCCESSES: usize = 10;
const SAMPLE: usize = 50;

pub struct RecentOutcomes(Cache<EndpointId, Recent>);

impl Default for RecentOutcomes {
    fn default() -> Self {
        Self(Cache::new(4096))
    }
}

impl RecentOutcomes {
    pub(super) fn of(&self, endpoint: &EndpointId) -> Recent {
        self.0.get_or_insert_with(endpoint, || Ok::<_, ()>(Recent::default())).unwrap_or_default()
    }
}

/// What this process has seen of one endpoint.
#[derive(Clone, Default)]
pub(super) struct Recent(Arc<Mutex<Observed>>);

#[derive(Default)]
struct Observed {
    successes: VecDeque<Timestamp>,
    last_failure_recorded_at: Timestamp,
    failures_being_recorded: usize,
}

impl Recent {
    pub fn note_success(&self, now: Timestamp) {
        let successes = &mut self.0.lock().successes;
        if successes.len() == ENOUGH_SUCCESSES {
            successes.pop_front();
        }
        successes.push_back(now);
    }

    pub fn begin_failure(&self) {
        self.0.lock().failures_being_recorded += 1;
    }

    pub fn end_failure(&self, now: Timestamp) {
        let mut observed = self.0.lock();
        observed.last_failure_recorded_at = now;
        observed.failures_being_recorded -= 1;
    }

    /// If so, the endpoint's row may count failures that a success must reset.
    pub fn has_failed_lately(&self, now: Timestamp) -> bool {
        let observed = self.0.lock();
        observed.failures_being_recorded > 0 || now.since(observed.last_failure_recorded_at) < MINUTE
    }
}

/// Other workers' successes are found in the rows: among the newest, or just before this one in a backlog.
pub(super) async fn is_mostly_healthy(
    store: &Store,
    recent: &Recent,
    failed: &Delivery,
    now: Timestamp,
) -> Result<bool> {
    let is_recent = |at: &Timestamp| now.since(*at) <= MINUTE;
    let own_successes = recent.0.lock().successes.iter().copied().filter(is_recent).count();
    if own_successes == ENOUGH_SUCCESSES {
        return Ok(true);
    }
    let mut keys = Vec::new();
    for range in [Range::all().newest_first(), Range::all().newest_first().after(failed.id.as_str())] {
        let partitions = keys::deliveries_to(&failed.tenant, &failed.endpoint).partitions();
        let entries = store.scan_index(Index::Listed, partitions, range, SAMPLE).take(SAMPLE).await?;
        keys.extend(entries.into_iter().map(|entry| entry.item));
    }
    keys.sort();
    keys.dedup();
    let items = store.items(&keys).await?;
    let neighbours = store.readable::<Delivery>(items.iter().flatten());
    let delivered = neighbours.filter(|delivery| delivery.status() == Status::Delivered);
    Ok(delivered.filter_map(|delivery| delivery.ended_at()).filter(is_recent).count() >= ENOUGH_SUCCESSES)
}
