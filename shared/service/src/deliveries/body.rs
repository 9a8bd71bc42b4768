//! The bytes that a receiver gets. They are built from rows that never change, so every attempt has the same.

use bytes::Bytes;
use watchpost_domain::access::Scope;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::EndpointKind;

use crate::access::Caller;
use crate::events::Event;
use crate::store::keys;
use crate::{Error, Result, Service};

/// The `id` in the body, which receivers deduplicate by.
pub(crate) fn body_id(delivery: &Delivery) -> &str {
    match delivery.endpoint.kind() {
        EndpointKind::Subscription => delivery.cargo.event.as_str(),
        EndpointKind::Watch => delivery.id.as_str(),
    }
}

impl Service {
    /// Ids, type names and times hold nothing that JSON would escape.
    pub(crate) async fn body(&self, delivery: &Delivery, event: &Event) -> Result<Bytes> {
        let (id, event_type, timestamp) = (body_id(delivery), &event.event_type, event.occurred_at);
        let mut body = Vec::with_capacity(event.data.len() + 160);
        body.extend(format!(r#"{{"id":"{id}","type":"{event_type}","timestamp":"{timestamp}","#).as_bytes());
        if let Some(watch) = delivery.endpoint.watch() {
            let matched = match &delivery.cargo.matched {
                Some(matched) => Box::pin(self.store.fetch_text(matched)).await?,
                None => "[]".to_owned(),
            };
            body.extend(format!(r#""event_id":"{}","watch_id":"{watch}","matched":{matched},"#, event.id).as_bytes());
        }
        for part in [&b"\"data\":"[..], &event.data, b"}"] {
            body.extend_from_slice(part);
        }
        Ok(body.into())
    }

    pub async fn get_payload(&self, caller: &Caller, id: &str) -> Result<Bytes> {
        let delivery = self.own_delivery(caller, id, Scope::to_read).await?;
        let event = self.store.load::<Event>(&keys::event(&delivery.cargo.event)).await?;
        self.body(&delivery, &event.ok_or_else(|| Error::not_found("payload any more"))?.row).await
    }
}
