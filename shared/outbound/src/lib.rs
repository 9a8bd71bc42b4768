//! The one place that talks to receivers: reqwest behind the address guard.

mod client;
mod lenient;
mod pooling;
mod resolver;

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use quick_cache::sync::Cache;
use reqwest::Client;
use reqwest::header::RETRY_AFTER;
use rustls::RootCertStore;
use tokio::time::{Instant, timeout};
use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::guard::{Guard, Target};
use watchpost_domain::limits::ATTEMPT_DEADLINE;
use watchpost_service::ports::{Network, Post};

pub use self::client::tls_provider;
use self::client::{Clients, noting_dials};
use self::pooling::Pooling;
pub use self::resolver::{Lookup, SystemLookup};

/// Fits within the 1,024 file descriptors of a Lambda.
const DEFAULT_IDLE_CONNECTIONS: usize = 256;
/// A slower lookup at registration counts as a name that does not resolve.
const REGISTRATION_LOOKUP: Duration = Duration::from_secs(5);
/// How long a URL whose reply reqwest refused is posted to without it, and how many such URLs are remembered.
const LENIENT_FOR: Duration = Duration::from_secs(3600);
const LENIENT_URLS: usize = 1000;

pub struct Outbound {
    clients: Clients,
    pooling: Pooling,
    malformed_at: Cache<String, Instant>,
}

impl Outbound {
    /// With the system's resolver, and its roots or those in `SSL_CERT_FILE`.
    pub fn new(guard: Guard) -> Self {
        Self::with(guard, Arc::new(SystemLookup), None)
    }

    pub fn with(guard: Guard, lookup: Arc<dyn Lookup>, roots: Option<RootCertStore>) -> Self {
        Self {
            clients: Clients::new(guard, lookup, roots),
            pooling: Pooling::new(DEFAULT_IDLE_CONNECTIONS),
            malformed_at: Cache::new(LENIENT_URLS),
        }
    }

    pub fn keeping_idle(self, connections: usize) -> Self {
        Self { pooling: Pooling::new(connections), ..self }
    }

    async fn deliver(&self, post: &Post) -> Result<Reply, ErrorCode> {
        let target = Target::parse(&post.url).map_err(|_| ErrorCode::BlockedDestination)?;
        // An address in the URL never reaches the resolver.
        if target.literal().is_some_and(|address| !self.clients.guard.permits(address, target.is_standard())) {
            return Err(ErrorCode::BlockedDestination);
        }
        if self.malformed_at.get(&post.url).is_none_or(|at| at.elapsed() > LENIENT_FOR) {
            match self.send_on_any_connection(&target, post).await {
                // reqwest has lost the status, which may have been a 2xx. Receivers take duplicates, so we ask again.
                Err(error) if is_malformed(&error) => self.malformed_at.insert(post.url.clone(), Instant::now()),
                sent => return sent.map_err(|error| classify(&error)),
            }
        }
        lenient::send(&self.clients, &target, post).await
    }

    async fn send_on_any_connection(&self, target: &Target, post: &Post) -> reqwest::Result<Reply> {
        if let Some(place) = self.pooling.admit(target.url()) {
            let (sent, dialled) = noting_dials(send(&self.clients.pooled(target.is_standard()), target, post)).await;
            match sent {
                // A pooled connection that had gone stale is not the receiver's fault, so a fresh one decides.
                Err(error) if !dialled && !error.is_connect() && !is_malformed(&error) => {}
                sent => return sent.inspect(|_| place.keep()),
            }
        }
        send(&self.clients.unpooled(target.is_standard()), target, post).await
    }
}

/// Returns at the end of the reply's head. Its body is dropped unread.
async fn send(client: &Client, target: &Target, post: &Post) -> reqwest::Result<Reply> {
    let request = client.post(target.url().clone()).body(post.body.clone());
    let response =
        post.headers.iter().fold(request, |request, (name, value)| request.header(name, value)).send().await?;
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()).map(str::to_owned);
    Ok(Reply::Answered { status: response.status().as_u16(), retry_after })
}

/// `io::Error::source` skips the error that it wraps, which is where rustls puts its own.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| match error.downcast_ref::<std::io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as &dyn Error),
        None => (*error).source(),
    })
}

fn is_malformed(error: &reqwest::Error) -> bool {
    causes(error).any(|cause| cause.downcast_ref::<hyper::Error>().is_some_and(hyper::Error::is_parse))
}

/// Only a code leaves here, since reqwest's messages hold the URL.
fn classify(error: &(dyn Error + 'static)) -> ErrorCode {
    let known = causes(error).find_map(|cause| match cause.downcast_ref::<resolver::Refused>() {
        Some(refused) => Some(refused.0),
        None => cause.is::<rustls::Error>().then_some(ErrorCode::TlsError),
    });
    known.unwrap_or(ErrorCode::TransportError)
}

#[async_trait]
impl Network for Outbound {
    async fn resolve(&self, host: &str) -> Vec<IpAddr> {
        timeout(REGISTRATION_LOOKUP, self.clients.lookup.addresses(host)).await.unwrap_or_default()
    }

    async fn post(&self, post: Post) -> Reply {
        let delivered = timeout(ATTEMPT_DEADLINE, self.deliver(&post)).await;
        delivered.unwrap_or(Err(ErrorCode::Timeout)).unwrap_or_else(Reply::Failed)
    }
}
