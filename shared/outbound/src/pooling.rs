//! A bound on the connections kept open across all hosts. reqwest has one only for each host.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use url::{Position, Url};

/// Shorter than the five seconds after which common servers close an idle connection.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
/// The pool looks for expired connections once in each timeout.
const CLOSED_WITHIN: Duration = IDLE_TIMEOUT.saturating_mul(2);

/// Mirrors the pool: by host, when each idle connection was last used, the latest last.
#[derive(Default)]
struct Ledger {
    idle: HashMap<String, Vec<Instant>>,
    /// Idle or in use.
    open: usize,
    tidied_at: Option<Instant>,
}

pub struct Pooling {
    most: usize,
    ledger: Mutex<Ledger>,
}

/// A request's leave to use a pooled connection.
pub struct Place<'a> {
    pooling: &'a Pooling,
    host: Option<String>,
    kept: bool,
}

impl Pooling {
    pub fn new(most: usize) -> Self {
        Self { most, ledger: Mutex::default() }
    }

    /// `None` means that the request must use a connection that closes after it.
    pub fn admit(&self, url: &Url) -> Option<Place<'_>> {
        let (host, now, mut ledger) = (&url[..Position::BeforePath], Instant::now(), self.ledger.lock());
        if ledger.tidied_at.is_none_or(|at| now - at > Duration::from_secs(1)) {
            let mut closed = 0;
            ledger.idle.retain(|_, idle| {
                closed += idle.extract_if(.., |used_at| now - *used_at > CLOSED_WITHIN).count();
                !idle.is_empty()
            });
            (ledger.open, ledger.tidied_at) = (ledger.open - closed, Some(now));
        }
        if ledger.idle.get_mut(host).and_then(Vec::pop).is_none() {
            if ledger.open == self.most {
                return None;
            }
            ledger.open += 1;
        }
        Some(Place { pooling: self, host: Some(host.to_owned()), kept: false })
    }
}

impl Place<'_> {
    /// The request was answered, so its connection may now be idle in the pool.
    pub fn keep(mut self) {
        self.kept = true;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut ledger = self.pooling.ledger.lock();
        match self.host.take().filter(|_| self.kept) {
            Some(host) => ledger.idle.entry(host).or_default().push(Instant::now()),
            None => ledger.open -= 1,
        }
    }
}
