//! Watchpost's use cases, written once over the [`ports`].
//!
//! The feature modules hold what callers ask for, with its input and view types. `engine` and `jobs` hold what
//! runs behind the stream and the queues.

pub mod access;
pub mod audit;
pub mod deliveries;
pub mod endpoints;
pub mod events;
pub mod history;
pub mod jobs;
pub mod listing;
pub mod metrics;
pub mod ports;
pub mod prices;
pub mod settings;
pub mod stats;
pub mod watches;
pub mod workspaces;

mod cache;
mod command;
mod engine;
mod error;
mod input;
mod keyring;
mod store;

use std::ops::Deref;
use std::sync::Arc;

use watchpost_domain::guard::Guard;
use watchpost_domain::time::Timestamp;

pub use self::command::{Answer, Confirmation, Idempotency};
pub use self::error::{Error, Refusal, RefusalKind, Result};
pub use self::input::parse_json;
pub use self::keyring::new_keyring;
use self::ports::Ports;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub guard: Guard,
    /// Where customers reach this deployment, for links to the dashboard.
    pub public_url: Option<String>,
}

/// One process's handle on the product. Cheap to clone.
#[derive(Clone)]
pub struct Service(Arc<Parts>);

pub struct Parts {
    ports: Ports,
    options: Options,
    store: store::Store,
    caches: cache::Caches,
    stats: stats::Stats,
}

impl Deref for Service {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Service {
    pub fn new(ports: Ports, options: Options) -> Self {
        let (store, caches, stats) = (store::Store::new(&ports), Default::default(), Default::default());
        Self(Arc::new(Parts { ports, options, store, caches, stats }))
    }

    pub fn now(&self) -> Timestamp {
        self.ports.clock.now()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn random(&self) -> u64 {
        self.ports.random.number()
    }
}
