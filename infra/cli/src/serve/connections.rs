//! Serving HTTP/1.1 so that clients that drip, idle or never read cost bounded time and memory.

use std::collections::HashMap;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tower::ServiceExt;

use super::usage::{Budget, Usage};

/// The longest that a connection may take to send a head, get its answer, or take that answer: as at API Gateway.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// Closing with unread input resets the connection, and the client would lose our refusal.
const LINGER: Duration = Duration::from_secs(2);
/// For the requests that are under way at a stop. New ones are taken meanwhile.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);
/// For those that are under way when the listener closes. Publishers are refused meanwhile, so it is short.
const LAST_GRACE: Duration = Duration::from_millis(400);

/// Like `TcpListener::bind`, with a backlog that takes a burst of connections.
pub async fn listen(address: &str) -> io::Result<TcpListener> {
    let address = tokio::net::lookup_host(address).await?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

/// Accepts until `stop`, and then until the requests that were under way have been answered.
pub async fn serve(listener: TcpListener, router: Router, most: usize, stop: impl Future<Output = ()>) {
    let mut stop = pin!(stop);
    let mut stopped_at: Option<Instant> = None;
    let (stopping, _) = watch::channel(());
    let mut tasks = JoinSet::new();
    let mut open = HashMap::<_, (AbortHandle, Arc<Usage>)>::new();
    let budget = Arc::new(Budget::default());
    while stopped_at.is_none_or(|at| {
        at.elapsed() < SHUTDOWN_GRACE && open.values().any(|(_, usage)| usage.has_request_from_before(at))
    }) {
        let accepted = tokio::select! {
            biased;
            () = &mut stop, if stopped_at.is_none() => {
                stopped_at = Some(Instant::now());
                continue;
            }
            Some(ended) = tasks.join_next_with_id() => {
                open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                continue;
            }
            () = budget.wait_until_overdrawn() => {
                close_stalest(open.values().filter(|(_, usage)| usage.is_heavy_among(most)));
                continue;
            }
            accepted = listener.accept(), if open.len() <= most => accepted,
            () = sleep(Duration::from_millis(10)), if stopped_at.is_some() => continue,
        };
        let Ok((stream, _)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection")) else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        if open.len() == most {
            close_stalest(open.values());
        }
        let usage = Arc::new(Usage::new(budget.clone()));
        let task = tasks.spawn(converse(stream, router.clone(), usage.clone(), stopping.subscribe()));
        open.insert(task.id(), (task, usage));
    }
    drop(listener);
    stopping.send_replace(());
    let _ = timeout(LAST_GRACE, async { while tasks.join_next().await.is_some() {} }).await;
}

/// The one that has been still for longest makes way, so idle clients cannot lock others out.
fn close_stalest<'a>(connections: impl Iterator<Item = &'a (AbortHandle, Arc<Usage>)>) {
    if let Some((task, usage)) = connections.min_by_key(|(_, usage)| usage.still_since()) {
        task.abort();
        usage.begin_leaving();
    }
}

async fn converse(mut stream: TcpStream, router: Router, usage: Arc<Usage>, mut stopping: watch::Receiver<()>) {
    let _ = stream.set_nodelay(true);
    let service = service_fn(|request: Request<_>| {
        let router = &router;
        let usage = &usage;
        // hyper calls this while the answer before is still unsent, and polls it only once that has left.
        async move {
            let request = request.map(|body| usage.begin_request(body));
            let handler = router.clone().oneshot(request);
            usage.while_there_is_room(handler).await.inspect(|response| usage.answer(response.body()))
        }
    });
    let stalled = async {
        let deadline = || usage.still_since() + PATIENCE;
        while Instant::now() < deadline() {
            sleep_until(deadline()).await;
        }
    };
    {
        let mut connection = pin!(
            http1::Builder::new().max_buf_size(MAX_HEAD_BYTES).serve_connection(TokioIo::new(&mut stream), service)
        );
        tokio::select! {
            biased;
            _ = &mut connection => {}
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
                return;
            }
            () = stalled => return,
        }
    }
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
