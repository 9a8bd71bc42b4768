//! Deliveries as their owners see them: lists, payloads, manual retries and recovery.

mod list;
mod read;
mod recover;
mod replies;
mod retry;
mod view;

pub use self::list::DeliveryFilter;
pub(crate) use self::read::own_delivery;
pub use self::recover::{Recover, RecoverKind};
pub use self::replies::ReplyView;
pub use self::view::{AttemptView, DeliveryView, WatchAttempt};
