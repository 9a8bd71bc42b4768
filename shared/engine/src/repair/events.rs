//! Checking that each event was fanned out, and that each of its unfinished deliveries has an alarm or is parked.
//!
//! No event is passed over, however old. One whose check fails or takes too long becomes a job, so that it holds up no
//! other.

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, select};
use tracing::Instrument;
use watchpost_domain::ids::EventId;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Item, Key, Message};
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::event::{Event, Route, event_page};
use watchpost_store::records::job::{Job, Work, ensure_job};
use watchpost_store::tasks::{all, concurrently, rare};
use watchpost_store::{Error, Range, Result, Row, Stored, keys};

use super::Repaired;
use crate::Engine;
use crate::fan_out::{
    Action, EventRouter, Reach, Target, Waking, create_row, ensure_alarm, event_span, fan_out_job_name,
};

/// Few enough that wide fan-outs do not add up to more rows than fit in memory.
const EVENTS_PER_GROUP: usize = 100;
/// How long working out the targets of one group may take.
const ROUTING_TIME: Duration = Duration::from_secs(10);

struct Unchecked<'a> {
    id: EventId,
    item: &'a Item,
}

/// The rows that an event's fan-out leaves.
struct Expected {
    event: Event,
    /// Those that the dispatcher sees to itself.
    rows: Vec<ExpectedRow>,
    /// Where a job goes on, if one does.
    rest: Option<FanOutCursor>,
}

struct ExpectedRow {
    key: Key,
    target: Target,
}

impl Expected {
    fn job_key(&self) -> Key {
        keys::job(&fan_out_job_name(&self.event.id))
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        let job = self.rest.is_some().then(|| self.job_key());
        self.rows.iter().map(|row| row.key.clone()).chain(job)
    }
}

/// The expected rows that the table has.
type Found<'a> = BTreeMap<&'a Key, &'a Item>;

/// Checks a page of events, or as many as there is time for.
pub async fn check_events(engine: &Engine, shards: Vec<String>, range: Range, stop_at: Timestamp) -> Result<Repaired> {
    let (items, after) = event_page(&engine.store, shards, range).await?;
    let events: Vec<_> =
        items.iter().filter_map(|item| Some(Unchecked { id: EventId::parse(&item.key.sort)?, item })).collect();
    let oldest = events.first().map(|event| event.id.created_at()).unwrap_or_default();
    let router = EventRouter::new(engine, oldest);
    let mut woken = 0;
    for group in events.chunks(EVENTS_PER_GROUP) {
        let messages = check_group(&router, group).await?;
        woken += messages.len();
        engine.queues.send(messages).await?;
        if stop_at <= engine.store.now() {
            return Ok(Repaired { woken, after: group.last().map(|event| event.id.to_string()) });
        }
    }
    Ok(Repaired { woken, after })
}

/// Routes each event again, reads all the rows that should then exist, and mends. Returns the wake-ups to enqueue.
async fn check_group(router: &EventRouter<'_>, group: &[Unchecked<'_>]) -> Result<Vec<Message>> {
    let engine = router.engine;
    let out_of_time = engine.store.clock().sleep(ROUTING_TIME).shared();
    let routings = group.iter().map(|event| async {
        let expected = match select(out_of_time.clone(), pin!(expected_rows(router, event.item))).await {
            Either::Left(_) => Err(Error::Unavailable("routing it takes too long".into())),
            Either::Right((expected, _)) => expected,
        };
        (&event.id, expected)
    });
    let routed = concurrently(EVENTS_PER_GROUP, routings).await;

    let keys: Vec<Key> = routed.iter().flat_map(|(_, expected)| expected).flat_map(Expected::keys).collect();
    let items = engine.store.items(&keys).await?;
    let found: Found = items.iter().flatten().map(|item| (&item.key, item)).collect();

    let mends = routed.into_iter().map(|(id, expected)| mend_or_leave_to_job(engine, id, expected, &found));
    Ok(all(mends).await?.into_iter().flatten().collect())
}

async fn expected_rows(router: &EventRouter<'_>, item: &Item) -> Result<Expected> {
    let event = Stored::<Event>::of(item)?.row;
    let (targets, rest) = match event.route {
        // Its deliveries have alarms of their own, and its job's row shows that it ran.
        Route::Feed { .. } => (Vec::new(), Some(FanOutCursor::default())),
        _ => router.first_targets(&event, Reach::AnyFirstPage).await?,
    };
    let rows = targets.into_iter().map(|target| ExpectedRow { key: target.key(&event.id), target }).collect();
    Ok(Expected { event, rows, rest })
}

async fn mend_or_leave_to_job(
    engine: &Engine,
    event: &EventId,
    expected: Result<Expected>,
    found: &Found<'_>,
) -> Result<Vec<Message>> {
    let mended = match expected {
        Ok(expected) => mend(engine, &expected, found).await,
        Err(error) => Err(error),
    };
    let Err(error) = mended else { return mended };
    // The job repeats the whole fan-out, which creates what is missing and gives an alarm to what lacks one.
    tracing::warn!(%event, %error, "an event's check becomes a job");
    let message = rare(start_fan_out_job(engine, format!("check#{event}"), event, FanOutCursor::default())).await?;
    Ok(Vec::from_iter(message))
}

async fn mend(engine: &Engine, expected: &Expected, found: &Found<'_>) -> Result<Vec<Message>> {
    let event = &expected.event;
    let mut messages = Vec::new();
    if let Some(rest) = &expected.rest
        && !found.contains_key(&expected.job_key())
    {
        messages.extend(rare(start_fan_out_job(engine, fan_out_job_name(&event.id), &event.id, rest.clone())).await?);
    }
    let mut mends = Vec::new();
    for row in &expected.rows {
        let item = found.get(&row.key);
        if needs_mending(row, item.copied()) {
            mends.push(mend_row(engine, event, row, item.is_none()).instrument(event_span(&event.id)));
        }
    }
    for mended in concurrently(4, mends).await {
        messages.extend(mended?);
    }
    Ok(messages)
}

fn needs_mending(row: &ExpectedRow, item: Option<&Item>) -> bool {
    match item {
        None => row.target.action != Action::WakeIfQueued,
        // An ended delivery has an expiry, and a waiting one an alarm. Any other is parked or on its first wake-up.
        Some(item) => item.expires_at.is_none() && item.timer.is_none(),
    }
}

/// Returns the delivery's wake-up, since the stream may be down.
async fn mend_row(engine: &Engine, event: &Event, row: &ExpectedRow, is_missing: bool) -> Result<Option<Message>> {
    if is_missing {
        create_row(engine, event, &row.target, Waking::OwnTimer).await?;
    }
    if row.target.action == Action::Skip {
        return Ok(None);
    }
    ensure_alarm(engine, row.key.clone()).await
}

/// Returns the job's wake-up, since the stream may be down.
async fn start_fan_out_job(
    engine: &Engine,
    name: String,
    event: &EventId,
    from: FanOutCursor,
) -> Result<Option<Message>> {
    let job = Job::new(name, Work::FanOut(event.clone(), from), event.created_at());
    ensure_job(&engine.store, &job).await?;
    // It may have existed, with an alarm of its own.
    let alarm = engine.store.item(&job.key()).await?.and_then(|item| item.alarm());
    Ok(alarm.map(|alarm| engine.queues.alarm_message(job.key(), alarm)))
}
