//! The one place that talks to receivers: hyper behind the address guard.
//!
//! reqwest, which the command line uses, is one layer too high here. It drops the status of some malformed replies, and
//! cannot tell a connection that was dead from one that broke in mid-reply, so an attempt could not be just one POST.

mod connection;
mod deadline;
mod dial;
mod lookup;
mod pool;
mod reply;
mod tls;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use rustls::RootCertStore;
use tokio::time::timeout;
use url::Position;
use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::guard::{Guard, ReceiverUrl};
use watchpost_store::ports::{Network, Post};

use self::connection::Failure;
use self::dial::Dialler;
pub use self::lookup::{Lookup, SystemLookup};
use self::pool::Pool;
use self::tls::Tls;
pub use self::tls::{RootsError, tls_provider};

/// Fits within the 1,024 file descriptors of a Lambda.
const DEFAULT_IDLE_CONNECTIONS: usize = 256;
/// A slower lookup at registration counts as a name that does not resolve.
const REGISTRATION_LOOKUP: Duration = Duration::from_secs(5);

pub struct Outbound {
    dialler: Dialler,
    pool: Pool,
}

impl Outbound {
    /// With the system's resolver, and its roots or those in `SSL_CERT_FILE`.
    pub fn new(guard: Guard) -> Self {
        Self::with(guard, Arc::new(SystemLookup::default()), None)
    }

    pub fn with(guard: Guard, lookup: Arc<dyn Lookup>, roots: Option<RootCertStore>) -> Self {
        Self { dialler: Dialler { guard, lookup, tls: Tls::new(roots) }, pool: Pool::new(DEFAULT_IDLE_CONNECTIONS) }
    }

    pub fn keeping_idle(self, connections: usize) -> Self {
        Self { pool: Pool::new(connections), ..self }
    }

    /// For the start of a process that sends. Without roots, every receiver would be blamed for a `tls_error`.
    ///
    /// Receivers in an allowed range may use plain HTTP, so with such a range the fault is only logged.
    pub fn check_roots(&self) -> Result<(), RootsError> {
        match self.dialler.tls.fault() {
            Some(fault) if self.dialler.guard.has_allowed_ranges() => {
                tracing::warn!(cause = %fault, "deliveries over HTTPS will fail");
                Ok(())
            }
            Some(fault) => Err(fault.clone()),
            None => Ok(()),
        }
    }

    async fn deliver(&self, post: &Post) -> Result<Reply, ErrorCode> {
        let receiver = ReceiverUrl::parse(&post.url).map_err(|_| ErrorCode::BlockedDestination)?;
        let origin = &receiver.url()[..Position::BeforePath];
        if let Some(mut kept) = self.pool.take(origin) {
            match kept.post(&receiver, post).await {
                // The receiver closed it while it was idle, which is no fault. A new connection decides.
                Err(Failure::Dead) => {}
                result => return result.inspect(|_| self.pool.keep(origin, kept)).map_err(Failure::code),
            }
        }
        // Boxed, so that an attempt on a kept connection does not carry a handshake's kilobytes.
        let mut fresh = Box::pin(self.dialler.dial(&receiver)).await?;
        let reply = fresh.post(&receiver, post).await.map_err(Failure::code)?;
        self.pool.keep(origin, fresh);
        Ok(reply)
    }
}

#[async_trait]
impl Network for Outbound {
    async fn resolve(&self, host: &str) -> Vec<IpAddr> {
        timeout(REGISTRATION_LOOKUP, self.dialler.lookup.addresses(host)).await.unwrap_or_default()
    }

    async fn post(&self, post: Post) -> Reply {
        deadline::enforce(self.deliver(&post)).await.unwrap_or_else(Reply::Failed)
    }
}
