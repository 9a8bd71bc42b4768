//! Moving every endpoint's sealed values to the keyring's current version.

use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::WorkspaceUid;

use super::tour::Tour;
use super::{headers_place, secret_place};
use crate::access::Caller;
use crate::jobs::{Counts, Progress, QueuedJob, Work};
use crate::ports::{Index, Key};
use crate::store::{Range, all, keys, unless_unreadable};
use crate::{Answer, Result, Service};

impl Service {
    pub async fn start_reseal(&self, caller: &Caller) -> Result<Answer<QueuedJob>> {
        caller.operator(Scope::Admin)?;
        self.start_job(caller, Scope::Admin, Work::Reseal(Tour::of(WorkspaceUid::operator()))).await
    }

    /// `queued` counts the endpoints resealed, and `skipped` those that cannot be read or that no key opens.
    pub(crate) async fn reseal_page(&self, tour: &mut Tour, counts: &mut Counts) -> Result<Progress> {
        self.caches.keyring.forget(&());
        let (endpoints, more) = self.next_stops(tour).await?;
        let reseals = endpoints.iter().map(|endpoint| async {
            let resealed = self.store.retrying(|| self.reseal_endpoint(&endpoint.key)).await;
            Ok(unless_unreadable(resealed)?.unwrap_or(Some(false)))
        });
        counts.add(all(reseals).await?);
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
            self.reseal(place, sealed).await?;
        }
        if after == before.row {
            return Ok(None);
        }
        self.store.put(&after, before.seen).await.map(|_| Some(true))
    }
}
