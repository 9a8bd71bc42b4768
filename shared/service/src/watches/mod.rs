//! Watches: a customer names parcels, municipalities, areas or keys, and gets the feed events that concern them.

mod find;
mod items;
mod manage;
mod staging;
mod view;
mod webhook;

pub use self::items::ItemInput;
pub use self::manage::{NewWatch, WatchPatch};
pub use self::view::{ItemView, WatchView};
pub use self::webhook::{WebhookInput, webhook_id};
