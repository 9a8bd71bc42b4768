//! Takes a batch of wake-ups from a queue, hands each to what looks after its kind of row, and puts back those that
//! must wait longer.

use tracing::{Instrument, info_span};
use watchpost_store::Error;
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::Wake;
use watchpost_store::tasks::concurrently;

use crate::Engine;
use crate::backlog::run_endpoint_timer;
use crate::jobs::run_job;
use crate::queues::{Handled, Next, Woken};
use crate::send::send_batch;

/// Returns the positions that failed.
pub async fn wake(engine: &Engine, wakes: &[Wake]) -> Vec<usize> {
    let all = wakes.iter().enumerate().map(|(position, wake)| Woken { position, wake });
    let (deliveries, others): (Vec<_>, Vec<_>) =
        all.partition(|woken| keys::kind_of(&woken.wake.row) == Some(Kind::Delivery));
    let others = others.into_iter().map(|woken| wake_endpoint_or_job(engine, woken));
    let (mut handled, others) = futures::join!(send_batch(engine, &deliveries), concurrently(wakes.len(), others));
    handled.extend(others);
    handled.sort_unstable_by_key(|handled| handled.position);

    let mut failed = Vec::new();
    let mut put_back = Vec::new();
    let mut messages = Vec::new();
    for Handled { position, result } in handled {
        let again_at = match result {
            Ok(Next::Done) => continue,
            Ok(Next::Again(at)) => at,
            // After a lost race the row has to be read again, which the same wake-up can do.
            Err(Error::Race) => engine.store.now(),
            Err(error) => {
                tracing::warn!(%error, "a wake-up failed and will be tried again");
                failed.push(position);
                continue;
            }
        };
        put_back.push(position);
        messages.extend(engine.queues.next_hop(&wakes[position], again_at));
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
