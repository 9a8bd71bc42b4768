//! Keeping `missed_since` at or before every event that an endpoint's trouble has kept from it.
//!
//! When a trouble begins, the markers show what is waiting or has failed. A first attempt that is queued or on the wire
//! has no marker, so it moves `missed_since` back itself if it is then held, fails or is cancelled.

use watchpost_domain::delivery::{Delivery, RETRY_WINDOW};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::DeliveryId;
use watchpost_domain::time::Timestamp;

use crate::deliveries::rows::Backlogged;
use crate::jobs::PAGE;
use crate::store::{Range, Row, keys, unless_unreadable};
use crate::{Result, Service};

/// The markers of failures are the whole workspace's. Past these many, the time reached so far is early enough.
const MAX_FAILURES_READ: usize = 4 * PAGE;
const MAX_REPLACED_READ: usize = 20;

impl Service {
    /// If a trouble has begun since `before`, dates it from the oldest event that is undelivered.
    pub(crate) async fn backdate_trouble(&self, before: &Endpoint, after: &mut Endpoint) -> Result<()> {
        if after.missed_since == before.missed_since {
            return Ok(());
        }
        self.backdate(before, after).await
    }

    /// The same after an owner's change. Format 1 dated a trouble too late or not at all, so its end is a second chance.
    pub(crate) async fn backdate_trouble_on_edit(&self, before: &Endpoint, after: &mut Endpoint) -> Result<()> {
        if !after.is_mended_since(before) {
            return self.backdate_trouble(before, after).await;
        }
        after.missed_since.get_or_insert(before.failing_since().unwrap_or(before.routing_since));
        self.backdate(before, after).await
    }

    async fn backdate(&self, before: &Endpoint, after: &mut Endpoint) -> Result<()> {
        let (waiting, failed) = futures::join!(self.oldest_waiting(before), self.oldest_failure(before));
        waiting?.into_iter().chain(failed?).for_each(|time| after.note_undelivered(time));
        Ok(())
    }

    /// For a delivery that is about to be held or cancelled. It writes only for one older than `missed_since`.
    pub(crate) async fn note_undelivered(&self, endpoint: &Endpoint, delivery: &Delivery) -> Result<()> {
        let accepted_at = delivery.cargo.event.created_at();
        if endpoint.missed_since.is_some_and(|since| accepted_at < since) {
            Box::pin(self.update_endpoint(&endpoint.key(), |endpoint| endpoint.note_undelivered(accepted_at))).await?;
        }
        Ok(())
    }

    /// Reads the earliest deadline of each group of equal attempts. An older delivery with a later deadline moves
    /// `missed_since` back itself once it is held, fails or is cancelled.
    async fn oldest_waiting(&self, endpoint: &Endpoint) -> Result<Option<Timestamp>> {
        let mut markers = self.store.scan(keys::backlog(&endpoint.id).partitions(), Range::all(), 0);
        let mut times = Vec::new();
        while let Some((_, marker)) = markers.next_row::<Backlogged>().await? {
            times.push(marker.delivery.created_at());
            markers.skip_to(&Backlogged::group(marker.attempts + 1));
        }
        Ok(times.into_iter().min())
    }

    /// The oldest that a recovery could still send. A receiver may reject many events before an incident opens.
    async fn oldest_failure(&self, endpoint: &Endpoint) -> Result<Option<Timestamp>> {
        if endpoint.health.failures == 0 && endpoint.incident.is_none() {
            return Ok(None);
        }
        let from = (self.now() - RETRY_WINDOW).max(endpoint.id.created_at());
        let range = Range::all().from(&DeliveryId::first_at(from));
        let mut markers = self.store.scan(keys::failed(&endpoint.tenant).partitions(), range, 0);
        let (lane, mut read, mut replaced) = (endpoint.id.lane(), 0, 0);
        while let Some(marker) = markers.next().await? {
            read += 1;
            let Some(id) = DeliveryId::parse(&marker.key.sort) else { continue };
            if read >= MAX_FAILURES_READ || replaced == MAX_REPLACED_READ {
                return Ok(Some(id.created_at()));
            }
            if DeliveryId::lane_of(&marker.key.sort) == lane {
                let delivery = self.store.load::<Delivery>(&keys::delivery(&endpoint.tenant, &id)).await;
                if !unless_unreadable(delivery)?.flatten().is_some_and(|delivery| delivery.replaced) {
                    return Ok(Some(id.created_at()));
                }
                replaced += 1;
            }
        }
        Ok(None)
    }
}
