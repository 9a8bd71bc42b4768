//! What has become of each message at an endpoint, and of a message at each endpoint.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId};
use watchpost_domain::svix::{HasSvixId, MessageStatus, SvixId};
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::ports::Index;
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, keys};

use super::lookups::Lookups;
use super::messages::MessageWalk;
use super::page::{Order, Page, PageFiller, PageQuery};
use super::{Application, EndpointOut, MessageFilter, MessageOut};
use crate::{Result, Service};

/// The markers of failures are the whole application's.
const MAX_MARKERS_READ: usize = 10 * PAGE;
/// With up to this many deliveries, an endpoint's messages are found from those, and not among all the application's.
const FEW_DELIVERIES: usize = 200;
const MESSAGES_PER_READ: usize = 32;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Progress {
    status: u8,
    status_text: MessageStatus,
    next_attempt: Option<Timestamp>,
}

impl Progress {
    /// Older libraries know no `canceled`, so unless it is asked for, that is a failure.
    fn of(deliveries: &[Delivery], expanded_statuses: bool) -> Option<Self> {
        let status = match MessageStatus::of(deliveries)? {
            MessageStatus::Canceled if !expanded_statuses => MessageStatus::Fail,
            status => status,
        };
        let waiting = deliveries.iter().filter(|it| it.status() == Status::Pending && it.attempts > 0);
        Some(Self { status: status as u8, status_text: status, next_attempt: waiting.map(|it| it.due_at).min() })
    }
}

#[derive(Serialize, ToSchema)]
pub struct EndpointMessageOut {
    #[serde(flatten)]
    message: MessageOut,
    #[serde(flatten)]
    progress: Progress,
}

#[derive(Serialize, ToSchema)]
pub struct MessageEndpointOut {
    #[serde(flatten)]
    endpoint: EndpointOut,
    #[serde(flatten)]
    progress: Progress,
}

pub struct DestinationFilter {
    pub messages: MessageFilter,
    pub status: Option<MessageStatus>,
    pub with_content: bool,
    pub expanded_statuses: bool,
}

struct Search<'a> {
    lookups: Lookups<'a>,
    endpoint: Endpoint,
    filter: &'a DestinationFilter,
}

