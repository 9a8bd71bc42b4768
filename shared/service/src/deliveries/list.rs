//! Lists of deliveries, each read by its narrowest filter.

use serde::Deserialize;
use utoipa::IntoParams;
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{DeliveryId, EndpointId, EndpointKind, EventId, Tenant};
use watchpost_store::ports::{Index, IndexEntry, Item};
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::{Range, Scan, Store, keys, unless_unreadable};

use super::read::as_it_reads;
use super::view::DeliveryView;
use crate::input::read_id;
use crate::listing::{Listing, Pager, Paging};
use crate::{Caller, Result, Service};

/// A page ends short after passing over this many rows, so a rare status cannot make a request slow.
const MAX_EXAMINED: usize = 2000;
const LARGEST_STEP: usize = 500;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeliveryFilter {
    /// An endpoint's id: a subscription's, or a watch's webhook's.
    pub subscription_id: Option<String>,
    pub event_id: Option<String>,
    pub status: Option<Status>,
}

impl Service {
    pub async fn list_deliveries(
        &self,
        caller: &Caller,
        filter: &DeliveryFilter,
        paging: &Paging,
    ) -> Result<Listing<DeliveryView>> {
        let (tenant, kinds) = caller.readable_endpoints()?;
        let search = DeliverySearch {
            store: &self.store,
            tenant,
            kinds,
            endpoint: read_id("subscription_id", &filter.subscription_id, EndpointId::parse)?,
            event: read_id("event_id", &filter.event_id, EventId::parse)?,
            status: filter.status,
            cancellations: CancellationLookups::new(&self.store),
        };
        if let Some(endpoint) = &search.endpoint {
            caller.customer(Scope::to_read(endpoint.kind()))?;
        }
        search.fill(Pager::new(paging)?).await
    }
}

/// Where the ids of a list come from.
enum Candidates<'a> {
    Deliveries(Scan<'a, Item>),
    Markers(Scan<'a, Item>),
    Index(Scan<'a, IndexEntry>),
}

struct Candidate {
    id: String,
    /// `None` if it has expired or cannot be read.
    delivery: Option<Delivery>,
}

struct DeliverySearch<'a> {
    store: &'a Store,
    tenant: &'a Tenant,
    kinds: Vec<EndpointKind>,
    endpoint: Option<EndpointId>,
    event: Option<EventId>,
    status: Option<Status>,
    cancellations: CancellationLookups<'a>,
}

impl<'a> DeliverySearch<'a> {
    async fn fill(&self, mut pager: Pager<DeliveryView>) -> Result<Listing<DeliveryView>> {
        let mut step = pager.limit + 1;
        let mut examined = 0;
        for mut candidates in self.candidates(&pager, step) {
            loop {
                let found = self.next_candidates(&mut candidates, step).await?;
                if found.is_empty() {
                    break;
                }
                for Candidate { id, delivery } in found {
                    examined += 1;
                    if let Some(delivery) = self.if_wanted(delivery).await? {
                        if !pager.offer(&id, delivery.into()) {
                            return Ok(pager.finish(true));
                        }
                    } else if examined > MAX_EXAMINED {
                        return Ok(pager.finish(true));
                    } else {
                        pager.pass(&id);
                    }
                }
                step = (step * 2).min(LARGEST_STEP);
            }
        }
        Ok(pager.finish(false))
    }

    /// Newest first, within each and from one to the next.
    fn candidates(&self, pager: &Pager<DeliveryView>, step: usize) -> Vec<Candidates<'a>> {
        let Self { store, tenant, .. } = self;
        let everything = pager.rest_of(Range::all());
        if let Some(event) = &self.event {
            let recovered = store.scan(vec![keys::recovered(tenant, event)], everything, step);
            let same_moment = pager.rest_of(Range::prefix(&DeliveryId::first_at(event.created_at())));
            let original = store.scan(keys::deliveries(tenant).partitions(), same_moment, step);
            vec![Candidates::Markers(recovered), Candidates::Deliveries(original)]
        } else if self.status == Some(Status::Failed) {
            vec![Candidates::Markers(store.scan(keys::failed(tenant).partitions(), everything, step))]
        } else if let Some(endpoint) = &self.endpoint {
            let partitions = keys::deliveries_to(tenant, endpoint).partitions();
            vec![Candidates::Index(store.scan_index(Index::Listed, partitions, everything, step))]
        } else {
            vec![Candidates::Deliveries(store.scan(keys::deliveries(tenant).partitions(), everything, step))]
        }
    }

    async fn next_candidates(&self, candidates: &mut Candidates<'_>, count: usize) -> Result<Vec<Candidate>> {
        let open = |id: String, item: Option<&Item>| {
            let delivery = self.store.readable::<Delivery>(item).next().map(|stored| stored.row);
            Candidate { id, delivery }
        };
        let ids: Vec<String> = match candidates {
            Candidates::Deliveries(scan) => {
                let items = scan.take(count).await?;
                return Ok(items.iter().map(|item| open(item.key.sort.clone(), Some(item))).collect());
            }
            Candidates::Markers(scan) => scan.take(count).await?.into_iter().map(|item| item.key.sort).collect(),
            Candidates::Index(scan) => scan.take(count).await?.into_iter().map(|entry| entry.sort).collect(),
        };
        let keys: Vec<_> = ids.iter().map(|id| keys::deliveries(self.tenant).key(id)).collect();
        let items = self.store.items(&keys).await?;
        Ok(ids.into_iter().zip(&items).map(|(id, item)| open(id, item.as_ref())).collect())
    }

    async fn if_wanted(&self, delivery: Option<Delivery>) -> Result<Option<Delivery>> {
        let is_wanted = |delivery: &Delivery| {
            self.kinds.contains(&delivery.id.kind())
                && self.endpoint.as_ref().is_none_or(|endpoint| *endpoint == delivery.endpoint)
                && self.event.as_ref().is_none_or(|event| *event == delivery.event.id)
        };
        let Some(delivery) = delivery.filter(is_wanted) else { return Ok(None) };
        let delivery = unless_unreadable(as_it_reads(delivery, &self.cancellations, self.store.now()).await)?;
        Ok(delivery.filter(|delivery| self.status.is_none_or(|status| status == delivery.status())))
    }
}
