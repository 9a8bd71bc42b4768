//! What an endpoint has answered lately, without a shared row for successes to write.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::{MINUTE, Timestamp};

use crate::ports::Index;
use crate::store::{Range, keys};
use crate::{Result, Service};

/// This many successes in a minute show that a permanent failure is about one event and not the endpoint.
const ENOUGH_SUCCESSES: usize = 10;
const SAMPLE: usize = 50;

/// What this process has seen of one endpoint.
#[derive(Default)]
pub(crate) struct Recent {
    successes: VecDeque<Timestamp>,
    /// When it last finished recording a failure, and how many it is recording now.
    last_failure: Timestamp,
    failures_under_way: usize,
}

impl Recent {
    pub fn note_success(&mut self, now: Timestamp) {
        if self.successes.len() == ENOUGH_SUCCESSES {
            self.successes.pop_front();
        }
        self.successes.push_back(now);
    }

    pub fn begin_failure(&mut self) {
        self.failures_under_way += 1;
    }

    pub fn end_failure(&mut self, now: Timestamp) {
        (self.last_failure, self.failures_under_way) = (now, self.failures_under_way - 1);
    }

    /// If so, the endpoint's row may count failures that a success must reset.
    pub fn has_failed_lately(&self, now: Timestamp) -> bool {
        self.failures_under_way > 0 || now.since(self.last_failure) < MINUTE
    }
}

impl Service {
    pub(super) fn recent(&self, endpoint: &EndpointId) -> Arc<Mutex<Recent>> {
        self.caches.recent.get_or_insert_with(endpoint, || Ok::<_, ()>(Arc::default())).unwrap_or_default()
    }

    /// Other workers' successes are found in the rows: among the newest, or just before this one in a backlog.
    pub(super) async fn is_mostly_healthy(&self, failed: &Delivery, now: Timestamp) -> Result<bool> {
        let is_recent = |at: &Timestamp| now.since(*at) <= MINUTE;
        if self.recent(&failed.endpoint).lock().successes.iter().filter(|at| is_recent(at)).count() == ENOUGH_SUCCESSES
        {
            return Ok(true);
        }
        let mut keys = Vec::new();
        for range in [Range::all().newest_first(), Range::all().newest_first().after(failed.id.as_str())] {
            let partitions = keys::deliveries_to(&failed.tenant, &failed.endpoint).partitions();
            let entries = self.store.scan_index(Index::Listed, partitions, range, SAMPLE).take(SAMPLE).await?;
            keys.extend(entries.into_iter().map(|entry| entry.item));
        }
        keys.sort();
        keys.dedup();
        let items = self.store.items(&keys).await?;
        let neighbours = self.store.readable::<Delivery>(items.iter().flatten());
        let delivered = neighbours.filter(|delivery| delivery.status() == Status::Delivered);
        Ok(delivered.filter_map(|delivery| delivery.ended_at()).filter(is_recent).count() >= ENOUGH_SUCCESSES)
    }
}
