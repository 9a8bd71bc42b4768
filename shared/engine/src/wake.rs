//! Takes a batch of wake-ups from a queue, hands each to what looks after its kind of row, and puts back those that
//! must wait longer.

use std::time::Duration;

use tracing::{Instrument, info_span};
use watchpost_store::Error;
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::Wake;
use watchpost_store::tasks::{all, concurrently};

use crate::Engine;
use crate::backlog::run_endpoint_timer;
use crate::jobs::run_job;
use crate::queues::{Handled, Next, Woken};
use crate::send::send_batch;

/// After a failure of our own.
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Returns the positions of the packs that failed. Where only some of a pack's wake-ups fail, each of those goes on in
/// a message of its own, so that one which keeps failing takes no others with it to the dead letters.
pub async fn wake_packs(engine: &Engine, packs: &[Vec<Wake>]) -> Vec<usize> {
    let mut failed = wake(engine, &packs.concat()).await.into_iter().peekable();
    let mut start = 0;
    let mut splits = Vec::new();
    for (position, pack) in packs.iter().enumerate() {
        let next_failed = || Some(&pack[failed.next_if(|at| *at < start + pack.len())? - start]);
        let failed_wakes: Vec<_> = std::iter::from_fn(next_failed).collect();
        start += pack.len();
        if !failed_wakes.is_empty() {
            splits.push(async move {
                let is_split = failed_wakes.len() < pack.len() && send_singly(engine, &failed_wakes).await;
                (!is_split).then_some(position)
            });
        }
    }
    concurrently(packs.len(), splits).await.into_iter().flatten().collect()
}

async fn send_singly(engine: &Engine, wakes: &[&Wake]) -> bool {
    let at = engine.store.now() + RETRY_AFTER;
    let messages = wakes.iter().map(|&wake| engine.queues.next_hop(wake.clone(), at));
    all(messages.map(|message| engine.queues.send(Vec::from_iter(message)))).await.is_ok()
}

/// Returns the positions that failed, in order.
pub async fn wake(engine: &Engine, wakes: &[Wake]) -> Vec<usize> {
    let woken = wakes.iter().enumerate().map(|(position, wake)| Woken { position, wake });
    let (deliveries, others): (Vec<_>, Vec<_>) =
        woken.partition(|woken| keys::kind_of(&woken.wake.row) == Some(Kind::Delivery));
    let others = others.into_iter().map(|woken| wake_endpoint_or_job(engine, woken));
    let (mut handled, others) = futures::join!(send_batch(engine, &deliveries), concurrently(wakes.len(), others));
    handled.extend(others);
    handled.sort_unstable_by_key(|handled| handled.position);

    let mut failed = Vec::new();
    let mut put_back = Vec::new();
    let mut messages = Vec::new();
    for Handled { position, result } in handled {
        let wake = &wakes[position];
        let now = || engine.store.now();
        let (again_at, unrecorded) = match result {
            Ok(Next::Done) => continue,
            Ok(Next::Again(at)) => (at, None),
            Ok(Next::Record(attempt)) => (now() + RETRY_AFTER, Some(attempt)),
            // After a lost race the row has to be read again, which the same wake-up can do.
            Err(Error::Race) => (now(), wake.unrecorded.clone()),
            // Handed back, it would stay away for so long that repair might send the delivery again.
            Err(Error::Unavailable(_)) if wake.unrecorded.is_some() => (now() + RETRY_AFTER, wake.unrecorded.clone()),
            Err(error) => {
                tracing::warn!(%error, "a wake-up failed and will be tried again");
                failed.push(position);
                continue;
            }
        };
        put_back.push(position);
        messages.extend(engine.queues.next_hop(Wake { unrecorded, ..wake.clone() }, again_at));
    }
    if let Err(error) = engine.queues.send(messages).await {
        tracing::warn!(%error, "a wake-up failed and will be tried again");
        failed.extend(put_back);
        failed.sort_unstable();
    }
    failed
}

async fn wake_endpoint_or_job(engine: &Engine, woken: Woken<'_>) -> Handled {
    let Woken { position, wake } = woken;
    let result = match keys::kind_of(&wake.row) {
        Some(Kind::Endpoint) => {
            run_endpoint_timer(&engine.store, wake).instrument(info_span!("timer", endpoint = wake.row.sort)).await
        }
        Some(Kind::Job) => run_job(engine, wake).instrument(info_span!("job", job = wake.row.partition)).await,
        _ => Err(Error::Unreadable("a wake-up names no row that can be woken".into())),
    };
    Handled { position, result }
}
