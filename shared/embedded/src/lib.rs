//! The ports on one machine: a durable table in a folder, queues in memory, and the workers that Lambda would be.

pub mod backup;

mod clock;
mod error;
mod folder;
mod purge;
mod queue;
mod space;
mod stream;
mod table;
mod workers;

use std::path::Path;
use std::sync::Arc;

use watchpost_engine::Engine;
use watchpost_store::ports::{Network, Ports, SystemRandom};

pub use self::clock::LocalClock;
pub use self::error::OpenError;
pub use self::folder::{ADMIN_KEY_FILE, Folder, KEYRING_FILE};
use self::queue::LocalQueues;
pub use self::table::LocalTable;
pub use self::workers::Workers;

#[derive(Clone, Debug)]
pub struct Config {
    /// How many attempts may be in flight at once, each with a socket.
    pub send_slots: usize,
    pub stripe_secret: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self { send_slots: 512, stripe_secret: None }
    }
}

/// An open data folder, which no other process can open meanwhile.
pub struct Embedded {
    pub table: Arc<LocalTable>,
    pub clock: Arc<LocalClock>,
    pub folder: Arc<Folder>,
    queues: Arc<LocalQueues>,
}

impl Embedded {
    pub fn open(path: &Path, config: Config) -> Result<Self, OpenError> {
        Self::open_store(Folder::open(path)?, config)
    }

    /// This is the part that takes a while after a crash.
    pub fn open_store(mut folder: Folder, config: Config) -> Result<Self, OpenError> {
        folder.stripe_secret = config.stripe_secret;
        let folder = Arc::new(folder);
        let table = Arc::new(LocalTable::open(&folder.store())?);
        let clock = Arc::new(LocalClock::open(folder.clone(), table.latest_time())?);
        let activity = table.stream.activity.clone();
        let queues = Arc::new(LocalQueues::new(clock.clone(), activity, config.send_slots, folder.path()));
        Ok(Self { table, clock, folder, queues })
    }

    pub fn ports(&self, network: Arc<dyn Network>) -> Ports {
        let table = self.table.clone();
        let queue = self.queues.clone();
        let secrets = self.folder.clone();
        let clock = self.clock.clone();
        Ports { table, queue, secrets, network, clock, random: Arc::new(SystemRandom) }
    }

    /// Starts the dispatcher, the sender, the worker and the schedule, and rebuilds the queues from the table.
    pub fn start(self, engine: Engine) -> Workers {
        Workers::start(self, Arc::new(engine))
    }
}
