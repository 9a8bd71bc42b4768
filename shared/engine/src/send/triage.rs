//! Whatever a due delivery needs short of an attempt.

use std::sync::Arc;

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, State, Status};
use watchpost_domain::profile::Profile;
use watchpost_store::records::event::Event;
use watchpost_store::records::event_deliveries::later_deliveries;
use watchpost_store::records::missed_since::note_undelivered;
use watchpost_store::tasks::rare;
use watchpost_store::{Result, Store, Stored};

use super::attempt::fail_without_payload;
use super::batch::Batch;
use crate::backlog::park;
use crate::destination::Destination;
use crate::outcome::catch_up;
use crate::queues::Next;

pub enum Triage {
    Ready(Box<Stored<Delivery>>, Arc<Event>),
    NoAttempt(Next),
}

pub async fn triage(batch: &Batch<'_>, mut delivery: Stored<Delivery>, to: &Destination) -> Result<Triage> {
    let store = batch.store();
    let cancellation = batch.cancellations.cancellation(&delivery, Some(&to.endpoint)).await?;
    // It is due, so if it is still marked as being sent, its lease has run out.
    let worker_has_died = delivery.state != State::Waiting;
    if cancellation.is_some() || worker_has_died {
        rare(cancel_or_reschedule(store, delivery, cancellation, to)).await?;
        return Ok(Triage::NoAttempt(Next::Done));
    }

    let now = store.now();
    if delivery.is_past_its_deadline(now) {
        let check_deadline = |delivery: &mut Delivery| delivery.check_deadline(&to.endpoint, to.suspended, now);
        delivery = rare(catch_up(store, delivery, None, check_deadline)).await?;
        // A round that is lengthened instead keeps its alarm, so this wake-up goes on with it.
        if delivery.ended_at().is_some() {
            return Ok(Triage::NoAttempt(Next::Done));
        }
    }

    let may_have_been_resent = delivery.extras.profile == Profile::Svix && delivery.attempts > 0;
    if may_have_been_resent && rare(was_resent(store, &delivery)).await? {
        rare(catch_up(store, delivery, Some(ErrorCode::AlreadyAcknowledged), |_| ())).await?;
        return Ok(Triage::NoAttempt(Next::Done));
    }
    if batch.is_too_late_to_start() {
        return Ok(Triage::NoAttempt(Next::Again(now)));
    }
    if !to.admits(&delivery, now) {
        rare(park(store, delivery, to)).await?;
        return Ok(Triage::NoAttempt(Next::Done));
    }
    match batch.event(&delivery.event.id).await? {
        None => rare(fail_without_payload(store, &delivery)).await.map(Triage::NoAttempt),
        Some(event) if event.is_erased() => {
            rare(catch_up(store, delivery, Some(ErrorCode::PayloadErased), |_| ())).await?;
            Ok(Triage::NoAttempt(Next::Done))
        }
        Some(event) if event.data.has_expired(now) => {
            rare(fail_without_payload(store, &delivery)).await.map(Triage::NoAttempt)
        }
        Some(event) => Ok(Triage::Ready(Box::new(delivery), event)),
    }
}

/// Whether a resend has brought its message while it waited for a retry.
async fn was_resent(store: &Store, delivery: &Delivery) -> Result<bool> {
    let later = later_deliveries(store, &delivery.tenant, &delivery.event.id, &delivery.endpoint).await?;
    Ok(later.iter().any(|other| delivery.id < other.id && other.status() == Status::Delivered))
}

/// A dead worker's attempt is recorded as interrupted, and the delivery gets a new alarm unless it is cancelled.
async fn cancel_or_reschedule(
    store: &Store,
    delivery: Stored<Delivery>,
    cancellation: Option<ErrorCode>,
    to: &Destination,
) -> Result<()> {
    note_undelivered(store, &to.endpoint, &delivery).await?;
    catch_up(store, delivery, cancellation, |_| ()).await.map(drop)
}
