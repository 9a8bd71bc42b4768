//! Sending under a rate limit. Only endpoints that have one come here, so the others pay nothing.
//!
//! A turn is lost unless its request starts within `TURN_SLACK`. So all that takes a call to the table is done ahead
//! of it, and a worker takes no turn that is sooner than it can be ready.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tracing::Instrument;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::rate::{TURN_SLACK, Turn, turnstiles_for};
use watchpost_domain::time::Timestamp;
use watchpost_store::cache::Memo;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::delivery::save_delivery;
use watchpost_store::records::endpoint::{load_endpoint, update_endpoint};
use watchpost_store::records::event::Event;
use watchpost_store::tasks::concurrently;
use watchpost_store::{Error, Result, Row, Store, Stored};

use super::attempt::{claim, send_request};
use super::batch::{Batch, Due, fail_all};
use super::record::record_attempt;
use super::request::{Request, build_request};
use super::triage::{Triage, triage};
use super::turns::{Ready, take_turns};
use crate::destination::Destination;
use crate::queues::{Handled, Next};

/// The attempts whose turns fall within this share a read of the endpoint.
const SHARED_READ: Duration = Duration::from_millis(100);
/// Under a high limit, a delivery that is due this soon after its alarm waits in the queue alone. Writing each of so
/// many into the backlog would treble their write units. It is too soon for repair or the alarm on lateness.
const LONGEST_UNWRITTEN_WAIT: Duration = Duration::from_secs(45);

enum Prepared {
    Ready(Box<Ready>),
    NoAttempt(Next),
}

/// The turns that one write took.
struct Turns<'a> {
    batch: &'a Batch<'a>,
    to: &'a Destination,
    asked_at: Timestamp,
    lead: Duration,
    /// The endpoint as it was shortly before the turns of each moment.
    reads: Memo<Timestamp, Option<Arc<Destination>>>,
}

pub async fn send_paced(batch: &Batch<'_>, due: Vec<Due>, to: &Destination) -> Vec<Handled> {
    let count = due.len();
    let preparations = due.into_iter().map(|due| {
        let span = due.span();
        let position = due.position;
        prepare(batch, due, to).instrument(span).map(move |prepared| (position, prepared))
    });
    let mut handled = Vec::new();
    let mut ready = Vec::new();
    for (position, prepared) in concurrently(count, preparations).await {
        match prepared {
            Ok(Prepared::Ready(prepared)) => ready.push(*prepared),
            Ok(Prepared::NoAttempt(next)) => handled.push(Handled { position, result: Ok(next) }),
            Err(error) => handled.push(Handled { position, result: Err(error) }),
        }
    }
    if ready.is_empty() {
        return handled;
    }

    let lead = batch.engine.lead.take();
    match batch.store().retrying(|| take_turns(batch, to, &ready, lead)).await {
        Ok((asked_at, taken)) => {
            let turns = Turns { batch, to, asked_at, lead, reads: Memo::default() };
            // Putting the others in line takes the processor too, so it waits until the turns have been used.
            let (to_send, others): (Vec<_>, _) =
                taken.into_iter().partition(|(_, turn)| matches!(turn, Some(Turn::At(_))));
            let has_line = others.iter().any(|(_, turn)| turn.is_some());
            for part in [to_send, others] {
                let follows = part.into_iter().map(|(ready, turn)| {
                    let position = ready.due.position;
                    turns
                        .follow(ready, turn)
                        .instrument(ready.due.span())
                        .map(move |result| Handled { position, result })
                });
                handled.extend(concurrently(count, follows).await);
            }
            if has_line {
                sweep_if_limit_has_changed(batch.store(), &to.endpoint).await;
            }
        }
        Err(error) => handled.extend(fail_all(ready.iter().map(|ready| ready.due.position), &error)),
    }
    handled
}

/// A change of the limit sweeps the line, but may have done so before we put our deliveries in it. If this fails, the
/// change's second sweep finds them.
async fn sweep_if_limit_has_changed(store: &Store, as_read: &Endpoint) {
    let sweep = |endpoint: &mut Endpoint| {
        if endpoint.rate_limit != as_read.rate_limit {
            endpoint.timer.sweep_at(store.now());
        }
    };
    if let Err(error) = update_endpoint(store, &as_read.key(), sweep).await {
        tracing::warn!(endpoint = %as_read.id, %error, "cannot look at a rate limit again");
    }
}

