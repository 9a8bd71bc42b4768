//! The test event, which whoever has just repaired a receiver need not wait for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::TEST;
use watchpost_domain::ids::{DeliveryId, EventId};
use watchpost_domain::time::{MINUTE, Timestamp};
use watchpost_store::records::delivery::add_delivery;
use watchpost_store::records::event::{Event, Route, add_event};

use super::editing::{Editing, check_active, edit_endpoint};
use crate::input::confirmed;
use crate::{Answer, Caller, Confirmation, Error, RefusalKind, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct QueuedTest {
    pub delivery_id: DeliveryId,
    pub event_id: EventId,
}

impl Service {
    pub async fn send_test(&self, caller: &Caller, id: &str, input: &Confirmation) -> Result<Answer<QueuedTest>> {
        let store = &self.store;
        let edit = |mut editing: Editing| async move {
            confirmed(input.confirm)?;
            let endpoint = &mut editing.endpoint;
            check_active(endpoint, &editing.workspace, editing.now)?;
            take_this_minutes_test(endpoint, editing.now)?;

            let settings = store.settings().await?;
            let route = Route::Direct(endpoint.tenant.clone());
            let event = Event::new(store.new_id(EventId::new), TEST, r#"{"test":true}"#, route);
            let delivery = Delivery::new(
                endpoint.tenant.clone(),
                endpoint.id.clone(),
                endpoint.routing.generation,
                event.to_ref(None),
                event.accepted_at(),
                settings.policy(endpoint.id.kind()),
            )
            .with_own_timer();
            add_event(&mut editing.tx, &event, &settings);
            add_delivery(store, &mut editing.tx, None, &delivery).await?;
            Ok(editing.answer(QueuedTest { delivery_id: delivery.id, event_id: event.id }))
        };
        edit_endpoint(store, caller, id, "endpoint.tested", edit).await
    }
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
