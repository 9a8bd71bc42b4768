//! The sender. It takes a batch of wake-ups for deliveries, and reads each endpoint once for all that are due to it.
//!
//! Each delivery then goes through `triage`, which ends or parks those that cannot be sent, and `attempt`.

mod attempt;
mod batch;
mod pacing;
mod payloads;
mod recent;
mod record;
mod replies;
mod request;
mod triage;
mod turns;

use std::collections::BTreeMap;
use std::pin::pin;

use futures::FutureExt;
use futures::future::{Either, select};
use tracing::Instrument;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, State};
use watchpost_domain::endpoint::{Endpoint, Gate};
use watchpost_domain::ids::EndpointId;
use watchpost_domain::limits::MAX_DATA_BYTES;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Item, Wake};
use watchpost_store::records::endpoint::{load_endpoint, update_endpoint};
use watchpost_store::records::workspace::load_workspace;
use watchpost_store::tasks::{concurrently, rare};
use watchpost_store::{Error, Result, Row, Seen, Store, Stored, keys};

use self::attempt::attempt;
use self::batch::{Batch, Due, fail_all};
use self::pacing::send_paced;
pub use self::payloads::Payloads;
use self::payloads::{BYTES_IN_FLIGHT_PER_WORKSPACE, Room};
pub use self::recent::RecentOutcomes;
use self::record::record_late;
use self::triage::{Triage, triage};
pub use self::turns::Lead;
use crate::Engine;
use crate::destination::Destination;
use crate::outcome::catch_up;
use crate::queues::{Handled, Next, Woken, unless_due};

/// The most deliveries that take room for their payloads together. With the largest data, they need all there is.
const LARGEST_GROUP: usize = BYTES_IN_FLIGHT_PER_WORKSPACE / MAX_DATA_BYTES;

