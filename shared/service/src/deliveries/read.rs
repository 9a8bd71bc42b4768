//! Reading one delivery, and the body that it sends.

use bytes::Bytes;
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{DeliveryId, EndpointKind};
use watchpost_domain::time::Timestamp;
use watchpost_store::body::render_body;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::event::Event;
use watchpost_store::{Store, Stored, keys};

use super::view::DeliveryView;
use crate::events::payload_erased;
use crate::{Caller, Error, Result, Service};

pub struct Payload {
    /// The exact bytes that are sent.
    pub body: Bytes,
    /// The event's.
    pub tags: Vec<String>,
}

impl Service {
    pub async fn get_delivery(&self, caller: &Caller, id: &str) -> Result<DeliveryView> {
        let delivery = own_delivery(&self.store, caller, id, Scope::to_read).await?.row;
        Ok(as_it_reads(delivery, &CancellationLookups::new(&self.store), self.now()).await?.into())
    }

    pub async fn get_payload(&self, caller: &Caller, id: &str) -> Result<Payload> {
        let delivery = own_delivery(&self.store, caller, id, Scope::to_read).await?;
        let event = self.store.load::<Event>(&keys::event(&delivery.event.id)).await?;
        let event = event.ok_or_else(|| Error::not_found("payload any more"))?;
        if !event.has_payload(self.now()) {
            return Err(payload_erased());
        }
        let body = render_body(&self.store, &delivery, &event).await?.concat().into();
        Ok(Payload { body, tags: event.labels.tags.clone() })
    }
}

/// Checks the scope that this kind of delivery needs, which its id tells.
pub async fn own_delivery(
    store: &Store,
    caller: &Caller,
    id: &str,
    scope: fn(EndpointKind) -> Scope,
) -> Result<Stored<Delivery>> {
    let tenant = caller.customer(scope(EndpointKind::of(id.trim())))?;
    let id = DeliveryId::parse(id).ok_or_else(|| Error::not_found("delivery"))?;
    store.load(&keys::delivery(tenant, &id)).await?.ok_or_else(|| Error::not_found("delivery"))
}

/// The delivery with any cancellation applied that has not yet reached its row.
pub async fn as_it_reads(
    mut delivery: Delivery,
    cancellations: &CancellationLookups<'_>,
    now: Timestamp,
) -> Result<Delivery> {
    if delivery.ended_at().is_none() {
        delivery.cancel_for(cancellations.look_up_cancellation(&delivery).await?, now);
    }
    Ok(delivery)
}
