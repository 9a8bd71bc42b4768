//! One event's whole story: each of its deliveries, and why the other endpoints got none.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{DeliveryId, EndpointId, EndpointKind, Tenant};
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::event::{Event, Route};
use watchpost_store::records::event_deliveries::{DeliveryCursor, EventDeliveries};
use watchpost_store::records::search::find_delivery;
use watchpost_store::records::workspace::WorkspaceLookups;
use watchpost_store::tasks::{all, compute};
use watchpost_store::{Range, Store, keys, unless_unreadable};

use super::log::{EventView, event_id};
use crate::deliveries::{DeliveryView, as_it_reads};
use crate::endpoints::{Explanation, explain_absence};
use crate::workspaces::workspace_uid;
use crate::{Caller, Error, Result, Service};

const MAX_DELIVERIES: usize = 100;
const MAX_ENDPOINTS_EXPLAINED: usize = 50;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct StoryQuery {
    /// For a feed event: tells only of this workspace, and of why its other watches got nothing.
    pub workspace_id: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Event)]
pub struct EventStory {
    #[serde(flatten)]
    pub event: EventView,
    /// `null` once the payload has been erased.
    #[schema(value_type = Value)]
    pub data: Box<RawValue>,
    /// Up to 100, newest first.
    pub deliveries: Vec<EventDelivery>,
    /// Those of the workspace's 50 newest endpoints that have no delivery of it.
    pub unreached: Vec<Unreached>,
    /// Whether either list leaves some out.
    pub truncated: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EventDelivery {
    pub workspace_id: String,
    #[serde(flatten)]
    pub delivery: DeliveryView,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Unreached {
    pub endpoint_id: EndpointId,
    /// Empty for a watch that has no webhook.
    pub url: String,
    /// Whether it is paused or disabled now.
    pub is_stopped: bool,
    #[serde(flatten)]
    pub explanation: Explanation,
}

impl Service {
    /// By its id, or by that of one of its deliveries, which is all that a receiver may have logged.
    pub async fn get_event(&self, caller: &Caller, id: &str, query: &StoryQuery) -> Result<EventStory> {
        caller.operator(Scope::Read)?;
        let store = &*self.store;
        let missing = || Error::not_found("event");
        let id = match DeliveryId::parse(id) {
            Some(id) => find_delivery(store, &id).await?.ok_or_else(|| Error::not_found("delivery"))?.event.id,
            None => event_id(id)?,
        };
        let event = store.load::<Event>(&keys::event(&id)).await?.filter(|event| !event.is_void());
        let event = event.ok_or_else(missing)?.row;
        let workspaces = WorkspaceLookups::new(store);
        let view = EventView::of(&event, &workspaces).await?.ok_or_else(missing)?;
        let only = match &query.workspace_id {
            Some(id) => Some(Tenant { workspace: workspace_uid(store, id).await?, mode: event.mode() }),
            None => None,
        };
        if only.as_ref().is_some_and(|tenant| !event.is_visible_to(tenant)) {
            return Err(missing());
        }

        let (deliveries, has_more_deliveries) = deliveries_of(store, &event, only.clone()).await?;
        let (unreached, has_more_endpoints) = match only.as_ref().or(event.tenant()) {
            Some(tenant) => unreached(store, &event, tenant, &deliveries).await?,
            None => (Vec::new(), false),
        };
        let cancellations = CancellationLookups::new(store);
        let shown = deliveries.into_iter().map(|delivery| show(store, delivery, &workspaces, &cancellations));
        let data = event.data.load(store).await?;
        let data = compute(data.len(), move || serde_json::from_slice(&data)).await;
        Ok(EventStory {
            event: view,
            data: data.map_err(|_| Error::unreadable(format!("the JSON of {} is damaged", event.id)))?,
            deliveries: all(shown).await?.into_iter().flatten().collect(),
            unreached,
            truncated: has_more_deliveries || has_more_endpoints,
        })
    }
}

/// Also tells whether there are more.
async fn deliveries_of(store: &Store, event: &Event, only: Option<Tenant>) -> Result<(Vec<Delivery>, bool)> {
    let source = match only {
        Some(tenant) => EventDeliveries::to(store, &event.id, [tenant]),
        None => EventDeliveries::all(store, event),
    };
    let mut cursor = DeliveryCursor::default();
    let mut found = BTreeMap::new();
    while found.len() <= MAX_DELIVERIES
        && let Some(deliveries) = source.next(&mut cursor).await?
    {
        found.extend(deliveries.into_iter().map(|delivery| (delivery.id.clone(), delivery.row)));
    }
    let has_more = found.len() > MAX_DELIVERIES;
    Ok((found.into_values().rev().take(MAX_DELIVERIES).collect(), has_more))
}

/// `None` if its workspace has been deleted.
async fn show(
    store: &Store,
    delivery: Delivery,
    workspaces: &WorkspaceLookups<'_>,
    cancellations: &CancellationLookups<'_>,
) -> Result<Option<EventDelivery>> {
    let Some(workspace) = workspaces.get(&delivery.tenant.workspace).await? else { return Ok(None) };
    let delivery = unless_unreadable(as_it_reads(delivery, cancellations, store.now()).await)?;
    Ok(delivery.map(|delivery| EventDelivery { workspace_id: workspace.id.clone(), delivery: delivery.into() }))
}

/// Also tells whether there are more endpoints. The deleted ones come last, the latest first.
async fn unreached(
    store: &Store,
    event: &Event,
    tenant: &Tenant,
    deliveries: &[Delivery],
) -> Result<(Vec<Unreached>, bool)> {
    let kind = match event.route {
        Route::Feed { .. } => EndpointKind::Watch,
        Route::Workspace(..) => EndpointKind::Subscription,
        Route::Direct(_) => return Ok((Vec::new(), false)),
    };
    let mut scan =
        store.scan(vec![keys::endpoints(tenant, kind)], Range::all().newest_first(), MAX_ENDPOINTS_EXPLAINED);
    let (items, after) = scan.page(MAX_ENDPOINTS_EXPLAINED).await?;
    let has_none = |endpoint: &Endpoint| deliveries.iter().all(|delivery| delivery.endpoint != endpoint.id);
    let endpoints = store.readable::<Endpoint>(&items).filter(|endpoint| has_none(endpoint));
    let explain = endpoints.map(|endpoint| async move {
        let explanation = explain_absence(store, &endpoint, event).await?;
        let is_stopped = endpoint.routing.paused || endpoint.routing.disabled.is_some();
        Ok::<_, Error>(Unreached { endpoint_id: endpoint.row.id, url: endpoint.row.url, is_stopped, explanation })
    });
    Ok((all(explain).await?, after.is_some()))
}
