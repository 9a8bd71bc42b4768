//! The one place that talks to receivers: hyper behind the address guard.
//!
//! reqwest, which the command line uses, is one layer too high here. It drops the status of some malformed replies, and
//! cannot tell a connection that was dead from one that broke in mid-reply, so an attempt could not be just one POST.

mod body;
mod connection;
mod deadline;
mod dial;
mod failure;
mod lookup;
mod pool;
mod reply;
mod spelling;
mod tls;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use hyper::body::Incoming;
use hyper::header::RETRY_AFTER;
use rustls::RootCertStore;
use tokio::time::{Instant, timeout};
use url::Position;
use watchpost_domain::attempt::{ErrorCode, ErrorDetail, Reply};
use watchpost_domain::guard::{Guard, ReceiverUrl};
use watchpost_domain::limits::ATTEMPT_DEADLINE;
use watchpost_store::ports::{Network, Post, ReadReply, Response};

use self::connection::Connection;
use self::deadline::Stage;
use self::dial::Dialler;
use self::failure::Failure;
pub use self::lookup::{Lookup, LookupFailed, SystemLookup};
use self::pool::Pool;
use self::tls::Tls;
pub use self::tls::{RootsError, tls_provider};

/// Fits within the 1,024 file descriptors of a Lambda.
const DEFAULT_IDLE_CONNECTIONS: usize = 256;
/// A slower lookup at registration counts as a name that does not resolve.
const REGISTRATION_LOOKUP: Duration = Duration::from_secs(5);
/// How long after a reply's head we wait for its body, if the attempt's deadline leaves that much.
const BODY_WAIT: Duration = Duration::from_secs(5);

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

    /// Returns at the end of the reply's head.
    async fn deliver(&self, receiver: &ReceiverUrl, post: &Post, stage: &Stage) -> Result<Answer, Failure> {
        let follows_rule = receiver.follows(post.url_rule);
        // It may have been made for an endpoint with a looser rule.
        let kept = self.pool.take(origin(receiver)).filter(|kept| self.dialler.guard.permits(kept.peer, follows_rule));
        if let Some(mut kept) = kept {
            stage.enter(ErrorDetail::ResponseTimeout);
            match kept.post(receiver, post).await {
                Ok(head) => return Ok(Answer { head, connection: kept }),
                // The receiver closed it while it was idle, which is no fault. A new connection decides.
                Err(broken) if broken.was_dead => {}
                Err(broken) => return Err(broken.failure),
            }
        }
        // Boxed, so that an attempt on a kept connection does not carry a handshake's kilobytes.
        let mut fresh = Box::pin(self.dialler.dial(receiver, follows_rule, stage)).await?;
        stage.enter(ErrorDetail::ResponseTimeout);
        let head = fresh.post(receiver, post).await.map_err(|broken| broken.failure)?;
        Ok(Answer { head, connection: fresh })
    }

    async fn attempt(&self, post: &Post) -> Result<Response, Failure> {
        let receiver = ReceiverUrl::parse(&post.url).map_err(|_| ErrorCode::BlockedDestination)?;
        let deadline = Instant::now() + ATTEMPT_DEADLINE;
        let stage = Stage::default();
        let Answer { head, connection } = deadline::enforce(self.deliver(&receiver, post, &stage), &stage).await?;

        let retry_after = head.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()).map(str::to_owned);
        let reply = Reply::Answered { status: head.status().as_u16(), retry_after };
        let may_read = match post.read_reply {
            ReadReply::Never => false,
            ReadReply::IfPublic => !self.dialler.guard.is_in_allowed_range(connection.peer),
            ReadReply::Always => true,
        };
        let body = if may_read && (post.reads_success || !head.status().is_success()) {
            Some(Box::pin(body::read_start(head, deadline.min(Instant::now() + BODY_WAIT))).await)
        } else {
            None
        };
        self.pool.keep(origin(&receiver), connection);
        Ok(Response { reply, detail: None, body })
    }
}

/// A reply whose body is still unread.
struct Answer {
    head: hyper::Response<Incoming>,
    connection: Connection,
}

fn origin(receiver: &ReceiverUrl) -> &str {
    &receiver.url()[..Position::BeforePath]
}

#[async_trait]
impl Network for Outbound {
    async fn resolve(&self, host: &str) -> Vec<IpAddr> {
        let found = timeout(REGISTRATION_LOOKUP, self.dialler.lookup.addresses(host)).await;
        found.ok().and_then(Result::ok).unwrap_or_default()
    }

    async fn post(&self, post: Post) -> Response {
        self.attempt(&post).await.unwrap_or_else(Response::from)
    }
}
