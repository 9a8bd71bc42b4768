//! Watches: a customer names parcels, municipalities, areas or keys, and gets the feed events that concern them.

mod find;
mod items;
mod manage;
mod reach;
mod sketches;
mod staging;
mod view;
mod webhook;

pub(crate) use self::find::own_watch;
pub use self::items::ItemInput;
pub use self::manage::{NewWatch, WatchPatch};
pub use self::reach::ItemProblem;
pub use self::view::{ItemView, WatchView};
pub use self::webhook::{WebhookInput, webhook_id};
