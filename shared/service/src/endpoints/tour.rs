//! A job's walk over every endpoint of a workspace.

use serde::{Deserialize, Serialize};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EndpointKind, Mode, Tenant, WorkspaceUid};

use crate::jobs::{PAGE, Progress};
use crate::ports::Item;
use crate::store::{Range, all, keys};
use crate::{Result, Service};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tour {
    pub(super) workspace: WorkspaceUid,
    after: String,
}

impl Tour {
    pub fn of(workspace: WorkspaceUid) -> Self {
        Self { workspace, after: String::new() }
    }
}

impl Service {
    /// The next endpoints, and whether there are more.
    pub(super) async fn next_stops(&self, tour: &mut Tour) -> Result<(Vec<Item>, bool)> {
        let tenants = Mode::ALL.map(|mode| Tenant { workspace: tour.workspace.clone(), mode });
        let kinds = [EndpointKind::Subscription, EndpointKind::Watch];
        let partitions = tenants.iter().flat_map(|tenant| kinds.map(|kind| keys::endpoints(tenant, kind))).collect();
        let (endpoints, after) = self.store.scan(partitions, Range::all().after(&tour.after), PAGE).page(PAGE).await?;
        tour.after = after.unwrap_or_default();
        Ok((endpoints, !tour.after.is_empty()))
    }

    /// Has each endpoint that holds deliveries look at them again, once a suspension has ended.
    pub(crate) async fn resume_page(&self, tour: &mut Tour) -> Result<Progress> {
        let (endpoints, more) = self.next_stops(tour).await?;
        let holding = endpoints.iter().filter(|endpoint| endpoint.timer.is_some());
        let sweep = |endpoint: &mut Endpoint| endpoint.chores.sweep_at(self.now());
        // All of them run even if one fails, and the job then comes back for that one.
        all(holding.map(|endpoint| self.update_endpoint(&endpoint.key, sweep))).await?;
        Ok(Progress::more_if(more))
    }
}
