//! Checking that each event was fanned out, and finding its unfinished deliveries that neither have an alarm nor are parked.
//!
//! No event is passed over, however old. One whose check fails or takes too long becomes a job, so that it holds up no
//! other.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, select};
use tracing::Instrument;
use watchpost_domain::delivery::Status;
use watchpost_domain::ids::EventId;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Item, Key, Message};
use watchpost_store::records::cursors::{FanOutCursor, FeedCursor};
use watchpost_store::records::event::{Event, event_page, stream_source_of};
use watchpost_store::records::event_deliveries::fan_out_job_name;
use watchpost_store::records::event_log::file_in_log;
use watchpost_store::records::job::{Job, Work, ensure_job};
use watchpost_store::records::traffic::TrafficCounts;
use watchpost_store::records::workspace::WorkspaceLookups;
use watchpost_store::tasks::{all, concurrently, rare};
use watchpost_store::{Error, Range, Result, Row, Store, Stored, keys};

use super::Repaired;
use super::rows::{lacks_alarm, read_rows};
use super::traffic::{PageTraffic, status_of};
use crate::Engine;
use crate::fan_out::{
    Action, EventRouter, Reach, Target, create_row, ensure_alarm, event_span, handed_over, repeat_job_name,
};

/// A router keeps what it has read of workspaces and their subscriptions for later pages, up to this many rows.
const MOST_ROWS_HELD: usize = 20_000;
/// A source with fewer events on a page has seldom had any handed over, and doing those twice is harmless.
const FEW_EVENTS: usize = 10;
/// Few enough that wide fan-outs do not add up to more rows than fit in memory.
const EVENTS_PER_GROUP: usize = 100;
/// How long working out the targets of one group may take.
const ROUTING_TIME: Duration = Duration::from_secs(10);

struct Unchecked<'a> {
    id: EventId,
    item: &'a Item,
    /// Its stream source.
    source: String,
}

impl<'a> Unchecked<'a> {
    fn of(item: &'a Item) -> Option<Self> {
        Some(Self { id: EventId::parse(&item.key.sort)?, item, source: stream_source_of(item).unwrap_or_default() })
    }
}

/// The rows that an event's fan-out leaves.
struct Expected {
    event: Event,
    /// Those that the dispatcher sees to itself.
    rows: Vec<ExpectedRow>,
    log_keys: Vec<Key>,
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
        self.rows.iter().map(|row| row.key.clone()).chain(self.log_keys.iter().cloned()).chain(job)
    }
}

/// What is left to do after a check.
#[derive(Default)]
struct Findings {
    messages: Vec<Message>,
    unwoken: Vec<Key>,
    /// `None` if it could not be checked.
    deliveries: Option<TrafficCounts>,
}

/// The expected rows that the table has.
type Found<'a> = BTreeMap<&'a Key, &'a Item>;

/// Checks pages of events, from the oldest on. All of them were committed before its first.
pub struct EventChecker<'a> {
    engine: &'a Engine,
    router: Option<EventRouter<'a>>,
}

impl<'a> EventChecker<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, router: None }
    }

    /// Checks a page, or as much of it as there is time for.
    pub async fn check_page(&mut self, shards: Vec<String>, range: Range, stop_at: Timestamp) -> Result<Repaired> {
        let engine = self.engine;
        let (items, after) = event_page(&engine.store, shards, range).await?;
        let mut events: Vec<_> = items.iter().filter_map(Unchecked::of).collect();
        let mut traffic = PageTraffic::of(events.iter().map(|event| (&event.id, event.source.as_str())));
        let oldest = events.first().map(|event| event.id.created_at()).unwrap_or_default();
        let left_to_jobs = left_to_jobs(&engine.store, &events).await?;
        events.retain(|event| !left_to_jobs.contains(&event.id));
        self.router.take_if(|router| router.rows_held() > MOST_ROWS_HELD);
        let router = self.router.get_or_insert_with(|| EventRouter::new(engine, oldest));

        let mut repaired = Repaired { after, ..Repaired::default() };
        for group in events.chunks(EVENTS_PER_GROUP) {
            let mut messages = Vec::new();
            for (event, findings) in group.iter().zip(check_group(router, group).await?) {
                traffic.set_deliveries(&event.id, findings.deliveries);
                messages.extend(findings.messages);
                repaired.unwoken.extend(findings.unwoken);
            }
            repaired.woken += messages.len();
            engine.queues.send(messages).await?;
            if stop_at <= engine.store.now() {
                repaired.after = group.last().map(|event| event.id.to_string());
                break;
            }
        }
        Ok(Repaired { traffic: traffic.up_to(repaired.after.as_deref()), ..repaired })
    }
}

/// The events that wait in a job, which has a timer and has its rows checked. They keep their place.
async fn left_to_jobs(store: &Store, events: &[Unchecked<'_>]) -> Result<BTreeSet<EventId>> {
    let mut by_source = BTreeMap::<&str, Vec<&EventId>>::new();
    for event in events {
        by_source.entry(&event.source).or_default().push(&event.id);
    }
    let busy = by_source.iter().filter(|(_, ids)| ids.len() >= FEW_EVENTS);
    let waiting = all(busy.map(|(source, ids)| handed_over(store, source, ids[0], ids[ids.len() - 1]))).await?;
    Ok(waiting.into_iter().flatten().collect())
}

/// Routes each event again, reads all the rows that should then exist, and mends.
async fn check_group(router: &EventRouter<'_>, group: &[Unchecked<'_>]) -> Result<Vec<Findings>> {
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
    let mut items = read_rows(&engine.store, &keys).await?;
    let listed: Vec<Key> = items.iter().flatten().flat_map(|item| listed_rows(item).unwrap_or_default()).collect();
    items.extend(read_rows(&engine.store, &listed).await?);
    let found: Found = items.iter().flatten().map(|item| (&item.key, item)).collect();

    let mends = routed.into_iter().map(|(id, expected)| mend_or_leave_to_job(engine, id, expected, &found));
    all(mends).await
}