async fn prepare(batch: &Batch<'_>, due: Due, to: &Destination) -> Result<Prepared> {
    Ok(match triage(batch, due.delivery, to).await? {
        Triage::Ready(delivery, event) => {
            Prepared::Ready(Box::new(Ready { due: Due { delivery: *delivery, ..due }, event }))
        }
        Triage::NoAttempt(next) => Prepared::NoAttempt(next),
    })
}

impl Turns<'_> {
    async fn follow(&self, ready: &Ready, turn: Option<Turn>) -> Result<Next> {
        let delivery = &ready.due.delivery;
        match turn {
            Some(Turn::At(turn)) => self.attempt_at(delivery, &ready.event, turn).await,
            Some(Turn::ComeBack(later)) if self.may_wait_unwritten(delivery, later) => Ok(Next::Again(later)),
            Some(Turn::ComeBack(later)) => {
                let mut waiting = delivery.row.clone();
                waiting.stand_in_line(&self.to.endpoint, later);
                save_delivery(self.batch.store(), delivery, waiting).await?;
                Ok(Next::Done)
            }
            None => Ok(Next::Again(self.batch.store().now())),
        }
    }

    fn may_wait_unwritten(&self, delivery: &Delivery, until: Timestamp) -> bool {
        let is_high = self.to.endpoint.rate_limit.is_some_and(|limit| turnstiles_for(limit) > 1);
        is_high && until < delivery.alarm.unwrap_or(delivery.id.created_at()) + LONGEST_UNWRITTEN_WAIT
    }

    /// The stages of an ordinary attempt, with the wait for its turn between the claim and the sending.
    async fn attempt_at(&self, delivery: &Stored<Delivery>, event: &Event, turn: Timestamp) -> Result<Next> {
        let engine = self.batch.engine;
        let store = self.batch.store();
        // Only a trial, so that nothing is claimed that cannot be built. The request that is sent is built later.
        build_request(store, delivery, event, self.to).await?;
        let claim = claim(store, delivery, self.to).await?;
        engine.lead.note_claim(store.now().since(self.asked_at));

        let ready = self.await_turn(&claim.delivery, event, turn).await;
        let ready = ready.inspect_err(|error| tracing::warn!(%error, "a delivery gives its turn back"));
        let Ok(Some((to, request))) = ready else {
            let mut unsent = delivery.row.clone();
            unsent.wake_at(store.now());
            save_delivery(store, &claim.delivery, unsent).await?;
            return Ok(Next::Done);
        };
        let sent = send_request(engine, request, self.to).await;
        record_attempt(engine, &claim.bound_by(&to.endpoint), event, &sent, &to).await
    }

    /// The attempt starts shortly before the turn, and must see any change made until then. `None` if the delivery may
    /// no longer be sent, or has missed its turn.
    async fn await_turn(
        &self,
        delivery: &Delivery,
        event: &Event,
        turn: Timestamp,
    ) -> Result<Option<(Arc<Destination>, Request)>> {
        let store = self.batch.store();
        let moment = turn.floor(SHARED_READ);
        let read = || async {
            store.clock().sleep((moment - self.lead).since(store.now())).await;
            let endpoint = load_endpoint(store, &delivery.tenant, &delivery.endpoint).await?;
            Ok::<_, Error>(endpoint.map(|endpoint| Arc::new(self.to.with_endpoint(endpoint))))
        };
        let Some(to) = self.reads.get(&moment, read).await? else { return Ok(None) };
        let cancellation = CancellationLookups::new(store).cancellation(delivery, Some(&to.endpoint)).await?;
        let is_lowered = to.endpoint.rate_limit.is_some_and(|limit| Some(limit) < self.to.endpoint.rate_limit);
        if cancellation.is_some() || is_lowered || !to.admits(delivery, store.now()) {
            return Ok(None);
        }
        let request = build_request(store, delivery, event, &to).await?;
        store.clock().sleep(turn.since(store.now())).await;
        if turn + TURN_SLACK < store.now() {
            tracing::info!(delivery = %delivery.id, "a delivery missed its turn under the rate limit");
            return Ok(None);
        }
        Ok(Some((to, request)))
    }
}
