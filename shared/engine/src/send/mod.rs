//! The sender. It takes a batch of wake-ups for deliveries, and reads each endpoint once for all that are due to it.
//!
//! Each delivery then goes through `triage`, which ends or parks those that cannot be sent, and `attempt`.

mod attempt;
mod batch;
mod pacing;
mod recent;
mod record;
mod request;
mod triage;

use std::collections::BTreeMap;

use futures::FutureExt;
use tracing::Instrument;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, State};
use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Wake;
use watchpost_store::records::endpoint::load_endpoint;
use watchpost_store::tasks::{concurrently, rare};
use watchpost_store::{Result, Row, Seen, Store, Stored};

use self::attempt::attempt;
use self::batch::{Batch, Due, fail_all};
use self::pacing::send_paced;
pub use self::recent::RecentOutcomes;
use self::triage::{Triage, triage};
use crate::Engine;
use crate::destination::Destination;
use crate::outcome::catch_up;
use crate::queues::{Handled, Next, Woken, unless_due};

pub async fn send_batch(engine: &Engine, wakes: &[Woken<'_>]) -> Vec<Handled> {
    let batch = Batch::new(engine);
    let keys: Vec<_> = wakes.iter().map(|woken| woken.wake.row.clone()).collect();
    let items = match engine.store.items(&keys).await {
        Ok(items) => items,
        Err(error) => return fail_all(wakes.iter().map(|woken| woken.position), &error),
    };

    let mut handled = Vec::new();
    let mut due_by_endpoint = BTreeMap::<EndpointId, Vec<Due>>::new();
    for (index, (&Woken { position, wake }, item)) in wakes.iter().zip(&items).enumerate() {
        let is_repeat = wakes[..index].iter().any(|earlier| earlier.wake == wake);
        match engine.store.open::<Delivery>(item.as_ref()) {
            Ok(Some(delivery)) if !is_repeat => match unless_delivery_is_due(wake, &delivery, batch.began_at) {
                Some(next) => handled.push(Handled { position, result: Ok(next) }),
                None => due_by_endpoint.entry(delivery.endpoint.clone()).or_default().push(Due { position, delivery }),
            },
            Ok(_) => handled.push(Handled { position, result: Ok(Next::Done) }),
            Err(error) => handled.push(Handled { position, result: Err(error) }),
        }
    }
    let sends = due_by_endpoint.into_values().map(|due| send_to_endpoint(&batch, due));
    handled.extend(concurrently(wakes.len(), sends).await.into_iter().flatten());
    handled
}

/// `None` means that it is due.
fn unless_delivery_is_due(wake: &Wake, delivery: &Delivery, now: Timestamp) -> Option<Next> {
    if matches!(delivery.state, State::Ended { .. } | State::Parked) {
        return Some(Next::Done);
    }
    // A wake-up that meets a live lease comes back when the lease ends, in case its holder has died.
    let lease_until = delivery.lease_until().filter(|until| now < *until);
    unless_due(wake, delivery.alarm, now).or(lease_until.map(Next::Again))
}

async fn send_to_endpoint(batch: &Batch<'_>, due: Vec<Due>) -> Vec<Handled> {
    let store = batch.store();
    let first = &due[0].delivery;
    let (workspace, endpoint) = futures::join!(
        batch.workspaces.get(&first.tenant.workspace),
        load_endpoint(store, &first.tenant, &first.endpoint)
    );
    let to = match (workspace, endpoint) {
        (Err(error), _) | (_, Err(error)) => return fail_all(due.iter().map(|due| due.position), &error),
        (Ok(None), _) => return handle_each(due, |delivery| erase(store, delivery)).await,
        (_, Ok(None)) => return handle_each(due, |delivery| cancel(store, delivery)).await,
        (Ok(Some(workspace)), Ok(Some(endpoint))) => Destination::new(endpoint, &workspace, store.now()),
    };
    if to.endpoint.rate_limit.is_some() {
        return rare(send_paced(batch, due, &to)).await;
    }
    handle_each(due, |delivery| send(batch, delivery, &to)).await
}

/// Side by side, each under its own span.
fn handle_each<F>(due: Vec<Due>, handle: impl Fn(Stored<Delivery>) -> F) -> impl Future<Output = Vec<Handled>>
where
    F: Future<Output = Result<Next>>,
{
    let count = due.len();
    let handlers = due.into_iter().map(move |due| {
        let span = due.span();
        let position = due.position;
        handle(due.delivery).instrument(span).map(move |result| Handled { position, result })
    });
    concurrently(count, handlers)
}

async fn send(batch: &Batch<'_>, delivery: Stored<Delivery>, to: &Destination) -> Result<Next> {
    match triage(batch, delivery, to).await? {
        Triage::Ready(delivery) => attempt(batch, &delivery, to).await,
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
