//! A recovery: it retries an endpoint's failed deliveries, and makes new ones for the events that it missed.
//!
//! It walks the endpoint's deliveries first, and then the notes of the events that were skipped. Each row records the
//! job that recovered it, so a page that is run again after a crash queues nothing twice and counts the same.

use std::collections::BTreeSet;

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, EventRef, RETRY_WINDOW, RetryConditions, Status};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{DeliveryId, EventId, ItemId, Tenant, WatchId};
use watchpost_domain::time::{SECOND, Timestamp};
use watchpost_store::ports::{Index, Key};
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::cursors::{Recovery, Undelivered};
use watchpost_store::records::delivery::{add_delivery, commit_delivery};
use watchpost_store::records::endpoint::load_endpoint;
use watchpost_store::records::event::Event;
use watchpost_store::records::job::Counts;
use watchpost_store::records::markers::Missed;
use watchpost_store::records::watch::{MatchedItem, load_watch, load_watch_items};
use watchpost_store::records::workspace::{Workspace, load_workspace};
use watchpost_store::tasks::all;
use watchpost_store::{Mark, PAGE, Range, Result, Seen, Store, Tx, keys};

use crate::Engine;
use crate::fan_out::EventMatcher;
use crate::progress::{Progress, RowOutcome, count, skip_if_unreadable};

pub async fn run_page(engine: &Engine, recovery: &mut Recovery, counts: &mut Counts) -> Result<Progress> {
    let Some(context) = RecoveryContext::load(engine, recovery).await? else { return Ok(Progress::Done) };
    let after = if recovery.deliveries_done {
        context.recover_page_of_missed(counts).await?
    } else {
        context.recover_page_of_deliveries(counts).await?
    };
    if let Some(after) = after {
        recovery.after = after;
        return Ok(Progress::More);
    }
    let missed_are_next = !recovery.deliveries_done && recovery.include.contains(&Undelivered::Missed);
    recovery.deliveries_done = true;
    recovery.after.clear();
    Ok(Progress::more_if(missed_are_next))
}

/// What one page of a recovery reads once.
struct RecoveryContext<'a> {
    engine: &'a Engine,
    store: &'a Store,
    recovery: &'a Recovery,
    endpoint: Endpoint,
    workspace: Workspace,
    /// For a watch, the items that it still has.
    watch_items: Option<BTreeSet<ItemId>>,
    cancellations: CancellationLookups<'a>,
}

impl<'a> RecoveryContext<'a> {
    /// `None` if the endpoint or its workspace has been deleted.
    async fn load(engine: &'a Engine, recovery: &'a Recovery) -> Result<Option<Self>> {
        let store = &*engine.store;
        let Recovery { tenant, endpoint: id, .. } = recovery;
        let endpoint = load_endpoint(store, tenant, id).await?.filter(|endpoint| endpoint.routing.attached);
        let workspace = load_workspace(store, &tenant.workspace).await?;
        let (Some(endpoint), Some(workspace)) = (endpoint, workspace) else { return Ok(None) };
        let watch_items = match id.watch() {
            Some(watch) => Some(current_item_ids(store, tenant, &watch).await?),
            None => None,
        };
        Ok(Some(Self {
            engine,
            store,
            recovery,
            endpoint: endpoint.row,
            workspace: workspace.row,
            watch_items,
            cancellations: CancellationLookups::new(store),
        }))
    }

    fn takes(&self, kind: Undelivered, time: Timestamp) -> bool {
        let Recovery { include, since, until, .. } = self.recovery;
        include.contains(&kind) && (*since..=*until).contains(&time)
    }

    /// Returns the key to go on after.
    async fn recover_page_of_deliveries(&self, counts: &mut Counts) -> Result<Option<String>> {
        let Recovery { job, tenant, endpoint, since, after, .. } = self.recovery;
        // Deliveries made after the job began, its own among them, are none of its business.
        let range = Range::all().from(&DeliveryId::first_at(*since)).to(&DeliveryId::first_at(job.created_at()));
        let partitions = keys::deliveries_to(tenant, endpoint).partitions();
        let (entries, after) =
            self.store.scan_index(Index::Listed, partitions, range.after(after), PAGE).page(PAGE).await?;
        let recoveries = entries.iter().map(|entry| async {
            skip_if_unreadable(self.store.retrying(|| self.recover_delivery(&entry.item)).await)
        });
        count(counts, all(recoveries).await?);
        Ok(after)
    }

    /// Returns the key to go on after.
    async fn recover_page_of_missed(&self, counts: &mut Counts) -> Result<Option<String>> {
        let Recovery { endpoint, since, until, after, .. } = self.recovery;
        let range = Range::all().from(&EventId::first_at(*since)).to(&EventId::first_at(*until + SECOND));
        let partitions = keys::missed(endpoint).partitions();
        let (notes, after) = self.store.scan(partitions, range.after(after), PAGE).page(PAGE).await?;
        let recoveries = notes
            .iter()
            .map(|note| async { skip_if_unreadable(self.store.retrying(|| self.recover_missed(&note.key)).await) });
        count(counts, all(recoveries).await?);
        Ok(after)
    }

