//! Running futures side by side, and keeping them small.
//!
//! A future holds room for every future that it may await. Left alone, that of a plain delivery would carry parking,
//! incidents and recounts with it, and copying those kilobytes costs more than the work itself. So futures are boxed in
//! two places only: [`concurrently`] boxes each that it runs, and [`rare`] one that is seldom awaited.

use std::pin::Pin;

use futures::{StreamExt, stream};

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
