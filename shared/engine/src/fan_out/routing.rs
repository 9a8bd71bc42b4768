//! Which endpoints an event is for, as of the moment that it was accepted.
//!
//! A change of an endpoint or a plan is dated a moment before it commits. For an event of that moment, two runs of the
//! fan-out can therefore decide differently:
//!
//! 1. A pause is dated 10:00:00, and its commit is slow.
//! 2. An event is accepted at 10:00:01. Its fan-out finds the endpoint active, writes a delivery, and dies.
//! 3. The pause commits. A replay of the fan-out now finds that the endpoint was paused at 10:00:01.
//!
//! The replay must still wake that delivery, which [`Action::WakeIfQueued`] is for. `may_have_been_skipped` is for the
//! same race with a resumption.

use bytes::Bytes;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EndpointId, EventId, Tenant};
use watchpost_domain::limits::{LEASE, REPAIR_GRACE};
use watchpost_domain::profile::Profile;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Key;
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::endpoint::{load_endpoint, routing_at};
use watchpost_store::records::event::{Event, Route};
use watchpost_store::records::event_log::{file_in_log, log_keys};
use watchpost_store::records::subscriptions::{SUBSCRIPTIONS_PER_PAGE, SubscriptionLookups};
use watchpost_store::records::workspace::standing_at;
use watchpost_store::tasks::rare;
use watchpost_store::{Result, keys};

use super::feed::WATCHES_PER_FIRST_PAGE;
use super::handover::put_off;
use super::matcher::EventMatcher;
use crate::Engine;

/// A feed event's matches are not known ahead, so it counts as a full first page and its entries in the history.
const FEED_WIDTH: usize = WATCHES_PER_FIRST_PAGE + 10;

/// An endpoint that an event's fan-out has something to do for.
#[derive(Clone, Debug)]
pub struct Target {
    pub tenant: Tenant,
    pub endpoint: EndpointId,
    pub generation: u32,
    pub profile: Profile,
    /// For a watch: the `matched` array, as JSON.
    pub matched: Option<Bytes>,
    pub action: Action,
    pub needs_slow_queue: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Deliver {
        /// The event may have raced with a resumption, and then an earlier run may have skipped it.
        may_have_been_skipped: bool,
    },
    /// The endpoint was paused or disabled, so the event is only noted, for a recovery.
    Skip,
    /// The event is not for it. But an earlier run may have made a delivery all the same, and died before waking it.
    WakeIfQueued,
}

impl Target {
    fn new(endpoint: &Endpoint, generation: u32, action: Action) -> Self {
        Self {
            tenant: endpoint.tenant.clone(),
            endpoint: endpoint.id.clone(),
            generation,
            profile: endpoint.profile(),
            matched: None,
            action,
            needs_slow_queue: endpoint.needs_slow_queue(),
        }
    }

    pub fn is_delivery(&self) -> bool {
        matches!(self.action, Action::Deliver { .. })
    }

    /// The row that its action is about.
    pub fn key(&self, event: &EventId) -> Key {
        match self.action {
            Action::Skip => keys::missed(&self.endpoint).key(event.as_str()),
            Action::Deliver { .. } | Action::WakeIfQueued => {
                keys::original_delivery(&self.tenant, event, &self.endpoint)
            }
        }
    }
}

pub(super) enum Decision {
    Wanted(Target),
    Unwanted,
    /// What a suspension keeps from an endpoint is never made up for.
    Suspended {
        standing_since: Timestamp,
    },
}

/// How far to go among a tenant's subscriptions before leaving the rest to a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    FirstPage,
    /// At least as far as the dispatcher's first page went. Subscriptions deleted since sort first, and so push some
    /// that it had off ours.
    AnyFirstPage,
}

pub struct TargetPage {
    pub targets: Vec<Target>,
    /// The key to go on after, unless this is the last page.
    pub after: Option<String>,
    live_subscriptions: usize,
}

fn is_addressed_to(event: &Event, endpoint: &EndpointId) -> bool {
    match &event.route {
        Route::Workspace(_, recipients) => recipients.include(endpoint),
        _ => true,
    }
}

/// Whether a change of this date may still have been uncommitted when the event was accepted.
fn may_have_raced(event: &Event, changed_at: Timestamp) -> bool {
    event.accepted_at() < changed_at + REPAIR_GRACE
}

/// Routes events that are already committed, reading each workspace and page of subscriptions once for all of them.
pub struct EventRouter<'a> {
    pub engine: &'a Engine,
    lookups: SubscriptionLookups<'a>,
}

impl<'a> EventRouter<'a> {
    /// No event that it routes is older than `oldest`.
    pub fn new(engine: &'a Engine, oldest: Timestamp) -> Self {
        // A deletion just before an event may have raced with it.
        Self { engine, lookups: SubscriptionLookups::new(&engine.store, oldest - REPAIR_GRACE) }
    }

    pub fn rows_held(&self) -> usize {
        self.lookups.rows_held()
    }

    pub async fn preload_workspaces(&self, events: impl Iterator<Item = &Event>) {
        self.lookups.workspaces.preload(events.filter_map(Event::tenant).map(|tenant| &tenant.workspace)).await;
    }

