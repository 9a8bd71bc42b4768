//! Lists of deliveries, each read by its narrowest filter.

use std::ops::RangeInclusive;

use serde::Deserialize;
use utoipa::IntoParams;
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::event_type::pattern_matches;
use watchpost_domain::ids::{DeliveryId, EndpointId, EndpointKind, EventId, Tenant};
use watchpost_domain::text;
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::ports::{Index, IndexEntry, Item};
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::event::stream_source;
use watchpost_store::records::event_log::{EventLog, Walk};
use watchpost_store::{Range, Scan, Store, keys, unless_unreadable};

use super::read::as_it_reads;
use super::view::DeliveryView;
use crate::events::any_event_id;
use crate::input::{end_time, read_id, read_period, read_subscription_id, read_type_pattern, start_time};
use crate::listing::{Listing, Pager, Paging};
use crate::{Caller, Result, Service};

/// A page ends short after passing over this many rows, so a rare status cannot make a request slow.
const MAX_EXAMINED: usize = 2000;
/// The same for a tag's events, each of which is looked for in every shard of the deliveries.
const MAX_TAGGED_EVENTS: usize = 50;
const LARGEST_STEP: usize = 500;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeliveryFilter {
    /// An endpoint's id: a subscription's, or a watch's webhook's.
    pub subscription_id: Option<String>,
    pub event_id: Option<String>,
    pub status: Option<Status>,
    /// A type's name, or `prefix.*`.
    pub event_type: Option<String>,
    /// One of the event's tags. The list is then in the order of the events.
    pub tag: Option<String>,
    /// Created then or later.
    #[serde(default, deserialize_with = "start_time")]
    pub since: Option<Timestamp>,
    /// Created then or earlier.
    #[serde(default, deserialize_with = "end_time")]
    pub until: Option<Timestamp>,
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
            endpoint: read_subscription_id(&self.store, tenant, filter.subscription_id.as_deref()).await?,
            event: read_id("event_id", &filter.event_id, any_event_id)?,
            status: filter.status,
            event_type: filter.event_type.as_deref().map(|text| read_type_pattern("event_type", text)).transpose()?,
            period: read_period(filter.since, filter.until)?,
            cancellations: CancellationLookups::new(&self.store),
        };
        if let Some(endpoint) = &search.endpoint {
            caller.customer(Scope::to_read(endpoint.kind()))?;
        }
        let mut pager = Pager::new(paging)?;
        let has_more = match &filter.tag {
            Some(tag) => search.fill_by_tag(&mut pager, &text::tag("tag", tag)?).await?,
            None => {
                let after = pager.after().to_owned();
                search.fill(&mut pager, search.event.as_ref(), &after, "").await?
            }
        };
        Ok(pager.finish(has_more))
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
    /// `None` if it has expired, cannot be read, or was not worth reading.
    delivery: Option<Delivery>,
}

struct DeliverySearch<'a> {
    store: &'a Store,
    tenant: &'a Tenant,
    kinds: Vec<EndpointKind>,
    endpoint: Option<EndpointId>,
    event: Option<EventId>,
    status: Option<Status>,
    event_type: Option<String>,
    period: RangeInclusive<Timestamp>,
    cancellations: CancellationLookups<'a>,
}

impl<'a> DeliverySearch<'a> {
    /// Returns whether there may be more. A delivery's position in the list is its id, after `prefix`.
    async fn fill(
        &self,
        pager: &mut Pager<DeliveryView>,
        event: Option<&EventId>,
        after: &str,
        prefix: &str,
    ) -> Result<bool> {
        let mut step = pager.limit + 1;
        let mut examined = 0;
        for mut candidates in self.candidates(event, after, step) {
            loop {
                let found = self.next_candidates(&mut candidates, step).await?;
                if found.is_empty() {
                    break;
                }
                for Candidate { id, delivery } in found {
                    examined += 1;
                    let position = [prefix, &id].concat();
                    let delivery = delivery.filter(|delivery| event.is_none_or(|event| *event == delivery.event.id));
                    if let Some(delivery) = self.if_wanted(delivery).await? {
                        if !pager.offer(&position, delivery.into()) {
                            return Ok(true);
                        }
                    } else if examined > MAX_EXAMINED {
                        return Ok(true);
                    } else {
                        pager.pass(&position);
                    }
                }
                step = (step * 2).min(LARGEST_STEP);
            }
        }
        Ok(false)
    }

