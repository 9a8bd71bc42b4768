//! The test event, which whoever has just repaired a receiver need not wait for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::event_type::TEST;
use watchpost_domain::ids::{DeliveryId, EventId};
use watchpost_domain::time::MINUTE;

use super::Editing;
use crate::access::Caller;
use crate::command::confirmed;
use crate::events::{Event, Route};
use crate::{Answer, Confirmation, Error, RefusalKind, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct QueuedTest {
    pub delivery_id: DeliveryId,
    pub event_id: EventId,
}

impl Service {
    pub async fn send_test(&self, caller: &Caller, id: &str, input: &Confirmation) -> Result<Answer<QueuedTest>> {
        let edit = |mut editing: Editing| async move {
            confirmed(input.confirm)?;
            editing.check_active()?;
            let (endpoint, now) = (&mut editing.endpoint, editing.now);
            if let Some(next) = endpoint.last_test_at.replace(now).map(|last| last + MINUTE).filter(|next| now < *next)
            {
                let detail = "an endpoint takes one test a minute; try again shortly";
                return Err(Error::refused(RefusalKind::RateLimited(next.since(now)), "rate_limited", detail));
            }
            let (settings, tenant) = (self.settings().await?, endpoint.tenant.clone());
            let event = Event::new(self.new_event_id(), TEST, r#"{"test":true}"#, Route::Direct(tenant.clone()));
            let (to, policy) =
                ((endpoint.id.clone(), endpoint.routing.generation), settings.policy(endpoint.id.kind()));
            let delivery = Delivery::new(tenant, to, event.cargo(None), event.accepted_at(), policy).with_own_timer();
            event.add_to(&mut editing.tx, &settings);
            self.add_delivery(&mut editing.tx, None, &delivery).await?;
            Ok((editing, QueuedTest { delivery_id: delivery.id, event_id: event.id }))
        };
        self.edit_endpoint(caller, id, "endpoint.tested", edit).await
    }
}