async fn expected_rows(router: &EventRouter<'_>, item: &Item) -> Result<Expected> {
    let event = Stored::<Event>::of(item)?.row;
    let (targets, rest) = if event.is_of_the_feed() {
        // Its job's row shows that it ran, and lists the rows that no other job checks.
        (Vec::new(), Some(FanOutCursor::default()))
    } else {
        router.first_targets(&event, Reach::AnyFirstPage).await?
    };
    let log_keys = router.log_keys(&event, &targets).await?;
    let rows = targets.into_iter().map(|target| ExpectedRow { key: target.key(&event.id), target }).collect();
    Ok(Expected { event, rows, log_keys, rest })
}

async fn mend_or_leave_to_job(
    engine: &Engine,
    event: &EventId,
    expected: Result<Expected>,
    found: &Found<'_>,
) -> Result<Findings> {
    let mended = match expected {
        Ok(expected) => mend(engine, &expected, found).await,
        Err(error) => Err(error),
    };
    let Err(error) = mended else { return mended };
    tracing::warn!(%event, %error, "an event's check becomes a job");
    let message = rare(start_fan_out_job(engine, repeat_job_name(event), event, FanOutCursor::default())).await?;
    Ok(Findings { messages: Vec::from_iter(message), ..Findings::default() })
}

async fn mend(engine: &Engine, expected: &Expected, found: &Found<'_>) -> Result<Findings> {
    let event = &expected.event;
    let mut findings = Findings { deliveries: Some(count_deliveries(expected, found)), ..Findings::default() };
    if let Some(rest) = &expected.rest
        && !found.contains_key(&expected.job_key())
    {
        let starting = start_fan_out_job(engine, fan_out_job_name(&event.id), &event.id, rest.clone());
        findings.messages.extend(rare(starting).await?);
    }
    let mut is_cut_short = false;
    for key in found.get(&expected.job_key()).copied().map(listed_rows).transpose()?.unwrap_or_default() {
        match found.get(&key) {
            Some(item) if lacks_alarm(item)? => findings.unwoken.push(key),
            Some(_) => {}
            None => is_cut_short = true,
        }
    }
    if is_cut_short {
        let starting = start_fan_out_job(engine, repeat_job_name(&event.id), &event.id, FanOutCursor::default());
        findings.messages.extend(rare(starting).await?);
    }
    let unfiled: Vec<Key> = expected.log_keys.iter().filter(|key| !found.contains_key(key)).cloned().collect();
    if !unfiled.is_empty() {
        rare(file_in_log(&engine.store, &WorkspaceLookups::new(&engine.store), event, unfiled)).await?;
    }
    let mut missing = Vec::new();
    for row in &expected.rows {
        match found.get(&row.key) {
            Some(item) if lacks_alarm(item)? => findings.unwoken.push(row.key.clone()),
            None if row.target.action != Action::WakeIfQueued => missing.push(row),
            _ => {}
        }
    }
    let creations = missing.iter().map(|row| create_row(engine, event, &row.target));
    for created in concurrently(4, creations).instrument(event_span(&event.id)).await {
        match created?.map(|message| message.wake) {
            // The dispatcher has just made it after all.
            Some(wake) if wake.is_repeat => findings.unwoken.push(wake.row),
            // Nobody checks it again, so it needs an alarm. Its wake-up is sent too, since the stream may be down.
            Some(wake) => findings.messages.extend(rare(ensure_alarm(engine, wake.row)).await?),
            None => {}
        }
    }
    Ok(findings)
}

/// One that is missing is about to be made.
fn count_deliveries(expected: &Expected, found: &Found<'_>) -> TrafficCounts {
    let job = found.get(&expected.job_key()).and_then(|item| Stored::<Job>::of(item).ok());
    let is_left_to_job = expected.rest.is_some() && !job.as_deref().is_some_and(was_done_by_the_dispatcher);
    let mut counts = TrafficCounts { is_approximate: is_left_to_job, ..TrafficCounts::default() };
    let listed = Vec::from_iter(job.iter().flat_map(|job| job.extras.rows.keys()));
    let made =
        expected.rows.iter().filter(|row| row.target.action != Action::WakeIfQueued || found.contains_key(&row.key));
    for key in made.map(|row| &row.key).chain(&listed).filter(|key| keys::kind_of(key) == Some(keys::Kind::Delivery)) {
        counts.count_delivery(found.get(key).and_then(|item| status_of(item)).unwrap_or(Status::Pending));
    }
    counts
}

fn was_done_by_the_dispatcher(job: &Job) -> bool {
    let Work::FanOut(_, cursor) = &job.work else { return false };
    !job.is_running() && cursor.tenant == 0 && cursor.feed == FeedCursor::default()
}

/// What a job's row lists. Any other row lists nothing.
fn listed_rows(item: &Item) -> Result<Vec<Key>> {
    if keys::kind_of(&item.key) != Some(keys::Kind::Job) {
        return Ok(Vec::new());
    }
    Ok(Stored::<Job>::of(item)?.extras.rows.keys().collect())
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
    Ok(alarm.map(|alarm| engine.queues.replacement(job.key(), Some(alarm))))
}
