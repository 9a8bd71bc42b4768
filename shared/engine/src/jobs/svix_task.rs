//! Which events a background task of Svix's API sends again. The task itself is a replay.

use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::svix::{MessageStatus, last_attempt, status_code_class};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::event::Event;
use watchpost_store::records::replay::{BulkFilters, Task};

/// `deliveries` are the event's so far, to the task's endpoint. `until` ends the task's range.
pub fn is_wanted(task: &Task, until: Timestamp, event: &Event, deliveries: &[Delivery]) -> bool {
    let status = MessageStatus::of(deliveries);
    match task {
        Task::Recover(since) => {
            let has_failed = |delivery| failures(delivery).any(|time| (*since..=until).contains(&time));
            // One that is pending has a resend waiting already.
            let is_waiting = deliveries.iter().any(|it| MessageStatus::of_delivery(it) == MessageStatus::Pending);
            let mut attempts = deliveries.iter().flat_map(|delivery| &delivery.history);
            let has_succeeded = attempts.any(|attempt| attempt.error.is_none() && *since <= attempt.started_at);
            !has_succeeded && !is_waiting && deliveries.iter().any(has_failed)
        }
        Task::ReplayMissing => status.is_none(),
        Task::BulkReplay(BulkFilters { channel, tag, status: wanted, status_code_class: class }) => {
            status.is_some()
                && wanted.is_none_or(|wanted| status == Some(wanted))
                && class.is_none_or(|class| last_attempt(deliveries).map(status_code_class) == Some(class))
                && event.has_channel_and_tag(channel.as_ref(), tag.as_ref())
        }
    }
}

/// When it failed. One that a cooldown or a pause held to its end counts as failing when it was made.
fn failures(delivery: &Delivery) -> impl Iterator<Item = Timestamp> {
    let attempts = delivery.history.iter().filter(|attempt| attempt.error.is_some()).map(|attempt| attempt.started_at);
    attempts.chain((delivery.status() == Status::Failed).then(|| delivery.id.created_at()))
}
