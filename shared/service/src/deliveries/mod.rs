//! Deliveries as their owners see them: lists, payloads, manual retries, recovery and replay.

mod list;
mod queue;
mod read;
mod recover;
mod replay;
mod replies;
mod retry;
mod view;

pub use self::list::DeliveryFilter;
pub use self::queue::QueueLength;
pub use self::read::Payload;
pub(crate) use self::read::{as_it_reads, own_delivery};
pub use self::recover::{Recover, RecoverKind};
pub use self::replay::NewReplay;
pub use self::replies::ReplyView;
pub use self::view::{AttemptView, DeliveryView, WatchAttempt};
