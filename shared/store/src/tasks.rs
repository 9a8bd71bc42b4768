//! Running futures side by side, keeping them small, and keeping costly work off their threads.
//!
//! A future holds room for every future that it may await. Left alone, that of a plain delivery would carry parking,
//! incidents and recounts with it, and copying those kilobytes costs more than the work itself. So futures are boxed in
//! two places only: [`concurrently`] boxes each that it runs, and [`rare`] one that is seldom awaited.

use std::pin::Pin;
use std::sync::LazyLock;

use futures::{StreamExt, stream};
use tokio::sync::Semaphore;
use tokio::task::coop::consume_budget;

/// Less JSON than this is dealt with sooner than it could be handed to another thread and back.
const LARGE_JSON_BYTES: usize = 16 * 1024;
/// tokio makes a task yield after 128 units of its budget, which is then about a millisecond of reading.
const JSON_BYTES_PER_TOKIO_UNIT: usize = 1024;

/// Marks a branch that a hot path seldom takes, and keeps its room out of that path's future.
pub fn rare<F: Future>(future: F) -> Pin<Box<F>> {
    Box::pin(future)
}

/// Runs up to `limit` at a time, and gives the results in order.
pub fn concurrently<F: Future, I: IntoIterator<Item = F>>(
    limit: usize,
    futures: I,
) -> impl Future<Output = Vec<F::Output>> + use<F, I> {
    let futures: Vec<_> = futures.into_iter().map(Box::pin).collect();
    async move {
        if futures.len() <= limit {
            return futures::future::join_all(futures).await;
        }
        stream::iter(futures).buffered(limit).collect().await
    }
}

/// Like [`concurrently`] at the usual width. All of them run even if one fails, so none is cut off mid-write.
pub fn all<T, E, F: Future<Output = Result<T, E>>, I: IntoIterator<Item = F>>(
    futures: I,
) -> impl Future<Output = Result<Vec<T>, E>> + use<T, E, F, I> {
    let results = concurrently(64, futures);
    async move { results.await.into_iter().collect() }
}

/// Does one step of work on this many bytes of JSON, such as reading and testing a shape, without holding up requests
/// and attempts. Large steps take turns on half of the cores, so whoever waits for each step has no more than a share.
pub async fn compute<T: Send + 'static>(json_bytes: usize, step: impl FnOnce() -> T + Send + 'static) -> T {
    static TURNS: LazyLock<Semaphore> = LazyLock::new(half_of_the_cores);
    compute_in_turn(&TURNS, json_bytes, step).await
}

/// The same for the operator's loads. They have a line of their own, so that no customer's step waits behind them.
pub async fn compute_in_bulk<T: Send + 'static>(json_bytes: usize, step: impl FnOnce() -> T + Send + 'static) -> T {
    static TURNS: LazyLock<Semaphore> = LazyLock::new(half_of_the_cores);
    compute_in_turn(&TURNS, json_bytes, step).await
}

fn half_of_the_cores() -> Semaphore {
    Semaphore::new(std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2)))
}

async fn compute_in_turn<T: Send + 'static>(
    turns: &'static Semaphore,
    json_bytes: usize,
    step: impl FnOnce() -> T + Send + 'static,
) -> T {
    if json_bytes < LARGE_JSON_BYTES {
        for _ in 0..json_bytes / JSON_BYTES_PER_TOKIO_UNIT {
            consume_budget().await;
        }
        return step();
    }
    let turn = turns.acquire().await;
    let done = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        step()
    });
    match done.await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and this task with it.
        Err(Err(_)) => std::future::pending().await,
    }
}
