//! The dispatcher. The stream brings it each new event and each row that has got a new alarm.

mod shard;

use std::sync::Arc;

use futures::FutureExt;
use tracing::Instrument;
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::{Item, Message};
use watchpost_store::records::event::Event;
use watchpost_store::tasks::concurrently;
use watchpost_store::{Error, Stored};

use self::shard::fan_out_fairly;
use crate::Engine;
use crate::fan_out::{EventRouter, begin_fan_out, event_span, repeat_in_a_job};

const EVENTS_AT_ONCE: usize = 128;

/// Who waits behind a batch.
#[derive(Clone, Copy)]
pub enum Stream {
    /// Only later events of the same source.
    PerSource,
    /// Everyone whose rows fall in the same shard.
    Shared,
}

struct NewEvent {
    position: usize,
    event: Arc<Event>,
}

struct NewAlarm {
    position: usize,
    message: Message,
}

/// Returns the positions that failed.
pub async fn dispatch(engine: &Engine, items: &[Item], stream: Stream) -> Vec<usize> {
    let mut events = Vec::new();
    let mut alarms = Vec::new();
    for (position, item) in items.iter().enumerate() {
        if keys::kind_of(&item.key) == Some(Kind::Event) {
            match Stored::<Event>::of(item) {
                Ok(event) => events.push(NewEvent { position, event: Arc::new(event.row) }),
                // Handing it back would hold up its shard of the stream. Repair makes a job of it.
                Err(error) => tracing::error!(%error, "cannot fan an event out"),
            }
        } else if let Some(alarm) = item.alarm() {
            let message = engine.queues.alarm_message(item.key.clone(), alarm);
            alarms.push(NewAlarm { position, message });
        }
    }
    let (failed_alarms, failed_events) =
        futures::join!(set_timers(engine, alarms), fan_out_events(engine, &events, stream));
    let mut failed = [failed_alarms, failed_events].concat();
    failed.sort_unstable();
    failed
}

async fn set_timers(engine: &Engine, alarms: Vec<NewAlarm>) -> Vec<usize> {
    let positions = alarms.iter().map(|alarm| alarm.position).collect();
    let messages = alarms.into_iter().map(|alarm| alarm.message).collect();
    let Err(error) = engine.queues.send(messages).await else { return Vec::new() };
    tracing::warn!(%error, "a stream record failed and will be tried again");
    positions
}

async fn fan_out_events(engine: &Engine, events: &[NewEvent], stream: Stream) -> Vec<usize> {
    let Some(oldest) = events.iter().map(|new| new.event.accepted_at()).min() else { return Vec::new() };
    let router = EventRouter::new(engine, oldest);
    match stream {
        Stream::PerSource => fan_out_together(&router, &Vec::from_iter(events), stream).await,
        Stream::Shared => fan_out_fairly(&router, events, oldest).await,
    }
}

/// The wake-ups of all these events go to the queue together. Returns the positions that failed.
async fn fan_out_together(router: &EventRouter<'_>, events: &[&NewEvent], stream: Stream) -> Vec<usize> {
    let engine = router.engine;
    let fan_outs = events.iter().map(|&new| {
        begin_fan_out(router, &new.event).instrument(event_span(&new.event.id)).map(move |result| (new, result))
    });

    let mut messages = Vec::new();
    let mut begun = Vec::new();
    let mut failed = Vec::new();
    for (new, result) in concurrently(EVENTS_AT_ONCE, fan_outs).await {
        match result {
            Ok(wake_ups) => {
                // Behind a shared stream the senders are other processes.
                if matches!(stream, Stream::PerSource) && !wake_ups.is_empty() {
                    engine.payloads.remember(&new.event);
                }
                messages.extend(wake_ups);
                begun.push(new);
            }
            Err(error) => failed.push((new, error)),
        }
    }
    if let Err(error) = engine.queues.send(messages).await {
        failed.extend(begun.into_iter().map(|new| (new, error.clone())));
    }
    let handovers = failed.into_iter().map(|(new, error)| try_again_in_a_job(engine, new, error));
    concurrently(EVENTS_AT_ONCE, handovers).await.into_iter().flatten().collect()
}

/// So that the event does not hold up the rest of its shard of the stream. Returns its position if even this fails.
async fn try_again_in_a_job(engine: &Engine, new: &NewEvent, error: Error) -> Option<usize> {
    let event = &new.event.id;
    tracing::warn!(%event, %error, "a fan-out failed and becomes a job");
    let error = repeat_in_a_job(&engine.store, event).await.err()?;
    tracing::warn!(%event, %error, "a stream record failed and will be tried again");
    Some(new.position)
}
