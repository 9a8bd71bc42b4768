//! How many deliveries wait for one endpoint.

use std::collections::BTreeSet;

use watchpost_domain::access::Scope;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::EndpointId;
use watchpost_store::ports::Index;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::markers::BacklogMarker;
use watchpost_store::tasks::all;
use watchpost_store::{Range, keys};

use super::read::as_it_reads;
use crate::{Caller, Result, Service};

const MOST_READ: usize = 100;

pub struct QueueLength {
    pub count: usize,
    /// There may be more.
    pub capped: bool,
}

impl Service {
    /// An unfinished delivery is in the backlog, or else awaits its first attempt and so is among the newest.
    pub async fn queue_length(&self, caller: &Caller, endpoint: &EndpointId) -> Result<QueueLength> {
        let tenant = caller.customer(Scope::to_read(endpoint.kind()))?;
        let store = &self.store;
        let mut backlog = store.scan(keys::backlog(endpoint).partitions(), Range::all(), MOST_READ);
        let listed = keys::deliveries_to(tenant, endpoint).partitions();
        let mut newest = store.scan_index(Index::Listed, listed, Range::all().newest_first(), MOST_READ);
        let ((markers, more_markers), (newest, older)) =
            futures::try_join!(backlog.page(MOST_READ), newest.page(MOST_READ))?;

        let marked = store.readable::<BacklogMarker>(&markers).filter(|marker| marker.tenant == *tenant);
        let rows: BTreeSet<_> =
            marked.map(|marker| marker.delivery_key()).chain(newest.into_iter().map(|entry| entry.item)).collect();
        let items = store.items(&Vec::from_iter(rows)).await?;
        let cancellations = CancellationLookups::new(store);
        let stored = store.readable::<Delivery>(items.iter().flatten());
        let mut unfinished = all(stored.map(|delivery| as_it_reads(delivery.row, &cancellations, self.now()))).await?;
        // One that is on the wire gets no further attempt either.
        unfinished.retain(|delivery| delivery.ended_at().is_none());
        let may_hide_untried = older.is_some() && unfinished.iter().any(|delivery| !delivery.in_backlog);
        Ok(QueueLength { count: unfinished.len(), capped: more_markers.is_some() || may_hide_untried })
    }
}
