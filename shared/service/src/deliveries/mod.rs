//! Deliveries as their owners see them: lists, payloads, manual retries and recovery.

mod body;
mod list;
pub(crate) mod recover;
mod retry;
pub(crate) mod rows;
mod view;

use watchpost_domain::access::Scope;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{DeliveryId, EndpointId, EndpointKind, Tenant};
use watchpost_domain::price::CurrentVersion;

pub(crate) use self::body::body_id;
pub use self::list::DeliveryFilter;
pub(crate) use self::list::read_id;
pub use self::recover::{Recover, RecoverKind};
pub use self::view::{AttemptView, DeliveryView, WatchAttempt};
use crate::access::Caller;
use crate::cache::Memo;
use crate::store::{Stored, keys};
use crate::{Error, Result, Service};

/// Cancelling is one write to an endpoint or a source, so a delivery's fate is read from theirs. This remembers them
/// for one batch or page.
#[derive(Default)]
pub(crate) struct Fates {
    endpoints: Memo<EndpointId, Option<Endpoint>>,
    sources: Memo<String, Option<CurrentVersion>>,
}

impl Service {
    /// Why a delivery must not be sent, given its endpoint's row if there is one.
    pub(crate) async fn cancellation(
        &self,
        delivery: &Delivery,
        endpoint: Option<&Endpoint>,
        fates: &Fates,
    ) -> Result<Option<ErrorCode>> {
        let by_endpoint = endpoint.map_or(Some(ErrorCode::EndpointDeleted), |endpoint| endpoint.cancels(delivery));
        let (None, Some(tie)) = (by_endpoint, &delivery.cargo.source) else { return Ok(by_endpoint) };
        let mut current = fates.sources.get(&tie.source, || self.current_version(&tie.source)).await?;
        // What was remembered may be older than the delivery, and a cancellation is for good.
        if current.as_ref().as_ref().is_none_or(|current| current.begun_at < tie.begun_at) {
            current = Box::pin(self.current_version(&tie.source)).await?.into();
        }
        Ok(tie.cancellation(current.as_ref().as_ref(), self.now()))
    }

    /// Like [`Service::cancellation`], for a caller that has not read the endpoint after the delivery.
    pub(crate) async fn cancellation_now(&self, delivery: &Delivery, fates: &Fates) -> Result<Option<ErrorCode>> {
        let load =
            || async { Ok(self.load_endpoint(&delivery.tenant, &delivery.endpoint).await?.map(|stored| stored.row)) };
        let mut endpoint = fates.endpoints.get(&delivery.endpoint, load).await?;
        if endpoint.as_ref().as_ref().is_some_and(|endpoint| endpoint.routing.generation < delivery.generation) {
            endpoint = load().await?.into();
        }
        self.cancellation(delivery, endpoint.as_ref().as_ref(), fates).await
    }

    /// The delivery as it reads now, before any tidying has reached its row.
    async fn as_it_reads(&self, mut delivery: Delivery, fates: &Fates) -> Result<Delivery> {
        if delivery.ended_at().is_none() {
            delivery.cancel_for(self.cancellation_now(&delivery, fates).await?, self.now());
        }
        Ok(delivery)
    }

    async fn own_delivery(
        &self,
        caller: &Caller,
        id: &str,
        scope: fn(EndpointKind) -> Scope,
    ) -> Result<Stored<Delivery>> {
        let tenant: &Tenant = caller.customer(scope(EndpointKind::of(id.trim())))?;
        let id = DeliveryId::parse(id).ok_or_else(|| Error::not_found("delivery"))?;
        self.store.load(&keys::delivery(tenant, &id)).await?.ok_or_else(|| Error::not_found("delivery"))
    }

    pub async fn get_delivery(&self, caller: &Caller, id: &str) -> Result<DeliveryView> {
        let delivery = self.own_delivery(caller, id, Scope::to_read).await?.row;
        Ok(self.as_it_reads(delivery, &Fates::default()).await?.into())
    }
}
