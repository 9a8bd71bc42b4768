//! The test event, which whoever has just repaired a receiver need not wait for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::{Audience, TEST};
use watchpost_domain::ids::{DeliveryId, EndpointKind, EventId};
use watchpost_domain::time::{MINUTE, Timestamp};
use watchpost_store::Store;
use watchpost_store::records::delivery::add_delivery;
use watchpost_store::records::event::{Event, Route, add_event};

use super::editing::{Editing, check_active, edit_endpoint};
use crate::events::current_type;
use crate::input::confirmed;
use crate::{Answer, Caller, Error, RefusalKind, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTest {
    /// Must be `true`.
    pub confirm: bool,
    /// Sends this type's first example, whatever the endpoint's `events` and filter say. `webhook.test` by default.
    pub event_type: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct QueuedTest {
    pub delivery_id: DeliveryId,
    pub event_id: EventId,
}

impl Service {
    pub async fn send_test(&self, caller: &Caller, id: &str, input: &NewTest) -> Result<Answer<QueuedTest>> {
        let store = &self.store;
        let edit = |mut editing: Editing| async move {
            confirmed(input.confirm)?;
            let endpoint = &mut editing.endpoint;
            let event_type = input.event_type.as_deref().map_or(TEST, str::trim);
            let data = first_example(store, event_type, endpoint.id.kind()).await.map_err(|e| e.at("event_type"))?;
            check_active(endpoint, &editing.workspace, editing.now)?;
            take_this_minutes_test(endpoint, editing.now)?;

            let (event, delivery_id) = add_test(store, &mut editing, event_type, data).await?;
            Ok(editing.answer(QueuedTest { delivery_id, event_id: event.id }))
        };
        edit_endpoint(store, caller, id, "endpoint.tested", edit).await
    }
}

/// Adds an event for this endpoint alone, with its delivery.
pub async fn add_test(
    store: &Store,
    editing: &mut Editing,
    event_type: &str,
    data: String,
) -> Result<(Event, DeliveryId)> {
    let Editing { endpoint, tx, .. } = editing;
    let settings = store.settings().await?;
    let event = Event::new(store.new_id(EventId::new), event_type, data, Route::Direct(endpoint.tenant.clone()));
    let delivery =
        settings.new_delivery(endpoint.addressee(), event.to_ref(None), event.accepted_at()).with_own_timer();
    add_event(tx, &event, &settings);
    add_delivery(store, tx, None, &delivery).await?;
    Ok((event, delivery.id))
}

async fn first_example(store: &Store, name: &str, kind: EndpointKind) -> Result<String> {
    let event_type = current_type(store, name).await?;
    match (event_type.audience, kind) {
        (Audience::Feed, EndpointKind::Subscription) => {
            let reason = format!("{name} is a feed type; test it on a watch's webhook");
            return Err(Invalid::new("event_type_needs_watch", reason).into());
        }
        (Audience::Workspace, EndpointKind::Watch) if name != TEST => {
            return Err(Error::invalid(format!("{name} is a workspace type; test it on a subscription")));
        }
        _ => {}
    }
    let none = || Invalid::new("event_type_has_no_example", format!("{name} has no example to send")).into();
    event_type.extras.examples.first().cloned().ok_or_else(none)
}

fn take_this_minutes_test(endpoint: &mut Endpoint, now: Timestamp) -> Result<()> {
    if let Some(last) = endpoint.last_test_at
        && now < last + MINUTE
    {
        let reason = "an endpoint takes one test a minute; try again shortly";
        return Err(Error::refused(RefusalKind::RateLimited((last + MINUTE).since(now)), "rate_limited", reason));
    }
    endpoint.last_test_at = Some(now);
    Ok(())
}
