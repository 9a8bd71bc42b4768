//! A recovery: it retries an endpoint's failed deliveries, and makes new ones for the events that it missed.
//!
//! It walks the endpoint's deliveries first, and then the notes of the events that were skipped. Each row records the
//! job that recovered it, so a page that is run again after a crash queues nothing twice and counts the same.

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, EventRef, RETRY_WINDOW, RetryConditions, Status};
use watchpost_domain::ids::{DeliveryId, EventId};
use watchpost_domain::skip::SkipReason;
use watchpost_domain::time::{SECOND, Timestamp};
use watchpost_store::ports::{Index, Key};
use watchpost_store::records::cursors::{Recovery, Undelivered};
use watchpost_store::records::delivery::commit_delivery;
use watchpost_store::records::event::Event;
use watchpost_store::records::event_deliveries::later_deliveries;
use watchpost_store::records::job::Counts;
use watchpost_store::records::markers::Missed;
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, Result, Store, Tx, keys};

use super::sending_again::Recipient;
use crate::Engine;
use crate::progress::{Progress, RowOutcome, count, skip_if_unreadable};

pub async fn run_page(engine: &Engine, recovery: &mut Recovery, counts: &mut Counts) -> Result<Progress> {
    let Recovery { job, tenant, endpoint, .. } = &*recovery;
    let Some(to) = Recipient::load(engine, job, tenant, endpoint).await? else { return Ok(Progress::Done) };
    let context = RecoveryContext { store: &engine.store, recovery, to };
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

struct RecoveryContext<'a> {
    store: &'a Store,
    recovery: &'a Recovery,
    to: Recipient<'a>,
}

impl RecoveryContext<'_> {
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
        let cancellation = self.to.cancellations.cancellation(&before, Some(&self.to.endpoint)).await?;
        let mut after = before.row.clone();
        after.cancel_for(cancellation, store.now());
        if !self.needs_recovery(&after) || self.has_successor(&after.event.id, after.id.created_at()).await? {
            return Ok(RowOutcome::NothingToDo);
        }

        let mut tx = store.tx();
        let outcome = if cancellation == Some(ErrorCode::EndpointChanged) {
            // It cannot go to the endpoint as that is now, so a new delivery takes its place. A test needs none.
            if after.event.is_test {
                return Ok(RowOutcome::NothingToDo);
            }
            after.replaced = true;
            self.add_replacement(&mut tx, &after.event, after.generation).await?
        } else {
            self.start_new_round(&mut after).await?
        };
        if let RowOutcome::Queued = outcome {
            after.recovered_by = Some(self.recovery.job.clone());
            commit_delivery(store, tx, Some(&before), after).await?;
        }
        Ok(outcome)
    }

    fn needs_recovery(&self, delivery: &Delivery) -> bool {
        let has_failed =
            delivery.status() == Status::Failed && self.takes(Undelivered::Failed, delivery.id.created_at());
        let was_cancelled_by_a_change = delivery.last_error == Some(ErrorCode::EndpointChanged)
            && self.takes(Undelivered::Missed, delivery.event.id.created_at());
        !delivery.replaced && (has_failed || was_cancelled_by_a_change)
    }

    /// Whether a replay has since made a delivery of the event that has arrived, is on its way, or is recovered itself.
    async fn has_successor(&self, event: &EventId, since: Timestamp) -> Result<bool> {
        let Recovery { tenant, endpoint, .. } = self.recovery;
        for mut later in later_deliveries(self.store, tenant, event, endpoint).await? {
            later.cancel_for(
                self.to.cancellations.cancellation(&later, Some(&self.to.endpoint)).await?,
                self.store.now(),
            );
            let has_been_given_up = matches!(later.status(), Status::Failed | Status::Cancelled);
            if since < later.id.created_at() && (!has_been_given_up || self.needs_recovery(&later)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Under the rules of a manual retry.
    async fn start_new_round(&self, delivery: &mut Delivery) -> Result<RowOutcome> {
        let Recipient { endpoint, workspace, cancellations, .. } = &self.to;
        let cancellation = cancellations.obstacle_to_retry(delivery, Some(endpoint)).await?;
        let settings = self.store.settings().await?;
        let now = self.store.now();
        let conditions = RetryConditions { endpoint_is_active: workspace.is_active(endpoint, now), cancellation };
        let retried = delivery.retry(conditions, settings.policy_of(delivery), now);
        Ok(retried.map_or_else(|refusal| RowOutcome::Skipped(refusal.into()), |()| RowOutcome::Queued))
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
        // An event that raced with the pause may have been both queued and, by a second run of its fan-out, skipped.
        let original = keys::original_delivery(&self.recovery.tenant, event, &self.recovery.endpoint);
        if !self.takes(Undelivered::Missed, event.created_at())
            || store.item(&original).await?.is_some()
            || self.has_successor(event, event.created_at()).await?
        {
            return Ok(RowOutcome::NothingToDo);
        }
        let mut tx = store.tx();
        let outcome = self.add_replacement(&mut tx, &missed.event, missed.generation).await?;
        if let RowOutcome::Queued = outcome {
            tx.put(&Missed { recovered_by: Some(self.recovery.job.clone()), ..missed.row }, missed.seen);
            store.commit(tx).await?;
        }
        Ok(outcome)
    }

    /// Adds a new delivery of an event that the endpoint missed at `generation`, if it still wants it.
    async fn add_replacement(&self, tx: &mut Tx, missed: &EventRef, generation: u32) -> Result<RowOutcome> {
        let reason = match self.store.load::<Event>(&keys::event(&missed.id)).await? {
            None => SkipReason::NotFound,
            Some(_) if generation <= self.to.endpoint.deleted_generation => SkipReason::EndpointChanged,
            Some(event) if self.store.now().since(event.accepted_at()) > RETRY_WINDOW => SkipReason::TooOld,
            Some(event) => return self.to.add_delivery(tx, &event, missed.clone()).await,
        };
        Ok(RowOutcome::Skipped(reason))
    }
}
