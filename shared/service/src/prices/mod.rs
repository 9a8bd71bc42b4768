//! The price watchlists that each new version of a source is tested against.

mod batch;
mod create;
mod history;
mod input;
mod list;
mod manage;
mod unsubscribe;
mod view;

pub use watchpost_domain::offer::OfferView;
pub use watchpost_domain::price_rule::Condition;

pub use self::batch::NewWatchlists;
pub use self::history::PricePoint;
pub use self::input::{Channel, NewWatchlist, WatchlistPatch};
pub use self::list::WatchlistFilter;
pub use self::view::{WatchlistProblem, WatchlistView};
