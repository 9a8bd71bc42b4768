//! The one place that talks to receivers: reqwest behind the address guard.

mod client;
mod pooling;
mod resolver;

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::Client;
use reqwest::header::RETRY_AFTER;
use rustls::RootCertStore;
use tokio::time::timeout;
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

pub struct Outbound {
    clients: Clients,
    pooling: Pooling,
}

impl Outbound {
    /// With the system's resolver, and its roots or those in `SSL_CERT_FILE`.
    pub fn new(guard: Guard) -> Self {
        Self::with(guard, Arc::new(SystemLookup), None)
    }

    pub fn with(guard: Guard, lookup: Arc<dyn Lookup>, roots: Option<RootCertStore>) -> Self {
        Self { clients: Clients::new(guard, lookup, roots), pooling: Pooling::new(DEFAULT_IDLE_CONNECTIONS) }
    }

    pub fn keeping_idle(self, connections: usize) -> Self {
        Self { pooling: Pooling::new(connections), ..self }
    }

    async fn deliver(&self, post: &Post) -> Result<Reply, ErrorCode> {
        let target = Target::parse(&post.url).map_err(|_| ErrorCode::BlockedDestination)?;
        let standard = target.is_standard();
        // An address in the URL never reaches the resolver.
        if target.literal().is_some_and(|address| !self.clients.guard.permits(address, standard)) {
            return Err(ErrorCode::BlockedDestination);
        }
        if let Some(place) = self.pooling.admit(target.url()) {
            let (sent, dialled) = noting_dials(send(&self.clients.pooled(standard), &target, post)).await;
            match sent {
                Ok(reply) => {
                    place.keep();
                    return Ok(reply);
                }
                // A pooled connection that had gone stale is not the receiver's fault, so a fresh one decides.
                Err(error) if !dialled && !error.is_connect() && !is_malformed(&error) => {}
                Err(error) => return Err(classify(&error)),
            }
        }
        send(&self.clients.unpooled(standard), &target, post).await.map_err(|error| classify(&error))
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
fn causes<'a>(error: &'a reqwest::Error) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error as &dyn Error), |error| match error.downcast_ref::<std::io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as &dyn Error),
        None => (*error).source(),
    })
}

fn is_malformed(error: &reqwest::Error) -> bool {
    causes(error).any(|cause| cause.downcast_ref::<hyper::Error>().is_some_and(hyper::Error::is_parse))
}

/// Only a code leaves here, since reqwest's messages hold the URL.
fn classify(error: &reqwest::Error) -> ErrorCode {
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