impl Search<'_> {
    /// Offers the page those of these events that it wants. Returns whether it could take them all.
    async fn offer_all(&self, page: &mut PageFiller<EndpointMessageOut>, ids: Vec<EventId>) -> Result<bool> {
        let Self { lookups, endpoint, filter } = self;
        let deliveries = all(ids.iter().map(|id| lookups.deliveries_to(id, &endpoint.id))).await?;
        let wanted = ids.into_iter().zip(deliveries).filter_map(|(id, deliveries)| {
            let progress = Progress::of(&deliveries, filter.expanded_statuses)?;
            filter.status.is_none_or(|status| status == progress.status_text).then_some((id, progress))
        });
        let (ids, progresses): (Vec<_>, Vec<_>) = wanted.unzip();
        for (event, progress) in lookups.messages(&ids).await?.into_iter().zip(progresses) {
            let Some(event) = event.filter(|event| filter.messages.takes(event)) else { continue };
            let message = MessageOut::of(lookups.store, &event, filter.with_content).await?;
            if !page.offer(event.id.svix_id(), EndpointMessageOut { message, progress }) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The messages that lie ahead of the page, unless the endpoint has more than a few deliveries.
    async fn few_messages(&self, page: &PageFiller<EndpointMessageOut>) -> Result<Option<Vec<EventId>>> {
        let Self { lookups, endpoint, filter } = self;
        // It has no end, since a resend may be any time after its message.
        let range = Range::all().from(&DeliveryId::first_at(*page.period.start()));
        let listed = keys::deliveries_to(&endpoint.tenant, &endpoint.id).partitions();
        let mut scan = lookups.store.scan_index(Index::Listed, listed, range, FEW_DELIVERIES);
        let (entries, None) = scan.page(FEW_DELIVERIES).await? else { return Ok(None) };
        let items = lookups.items(&Vec::from_iter(entries.into_iter().map(|entry| entry.item))).await?;
        let events = lookups.store.readable::<Delivery>(items.iter().flatten()).map(|delivery| delivery.row.event);
        let events = events.filter(|event| {
            page.period.contains(&event.id.created_at()) && filter.messages.takes_type(&event.event_type)
        });
        let ahead = page.ahead(events.map(|event| (event.id, ())).collect(), page.start_as::<EventId>()?.as_ref());
        Ok(Some(ahead.into_iter().map(|(id, ())| id).collect()))
    }

    /// Failures are few among many, so they are found by their markers and not by a walk over every message.
    async fn failed(&self, mut page: PageFiller<EndpointMessageOut>) -> Result<Page<EndpointMessageOut>> {
        let Self { lookups, endpoint, .. } = self;
        let start = page.start_as::<EventId>()?;
        let (mut since, mut until) = page.period.clone().into_inner();
        match &start {
            Some(start) if page.is_descending => until = until.min(start.created_at()),
            Some(start) => since = since.max(start.created_at()),
            None => {}
        }
        let range = Range::all().from(&DeliveryId::first_at(since)).to(&DeliveryId::first_at(until + INSTANT));
        let mut markers = lookups.store.scan(keys::failed(&endpoint.tenant).partitions(), page.rest_of(range, None), 0);
        let lane = endpoint.id.lane();
        let mut markers_read = 0;
        loop {
            let mut ids = Vec::new();
            let mut last_time = None;
            while let Some(id) = markers.peek().await?.and_then(|marker| DeliveryId::parse(&marker.key.sort))
                && (last_time == Some(id.created_at()) || (ids.len() < 32 && markers_read < MAX_MARKERS_READ))
            {
                markers.next().await?;
                markers_read += 1;
                last_time = Some(id.created_at());
                ids.extend(Some(id).filter(|id| DeliveryId::lane_of(id.as_str()) == lane));
            }
            let Some(last_time) = last_time else { return Ok(page.finish(true)) };
            let items =
                lookups.items(&Vec::from_iter(ids.iter().map(|id| keys::delivery(&endpoint.tenant, id)))).await?;
            let deliveries = lookups.store.readable::<Delivery>(items.iter().flatten());
            // A resend's marker does not lie at its message's time.
            let originals = deliveries.filter(|delivery| delivery.id.created_at() == delivery.event.id.created_at());
            let events = page.ahead(originals.map(|delivery| (delivery.row.event.id, ())).collect(), start.as_ref());
            if !self.offer_all(&mut page, events.into_iter().map(|(id, ())| id).collect()).await? {
                return Ok(page.finish(false));
            }
            if lookups.is_spent() || markers_read >= MAX_MARKERS_READ {
                let edge = if page.is_descending { SvixId::first_at(last_time) } else { SvixId::last_at(last_time) };
                return Ok(page.cut_short(edge.with_prefix(EventId::SVIX_PREFIX)));
            }
        }
    }
}

impl Service {
    pub async fn list_endpoint_messages(
        &self,
        app: &Application,
        endpoint: &str,
        filter: &DestinationFilter,
        query: &PageQuery,
    ) -> Result<Page<EndpointMessageOut>> {
        let store = &self.store;
        let mut page = PageFiller::by_time(query)?;
        let search =
            Search { lookups: Lookups::new(store, app), endpoint: app.endpoint(store, endpoint).await?, filter };
        if filter.status == Some(MessageStatus::Fail) {
            return search.failed(page).await;
        }
        let mut walk = MessageWalk::new(store, app, &filter.messages, &page)?;
        if filter.messages.tag.is_none()
            && let Some(ids) = search.few_messages(&page).await?
        {
            for some in ids.chunks(MESSAGES_PER_READ) {
                if !search.offer_all(&mut page, some.to_vec()).await? {
                    return Ok(page.finish(false));
                }
            }
            return Ok(page.finish(true));
        }
        while walk.goes_on(&search.lookups) {
            let ids = walk.next(usize::MAX).await?;
            if !search.offer_all(&mut page, ids).await? {
                return Ok(page.finish(false));
            }
        }
        Ok(walk.finish(page))
    }

    pub async fn list_message_endpoints(
        &self,
        app: &Application,
        message: &str,
        query: &PageQuery,
        expanded_statuses: bool,
    ) -> Result<Page<MessageEndpointOut>> {
        let store = &self.store;
        let mut page = PageFiller::ordered(query, Order::Ascending)?;
        let lookups = Lookups::new(store, app);
        let mut by_endpoint = BTreeMap::<EndpointId, Vec<Delivery>>::new();
        for delivery in lookups.deliveries_of(&app.message(store, message).await?.id).await? {
            by_endpoint.entry(delivery.endpoint.clone()).or_default().push(delivery);
        }
        let start = app.start_of(store, &page).await?;
        for (id, deliveries) in page.ahead(by_endpoint.into_iter().collect(), start.as_ref()) {
            let Some(endpoint) = lookups.endpoint(&id).await? else { continue };
            let Some(progress) = Progress::of(&deliveries, expanded_statuses) else { continue };
            let mut endpoint = EndpointOut::of(store, &app.caller, &endpoint).await?;
            endpoint.metadata = None;
            if !page.offer(id.svix_id(), MessageEndpointOut { endpoint, progress }) {
                return Ok(page.finish(false));
            }
        }
        Ok(page.finish(true))
    }
}
