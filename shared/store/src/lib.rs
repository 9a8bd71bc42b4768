//! What Watchpost stores, over a few [`ports`].
//!
//! [`Store`] reads and writes typed rows, [`keys`] says where each lives, and [`records`] has every kind of row with its
//! load and save. The service and the engine both build on this crate, and meet only through the rows.

pub mod body;
pub mod cache;
pub mod keys;
pub mod matching;
pub mod ports;
pub mod records;
pub mod tasks;

mod blob;
mod error;
mod keyring;
mod past;
mod row;
mod scan;
mod secrets;
mod table;
mod throttling;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use watchpost_domain::time::Timestamp;

pub use self::blob::LARGEST_INLINE;
pub use self::error::{AsStoreError, Error, Result, unless_unreadable};
pub use self::keyring::{KeyringText, new_keyring};
pub use self::past::HISTORY_LIFETIME;
use self::ports::{Clock, Ports, Random, Secrets, Table};
pub use self::row::{Mark, Record, Row, Seen, Stored, Tx, decode, encode};
pub use self::scan::{PAGE, Range, Scan};
pub use self::throttling::ROWS_PER_STEP;

/// One process's handle on the table and the keyring. Its service and its engine share one, and so the same caches.
pub struct Store {
    table: Arc<dyn Table>,
    secrets: Arc<dyn Secrets>,
    clock: Arc<dyn Clock>,
    random: Arc<dyn Random>,
    throttling: throttling::Throttling,
    secret_cache: secrets::SecretCache,
    settings_cache: records::settings::SettingsCache,
    type_cache: records::event_type::TypeCache,
    type_summaries: records::type_summary::SummariesCache,
    notice_subscribers: records::notice_subscribers::NoticeSubscribers,
    name_cache: records::workspace::NameCache,
    scheduled_recounts: records::metrics::ScheduledRecounts,
    directory_cache: records::place_directory::DirectoryCache,
    shape_cache: matching::ShapeCache,
    summary_cache: body::SummaryCache,
    deliveries_given_up: AtomicU64,
}

impl Store {
    pub fn new(ports: &Ports) -> Arc<Self> {
        Arc::new(Self {
            table: ports.table.clone(),
            secrets: ports.secrets.clone(),
            clock: ports.clock.clone(),
            random: ports.random.clone(),
            throttling: Default::default(),
            secret_cache: Default::default(),
            settings_cache: Default::default(),
            type_cache: Default::default(),
            type_summaries: Default::default(),
            notice_subscribers: Default::default(),
            name_cache: Default::default(),
            scheduled_recounts: Default::default(),
            directory_cache: Default::default(),
            shape_cache: Default::default(),
            summary_cache: Default::default(),
            deliveries_given_up: Default::default(),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn clock(&self) -> &dyn Clock {
        &*self.clock
    }

    pub fn random(&self) -> &(dyn Random + 'static) {
        &*self.random
    }

    /// A fresh id, as in `store.new_id(EventId::new)`.
    pub fn new_id<Id>(&self, new: fn(Timestamp, u64) -> Id) -> Id {
        new(self.now(), self.random.number())
    }
}
