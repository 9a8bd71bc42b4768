//! The sender's side of parking.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::{Endpoint, Gate};
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::delivery::save_delivery;
use watchpost_store::records::endpoint::update_endpoint;
use watchpost_store::records::missed_since::note_undelivered;
use watchpost_store::{Result, Row, Store, Stored};

use crate::destination::Destination;
use crate::outcome::catch_up;

/// The first step keeps the delivery safe, whatever crashes after it. The last only makes it prompt.
pub async fn park(store: &Store, delivery: Stored<Delivery>, to: &Destination) -> Result<()> {
    ensure_parking_is_allowed(store, &to.endpoint).await?;

    note_undelivered(store, &to.endpoint, &delivery).await?;
    let mut parked = delivery.row.clone();
    parked.park();
    let parked = save_delivery(store, &delivery, parked).await?;

    read_endpoint_again(store, parked, to).await
}

async fn ensure_parking_is_allowed(store: &Store, endpoint: &Endpoint) -> Result<()> {
    if endpoint.timer.parking_allowed {
        return Ok(());
    }
    let allow = |endpoint: &mut Endpoint| {
        if !endpoint.timer.parking_allowed {
            endpoint.timer.allow_parking(store.now());
        }
    };
    update_endpoint(store, &endpoint.key(), allow).await.map(drop)
}

/// The endpoint may have opened, or cancelled its queue, and been swept before our marker was there. Then we release or
/// end the delivery ourselves. If it is still shut, its timer must know of this delivery in time.
async fn read_endpoint_again(store: &Store, parked: Stored<Delivery>, to: &Destination) -> Result<()> {
    let deadline = parked.round_deadline;
    let ring_in_time = |endpoint: &mut Endpoint| match endpoint.gate(to.suspended, store.now()) {
        Gate::Open => {}
        // This delivery can be the probe.
        Gate::WantsProbe => endpoint.timer.ring_by(store.now()),
        Gate::Cooling | Gate::Inactive => {
            if endpoint.timer.alarm.is_none_or(|alarm| deadline < alarm) {
                endpoint.timer.ring_by(deadline);
            }
        }
    };
    let endpoint = update_endpoint(store, &to.endpoint.key(), ring_in_time).await?;
    let cancellation = CancellationLookups::new(store).cancellation(&parked, endpoint.as_ref()).await?;
    let review = |delivery: &mut Delivery| {
        if let Some(endpoint) = &endpoint {
            delivery.review(endpoint, to.suspended, store.now());
        }
    };
    catch_up(store, parked, cancellation, review).await.map(drop)
}
