//! What a recovery and a replay share: making a new delivery of an old event, if the endpoint wants it now.

use std::collections::BTreeSet;

use watchpost_domain::delivery::{Delivery, EventRef, Resend};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EndpointId, EndpointKind, ItemId, JobId, Tenant, WatchId};
use watchpost_domain::skip::SkipReason;
use watchpost_domain::time::INSTANT;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::endpoint::load_endpoint;
use watchpost_store::records::event::Event;
use watchpost_store::records::event_deliveries::add_later_delivery;
use watchpost_store::records::replay::Task;
use watchpost_store::records::watch::{MatchedItem, load_watch, load_watch_items};
use watchpost_store::records::workspace::{Workspace, load_workspace};
use watchpost_store::{Result, Store, Tx};

use crate::Engine;
use crate::fan_out::EventMatcher;
use crate::progress::RowOutcome;

/// An endpoint as one page of a job sees it.
pub struct Recipient<'a> {
    engine: &'a Engine,
    job: &'a JobId,
    pub endpoint: Endpoint,
    pub workspace: Workspace,
    pub cancellations: CancellationLookups<'a>,
    /// Set if the job is a background task of Svix's API.
    pub task: Option<&'a Task>,
    /// For a watch, the items that it still has.
    watch_items: Option<BTreeSet<ItemId>>,
}

impl<'a> Recipient<'a> {
    /// `None` if the endpoint or its workspace has been deleted.
    pub async fn load(engine: &'a Engine, job: &'a JobId, tenant: &Tenant, id: &EndpointId) -> Result<Option<Self>> {
        let store = &*engine.store;
        let endpoint = load_endpoint(store, tenant, id).await?.filter(|endpoint| endpoint.routing.attached);
        let workspace = load_workspace(store, &tenant.workspace).await?;
        let (Some(endpoint), Some(workspace)) = (endpoint, workspace) else { return Ok(None) };
        let watch_items = match id.watch() {
            Some(watch) => Some(current_item_ids(store, tenant, &watch).await?),
            None => None,
        };
        let cancellations = CancellationLookups::new(store);
        Ok(Some(Self {
            engine,
            job,
            endpoint: endpoint.row,
            workspace: workspace.row,
            cancellations,
            task: None,
            watch_items,
        }))
    }

    /// Svix's recovery takes whatever has failed here, even an example or a resend that the endpoint did not choose.
    pub fn takes_any_event(&self) -> bool {
        matches!(self.task, Some(Task::Recover(_)))
    }

    /// Adds a new delivery to `tx`, unless the outcome says why not. `carried` is what it keeps of the event.
    pub async fn add_delivery(&self, tx: &mut Tx, event: &Event, carried: EventRef) -> Result<RowOutcome> {
        let store = &self.engine.store;
        // Whatever this worker's clock says, its id must not be that of the event's own delivery.
        let created_at = store.now().max(self.job.created_at()).max(event.accepted_at() + INSTANT);
        let settings = store.settings().await?;
        let mut delivery = settings.new_delivery(self.endpoint.addressee(), carried, created_at).with_own_timer();
        if self.task.is_some() {
            delivery = delivery.resent(Resend::InBulk);
        }
        if let Some(reason) = self.objection(event, &delivery).await? {
            return Ok(RowOutcome::Skipped(reason));
        }
        add_later_delivery(store, tx, event, &delivery).await?;
        Ok(RowOutcome::Queued)
    }

    async fn objection(&self, event: &Event, delivery: &Delivery) -> Result<Option<SkipReason>> {
        let endpoint = &self.endpoint;
        let has_a_choice = endpoint.id.kind() == EndpointKind::Subscription && !self.takes_any_event();
        Ok(if has_a_choice && !event.is_chosen_by(&endpoint.routing) {
            Some(SkipReason::NotSubscribed)
        } else if !event.has_payload(self.engine.store.now()) {
            Some(SkipReason::PayloadErased)
        } else if !self.has_an_item_that_matched(&delivery.event).await? {
            Some(SkipReason::NotMatched)
        } else if !self.takes_any_event()
            && !EventMatcher::new(self.engine, event).wants(endpoint, &endpoint.routing).await?
        {
            Some(SkipReason::FilteredOut)
        } else {
            self.cancellations.cancellation(delivery, Some(endpoint)).await?.map(SkipReason::of_cancellation)
        })
    }

    /// Always so for a subscription.
    async fn has_an_item_that_matched(&self, event: &EventRef) -> Result<bool> {
        let (Some(items), Some(matched)) = (&self.watch_items, &event.matched) else { return Ok(true) };
        let matched = self.engine.store.fetch(matched).await?;
        let matched: Vec<MatchedItem> = serde_json::from_slice(&matched).unwrap_or_default();
        Ok(matched.iter().any(|item| items.contains(&item.id)))
    }
}

async fn current_item_ids(store: &Store, tenant: &Tenant, id: &WatchId) -> Result<BTreeSet<ItemId>> {
    let Some(watch) = load_watch(store, tenant, id).await? else { return Ok(BTreeSet::new()) };
    Ok(load_watch_items(store, &watch.items).await?.into_iter().map(|item| item.id).collect())
}
