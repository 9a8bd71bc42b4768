//! A new round for a failed delivery, asked for by hand.

use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::delivery::{RetryConditions, RetryRefusal};
use watchpost_domain::ids::EndpointKind;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::delivery::add_delivery;
use watchpost_store::records::endpoint::load_endpoint;

use super::read::own_delivery;
use super::view::DeliveryView;
use crate::command::{Change, command};
use crate::workspaces::workspace_of;
use crate::{Answer, Caller, Error, Result, Service};

impl Service {
    pub async fn retry_delivery(&self, caller: &Caller, id: &str) -> Result<Answer<DeliveryView>> {
        caller.customer(Scope::to_write(EndpointKind::of(id.trim())))?;
        caller.check_capability(Capability::CreateAttempts)?;
        let store = &self.store;
        let change = || async {
            let before = own_delivery(store, caller, id, Scope::to_write).await?;
            let endpoint = load_endpoint(store, &before.tenant, &before.endpoint).await?;
            let workspace = workspace_of(store, &before.tenant).await?;
            let settings = store.settings().await?;
            let now = store.now();
            let conditions = RetryConditions {
                endpoint_is_active: endpoint.as_ref().is_some_and(|endpoint| workspace.is_active(endpoint, now)),
                cancellation: CancellationLookups::new(store).obstacle_to_retry(&before, endpoint.as_deref()).await?,
            };
            let mut after = before.row.clone();
            after.retry(conditions, settings.policy_of(&before), now).map_err(refusal)?;
            let mut tx = store.tx();
            add_delivery(store, &mut tx, Some(&before), &after).await?;
            Ok(Change::new(tx, after.into()).audited("delivery.retried", &before.id))
        };
        command(store, caller, change).await
    }
}

fn refusal(refusal: RetryRefusal) -> Error {
    let (code, reason) = match refusal {
        RetryRefusal::NotFailed => ("not_failed", "only a failed delivery can be retried"),
        RetryRefusal::EndpointInactive => {
            ("endpoint_inactive", "the endpoint is not active; enable it first, if it still exists")
        }
        RetryRefusal::EndpointChanged => (
            "endpoint_changed",
            "the endpoint's URL or events have changed since this was queued; run a recovery instead",
        ),
        RetryRefusal::SourceInvalid => {
            ("source_invalid", "the source version that it came from was replaced or has expired")
        }
        RetryRefusal::AlertWithdrawn => {
            ("alert_withdrawn", "another delivery has brought this alert, or its watchlist was paused or deleted")
        }
        RetryRefusal::PayloadErased => ("payload_erased", "the event's payload has been erased"),
        RetryRefusal::RetryLimit => {
            ("retry_limit", "a delivery can be retried three times, within seven days of its creation")
        }
    };
    Error::conflict(code, reason)
}
