//! Which endpoints an event is for, as of the moment that it was accepted.

use std::sync::Arc;

use bytes::Bytes;
use watchpost_domain::endpoint::{Endpoint, Routing};
use watchpost_domain::event_type::pattern_matches;
use watchpost_domain::ids::{EndpointId, EndpointKind, Tenant, WorkspaceUid};
use watchpost_domain::limits::LEASE;
use watchpost_domain::time::Timestamp;

use super::EventMatcher;
use crate::cache::Memo;
use crate::events::{Event, Recipients, Route};
use crate::store::{Range, Stored, keys, unless_unreadable};
use crate::workspaces::Workspace;
use crate::{Result, Service};

/// Subscriptions are read this many at a time.
const ROSTER_PAGE: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub tenant: Tenant,
    pub endpoint: EndpointId,
    pub generation: u32,
    /// For a watch: the `matched` array, as JSON.
    pub matched: Option<Bytes>,
    /// The endpoint was paused or disabled.
    pub skipped: bool,
    /// The event may have raced with a resumption, and then an earlier fan-out may have skipped it.
    pub may_have_been_skipped: bool,
}

/// A page of a tenant's subscriptions.
#[derive(Default)]
struct Roster {
    endpoints: Vec<Endpoint>,
    unreadable: Vec<EndpointId>,
    /// The key to go on after.
    after: Option<String>,
}

fn is_addressed_to(event: &Event, endpoint: &EndpointId) -> bool {
    match &event.route {
        Route::Workspace(_, Recipients::Only(ids)) => ids.contains(endpoint),
        Route::Workspace(_, Recipients::About(id)) => id != endpoint,
        _ => true,
    }
}

/// Routes events that are already committed, reading each workspace and roster once for all of them.
pub(crate) struct Router<'a> {
    service: &'a Service,
    /// No event that it routes is older.
    since: Timestamp,
    workspaces: Memo<WorkspaceUid, Option<Workspace>>,
    rosters: Memo<(Tenant, String), Roster>,
}

impl<'a> Router<'a> {
    pub fn new(service: &'a Service, since: Timestamp) -> Self {
        Self { service, since, workspaces: Memo::default(), rosters: Memo::default() }
    }

    pub async fn workspace(&self, uid: &WorkspaceUid) -> Result<Arc<Option<Workspace>>> {
        self.workspaces
            .get(uid, || async { Ok(self.service.load_workspace(uid).await?.map(|stored| stored.row)) })
            .await
    }

    /// A page of the subscriptions that are live or were deleted since.
    async fn roster(&self, tenant: &Tenant, after: &str) -> Result<Arc<Roster>> {
        let load = || async {
            let partition = vec![keys::endpoints(tenant, EndpointKind::Subscription)];
            let range = Range::all().from(&keys::deleted_since(self.since)).after(after);
            let (items, after) = self.service.store.scan(partition, range, ROSTER_PAGE).page(ROSTER_PAGE).await?;
            let mut roster = Roster { after, ..Roster::default() };
            for item in &items {
                // The range says which deleted ones count, expired or not.
                match unless_unreadable(Stored::<Endpoint>::of(item))? {
                    Some(endpoint) => roster.endpoints.push(endpoint.row),
                    // A deleted one's key is no id, and it is owed nothing.
                    None => roster.unreadable.extend(EndpointId::parse(&item.key.sort)),
                }
            }
            Ok(roster)
        };
        self.rosters.get(&(tenant.clone(), after.to_owned()), load).await
    }

    /// The subscriptions that exist now and name this type.
    pub async fn subscribers(&self, tenant: &Tenant, event_type: &str) -> Result<Vec<Endpoint>> {
        let (mut subscribers, mut after) = (Vec::new(), Some(String::new()));
        while let Some(key) = after {
            let roster = self.roster(tenant, &key).await?;
            let names_it =
                |routing: &Routing| routing.events.iter().any(|pattern| pattern_matches(pattern, event_type));
            subscribers.extend(roster.endpoints.iter().filter(|e| e.routing.attached && names_it(&e.routing)).cloned());
            after = roster.after.clone();
        }
        Ok(subscribers)
    }

    /// The workspaces whose subscriptions hear an event.
    pub fn audience(event: &Event) -> Vec<Tenant> {
        match &event.route {
            Route::Workspace(tenant, Recipients::About(_)) if !tenant.is_operator() => {
                vec![tenant.clone(), Tenant::operator(tenant.mode)]
            }
            Route::Workspace(tenant, _) => vec![tenant.clone()],
            Route::Feed { .. } | Route::Direct(_) => Vec::new(),
        }
    }

    /// The targets among one page of a tenant's subscriptions, and the key to go on after.
    pub async fn subscription_targets(
        &self,
        event: &Event,
        tenant: &Tenant,
        after: &str,
    ) -> Result<(Vec<Target>, Option<String>)> {
        let roster = self.roster(tenant, after).await?;
        let matcher = EventMatcher::new(self.service, event);
        let mut targets = Vec::new();
        for endpoint in roster.endpoints.iter().filter(|endpoint| is_addressed_to(event, &endpoint.id)) {
            targets.extend(self.target(&matcher, endpoint).await?);
        }
        for endpoint in roster.unreadable.iter().filter(|endpoint| is_addressed_to(event, endpoint)) {
            Box::pin(self.service.put_off(&event.id, tenant, endpoint)).await?;
        }
        Ok((targets, roster.after.clone()))
    }

    pub async fn single_subscription_target(
        &self,
        event: &Event,
        tenant: &Tenant,
        id: &EndpointId,
    ) -> Result<Option<Target>> {
        let Some(endpoint) = self.service.load_endpoint(tenant, id).await? else { return Ok(None) };
        self.target(&EventMatcher::new(self.service, event), &endpoint).await
    }

    /// `None` if the endpoint did not want the event then, or was suspended, which is never made up for.
    pub async fn target(&self, matcher: &EventMatcher<'_>, endpoint: &Endpoint) -> Result<Option<Target>> {
        let (at, kind, tenant) = (matcher.event.accepted_at(), endpoint.id.kind(), &endpoint.tenant);
        let Some(routing) = self.service.routing_at(endpoint, at).await? else { return Ok(None) };
        if !matcher.wants(endpoint, &routing).await? {
            return Ok(None);
        }
        let workspace = self.workspace(&tenant.workspace).await?;
        let Some(workspace) = workspace.as_ref() else { return Ok(None) };
        let suspended = self.service.standing_at(workspace, at).await?.suspends(kind, tenant.mode, at);
        let (generation, skipped) = (routing.generation, !routing.is_active());
        Ok((!suspended).then(|| Target {
            tenant: tenant.clone(),
            endpoint: endpoint.id.clone(),
            generation,
            matched: None,
            skipped,
            may_have_been_skipped: endpoint.may_have_resumed() && at < endpoint.routing_since + LEASE,
        }))
    }
}