    /// Goes through the tag's events. A position is an event's id, and then a delivery's if it lies within that event.
    async fn fill_by_tag(&self, pager: &mut Pager<DeliveryView>, tag: &str) -> Result<bool> {
        let position = pager.after().to_owned();
        let (last_event, last_delivery) = position.split_once('#').unwrap_or((&position, ""));
        let (since, until) = match &self.event {
            Some(event) => (event.created_at(), event.created_at()),
            // A replay makes a delivery long after its event.
            None => (Timestamp::EPOCH, *self.period.end()),
        };
        let source_of = |kind: &EndpointKind| {
            stream_source(Some(self.tenant).filter(|_| *kind == EndpointKind::Subscription), self.tenant.mode)
        };
        let sources: Vec<_> = self.kinds.iter().map(source_of).collect();
        let walk = Walk { since, until, newest_first: true, after: last_event.to_owned() };
        let mut log = EventLog::of_tag(self.store, tag, &sources, walk, pager.limit);
        let (events, after) =
            log.page(MAX_TAGGED_EVENTS, MAX_EXAMINED, |event_type| self.takes_type(event_type)).await?;

        let unfinished = EventId::parse(last_event).filter(|_| !last_delivery.is_empty());
        let unfinished = unfinished.map(|event| (event, last_delivery));
        for (event, after) in unfinished.into_iter().chain(events.into_iter().map(|event| (event, ""))) {
            if self.fill(pager, Some(&event), after, &format!("{event}#")).await? {
                return Ok(true);
            }
            pager.pass(event.as_str());
        }
        if let Some(after) = &after {
            pager.pass(after);
        }
        Ok(after.is_some())
    }

    fn takes_type(&self, event_type: &str) -> bool {
        self.event_type.as_ref().is_none_or(|pattern| pattern_matches(pattern, event_type))
    }

    /// Newest first, within each and from one to the next.
    fn candidates(&self, event: Option<&EventId>, after: &str, step: usize) -> Vec<Candidates<'a>> {
        let Self { store, tenant, period, .. } = self;
        let rest_of = |range: Range| {
            let range = range.from(&DeliveryId::first_at(*period.start()));
            range.to(&DeliveryId::first_at(*period.end() + INSTANT)).newest_first().after(after)
        };
        let everything = rest_of(Range::all());
        if let Some(event) = event {
            let recovered = store.scan(vec![keys::recovered(tenant, event)], everything, step);
            let (partitions, prefix) = match &self.endpoint {
                Some(endpoint) => {
                    let key = keys::original_delivery(tenant, event, endpoint);
                    (vec![key.partition], key.sort)
                }
                None => (keys::deliveries(tenant).partitions(), DeliveryId::first_at(event.created_at())),
            };
            let original = store.scan(partitions, rest_of(Range::prefix(&prefix)), step);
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
        // Markers are the whole workspace's, and an id is enough to tell most that are another endpoint's.
        let lane = self.endpoint.as_ref().map(EndpointId::lane);
        let may_be_wanted = |id: &str| lane.as_ref().is_none_or(|lane| lane == DeliveryId::lane_of(id));
        let keys = ids.iter().filter(|id| may_be_wanted(id)).map(|id| keys::deliveries(self.tenant).key(id));
        let mut items = self.store.items(&Vec::from_iter(keys)).await?.into_iter();
        let candidates = ids.into_iter().map(|id| {
            let item = if may_be_wanted(&id) { items.next().flatten() } else { None };
            open(id, item.as_ref())
        });
        Ok(candidates.collect())
    }

    async fn if_wanted(&self, delivery: Option<Delivery>) -> Result<Option<Delivery>> {
        let is_wanted = |delivery: &Delivery| {
            self.kinds.contains(&delivery.id.kind())
                && self.endpoint.as_ref().is_none_or(|endpoint| *endpoint == delivery.endpoint)
                && self.event.as_ref().is_none_or(|event| *event == delivery.event.id)
                && self.takes_type(&delivery.event.event_type)
        };
        let Some(delivery) = delivery.filter(is_wanted) else { return Ok(None) };
        let delivery = unless_unreadable(as_it_reads(delivery, &self.cancellations, self.store.now()).await)?;
        Ok(delivery.filter(|delivery| self.status.is_none_or(|status| status == delivery.status())))
    }
}
