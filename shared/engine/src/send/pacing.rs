//! Sending under a rate limit. Only endpoints that have one come here, so the others pay nothing.

use futures::FutureExt;
use tracing::Instrument;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::rate::{TURN_SLACK, Turn, Turnstile};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::delivery::save_delivery;
use watchpost_store::records::endpoint::load_endpoint;
use watchpost_store::records::event::Event;
use watchpost_store::tasks::concurrently;
use watchpost_store::{Result, Store, Stored, keys};

use super::attempt::{claim, fail_without_payload, send_request};
use super::batch::{Batch, Due, fail_all};
use super::record::record_attempt;
use super::request::{Request, build_request};
use super::triage::{Triage, triage};
use crate::destination::Destination;
use crate::queues::{Handled, Next};

pub async fn send_paced(batch: &Batch<'_>, due: Vec<Due>, to: &Destination) -> Vec<Handled> {
    let store = batch.store();
    let count = due.len();
    let triages = due.into_iter().map(|due| {
        let span = due.span();
        let position = due.position;
        triage(batch, due.delivery, to).instrument(span).map(move |triaged| (position, triaged))
    });
    let mut handled = Vec::new();
    let mut ready = Vec::new();
    for (position, triaged) in concurrently(count, triages).await {
        match triaged {
            Ok(Triage::Ready(delivery)) => ready.push(Due { position, delivery: *delivery, is_only_wake_up: false }),
            Ok(Triage::NoAttempt(next)) => handled.push(Handled { position, result: Ok(next) }),
            Err(error) => handled.push(Handled { position, result: Err(error) }),
        }
    }

    match store.retrying(|| take_turns(store, to, &ready)).await {
        Ok(turns) => {
            let sends = turns.into_iter().map(|(due, turn)| {
                let position = due.position;
                let sending = use_turn(batch, &due.delivery, to, turn).instrument(due.span());
                sending.map(move |result| Handled { position, result })
            });
            handled.extend(concurrently(count, sends).await);
        }
        Err(error) => handled.extend(fail_all(ready.iter().map(|due| due.position), &error)),
    }
    handled
}

/// One write takes a turn for each.
async fn take_turns<'a>(store: &Store, to: &Destination, ready: &'a [Due]) -> Result<Vec<(&'a Due, Option<Turn>)>> {
    let key = keys::turnstile(&to.endpoint.id);
    let (turnstile, seen) = store.load_for_write::<Turnstile>(&key).await?;
    let mut turnstile = turnstile.unwrap_or_default();
    let now = store.now();
    let mut turns = Vec::new();
    for due in ready {
        let goes_first = due.delivery.jumps_cooldown() || to.endpoint.is_probed_by(&due.delivery, now);
        turns.push((due, turnstile.take(&to.endpoint, goes_first, now)));
    }
    if turns.iter().any(|(_, turn)| turn.is_some()) {
        let mut tx = store.tx();
        tx.put_at(key, &turnstile, seen, Some(turnstile.idle_at()));
        store.commit(tx).await?;
    }
    Ok(turns)
}

async fn use_turn(
    batch: &Batch<'_>,
    delivery: &Stored<Delivery>,
    to: &Destination,
    turn: Option<Turn>,
) -> Result<Next> {
    match turn {
        Some(Turn::At(turn)) => attempt_at(batch, delivery, to, turn).await,
        Some(Turn::ComeBack(later)) => {
            let mut waiting = delivery.row.clone();
            waiting.stand_in_line(&to.endpoint, later);
            save_delivery(batch.store(), delivery, waiting).await?;
            Ok(Next::Done)
        }
        None => Ok(Next::Again(batch.store().now())),
    }
}

/// The stages of an ordinary attempt, with the wait for its turn between the claim and the sending. Claiming ahead
/// keeps a slow write from making it late.
async fn attempt_at(batch: &Batch<'_>, delivery: &Stored<Delivery>, to: &Destination, turn: Timestamp) -> Result<Next> {
    let store = batch.store();
    let Some(event) = batch.event(&delivery.event.id).await? else {
        return fail_without_payload(store, delivery).await;
    };
    // Only a trial, so that nothing is claimed that cannot be built. The request that is sent is built at the turn.
    build_request(store, delivery, &event, to).await?;
    if batch.is_too_late_to_start() {
        return Ok(Next::Again(store.now()));
    }
    let claim = claim(store, delivery, to).await?;
    let ready = await_turn(store, &claim.delivery, &event, to.suspended, turn).await;
    let ready = ready.inspect_err(|error| tracing::warn!(%error, "a delivery gives its turn back"));
    let Ok(Some((to, request))) = ready else {
        let mut unsent = delivery.row.clone();
        unsent.wake_at(store.now());
        save_delivery(store, &claim.delivery, unsent).await?;
        return Ok(Next::Done);
    };
    let sent = send_request(batch.engine, request).await;
    record_attempt(batch.engine, &claim, &sent, &to.endpoint).await?;
    Ok(Next::Done)
}

/// The attempt starts at the turn, and must see any change made meanwhile. `None` if the delivery may no longer be
/// sent, or has missed its turn.
async fn await_turn(
    store: &Store,
    delivery: &Delivery,
    event: &Event,
    suspended: bool,
    turn: Timestamp,
) -> Result<Option<(Destination, Request)>> {
    store.clock().sleep(turn.since(store.now())).await;
    let Some(endpoint) = load_endpoint(store, &delivery.tenant, &delivery.endpoint).await? else { return Ok(None) };
    let cancellation = CancellationLookups::new(store).cancellation(delivery, Some(&endpoint)).await?;
    let to = Destination { endpoint, suspended, secrets: Default::default() };
    if cancellation.is_some() || !to.admits(delivery, store.now()) {
        return Ok(None);
    }
    let request = build_request(store, delivery, event, &to).await?;
    if turn + TURN_SLACK < store.now() {
        tracing::info!(delivery = %delivery.id, "a delivery missed its turn under the rate limit");
        return Ok(None);
    }
    Ok(Some((to, request)))
}
