//! The price watchlists that each new version of a source is tested against.

mod watchlists;

pub use self::watchlists::{Channel, Condition, NewWatchlist, WatchlistPatch, WatchlistView};