    async fn recover_delivery(&self, key: &Key) -> Result<RowOutcome> {
        let store = self.store;
        let Some(before) = store.load::<Delivery>(key).await? else { return Ok(RowOutcome::NothingToDo) };
        if before.recovered_by.as_ref() == Some(&self.recovery.job) {
            return Ok(RowOutcome::Queued);
        }
        let cancellation = self.cancellations.cancellation(&before, Some(&self.endpoint)).await?;
        let mut after = before.row.clone();
        after.cancel_for(cancellation, store.now());
        if !self.needs_recovery(&after) {
            return Ok(RowOutcome::NothingToDo);
        }

        let mut tx = store.tx();
        let is_queued = if cancellation == Some(ErrorCode::EndpointChanged) {
            // It cannot go to the endpoint as that is now, so a new delivery takes its place. A test needs none.
            if after.event.is_test {
                return Ok(RowOutcome::NothingToDo);
            }
            after.replaced = true;
            self.add_replacement(&mut tx, &after.event, after.generation).await?
        } else {
            self.start_new_round(&mut after, cancellation).await?
        };
        if !is_queued {
            return Ok(RowOutcome::Skipped);
        }
        after.recovered_by = Some(self.recovery.job.clone());
        commit_delivery(store, tx, Some(&before), after).await?;
        Ok(RowOutcome::Queued)
    }

    fn needs_recovery(&self, delivery: &Delivery) -> bool {
        let has_failed =
            delivery.status() == Status::Failed && self.takes(Undelivered::Failed, delivery.id.created_at());
        let was_cancelled_by_a_change = delivery.last_error == Some(ErrorCode::EndpointChanged)
            && self.takes(Undelivered::Missed, delivery.event.id.created_at());
        !delivery.replaced && (has_failed || was_cancelled_by_a_change)
    }

    /// Returns whether the rules of a retry allowed it.
    async fn start_new_round(&self, delivery: &mut Delivery, cancellation: Option<ErrorCode>) -> Result<bool> {
        let settings = self.store.settings().await?;
        let now = self.store.now();
        let conditions =
            RetryConditions { endpoint_is_active: self.workspace.is_active(&self.endpoint, now), cancellation };
        Ok(delivery.retry(conditions, settings.policy(delivery.id.kind()), now).is_ok())
    }

    async fn recover_missed(&self, key: &Key) -> Result<RowOutcome> {
        let store = self.store;
        let Some(missed) = store.load::<Missed>(key).await? else { return Ok(RowOutcome::NothingToDo) };
        match &missed.recovered_by {
            Some(job) if *job == self.recovery.job => return Ok(RowOutcome::Queued),
            Some(_) => return Ok(RowOutcome::NothingToDo),
            None => {}
        }
        let event = &missed.event.id;
        // An event that raced with the pause may have been both queued and, by a replay, skipped.
        let original = keys::original_delivery(&self.endpoint.tenant, event, &self.endpoint.id);
        if !self.takes(Undelivered::Missed, event.created_at()) || store.item(&original).await?.is_some() {
            return Ok(RowOutcome::NothingToDo);
        }
        let mut tx = store.tx();
        if !self.add_replacement(&mut tx, &missed.event, missed.generation).await? {
            return Ok(RowOutcome::Skipped);
        }
        tx.put(&Missed { recovered_by: Some(self.recovery.job.clone()), ..missed.row }, missed.seen);
        store.commit(tx).await?;
        Ok(RowOutcome::Queued)
    }

    /// Adds a new delivery of an event that the endpoint missed at `generation`. Returns whether it still wants it.
    async fn add_replacement(&self, tx: &mut Tx, event: &EventRef, generation: u32) -> Result<bool> {
        let Self { store, endpoint, .. } = self;
        let settings = store.settings().await?;
        let now = store.now();
        let delivery = Delivery::new(
            endpoint.tenant.clone(),
            endpoint.id.clone(),
            endpoint.routing.generation,
            event.clone(),
            now.max(self.recovery.job.created_at()),
            settings.policy(endpoint.id.kind()),
        )
        .with_own_timer();
        if !self.is_still_wanted(&delivery, generation, now).await? {
            return Ok(false);
        }
        add_delivery(store, tx, None, &delivery).await?;
        let link = Key::new(keys::recovered(&endpoint.tenant, &event.id), delivery.id.as_str());
        tx.put_at(link, &Mark, Seen::ANYTHING, Some(now + settings.payload_lifetime()));
        Ok(true)
    }

    async fn is_still_wanted(&self, delivery: &Delivery, missed_at_generation: u32, now: Timestamp) -> Result<bool> {
        let endpoint = &self.endpoint;
        let Some(event) = self.store.load::<Event>(&keys::event(&delivery.event.id)).await? else { return Ok(false) };
        Ok(missed_at_generation > endpoint.deleted_generation
            && now.since(event.accepted_at()) <= RETRY_WINDOW
            && self.cancellations.cancellation(delivery, Some(endpoint)).await?.is_none()
            && EventMatcher::new(self.engine, &event).wants(endpoint, &endpoint.routing).await?
            && self.has_an_item_that_matched(&delivery.event).await?)
    }

    /// Always so for a subscription.
    async fn has_an_item_that_matched(&self, event: &EventRef) -> Result<bool> {
        let (Some(items), Some(matched)) = (&self.watch_items, &event.matched) else { return Ok(true) };
        let matched: Vec<MatchedItem> = serde_json::from_slice(&self.store.fetch(matched).await?).unwrap_or_default();
        Ok(matched.iter().any(|item| items.contains(&item.id)))
    }
}

async fn current_item_ids(store: &Store, tenant: &Tenant, id: &WatchId) -> Result<BTreeSet<ItemId>> {
    let Some(watch) = load_watch(store, tenant, id).await? else { return Ok(BTreeSet::new()) };
    Ok(load_watch_items(store, &watch.items).await?.into_iter().map(|item| item.id).collect())
}
