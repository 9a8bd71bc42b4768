//! The endpoints whose deliveries have been given up on lately. One that also takes others has no incident.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::{ErrorCode, ErrorDetail};
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, sortable};
use watchpost_domain::time::{DAY, Timestamp};
use watchpost_store::ports::{Index, Key};
use watchpost_store::records::workspace::WorkspaceLookups;
use watchpost_store::tasks::all;
use watchpost_store::{Range, keys, unless_unreadable};

use crate::{Caller, Result, Service};

const MOST_COUNTED: usize = 2000;
const MOST_ENDPOINTS: usize = 20;

#[derive(Debug, Serialize, ToSchema)]
pub struct Failures {
    /// Up to 20, those with the most failures first.
    pub endpoints: Vec<EndpointFailures>,
    /// Whether there were more than the newest 2,000 failures, or more endpoints.
    pub truncated: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EndpointFailures {
    pub workspace_id: String,
    pub workspace_name: String,
    pub endpoint_id: EndpointId,
    /// Its deliveries that ended as `failed`, and have not been retried.
    pub failed: usize,
    pub last_failed_at: Timestamp,
    pub last_event_id: EventId,
    pub last_error_code: Option<ErrorCode>,
    pub last_http_status: Option<u16>,
    pub last_error_detail: Option<ErrorDetail>,
}

impl EndpointFailures {
    /// `None` if that delivery has been retried meanwhile, or its workspace deleted.
    async fn of(latest: Option<Delivery>, failed: usize, workspaces: &WorkspaceLookups<'_>) -> Result<Option<Self>> {
        let Some(latest) = latest.filter(|delivery| delivery.status() == Status::Failed) else { return Ok(None) };
        let workspace = unless_unreadable(workspaces.get(&latest.tenant.workspace).await)?.flatten();
        let attempt = latest.history.last();
        Ok(workspace.map(|workspace| Self {
            workspace_id: workspace.id.clone(),
            workspace_name: workspace.name.clone(),
            endpoint_id: latest.endpoint.clone(),
            failed,
            last_failed_at: latest.ended_at().unwrap_or_default(),
            last_event_id: latest.event.id.clone(),
            last_error_code: latest.last_error,
            last_http_status: attempt.and_then(|attempt| attempt.http_status),
            last_error_detail: attempt.and_then(|attempt| attempt.detail),
        }))
    }
}

impl Service {
    /// Of the last 24 hours.
    pub async fn recent_failures(&self, caller: &Caller) -> Result<Failures> {
        caller.operator(Scope::Read)?;
        let store = &self.store;
        let last_day = Range::all().from(&sortable(store.now() - DAY)).newest_first();
        let mut list = store.scan_index(Index::Listed, keys::given_up().partitions(), last_day, MOST_COUNTED);
        let (entries, after) = list.page(MOST_COUNTED).await?;

        // A delivery's id tells its endpoint from the tenant's others, so only the latest of each is read.
        let mut by_endpoint = BTreeMap::<_, (Key, usize)>::new();
        for (tenant, id) in entries.iter().filter_map(|entry| keys::marked_as_failed(&entry.item)) {
            let endpoint = (tenant.to_string(), DeliveryId::lane_of(id.as_str()).to_owned());
            by_endpoint.entry(endpoint).or_insert_with(|| (keys::delivery(&tenant, &id), 0)).1 += 1;
        }
        let truncated = after.is_some() || by_endpoint.len() > MOST_ENDPOINTS;
        let mut worst = Vec::from_iter(by_endpoint.into_values());
        worst.sort_by_key(|(latest, failed)| Reverse((*failed, latest.sort.clone())));
        let (latest, counts): (Vec<_>, Vec<_>) = worst.into_iter().take(MOST_ENDPOINTS).unzip();

        let workspaces = WorkspaceLookups::new(store);
        let items = store.items(&latest).await?;
        let deliveries = items.iter().map(|item| store.readable::<Delivery>(item).next().map(|stored| stored.row));
        let views = deliveries.zip(counts).map(|(latest, failed)| EndpointFailures::of(latest, failed, &workspaces));
        Ok(Failures { endpoints: all(views).await?.into_iter().flatten().collect(), truncated })
    }
}
