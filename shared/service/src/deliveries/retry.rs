//! A new round for a failed delivery, asked for by hand.

use watchpost_domain::access::Scope;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, RetryRefusal, Status};
use watchpost_domain::endpoint::{Endpoint, Status as EndpointStatus};

use super::{DeliveryView, Fates};
use crate::access::Caller;
use crate::command::Change;
use crate::workspaces::Workspace;
use crate::{Answer, Error, Result, Service};

fn refusal(refusal: RetryRefusal) -> Error {
    let (code, detail) = match refusal {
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
        RetryRefusal::RetryLimit => {
            ("retry_limit", "a delivery can be retried three times, within seven days of its creation")
        }
    };
    Error::conflict(code, detail)
}

impl Service {
    pub async fn retry_delivery(&self, caller: &Caller, id: &str) -> Result<Answer<DeliveryView>> {
        caller.customer(Scope::to_write(watchpost_domain::ids::EndpointKind::of(id.trim())))?;
        let plan = || async {
            let before = self.own_delivery(caller, id, Scope::to_write).await?;
            let endpoint = self.load_endpoint(&before.tenant, &before.endpoint).await?;
            let workspace = self.workspace_of(&before.tenant).await?;
            let after =
                self.retried(&before, endpoint.as_deref(), &workspace, &Fates::default()).await?.map_err(refusal)?;
            let mut tx = self.store.tx();
            self.add_delivery(&mut tx, Some(&before), &after).await?;
            Ok(Change::new(tx, after.into()).audited("delivery.retried", &before.id))
        };
        self.command(caller, plan).await
    }

    /// The delivery at the start of its new round.
    pub(super) async fn retried(
        &self,
        delivery: &Delivery,
        endpoint: Option<&Endpoint>,
        workspace: &Workspace,
        fates: &Fates,
    ) -> Result<Result<Delivery, RetryRefusal>> {
        let (now, settings, mut delivery) = (self.now(), self.settings().await?, delivery.clone());
        let is_active = |endpoint: &Endpoint| {
            endpoint.routing.attached
                && endpoint.status(workspace.suspends_endpoint(endpoint, now)) == EndpointStatus::Active
        };
        let cancellation = self.cancellation(&delivery, endpoint, fates).await?;
        delivery.cancel_for(cancellation, now);
        let by_source = |code| matches!(code, Some(ErrorCode::SourceSuperseded | ErrorCode::SourceExpired));
        Ok(match cancellation {
            _ if by_source(delivery.last_error) => Err(RetryRefusal::SourceInvalid),
            _ if delivery.status() != Status::Failed => Err(RetryRefusal::NotFailed),
            _ if !endpoint.is_some_and(is_active) => Err(RetryRefusal::EndpointInactive),
            code if by_source(code) => Err(RetryRefusal::SourceInvalid),
            Some(_) => Err(RetryRefusal::EndpointChanged),
            None => delivery.retry(settings.policy(delivery.id.kind()), now).map(|()| delivery),
        })
    }
}
