//! Jobs that visit every endpoint of a workspace: to resume them after a suspension, or to reseal their secrets.

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EndpointKind, Mode, Tenant, WorkspaceUid};

use super::{headers_place, secret_place};
use crate::access::Caller;
use crate::jobs::{Counts, PAGE, Progress, QueuedJob, Work};
use crate::ports::{Index, Key};
use crate::store::{Range, Row, all, keys};
use crate::{Answer, Error, Result, Service};

/// A place in the walk over one workspace's endpoints.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tour {
    workspace: WorkspaceUid,
    after: String,
}

impl Tour {
    pub fn of(workspace: WorkspaceUid) -> Self {
        Self { workspace, after: String::new() }
    }
}

impl Service {
    async fn next_stops(&self, tour: &mut Tour) -> Result<(Vec<Endpoint>, bool)> {
        let tenants = Mode::ALL.map(|mode| Tenant { workspace: tour.workspace.clone(), mode });
        let kinds = [EndpointKind::Subscription, EndpointKind::Watch];
        let partitions = tenants.iter().flat_map(|tenant| kinds.map(|kind| keys::endpoints(tenant, kind))).collect();
        let (endpoints, after) = self.store.scan(partitions, Range::all().after(&tour.after), PAGE).rows(PAGE).await?;
        tour.after = after.unwrap_or_default();
        Ok((endpoints.into_iter().map(|stored| stored.row).collect(), !tour.after.is_empty()))
    }

    pub(crate) async fn resume_page(&self, tour: &mut Tour) -> Result<Progress> {
        let (endpoints, more) = self.next_stops(tour).await?;
        let holding: Vec<Key> =
            endpoints.iter().filter(|endpoint| endpoint.chores.alarm.is_some()).map(Row::key).collect();
        all(holding.iter().map(|key| self.update_endpoint(key, |endpoint| endpoint.chores.sweep_at(self.now()))))
            .await?;
        Ok(Progress::more_if(more))
    }

    /// Starts a job that moves every sealed value to the keyring's current version.
    pub async fn start_reseal(&self, caller: &Caller) -> Result<Answer<QueuedJob>> {
        caller.operator(Scope::Admin)?;
        self.start_job(caller, Scope::Admin, Work::Reseal(Tour::of(WorkspaceUid::operator()))).await
    }

    /// `queued` counts the endpoints resealed, and `skipped` those that no key of the keyring opens.
    pub(crate) async fn reseal_page(&self, tour: &mut Tour, counts: &mut Counts) -> Result<Progress> {
        self.caches.keyring.forget(&());
        let (endpoints, more) = self.next_stops(tour).await?;
        let keys: Vec<Key> = endpoints.iter().map(Row::key).collect();
        counts.add(all(keys.iter().map(|key| self.store.retrying(|| self.reseal_endpoint(key)))).await?);
        if more {
            return Ok(Progress::More);
        }
        let (partition, later) = (vec![keys::WORKSPACE_LIST.to_owned()], Range::all().after(tour.workspace.as_str()));
        let next = self.store.scan_index(Index::Listed, partition, later, 1).next().await?;
        let Some(next) = next.and_then(|entry| WorkspaceUid::parse(&entry.sort)) else { return Ok(Progress::Done) };
        *tour = Tour::of(next);
        Ok(Progress::More)
    }

    async fn reseal_endpoint(&self, key: &Key) -> Result<Option<bool>> {
        let Some(before) = self.store.load::<Endpoint>(key).await? else { return Ok(None) };
        let mut after = before.row.clone();
        let (secret, headers) = (secret_place(&after.id), headers_place(&after.id));
        let staged = after.rotation.as_mut().map(|rotation| &mut rotation.secret);
        for (place, sealed) in [(&secret, after.secret.as_mut()), (&secret, staged), (&headers, after.headers.as_mut())]
        {
            let Some(sealed) = sealed else { continue };
            match self.reseal(place, sealed).await {
                Err(error @ Error::Unreadable(_)) => {
                    tracing::error!(endpoint = %before.id, %error, "cannot reseal");
                    return Ok(Some(false));
                }
                other => other?,
            }
        }
        if after == before.row {
            return Ok(None);
        }
        self.store.put(&after, before.seen).await.map(|_| Some(true))
    }
}
