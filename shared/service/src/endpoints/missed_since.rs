//! Keeping `missed_since` at or before every event that an endpoint's trouble has kept from it.
//!
//! When a trouble begins, the markers show what is waiting or has failed. A first attempt that is queued or on the wire
//! has no marker, so it moves `missed_since` back itself if it is then held, fails or is cancelled.

use watchpost_domain::delivery::{Delivery, RETRY_WINDOW};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::DeliveryId;
use watchpost_domain::time::{SECOND, Timestamp};

use crate::deliveries::rows::Backlogged;
use crate::jobs::PAGE;
use crate::store::{Range, Row, keys};
use crate::{Result, Service};

/// The markers of failures are the whole workspace's. Past this many, the time reached so far is early enough.
const MAX_FAILURES_READ: usize = 4 * PAGE;

impl Service {
    /// If a trouble has begun since `before`, dates it from the oldest event that is undelivered.
    pub(crate) async fn backdate_trouble(&self, before: &Endpoint, after: &mut Endpoint) -> Result<()> {
        if after.missed_since == before.missed_since {
            return Ok(());
        }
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

    /// The oldest of each group of equal attempts comes first in it.
    async fn oldest_waiting(&self, endpoint: &Endpoint) -> Result<Option<Timestamp>> {
        let mut markers = self.store.scan(keys::backlog(&endpoint.id).partitions(), Range::all(), 0);
        let mut times = Vec::new();
        while let Some((_, marker)) = markers.next_row::<Backlogged>().await? {
            times.push(marker.delivery.created_at());
            markers.skip_to(&Backlogged::group(marker.attempts + 1));
        }
        Ok(times.into_iter().min())
    }

    /// A receiver that has been healthy may reject many events before an incident opens.
    async fn oldest_failure(&self, endpoint: &Endpoint) -> Result<Option<Timestamp>> {
        if endpoint.health.failures == 0 {
            return Ok(None);
        }
        // A marker expires a fixed time after its failure, and failures up to then belong to the trouble before.
        let last_resolved_at = endpoint.incident.as_ref().and_then(|incident| incident.resolved_at).unwrap_or_default();
        let earlier_expiry = last_resolved_at + self.settings().await?.delivery_retention() + SECOND;
        let from = (self.now() - RETRY_WINDOW).max(endpoint.missed_since.unwrap_or(endpoint.id.created_at()));
        let range = Range::all().from(&DeliveryId::first_at(from));
        let mut markers = self.store.scan(keys::failed(&endpoint.tenant).partitions(), range, 0);
        let (lane, mut read) = (endpoint.id.lane(), 0);
        while let Some(marker) = markers.next().await? {
            read += 1;
            let is_ours = DeliveryId::lane_of(&marker.key.sort) == lane && marker.expires_at > Some(earlier_expiry);
            if is_ours || read == MAX_FAILURES_READ {
                return Ok(DeliveryId::parse(&marker.key.sort).map(|id| id.created_at()));
            }
        }
        Ok(None)
    }
}
