//! Whether a delivery is cancelled.
//!
//! Cancelling is one write, to an endpoint, a source or a crossing, however many deliveries wait. So the answer is read from those
//! rows, and a delivery's own row catches up later.

use std::sync::Arc;

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::EndpointId;
use watchpost_domain::price::{CurrentVersion, SourceTie};

use super::crossing::withdrawal;
use super::endpoint::load_endpoint;
use super::event::Event;
use super::source::current_version;
use crate::cache::Memo;
use crate::tasks::rare;
use crate::{Error, Result, Store, keys};

/// Remembers the endpoints and sources that it has read, for one batch or page.
pub struct CancellationLookups<'a> {
    store: &'a Store,
    endpoints: Memo<EndpointId, Option<Arc<Endpoint>>>,
    sources: Memo<String, Option<CurrentVersion>>,
}

impl<'a> CancellationLookups<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, endpoints: Memo::default(), sources: Memo::default() }
    }

    /// Why a delivery must not be sent. `endpoint` was read after the delivery, and is `None` if its row is gone.
    pub async fn cancellation(&self, delivery: &Delivery, endpoint: Option<&Endpoint>) -> Result<Option<ErrorCode>> {
        let Some(endpoint) = endpoint else { return Ok(Some(ErrorCode::EndpointDeleted)) };
        match (endpoint.cancels(delivery), &delivery.event.source) {
            (None, Some(tie)) => rare(self.cancellation_by_source(delivery, tie)).await,
            (by_endpoint, _) => Ok(by_endpoint),
        }
    }

    /// The same for one that is to be tried again. An erased payload counts too, which otherwise the sender finds out.
    pub async fn obstacle_to_retry(
        &self,
        delivery: &Delivery,
        endpoint: Option<&Endpoint>,
    ) -> Result<Option<ErrorCode>> {
        let event = self.store.load::<Event>(&keys::event(&delivery.event.id)).await?;
        if event.is_some_and(|event| !event.has_payload(self.store.now())) {
            return Ok(Some(ErrorCode::PayloadErased));
        }
        self.cancellation(delivery, endpoint).await
    }

    /// Like [`Self::cancellation`], for a caller that does not have the endpoint.
    pub async fn look_up_cancellation(&self, delivery: &Delivery) -> Result<Option<ErrorCode>> {
        let load = || async {
            let endpoint = load_endpoint(self.store, &delivery.tenant, &delivery.endpoint).await?;
            Ok::<_, Error>(endpoint.map(|stored| Arc::new(stored.row)))
        };
        let mut endpoint = self.endpoints.get(&delivery.endpoint, load).await?;
        // What was remembered may be older than the delivery, and a cancellation is for good.
        if endpoint.as_ref().is_some_and(|endpoint| endpoint.routing.generation < delivery.generation) {
            endpoint = load().await?;
        }
        self.cancellation(delivery, endpoint.as_deref()).await
    }

    async fn cancellation_by_source(&self, delivery: &Delivery, tie: &SourceTie) -> Result<Option<ErrorCode>> {
        let load = || current_version(self.store, &tie.source);
        let mut current = self.sources.get(&tie.source, load).await?;
        // As above, what was remembered may be older than the delivery.
        if current.as_ref().is_none_or(|current| current.begun_at < tie.begun_at) {
            current = load().await?;
        }
        match (tie.cancellation(current.as_ref(), self.store.now()), &delivery.event.crossing) {
            (None, Some(crossing)) => withdrawal(self.store, delivery, crossing).await,
            (by_source, _) => Ok(by_source),
        }
    }
}
