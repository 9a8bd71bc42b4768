//! Taking turns under a rate limit from an endpoint's turnstiles, which all senders share.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::rate::{Turn, Turnstile, turnstiles_for};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Key;
use watchpost_store::records::event::Event;
use watchpost_store::{Result, Seen, Store, keys};

use super::batch::{Batch, Due};
use crate::destination::Destination;

/// A small Lambda could not claim and start more on time.
const MOST_TURNS_AT_ONCE: usize = 50;
const FIRST_LEAD: Duration = Duration::from_millis(100);
/// The turns before the lead's end may go unused, so one slow claim must not make it long.
const LONGEST_LEAD: Duration = Duration::from_millis(750);

/// How long this process has lately needed between asking for a turn and being ready for it.
pub struct Lead(Mutex<Duration>);

impl Default for Lead {
    fn default() -> Self {
        Self(Mutex::new(FIRST_LEAD))
    }
}

impl Lead {
    /// It shrinks with each use, until a slow claim lengthens it again.
    pub(super) fn take(&self) -> Duration {
        let mut lead = self.0.lock();
        let taken = *lead;
        *lead = taken * 3 / 4;
        taken
    }

    /// Twice that leaves time to read the endpoint too.
    pub(super) fn note_claim(&self, took: Duration) {
        let mut lead = self.0.lock();
        *lead = (*lead).max(2 * took).min(LONGEST_LEAD);
    }
}

/// A delivery that only needs its turn.
pub struct Ready {
    pub due: Due,
    pub event: Arc<Event>,
}

/// One write takes a turn for each. Returns when it asked, too. One that gets `None` is to ask again at once.
pub async fn take_turns<'a>(
    batch: &Batch<'_>,
    to: &Destination,
    ready: &'a [Ready],
    lead: Duration,
) -> Result<(Timestamp, Vec<(&'a Ready, Option<Turn>)>)> {
    let store = batch.store();
    let Chosen { key, mut turnstile, seen, another_has_room } = choose_turnstile(store, &to.endpoint).await?;
    let now = store.now();
    let mut turns = Vec::new();
    for (position, ready) in ready.iter().enumerate() {
        let delivery = &ready.due.delivery;
        let goes_first = delivery.jumps_cooldown() || to.endpoint.is_probed_by(delivery, now);
        let mut after = turnstile.clone();
        let turn = after.take(&to.endpoint, goes_first, now + lead);
        let asks_again = match turn {
            Some(Turn::At(_)) => position >= MOST_TURNS_AT_ONCE || batch.is_too_late_to_start(),
            Some(Turn::ComeBack(_)) | None => another_has_room,
        };
        if asks_again {
            turns.push((ready, None));
        } else {
            turnstile = after;
            turns.push((ready, turn));
        }
    }
    if turns.iter().any(|(_, turn)| turn.is_some()) {
        let mut tx = store.tx();
        tx.put_at(key, &turnstile, seen, Some(turnstile.idle_at()));
        store.commit(tx).await?;
    }
    Ok((now, turns))
}

struct Chosen {
    key: Key,
    turnstile: Turnstile,
    seen: Seen,
    another_has_room: bool,
}

/// About the least busy of an endpoint's turnstiles. If all chose the very least, they would race for it.
async fn choose_turnstile(store: &Store, endpoint: &Endpoint) -> Result<Chosen> {
    const ABOUT: Duration = Duration::from_millis(500);
    let count = turnstiles_for(endpoint.rate_limit.unwrap_or_default());
    let keys: Vec<_> = (0..count).map(|number| keys::turnstile(&endpoint.id, number)).collect();
    let items = store.items(&keys).await?;
    let now = store.now();
    let mut all = Vec::new();
    for (key, item) in keys.into_iter().zip(items) {
        let turnstile = store.open::<Turnstile>(item.as_ref())?.map(|stored| stored.row).unwrap_or_default();
        all.push(Chosen {
            key,
            turnstile,
            seen: item.as_ref().map_or(Seen::ABSENT, Seen::of),
            another_has_room: false,
        });
    }
    all.sort_by_cached_key(|each| each.turnstile.busy_until(now) + ABOUT.mul_f64(store.random().fraction()));
    let chosen = all.swap_remove(0);
    Ok(Chosen { another_has_room: all.iter().any(|other| other.turnstile.has_room(now)), ..chosen })
}
