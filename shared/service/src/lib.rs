//! What callers ask for, by feature, with its inputs and views.
//!
//! Each use case is a method of [`Service`], and its steps are functions of its own module. The service commits rows and
//! has no queue: the stream carries the work on.

pub mod access;
pub mod audit;
pub mod batch;
pub mod deliveries;
pub mod endpoints;
pub mod events;
pub mod health;
pub mod history;
pub mod jobs;
pub mod listing;
pub mod metrics;
pub mod offering;
pub mod places;
pub mod prices;
pub mod search;
pub mod settings;
pub mod sink;
pub mod sources;
pub mod svix;
pub mod watches;
pub mod workspaces;

mod budget;
mod caller;
mod command;
mod error;
mod idempotency;
mod input;
mod mirror;
mod tile_url;
mod upkeep;

use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use watchpost_domain::guard::Guard;
use watchpost_domain::time::Timestamp;
pub use watchpost_store::Error as StoreError;
use watchpost_store::Store;
use watchpost_store::ports::{Network, Ports};
pub use watchpost_store::tasks::compute;

pub use self::budget::Turn;
pub use self::caller::Caller;
pub use self::command::Answer;
pub use self::error::{Error, Refusal, RefusalKind, Result};
pub use self::idempotency::Idempotency;
pub use self::input::parse_json;
pub use self::tile_url::TileUrl;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub guard: Guard,
    /// Where customers reach this deployment, for links to the dashboard.
    pub public_url: Option<String>,
    /// For each workspace, as counted by this process.
    pub requests_per_second: Option<NonZeroU32>,
    /// The background of the dashboard's maps.
    pub tile_url: Option<TileUrl>,
}

/// One process's handle on the use cases. Cheap to clone.
#[derive(Clone)]
pub struct Service(Arc<Parts>);

pub struct Parts {
    store: Arc<Store>,
    /// Only to look up a receiver's name when it is registered.
    network: Arc<dyn Network>,
    options: Options,
    callers: access::CallerCache,
    budgets: budget::Budgets,
    schemas: events::SchemaCache,
    events_accepted: AtomicU64,
}

impl Deref for Service {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Service {
    pub fn new(store: Arc<Store>, ports: &Ports, options: Options) -> Self {
        Self(Arc::new(Parts {
            store,
            network: ports.network.clone(),
            options,
            callers: Default::default(),
            budgets: Default::default(),
            schemas: Default::default(),
            events_accepted: AtomicU64::new(0),
        }))
    }

    pub fn now(&self) -> Timestamp {
        self.store.now()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn random(&self) -> u64 {
        self.store.random().number()
    }
}