pub async fn send_batch(engine: &Engine, wakes: &[Woken<'_>]) -> Vec<Handled> {
    let batch = Batch::new(engine);
    let keys: Vec<_> = wakes.iter().map(|woken| woken.wake.row.clone()).collect();
    let items = match engine.store.items(&keys).await {
        Ok(items) => items,
        Err(error) => return fail_all(wakes.iter().map(|woken| woken.position), &error),
    };

    let mut handled = Vec::new();
    let mut unrecorded = Vec::new();
    let mut due_by_endpoint = BTreeMap::<EndpointId, Vec<Due>>::new();
    for (index, (&Woken { position, wake }, item)) in wakes.iter().zip(&items).enumerate() {
        let is_same = |earlier: &Woken| earlier.wake.row == wake.row && earlier.wake.alarm == wake.alarm;
        let is_repeat = wakes[..index].iter().any(is_same);
        match engine.store.open::<Delivery>(item.as_ref()) {
            Ok(Some(delivery)) if let Some(attempt) = &wake.unrecorded => {
                unrecorded.push(record_late(engine, delivery, attempt).map(move |result| Handled { position, result }));
            }
            Ok(Some(delivery)) if !is_repeat => match unless_delivery_is_due(wake, &delivery, batch.began_at) {
                Some(next) => handled.push(Handled { position, result: Ok(next) }),
                None => {
                    let is_only_wake_up = wake.is_first() && delivery.is_fresh();
                    let due = due_by_endpoint.entry(delivery.endpoint.clone()).or_default();
                    due.push(Due { position, delivery, is_only_wake_up, is_in_slow_queue: wake.is_slow });
                }
            },
            Ok(_) => handled.push(Handled { position, result: Ok(Next::Done) }),
            Err(error) => handled.push(Handled { position, result: Err(error) }),
        }
    }
    let sends = send_to_endpoints(&batch, due_by_endpoint.into_values().collect());
    let (recorded, sent) = futures::join!(concurrently(wakes.len(), unrecorded), sends);
    handled.extend(recorded.into_iter().chain(sent));
    handled
}

/// Reads all the endpoints and their workspaces in a few calls, since each call takes the processor.
async fn send_to_endpoints(batch: &Batch<'_>, mut by_endpoint: Vec<Vec<Due>>) -> Vec<Handled> {
    // The fewest first, so that a lone delivery does not wait for the processor behind another's many.
    by_endpoint.sort_by_key(Vec::len);
    let firsts = || by_endpoint.iter().map(|due| &due[0].delivery);
    let keys: Vec<_> = firsts().map(|first| keys::endpoint(&first.tenant, &first.endpoint)).collect();
    let workspaces = batch.workspaces.preload(firsts().map(|first| &first.tenant.workspace));
    let endpoints = match futures::join!(batch.store().items(&keys), workspaces) {
        (Ok(endpoints), ()) => endpoints,
        (Err(error), ()) => return fail_all(by_endpoint.iter().flatten().map(|due| due.position), &error),
    };
    let sends = by_endpoint.into_iter().zip(endpoints).map(|(due, endpoint)| send_to_endpoint(batch, due, endpoint));
    concurrently(keys.len(), sends).await.into_iter().flatten().collect()
}

/// `None` means that it is due.
fn unless_delivery_is_due(wake: &Wake, delivery: &Delivery, now: Timestamp) -> Option<Next> {
    if matches!(delivery.state, State::Ended { .. } | State::Parked) {
        return Some(Next::Done);
    }
    // It keeps its place in a long queue, although repair has sent another after it.
    if wake.alarm.is_none() && wake.is_first() && delivery.has_only_a_late_alarm() {
        return None;
    }
    // A wake-up that meets a live lease comes back when the lease ends, in case its holder has died.
    let lease_until = delivery.lease_until().filter(|until| now < *until);
    unless_due(wake, delivery.alarm, now).or(lease_until.map(Next::Again))
}

async fn send_to_endpoint(batch: &Batch<'_>, mut due: Vec<Due>, endpoint: Option<Item>) -> Vec<Handled> {
    let store = batch.store();
    let workspace = batch.workspaces.get(&due[0].delivery.tenant.workspace).await;
    let to = match (workspace, store.open::<Endpoint>(endpoint.as_ref())) {
        (Err(error), _) | (_, Err(error)) => return fail_all(due.iter().map(|due| due.position), &error),
        (Ok(None), _) => return handle_each(due, |due| erase(store, due.delivery)).await,
        (_, Ok(None)) => return handle_each(due, |due| cancel(store, due.delivery)).await,
        (Ok(Some(workspace)), Ok(Some(endpoint))) => Destination::new(endpoint, &workspace, store.now()),
    };
    let mut handled = Vec::new();
    // The endpoint has turned slow since these were queued. Behind a shut gate they are only parked, which is quick.
    if to.endpoint.needs_slow_queue() && to.gate(store.now()) == Gate::Open {
        let misplaced = due.extract_if(.., |due| !due.is_in_slow_queue);
        handled.extend(misplaced.map(|due| Handled { position: due.position, result: Ok(Next::Again(store.now())) }));
    }
    let mut groups = Vec::new();
    // Paced ones stay together, since only a few of them get a turn.
    while due.len() > LARGEST_GROUP && to.endpoint.rate_limit.is_none() {
        let to = to.with_endpoint(to.endpoint.clone());
        groups.push(send_group(batch, due.split_off(due.len() - LARGEST_GROUP), to));
    }
    groups.push(send_group(batch, due, to));
    handled.extend(concurrently(groups.len(), groups).await.into_iter().flatten());
    handled
}

async fn send_group(batch: &Batch<'_>, due: Vec<Due>, mut to: Destination) -> Vec<Handled> {
    let store = batch.store();
    let handled = match make_room(batch, &due, &mut to).await {
        Ok(_room) if to.endpoint.rate_limit.is_some() => rare(send_paced(batch, due, &to)).await,
        Ok(_room) => handle_each(due, |due| send(batch, due, &to)).await,
        Err(error) => fail_all(due.iter().map(|due| due.position), &error),
    };
    if to.speed.slow_since(&to.endpoint, store.now()) != to.endpoint.slow_since {
        rare(save_speed(store, &to)).await;
    }
    handled
}

/// If this fails, the next batch will try.
async fn save_speed(store: &Store, to: &Destination) {
    let note = |endpoint: &mut Endpoint| endpoint.slow_since = to.speed.slow_since(endpoint, store.now());
    if let Err(error) = update_endpoint(store, &to.endpoint.key(), note).await {
        tracing::warn!(endpoint = %to.endpoint.id, %error, "cannot note how fast an endpoint answers");
    }
}

/// Takes the memory that large events need. After waiting for it, `to` is read again, since an attempt is bound by every
/// change before it. [`Error::Race`] sends the wake-ups back to the queue.
async fn make_room(batch: &Batch<'_>, due: &[Due], to: &mut Destination) -> Result<Option<Room>> {
    let store = batch.store();
    let payloads = &batch.engine.payloads;
    if to.gate(store.now()) != Gate::Open {
        return Ok(None);
    }
    let sizes = due.iter().map(|due| payloads.bytes_of(store, &due.delivery.event.id));
    let bytes = concurrently(due.len(), sizes).await.into_iter().fold(0, u32::saturating_add);
    if bytes == 0 {
        return Ok(None);
    }
    let Delivery { tenant, endpoint, .. } = &due[0].delivery.row;
    let mut room = pin!(payloads.room_for(&tenant.workspace, bytes));
    if let Some(room) = room.as_mut().now_or_never() {
        return Ok(Some(room));
    }
    let Either::Left((room, _)) = select(room, rare(batch.until_too_late_to_start())).await else {
        return Err(Error::Race);
    };
    let workspace = rare(load_workspace(store, &tenant.workspace)).await?.ok_or(Error::Race)?;
    let endpoint = rare(load_endpoint(store, tenant, endpoint)).await?.ok_or(Error::Race)?;
    *to = Destination::new(endpoint, &workspace, store.now());
    Ok(Some(room))
}

/// Side by side, each under its own span.
fn handle_each<F>(due: Vec<Due>, handle: impl Fn(Due) -> F) -> impl Future<Output = Vec<Handled>>
where
    F: Future<Output = Result<Next>>,
{
    let count = due.len();
    let handlers = due.into_iter().map(move |due| {
        let span = due.span();
        let position = due.position;
        handle(due).instrument(span).map(move |result| Handled { position, result })
    });
    concurrently(count, handlers)
}

async fn send(batch: &Batch<'_>, due: Due, to: &Destination) -> Result<Next> {
    match triage(batch, due.delivery, to).await? {
        Triage::Ready(delivery, event) => attempt(batch, *delivery, &event, to, due.is_only_wake_up).await,
        Triage::NoAttempt(next) => Ok(next),
    }
}

/// Its workspace has been deleted.
async fn erase(store: &Store, delivery: Stored<Delivery>) -> Result<Next> {
    store.delete(delivery.key(), Seen::ANYTHING).await?;
    Ok(Next::Done)
}

/// Its endpoint has been deleted.
async fn cancel(store: &Store, delivery: Stored<Delivery>) -> Result<Next> {
    catch_up(store, delivery, Some(ErrorCode::EndpointDeleted), |_| ()).await?;
    Ok(Next::Done)
}
