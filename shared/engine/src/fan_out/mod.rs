//! From an event to its deliveries.
//!
//! A fan-out may run late and any number of times: it routes by what was in force when the event was accepted, a
//! delivery's id follows from its event and endpoint, and it is created only if absent.

mod feed;
mod handover;
mod listed;
mod matcher;
mod routing;
mod rows;
mod subjects;
mod watch_match;

use std::time::Duration;

use watchpost_domain::ids::EventId;
use watchpost_domain::limits::{LEASE, REPAIR_GRACE};
use watchpost_store::Result;
use watchpost_store::ports::Message;
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::event::{Event, load_event};
use watchpost_store::tasks::rare;

use self::feed::WATCHES_PER_FIRST_PAGE;
pub use self::feed::{WATCHES_PER_PAGE, file_in_history, next_feed_page};
pub use self::handover::{HANDOVER_SPAN, hand_over, handed_over, leave_to_job, repeat_in_a_job, repeat_job_name};
pub use self::listed::{ROW_CHECK, check_earlier_run, create_in_steps};
use self::listed::{create_checked, create_last};
pub use self::matcher::{EventMatcher, Filters};
pub use self::routing::{Action, EventRouter, Reach, Target};
use self::rows::create_rows;
pub use self::rows::{create_row, ensure_alarm};
pub use self::subjects::Subjects;
pub use self::watch_match::{WatchMatch, WatchMatcher};

/// A fan-out that begins within this time has ended before the last pass of an erasure of its payload. A later one
/// cannot trust the stream's copy of the event.
const STREAM_COPY_LIFETIME: Duration = REPAIR_GRACE.saturating_sub(LEASE);

/// The first page of an event's fan-out, which for most events is all.
pub struct FirstPage {
    pub targets: Vec<Target>,
    /// Where a job goes on, if one must.
    pub rest: Option<FanOutCursor>,
}

pub fn event_span(event: &EventId) -> tracing::Span {
    tracing::info_span!("fan_out", event = event.as_str())
}

pub async fn first_page(router: &EventRouter<'_>, event: &Event) -> Result<FirstPage> {
    if !event.is_of_the_feed() {
        let (targets, rest) = router.first_targets(event, Reach::FirstPage).await?;
        return Ok(FirstPage { targets, rest });
    }
    let mut cursor = FanOutCursor::default();
    let page = rare(next_feed_page(router, event, &mut cursor.feed, WATCHES_PER_FIRST_PAGE)).await?;
    Ok(FirstPage { targets: page.targets, rest: page.has_more.then_some(cursor) })
}

/// The dispatcher's part: it does the first page, and leaves the rest to a job. Returns the wake-ups to enqueue.
pub async fn begin_fan_out(router: &EventRouter<'_>, event: &Event) -> Result<Vec<Message>> {
    let engine = router.engine;
    let is_late = event.accepted_at() + STREAM_COPY_LIFETIME < engine.store.now();
    if is_late && rare(load_event(&engine.store, &event.id)).await?.is_some_and(|event| event.is_erased()) {
        return router.file_in_log(event, &[]).await.map(|()| Vec::new());
    }
    let FirstPage { targets, rest } = first_page(router, event).await?;
    let creating = async {
        match rest {
            _ if !event.is_of_the_feed() => create_rows(engine, event, &targets).await,
            Some(_) => rare(create_checked(engine, event, &targets)).await,
            None => rare(create_last(engine, event, &targets)).await,
        }
    };
    let (messages, filed) = futures::join!(creating, router.file_in_log(event, &targets));
    let messages = filed.and(messages)?;
    if rest.is_some() {
        rare(leave_to_job(&engine.store, &event.id, rest)).await?;
    }
    Ok(messages)
}
