//! Sources, which the operator replaces in versions, and the price watchlists that each new version is tested against.

mod names;
mod observations;
mod versions;
mod watchlists;

pub use self::observations::{Loaded, Observation, Observations};
pub use self::versions::Activation;
pub(crate) use self::versions::tie_to_version;
pub use self::watchlists::{Channel, Condition, NewWatchlist, WatchlistPatch, WatchlistView};