    /// The rows that an event needs in the log, given the targets of its first page.
    pub async fn log_keys(&self, event: &Event, targets: &[Target]) -> Result<Vec<Key>> {
        let mut unreached = Vec::new();
        for tenant in event.audience() {
            let is_reached = targets.iter().any(|target| target.tenant == tenant && target.is_delivery());
            if !is_reached && self.lookups.workspaces.get(&tenant.workspace).await?.is_some() {
                unreached.push(tenant);
            }
        }
        Ok(log_keys(event, &unreached))
    }

    pub async fn file_in_log(&self, event: &Event, targets: &[Target]) -> Result<()> {
        let keys = self.log_keys(event, targets).await?;
        if keys.is_empty() {
            Ok(())
        } else {
            rare(file_in_log(&self.engine.store, &self.lookups.workspaces, event, keys)).await
        }
    }

    /// About how many rows the first page of an event's fan-out makes, without running a filter.
    pub async fn width(&self, event: &Event) -> Result<usize> {
        let Some(tenant) = event.tenant() else { return Ok(FEED_WIDTH) };
        let page = self.lookups.page(tenant, "").await?;
        Ok(page.endpoints.iter().filter(|endpoint| event.is_chosen_by(&endpoint.routing)).count().max(1))
    }

    /// The targets that need no job, and where a job must go on.
    pub async fn first_targets(&self, event: &Event, reach: Reach) -> Result<(Vec<Target>, Option<FanOutCursor>)> {
        let mut targets = Vec::new();
        for (position, tenant) in event.audience().iter().enumerate() {
            let mut live_subscriptions = 0;
            let mut after = String::new();
            loop {
                let page = self.subscription_page(event, tenant, &after).await?;
                targets.extend(page.targets);
                live_subscriptions += page.live_subscriptions;
                let Some(next) = page.after else { break };
                after = next;
                if reach == Reach::FirstPage || live_subscriptions >= SUBSCRIPTIONS_PER_PAGE {
                    return Ok((targets, Some(FanOutCursor { tenant: position, after, ..FanOutCursor::default() })));
                }
            }
        }
        Ok((targets, None))
    }

    /// The targets among one page of a tenant's subscriptions.
    pub async fn subscription_page(&self, event: &Event, tenant: &Tenant, after: &str) -> Result<TargetPage> {
        let page = self.lookups.page(tenant, after).await?;
        let matcher = EventMatcher::new(self.engine, event);
        let mut targets = Vec::new();
        for endpoint in page.endpoints.iter().filter(|endpoint| is_addressed_to(event, &endpoint.id)) {
            self.add_targets(&matcher, endpoint, &mut targets).await?;
        }
        for endpoint in page.unreadable.iter().filter(|endpoint| is_addressed_to(event, endpoint)) {
            rare(put_off(&self.engine.store, &event.id, tenant, endpoint)).await?;
        }
        Ok(TargetPage { targets, after: page.after.clone(), live_subscriptions: page.live })
    }

    pub async fn single_subscription(&self, event: &Event, tenant: &Tenant, id: &EndpointId) -> Result<Vec<Target>> {
        let mut targets = Vec::new();
        if let Some(endpoint) = load_endpoint(&self.engine.store, tenant, id).await? {
            self.add_targets(&EventMatcher::new(self.engine, event), &endpoint, &mut targets).await?;
        }
        Ok(targets)
    }

    async fn add_targets(
        &self,
        matcher: &EventMatcher<'_>,
        endpoint: &Endpoint,
        targets: &mut Vec<Target>,
    ) -> Result<()> {
        let event = matcher.event;
        let was_edited = endpoint.routing_since > endpoint.id.created_at();
        let mut may_have_been_queued = was_edited && may_have_raced(event, endpoint.routing_since);
        match self.decide(matcher, endpoint).await? {
            Decision::Wanted(target) => {
                may_have_been_queued &= target.action == Action::Skip;
                targets.push(target);
            }
            Decision::Unwanted => may_have_been_queued |= matcher.may_depend_on_other_filters(endpoint),
            Decision::Suspended { standing_since } => may_have_been_queued |= may_have_raced(event, standing_since),
        }
        if may_have_been_queued {
            targets.push(Target::new(endpoint, endpoint.routing.generation, Action::WakeIfQueued));
        }
        Ok(())
    }

    /// By what the endpoint and its plan were when the event was accepted.
    pub(super) async fn decide(&self, matcher: &EventMatcher<'_>, endpoint: &Endpoint) -> Result<Decision> {
        let store = &self.engine.store;
        let accepted_at = matcher.event.accepted_at();
        // The erasure's job cancels whatever an earlier run has made of it.
        if matcher.event.is_erased() {
            return Ok(Decision::Unwanted);
        }
        let Some(routing) = routing_at(store, endpoint, accepted_at).await? else { return Ok(Decision::Unwanted) };
        if !matcher.wants(endpoint, &routing).await? {
            return Ok(Decision::Unwanted);
        }
        let Some(workspace) = self.lookups.workspaces.get(&endpoint.tenant.workspace).await? else {
            return Ok(Decision::Unwanted);
        };
        let standing = standing_at(store, &workspace, accepted_at).await?;
        if standing.suspends(endpoint.id.kind(), endpoint.tenant.mode, accepted_at) {
            return Ok(Decision::Suspended { standing_since: workspace.standing_since });
        }
        let may_have_been_skipped = endpoint.may_have_resumed() && accepted_at < endpoint.routing_since + LEASE;
        let action = if routing.is_active() { Action::Deliver { may_have_been_skipped } } else { Action::Skip };
        Ok(Decision::Wanted(Target::new(endpoint, routing.generation, action)))
    }
}
