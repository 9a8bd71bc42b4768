//! Holding a delivery for an endpoint that cannot take it, with no timer of its own.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::{Endpoint, Gate};

use super::send::Destination;
use crate::deliveries::Fates;
use crate::store::{Row, Stored};
use crate::{Result, Service};

impl Service {
    /// Making sure first that the endpoint is watching keeps the delivery safe, whatever crashes. Reading the
    /// endpoint again afterwards only makes it prompt.
    pub(super) async fn park(&self, delivery: Stored<Delivery>, to: &Destination) -> Result<()> {
        let key = to.endpoint.key();
        if !to.endpoint.chores.watching {
            let watch = |endpoint: &mut Endpoint| {
                if !endpoint.chores.watching {
                    endpoint.chores.start_watching(self.now());
                }
            };
            self.update_endpoint(&key, watch).await?;
        }
        self.note_undelivered(&to.endpoint, &delivery).await?;
        let mut parked = delivery.row.clone();
        parked.park();
        let parked = self.commit_delivery(self.store.tx(), Some(&delivery), parked).await?;

        let ring = |endpoint: &mut Endpoint| match endpoint.gate(to.suspended, self.now()) {
            Gate::WantsProbe => endpoint.chores.ring_by(self.now()),
            Gate::Open => {}
            _ if endpoint.chores.alarm.is_some_and(|alarm| alarm <= parked.round_deadline) => {}
            _ => endpoint.chores.ring_by(parked.round_deadline),
        };
        let endpoint = self.update_endpoint(&key, ring).await?;
        let cancellation = self.cancellation(&parked, endpoint.as_ref(), &Fates::default()).await?;
        let review = |delivery: &mut Delivery| {
            endpoint.iter().for_each(|endpoint| delivery.review(endpoint, to.suspended, self.now()));
        };
        self.catch_up(parked, cancellation, review).await.map(drop)
    }
}
