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
        let open = endpoint.filter(|endpoint| endpoint.gate(to.suspended, self.now()) == Gate::Open);
        let release = |delivery: &mut Delivery| open.iter().for_each(|endpoint| delivery.release(endpoint, self.now()));
        self.catch_up(parked, cancellation, release).await.map(drop)
    }
}
