//! The unresolved incidents of all workspaces.

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::{ErrorCode, ErrorDetail};
use watchpost_domain::endpoint::{Endpoint, IncidentStatus, Status};
use watchpost_domain::guard::host_of;
use watchpost_domain::ids::{EndpointId, IncidentId, Mode, WatchId};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Index;
use watchpost_store::records::workspace::{Workspace, WorkspaceLookups};
use watchpost_store::{Range, Row, keys, unless_unreadable};

use crate::listing::{Listing, Pager, Paging};
use crate::{Caller, Result, Service};

#[derive(Debug, Serialize, ToSchema)]
pub struct OpenIncident {
    pub id: IncidentId,
    pub workspace_id: String,
    pub workspace_name: String,
    pub mode: Mode,
    pub endpoint_id: EndpointId,
    pub watch_id: Option<WatchId>,
    /// Of the endpoint's URL, whose path may hold a secret.
    pub host: String,
    pub endpoint_status: Status,
    pub status: IncidentStatus,
    pub opened_at: Timestamp,
    /// Of the endpoint's latest failure, or else of the one that opened the incident.
    pub last_error_code: Option<ErrorCode>,
    /// Of the latest failure, if the receiver answered.
    pub last_http_status: Option<u16>,
    /// Of the latest failure, if it did not.
    pub last_error_detail: Option<ErrorDetail>,
    pub consecutive_failures: u32,
}

impl OpenIncident {
    fn of(endpoint: &Endpoint, workspace: &Workspace, now: Timestamp) -> Option<Self> {
        let incident = endpoint.unresolved_incident()?;
        Some(Self {
            id: incident.id.clone(),
            workspace_id: workspace.id.clone(),
            workspace_name: workspace.name.clone(),
            mode: endpoint.tenant.mode,
            endpoint_id: endpoint.id.clone(),
            watch_id: endpoint.id.watch(),
            host: host_of(&endpoint.url).unwrap_or_default(),
            endpoint_status: workspace.status_of(endpoint, now),
            status: incident.status,
            opened_at: incident.id.created_at(),
            last_error_code: endpoint.health.last_error.or(incident.cause),
            last_http_status: endpoint.health.last_failure.and_then(|failure| failure.http_status),
            last_error_detail: endpoint.health.last_failure.and_then(|failure| failure.detail),
            consecutive_failures: endpoint.health.failures,
        })
    }
}

impl Service {
    /// Newest first.
    pub async fn list_open_incidents(&self, caller: &Caller, paging: &Paging) -> Result<Listing<OpenIncident>> {
        caller.operator(Scope::Read)?;
        let store = &self.store;
        let mut pager = Pager::new(paging)?;
        let range = pager.rest_of(Range::all());
        let mut list = store.scan_index(Index::Listed, keys::failing().partitions(), range, pager.limit);
        let (entries, after) = list.page(pager.limit).await?;
        let items = store.items(&Vec::from_iter(entries.iter().map(|entry| entry.item.clone()))).await?;
        let endpoints = Vec::from_iter(items.iter().map(|item| store.readable::<Endpoint>(item).next()));
        let workspaces = WorkspaceLookups::new(store);
        workspaces.preload(endpoints.iter().flatten().map(|endpoint| &endpoint.tenant.workspace)).await;

        for (entry, endpoint) in entries.iter().zip(endpoints) {
            pager.pass(&entry.sort);
            // The index lags, and a deleted workspace's endpoints stay until they are erased.
            let Some(endpoint) = endpoint.filter(|it| it.listed().is_some_and(|at| at.sort == entry.sort)) else {
                continue;
            };
            let workspace = unless_unreadable(workspaces.get(&endpoint.tenant.workspace).await)?.flatten();
            if let Some(incident) = workspace.and_then(|workspace| OpenIncident::of(&endpoint, &workspace, store.now()))
            {
                pager.offer(&entry.sort, incident);
            }
        }
        Ok(pager.finish(after.is_some()))
    }
}
