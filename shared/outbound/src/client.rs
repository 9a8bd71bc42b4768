//! reqwest's clients, with each default that is wrong for us replaced.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;
use reqwest::{Client, redirect, retry};
use rustls::{ClientConfig, RootCertStore};
use tower::util::MapResponseLayer;
use watchpost_domain::guard::Guard;

use crate::pooling::IDLE_TIMEOUT;
use crate::resolver::{GuardedResolver, Lookup};

const MAX_REPLY_HEADERS: usize = 1000;

tokio::task_local! {
    static DIALLED: Cell<bool>;
}

/// The one provider of the whole workspace.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is small and quick to build")]
pub fn tls_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Also tells whether the request made a connection of its own, which reqwest does not say.
pub async fn noting_dials<T>(request: impl Future<Output = T>) -> (T, bool) {
    DIALLED.scope(Cell::new(false), async { (request.await, DIALLED.with(Cell::get)) }).await
}

/// Each comes in two: for standard URLs, and for those that only an allowed range may have. They are made on first
/// use, since reading the system's roots would slow every cold start.
pub struct Clients {
    pub guard: Guard,
    pub lookup: Arc<dyn Lookup>,
    roots: Option<RootCertStore>,
    tls: OnceLock<ClientConfig>,
    /// With the time of its last use.
    pooled: [Mutex<Option<(Client, SystemTime)>>; 2],
    unpooled: [OnceLock<Client>; 2],
}

impl Clients {
    pub fn new(guard: Guard, lookup: Arc<dyn Lookup>, roots: Option<RootCertStore>) -> Self {
        Self { guard, lookup, roots, tls: OnceLock::new(), pooled: Default::default(), unpooled: Default::default() }
    }

    /// The pool's own timer may stand still while a Lambda is frozen, so a pool is dropped by the wall clock.
    pub fn pooled(&self, standard: bool) -> Client {
        let mut slot = self.pooled[usize::from(standard)].lock();
        let warm = slot.take().filter(|(_, used_at)| used_at.elapsed().is_ok_and(|idle| idle < IDLE_TIMEOUT));
        let client = warm.map_or_else(|| self.build(standard, usize::MAX), |(client, _)| client);
        slot.insert((client, SystemTime::now())).0.clone()
    }

    pub fn unpooled(&self, standard: bool) -> Client {
        self.unpooled[usize::from(standard)].get_or_init(|| self.build(standard, 0)).clone()
    }

    pub fn resolver(&self, standard: bool) -> GuardedResolver {
        GuardedResolver { guard: self.guard.clone(), lookup: self.lookup.clone(), standard }
    }

    pub fn tls(&self) -> &ClientConfig {
        self.tls.get_or_init(|| self.tls_config())
    }

    fn build(&self, standard: bool, idle_per_host: usize) -> Client {
        let note_dial = MapResponseLayer::new(|connection| {
            // A dial that lost the race to a pooled connection finishes on another task, and is rightly not noted.
            let _ = DIALLED.try_with(|dialled| dialled.set(true));
            connection
        });
        Client::builder()
            .tls_backend_preconfigured(self.tls().clone())
            .dns_resolver(self.resolver(standard))
            .connector_layer(note_dial)
            .no_proxy()
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .pool_max_idle_per_host(idle_per_host)
            .http1_only()
            .http1_title_case_headers()
            .http1_max_headers(MAX_REPLY_HEADERS)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .build()
            .expect("with its TLS given, a client has nothing left that can fail")
    }

    fn tls_config(&self) -> ClientConfig {
        let roots = self.roots.clone().unwrap_or_else(|| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            roots
        });
        ClientConfig::builder_with_provider(tls_provider().into())
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_root_certificates(roots)
            .with_no_client_auth()
    }
}
