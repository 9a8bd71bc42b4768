//! Lists of deliveries, each read by its narrowest filter.

use serde::Deserialize;
use utoipa::IntoParams;
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, Tenant};

use super::{DeliveryView, Fates};
use crate::access::Caller;
use crate::listing::{Listing, Pager, Paging};
use crate::ports::{Index, IndexEntry, Item};
use crate::store::{Range, Scan, keys, unless_unreadable};
use crate::{Error, Result, Service};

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

/// Where the ids of a list come from.
enum Candidates<'a> {
    Deliveries(Scan<'a, Item>),
    Markers(Scan<'a, Item>),
    Index(Scan<'a, IndexEntry>),
}

impl Service {
    pub async fn list_deliveries(
        &self,
        caller: &Caller,
        filter: &DeliveryFilter,
        paging: &Paging,
    ) -> Result<Listing<DeliveryView>> {
        let (tenant, kinds) = caller.readable_endpoints()?;
        let endpoint = read_id("subscription_id", &filter.subscription_id, EndpointId::parse)?;
        let event = read_id("event_id", &filter.event_id, EventId::parse)?;
        if let Some(endpoint) = &endpoint {
            caller.customer(Scope::to_read(endpoint.kind()))?;
        }
        let mut pager = Pager::new(paging)?;
        let (mut step, everything) = (pager.limit + 1, pager.rest_of(Range::all()));
        let sources = match (&event, &endpoint, filter.status) {
            (Some(event), ..) => {
                let recovered = self.store.scan(vec![keys::recovered(tenant, event)], everything, step);
                let same_moment = pager.rest_of(Range::prefix(&DeliveryId::first_at(event.created_at())));
                let original = self.store.scan(keys::deliveries(tenant).partitions(), same_moment, step);
                vec![Candidates::Markers(recovered), Candidates::Deliveries(original)]
            }
            (_, _, Some(Status::Failed)) => {
                vec![Candidates::Markers(self.store.scan(keys::failed(tenant).partitions(), everything, step))]
            }
            (_, Some(endpoint), _) => {
                let partitions = keys::deliveries_to(tenant, endpoint).partitions();
                vec![Candidates::Index(self.store.scan_index(Index::Listed, partitions, everything, step))]
            }
            _ => vec![Candidates::Deliveries(self.store.scan(keys::deliveries(tenant).partitions(), everything, step))],
        };
        let wanted = |delivery: &Delivery| {
            kinds.contains(&delivery.id.kind())
                && endpoint.as_ref().is_none_or(|endpoint| *endpoint == delivery.endpoint)
                && event.as_ref().is_none_or(|event| *event == delivery.cargo.event)
        };
        let (fates, mut examined) = (Fates::default(), 0);
        for mut source in sources {
            while let found @ [_, ..] = &mut self.next_candidates(&mut source, tenant, step).await?[..] {
                for (id, delivery) in found.iter_mut() {
                    let delivery = match delivery.take().filter(wanted) {
                        Some(delivery) => unless_unreadable(self.as_it_reads(delivery, &fates).await)?,
                        None => None,
                    };
                    examined += 1;
                    match delivery.filter(|delivery| filter.status.is_none_or(|status| status == delivery.status())) {
                        Some(delivery) => {
                            if !pager.offer(id, delivery.into()) {
                                return Ok(pager.finish(true));
                            }
                        }
                        None if examined > MAX_EXAMINED => return Ok(pager.finish(true)),
                        None => pager.pass(id),
                    }
                }
                step = (step * 2).min(LARGEST_STEP);
            }
        }
        Ok(pager.finish(false))
    }

    /// The next ids, each with its delivery unless that has expired or cannot be read.
    async fn next_candidates(
        &self,
        source: &mut Candidates<'_>,
        tenant: &Tenant,
        count: usize,
    ) -> Result<Vec<(String, Option<Delivery>)>> {
        let open = |item: Option<&Item>| self.store.readable::<Delivery>(item).next().map(|stored| stored.row);
        let ids: Vec<String> = match source {
            Candidates::Deliveries(scan) => {
                let items = scan.take(count).await?;
                return Ok(items.iter().map(|item| (item.key.sort.clone(), open(Some(item)))).collect());
            }
            Candidates::Markers(scan) => scan.take(count).await?.into_iter().map(|item| item.key.sort).collect(),
            Candidates::Index(scan) => scan.take(count).await?.into_iter().map(|entry| entry.sort).collect(),
        };
        let keys: Vec<_> = ids.iter().map(|id| keys::deliveries(tenant).key(id)).collect();
        let items = self.store.items(&keys).await?;
        Ok(ids.into_iter().zip(items.iter().map(|item| open(item.as_ref()))).collect())
    }
}

pub(crate) fn read_id<T>(field: &str, text: &Option<String>, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let read = |text: &String| {
        parse(text).ok_or_else(|| Error::invalid(format!("{field}: give an id exactly as the API showed it")))
    };
    text.as_ref().map(read).transpose()
}
