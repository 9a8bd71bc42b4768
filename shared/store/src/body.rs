//! The bytes that a receiver gets. They are built from rows that never change, so every attempt has the same.

use bytes::Bytes;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::EndpointKind;

use crate::records::event::Event;
use crate::tasks::rare;
use crate::{Result, Store};

/// The `id` in the body, which receivers deduplicate by.
pub fn body_id(delivery: &Delivery) -> &str {
    match delivery.endpoint.kind() {
        EndpointKind::Subscription => delivery.event.id.as_str(),
        EndpointKind::Watch => delivery.id.as_str(),
    }
}

/// The one place that renders a body, for the sender and for an owner who asks what was sent. Its parts are what comes
/// before the event's data, that data, and the rest.
pub async fn render_body(store: &Store, delivery: &Delivery, event: &Event) -> Result<[Bytes; 3]> {
    let Event { id: event_id, event_type, occurred_at, data, .. } = event;
    let id = body_id(delivery);
    let mut about_the_watch = String::new();
    if let Some(watch) = delivery.endpoint.watch() {
        let matched = match &delivery.event.matched {
            Some(matched) => rare(store.fetch_text(matched)).await?,
            None => "[]".to_owned(),
        };
        about_the_watch = format!(r#""event_id":"{event_id}","watch_id":"{watch}","matched":{matched},"#);
    }
    // Ids, type names and times hold nothing that JSON would escape.
    let start = format!(r#"{{"id":"{id}","type":"{event_type}","timestamp":"{occurred_at}",{about_the_watch}"data":"#);
    Ok([start.into(), data.clone(), Bytes::from_static(b"}")])
}
