//! Keeping an endpoint's `missed_since` at or before every event that its trouble has kept from it. A trouble is a
//! pause, a disabling or an incident.
//!
//! When a trouble begins, the markers show what is waiting or has failed. A first attempt that is queued or on the wire
//! has no marker, so it moves `missed_since` back itself if it is then held, fails or is cancelled.

use watchpost_domain::delivery::{Delivery, RETRY_WINDOW};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::DeliveryId;
use watchpost_domain::time::Timestamp;

use super::endpoint::update_endpoint;
use super::markers::BacklogMarker;
use crate::{PAGE, Range, Result, Row, Store, keys, unless_unreadable};

/// The markers of failures are the whole workspace's. Past these many, the time reached so far is early enough.
const MAX_FAILURES_READ: usize = 4 * PAGE;
const MAX_REPLACED_READ: usize = 20;

/// If a trouble has begun since `before`, dates it from the oldest event that is undelivered.
pub async fn backdate_trouble(store: &Store, before: &Endpoint, after: &mut Endpoint) -> Result<()> {
    if after.missed_since == before.missed_since {
        return Ok(());
    }
    backdate(store, before, after).await
}

/// The same after an owner's change. An endpoint that release 0.1.0 stored may have its trouble dated too late
/// or not at all, so the trouble's end is a second chance.
pub async fn backdate_trouble_on_edit(store: &Store, before: &Endpoint, after: &mut Endpoint) -> Result<()> {
    if !after.is_mended_since(before) {
        return backdate_trouble(store, before, after).await;
    }
    after.missed_since.get_or_insert(before.failing_since().unwrap_or(before.routing_since));
    backdate(store, before, after).await
}

/// For a delivery that is about to be held or cancelled. It writes only for one older than `missed_since`.
pub async fn note_undelivered(store: &Store, endpoint: &Endpoint, delivery: &Delivery) -> Result<()> {
    let accepted_at = delivery.event.id.created_at();
    if endpoint.missed_since.is_some_and(|since| accepted_at < since) {
        update_endpoint(store, &endpoint.key(), |endpoint| endpoint.note_undelivered(accepted_at)).await?;
    }
    Ok(())
}

async fn backdate(store: &Store, before: &Endpoint, after: &mut Endpoint) -> Result<()> {
    let (waiting, failed) = futures::join!(oldest_waiting(store, before), oldest_failure(store, before));
    for time in waiting?.into_iter().chain(failed?) {
        after.note_undelivered(time);
    }
    Ok(())
}

/// Reads the earliest deadline of each group of equal attempts. An older delivery with a later deadline moves
/// `missed_since` back itself once it is held, fails or is cancelled.
async fn oldest_waiting(store: &Store, endpoint: &Endpoint) -> Result<Option<Timestamp>> {
    let mut markers = store.scan(keys::backlog(&endpoint.id).partitions(), Range::all(), 0);
    let mut times = Vec::new();
    while let Some((_, marker)) = markers.next_row::<BacklogMarker>().await? {
        times.push(marker.delivery.created_at());
        markers.skip_to(&marker.next_group());
    }
    Ok(times.into_iter().min())
}

/// The oldest that a recovery could still send. A receiver may reject many events before an incident opens.
async fn oldest_failure(store: &Store, endpoint: &Endpoint) -> Result<Option<Timestamp>> {
    if endpoint.health.failures == 0 && endpoint.incident.is_none() {
        return Ok(None);
    }
    let from = (store.now() - RETRY_WINDOW).max(endpoint.id.created_at());
    let range = Range::all().from(&DeliveryId::first_at(from));
    let mut markers = store.scan(keys::failed(&endpoint.tenant).partitions(), range, 0);
    let lane = endpoint.id.lane();
    let mut read = 0;
    let mut replaced = 0;
    while let Some(marker) = markers.next().await? {
        read += 1;
        let Some(id) = DeliveryId::parse(&marker.key.sort) else { continue };
        if read >= MAX_FAILURES_READ || replaced == MAX_REPLACED_READ {
            return Ok(Some(id.created_at()));
        }
        if DeliveryId::lane_of(&marker.key.sort) == lane {
            let delivery = store.load::<Delivery>(&keys::delivery(&endpoint.tenant, &id)).await;
            if !unless_unreadable(delivery)?.flatten().is_some_and(|delivery| delivery.replaced) {
                return Ok(Some(id.created_at()));
            }
            replaced += 1;
        }
    }
    Ok(None)
}
