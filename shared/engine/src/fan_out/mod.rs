//! From an event to its deliveries.
//!
//! A fan-out may run late and any number of times: it routes by what was in force when the event was accepted, a
//! delivery's id follows from its event and endpoint, and it is created only if absent.

mod feed;
mod handover;
mod matcher;
mod routing;
mod rows;
mod subjects;
mod watch_match;

use watchpost_domain::ids::EventId;
use watchpost_store::Result;
use watchpost_store::ports::Message;
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::event::{Event, Route};
use watchpost_store::tasks::rare;

pub use self::feed::fan_out_feed_page;
pub use self::handover::{fan_out_job_name, leave_to_job};
pub use self::matcher::{EventMatcher, Filters};
pub use self::routing::{Action, EventRouter, Reach, Target, audience};
pub use self::rows::{Waking, create_row, create_rows, ensure_alarm};
pub use self::subjects::Subjects;
pub use self::watch_match::{Allowance, WatchMatch, WatchMatcher};

pub fn event_span(event: &EventId) -> tracing::Span {
    tracing::info_span!("fan_out", event = event.as_str())
}

/// Does the first page, which for most events is all, and leaves the rest to a job. Returns the wake-ups to enqueue.
pub async fn begin_fan_out(router: &EventRouter<'_>, event: &Event) -> Result<Vec<Message>> {
    if let Route::Feed { .. } = event.route {
        rare(begin_feed_fan_out(router, event)).await?;
        return Ok(Vec::new());
    }
    let (targets, rest) = router.first_targets(event, Reach::FirstPage).await?;
    let messages = create_rows(router.engine, event, &targets, Waking::Enqueued).await?;
    if rest.is_some() {
        rare(leave_to_job(&router.engine.store, &event.id, rest)).await?;
    }
    Ok(messages)
}

async fn begin_feed_fan_out(router: &EventRouter<'_>, event: &Event) -> Result<()> {
    let mut cursor = FanOutCursor::default();
    let has_more = fan_out_feed_page(router, event, &mut cursor.feed).await?;
    // Even when there is no more, the job's row tells repair so.
    leave_to_job(&router.engine.store, &event.id, has_more.then_some(cursor)).await
}
