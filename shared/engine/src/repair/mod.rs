//! The safety nets for lost work. The table is the record, so whatever the stream or a queue lost is found again here.
//!
//! | What was lost | Found by |
//! |---|---|
//! | The message for an alarm | `timers`: the alarm is overdue in the index of timers |
//! | An event's stream record | `events`: a row that its fan-out should have left is missing |
//! | A new delivery's first wake-up | `events`, or `rows` for a listed one: it has neither ended nor got an alarm |
//! | A whole queue | `full`: both of the above, without waiting for anything to be overdue |
//!
//! A delivery may be late only because its queue is long, and `overdue` tells the two apart.
//!
//! Repair talks to the queues itself, so it works while the stream is down. Its cost follows unfinished work: overdue
//! timers, and events that it has not yet checked.
//!
//! It also keeps the figures for the health of the whole: `traffic` counts what it has read anyway, and `survey` takes
//! a bounded look at what is waiting.

mod events;
mod full;
mod overdue;
mod rows;
mod survey;
mod timers;
mod traffic;
mod watermark;

use watchpost_domain::ids::EventId;
use watchpost_domain::limits::HANDLER_TIMEOUT;
use watchpost_domain::time::{DAY, HOUR, Timestamp};
use watchpost_store::ports::{Index, Key};
use watchpost_store::records::traffic::TrafficCounts;
use watchpost_store::{Error, Range, Result, Store, keys};

use self::events::EventChecker;
pub use self::full::{full_repair_page, start_full_repair};
use self::overdue::Overdue;
pub use self::overdue::check_queue;
pub use self::rows::check_rows;
pub use self::survey::{survey, survey_if_due};
use self::timers::replace_overdue_timers;
use self::watermark::{load_watermark, settled_events, time_of};
use crate::Engine;

/// How far one page of repair came.
#[derive(Default)]
struct Repaired {
    woken: usize,
    /// The deliveries that it found with only their first wake-up to count on, and left to its caller.
    unwoken: Vec<Key>,
    /// What its live events add to the traffic, in their order.
    traffic: Vec<(EventId, TrafficCounts)>,
    /// The key to go on after, unless it reached the end of its range.
    after: Option<String>,
}

/// Returns whether all seems well: nothing overdue, and no late or failed delivery in the last hour.
pub async fn run(engine: &Engine) -> Result<bool> {
    let store = &engine.store;
    let began = store.now();
    let (mut watermark, mut seen) = load_watermark(store).await?;
    if watermark.last_run != Timestamp::EPOCH && began.since(watermark.last_run) > DAY {
        tracing::warn!(since = %watermark.last_run, "the repair job has not run for days, and now catches up");
    }
    let mut woken = replace_overdue_timers(engine, watermark.last_run, began).await?;
    watermark.last_run = began;
    watermark.traffic.add_jobs(store).await?;

    let stop_at = began + HANDLER_TIMEOUT * 2 / 3;
    let settled = settled_events(store, &watermark).await?;
    let mut checker = EventChecker::new(engine);
    let mut overdue = Overdue::default();
    let mut is_finished = false;
    let mut is_out_of_time = false;
    while !is_finished && !is_out_of_time {
        let unchecked = Range::all().after(&watermark.event).to(&settled.end);
        let page = checker.check_page(settled.shards.clone(), unchecked, stop_at).await?;
        woken += page.woken;
        page.unwoken.into_iter().for_each(|delivery| overdue.add(delivery, None));
        is_finished = page.after.is_none();
        is_out_of_time = stop_at <= store.now();
        watermark.event = page.after.unwrap_or(settled.end.clone());
        page.traffic.iter().for_each(|(event, counts)| watermark.traffic.count_event(event, counts));
        let checked_until = if is_finished { settled.until } else { time_of(&watermark.event) };
        watermark.traffic.advance(checked_until, store.now());
        // The overdue of many pages share their jobs, and the watermark waits for those.
        if is_finished || is_out_of_time || overdue.is_empty() || overdue.is_full() {
            woken += overdue.see_to(engine).await?;
            seen = match store.put(&watermark, seen).await {
                // Another run is ahead of this one.
                Err(Error::Race) => break,
                saved => saved?,
            };
        }
    }
    if !is_finished && is_out_of_time && watermark.event < EventId::first_at(began - HOUR) {
        tracing::error!("the repair job is more than an hour behind the events");
    }
    if woken > 0 {
        tracing::warn!(woken, "the repair job found overdue work");
    }
    let traffic = watermark.traffic.last_hour(store.now());
    Ok(woken == 0 && traffic.delayed == 0 && traffic.failed == 0)
}

pub async fn caught_up_to(store: &Store) -> Result<Timestamp> {
    let first_timer = store.scan_index(Index::Timers, keys::timers().partitions(), Range::all(), 0).next().await?;
    let (watermark, _) = load_watermark(store).await?;
    let unchecked = Range::all().after(&watermark.event);
    let first_unchecked = store.scan(keys::events().partitions(), unchecked, 0).next().await?;

    let alarm = first_timer.map(|timer| keys::alarm_of(&timer.sort));
    let accepted_at = first_unchecked.and_then(|event| EventId::parse(&event.key.sort)).map(|id| id.created_at());
    Ok(alarm.into_iter().chain(accepted_at).fold(store.now(), Timestamp::min))
}
