//! Moving the watermark, which says how far repair has checked the events.
//!
//! It follows the events that are in the table, not repair's own clock. A clock that is ahead can therefore not carry it
//! past events that have yet to be written.

use watchpost_domain::delivery::RETRY_WINDOW;
use watchpost_domain::ids::{EventId, time_at_start};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::{DAY, Timestamp};
use watchpost_store::records::traffic::Traffic;
use watchpost_store::records::watermark::Watermark;
use watchpost_store::tasks::all;
use watchpost_store::{Range, Result, Seen, Store, keys};

/// The unchecked events that no write still under way can come between.
pub struct SettledEvents {
    /// The watermark once they are checked.
    pub end: String,
    /// Every event before this time is checked by then.
    pub until: Timestamp,
    /// The partitions that hold any.
    pub shards: Vec<String>,
}

pub async fn load_watermark(store: &Store) -> Result<(Watermark, Seen)> {
    let (watermark, seen) = store.load_for_write::<Watermark>(&keys::watermark()).await?;
    let mut watermark = watermark.unwrap_or_default();
    let now = store.now();
    if EventId::first_at(now) < watermark.event {
        // New events are landing behind it, for who knows how long. Checking again is harmless as far back as
        // their deliveries are sure to be kept.
        tracing::error!(watermark = watermark.event, "the clock has gone back, so recent events are checked again");
        watermark.traffic = Traffic::starting_at(now - (RETRY_WINDOW - DAY));
        watermark.event = EventId::first_at(watermark.traffic.since);
    }
    if now + REPAIR_GRACE < watermark.last_run {
        watermark.last_run = Timestamp::EPOCH;
    }
    Ok((watermark, seen))
}

/// Whatever is `REPAIR_GRACE` older than the newest event is settled, by the publishers' own clocks. The rest is
/// settled once a second run finds nothing newer and it is old enough.
pub async fn settled_events(store: &Store, watermark: &Watermark) -> Result<SettledEvents> {
    let now = store.now();
    let unchecked = Range::all().after(&watermark.event).to(&EventId::first_at(now)).newest_first();
    let newest_of = async |shard| store.scan(vec![shard], unchecked.clone(), 0).next().await;
    let heads: Vec<_> =
        all(keys::events().partitions().into_iter().map(newest_of)).await?.into_iter().flatten().collect();
    let end = match heads.iter().filter_map(|head| EventId::parse(&head.key.sort)).max() {
        None => watermark.event.clone(),
        Some(newest) => {
            let well_before = EventId::first_at(newest.created_at() - REPAIR_GRACE);
            // A run that saw this same newest event has left the watermark exactly there.
            let was_seen_before = watermark.event == well_before;
            if was_seen_before && newest.created_at() + REPAIR_GRACE <= now { newest.to_string() } else { well_before }
        }
    };
    let until = if heads.iter().all(|head| head.key.sort <= end) { now - REPAIR_GRACE } else { time_of(&end) };
    Ok(SettledEvents { end, until, shards: heads.into_iter().map(|head| head.key.partition).collect() })
}

/// The time that a watermark stands at. It is an event's id, or the start of one.
pub fn time_of(watermark: &str) -> Timestamp {
    time_at_start(watermark.strip_prefix("evt_").unwrap_or_default())
}
