//! Writing a delivery. On the happy path that is one plain write. In any other state it has markers, which change in
//! the same transaction.

use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use serde::de::IgnoredAny;
use watchpost_domain::attempt::ErrorDetail;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::time::{DAY, Timestamp};

use super::event::{Route, load_event};
use super::markers::{mark_attempt, mark_backlog, mark_failure};
use super::metrics::{ScheduledRecount, schedule_recount};
use crate::blob::chunk_keys;
use crate::ports::Key;
use crate::row::private::Marked;
use crate::row::{decode_with_trailer, encode_with_trailer};
use crate::tasks::rare;
use crate::{Result, Row, Seen, Store, Stored, Tx, decode, keys};

/// Its trailer has its attempts' details, in their order.
impl Marked for Delivery {
    fn to_body(&self) -> Bytes {
        let details: Vec<_> = self.history.iter().map(|attempt| attempt.detail).collect();
        encode_with_trailer(self, details.iter().any(Option::is_some).then_some(details))
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let mut delivery: Self = decode(body)?;
        // Looking for a trailer is slower, and only an attempt without an answer has a detail.
        if delivery.history.iter().any(|attempt| attempt.http_status.is_none()) {
            let (IgnoredAny, details) = decode_with_trailer::<_, Vec<Option<ErrorDetail>>>(body)?;
            for (attempt, detail) in delivery.history.iter_mut().zip(details.unwrap_or_default()) {
                attempt.detail = detail;
            }
        }
        Ok(delivery)
    }
}

impl Row for Delivery {
    fn key(&self) -> Key {
        keys::delivery(&self.tenant, &self.id)
    }

    fn listed(&self) -> Option<Key> {
        Some(keys::deliveries_to(&self.tenant, &self.endpoint).key(self.id.as_str()))
    }

    fn alarm(&self) -> Option<Timestamp> {
        self.alarm
    }
}

/// A write of a delivery that has been added to a transaction.
pub struct Written {
    seen: Seen,
    recount: ScheduledRecount,
}

/// Adds the write of a delivery to `tx`. `before` is its row as it was read, or `None` for a new one.
pub async fn add_delivery(
    store: &Store,
    tx: &mut Tx,
    before: Option<&Stored<Delivery>>,
    after: &Delivery,
) -> Result<Written> {
    let settings = store.settings().await?;
    let recount = schedule_recount(store, after).await?;
    let expires_at = after.ended_at().map(|at| settings.delivery_kept_until(after, at));
    let shown_until = expires_at.unwrap_or_else(|| settings.delivery_kept_until(after, after.round_deadline));
    if after.event.id.created_at() + settings.payload_lifetime() < shown_until {
        rare(keep_payload(store, after, shown_until)).await?;
    }
    let seen = before.map_or(Seen::ABSENT, |before| before.seen);
    let before = before.map(|before| &before.row);
    mark_backlog(tx, before, after);
    mark_failure(tx, before, after, expires_at);
    if before.is_some_and(|before| before.attempts < after.attempts) {
        mark_attempt(tx, after, shown_until);
    }
    // Last, for `save_success`.
    Ok(Written { seen: tx.put_until(after, seen, expires_at), recount })
}

/// Commits `tx` together with the write of a delivery.
pub async fn commit_delivery(
    store: &Store,
    mut tx: Tx,
    before: Option<&Stored<Delivery>>,
    after: Delivery,
) -> Result<Stored<Delivery>> {
    let written = add_delivery(store, &mut tx, before, &after).await?;
    store.commit(tx).await?;
    if after.status() == Status::Failed && before.is_none_or(|before| before.status() != Status::Failed) {
        store.deliveries_given_up.fetch_add(1, Relaxed);
    }
    committed(store, written, after).await
}

/// How many deliveries this process has ended as failed.
pub fn deliveries_given_up(store: &Store) -> u64 {
    store.deliveries_given_up.load(Relaxed)
}

/// Like [`save_delivery`], for an attempt that has succeeded. Its line in a log of attempts is true whatever becomes of the
/// delivery's row, so it is written first, and spares the transaction that would cost twice as much.
pub async fn save_success(store: &Store, before: &Stored<Delivery>, after: Delivery) -> Result<Stored<Delivery>> {
    let mut tx = store.tx();
    let written = add_delivery(store, &mut tx, Some(before), &after).await?;
    let has_markers = before.in_backlog || after.event.crossing.is_some();
    if has_markers {
        rare(store.commit(tx)).await?
    } else {
        store.commit_in_order(tx).await?
    }
    committed(store, written, after).await
}

async fn committed(store: &Store, Written { seen, recount }: Written, after: Delivery) -> Result<Stored<Delivery>> {
    // The write has happened, and a caller that has claimed the delivery must go on to send it.
    if recount.may_have_run(store.now())
        && let Err(error) = schedule_recount(store, &after).await
    {
        tracing::warn!(%error, "the metrics may show a delivery as it was before its last change");
    }
    Ok(Stored { row: after, seen })
}

/// Commits a change to one delivery and nothing else.
pub fn save_delivery<'a>(
    store: &'a Store,
    before: &'a Stored<Delivery>,
    after: Delivery,
) -> impl Future<Output = Result<Stored<Delivery>>> + 'a {
    commit_delivery(store, store.tx(), Some(before), after)
}

/// Only a delivery that we were days late for outlasts its payload.
async fn keep_payload(store: &Store, delivery: &Delivery, until: Timestamp) -> Result<()> {
    let mut keys = vec![keys::event(&delivery.event.id)];
    keys.extend(delivery.event.matched.iter().flat_map(chunk_keys));
    if let Some(event) = load_event(store, &delivery.event.id).await? {
        if event.data.expires_at().is_none() {
            keys.extend(event.data.chunk_keys());
        }
        if let Route::Feed { subject, .. } = &event.route {
            keys.extend(event.extras.sides.iter().chain([subject]).flat_map(chunk_keys));
        }
    }
    // In whole days, so that an event's other deliveries find it done.
    store.retrying(|| store.prolong(&keys, until.floor(DAY) + DAY)).await
}
