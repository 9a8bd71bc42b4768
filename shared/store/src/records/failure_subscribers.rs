//! Who subscribes to `watchpost.delivery.failed`. Every delivery that fails asks, and a whole backlog may fail at once,
//! so a process keeps the answer for a moment.

use std::sync::Arc;

use tokio::sync::OnceCell;
use watchpost_domain::event_type::DELIVERY_FAILED;
use watchpost_domain::ids::{EndpointId, Tenant};
use watchpost_domain::limits::PUBLISHING_CACHE;

use super::subscriptions::SubscriptionLookups;
use crate::cache::Expiring;
use crate::{Error, Result, Store};

/// Those who ask while a cell is being filled share its read.
pub(crate) struct FailureSubscribers(Expiring<Tenant, Arc<OnceCell<Vec<EndpointId>>>>);

impl Default for FailureSubscribers {
    fn default() -> Self {
        Self(Expiring::new(1024, PUBLISHING_CACHE))
    }
}

impl Store {
    /// Whether an endpoint of this tenant would be told that a delivery to `failing`, which is not told, has failed.
    pub async fn has_failure_subscriber(&self, tenant: &Tenant, failing: &EndpointId) -> Result<bool> {
        let empty = || async { Ok::<_, Error>(Arc::default()) };
        let cell = self.failure_subscribers.0.get(tenant.clone(), self.now(), empty).await?;
        let read = || async {
            let subscribers = SubscriptionLookups::new(self, self.now()).subscribers(tenant, DELIVERY_FAILED).await?;
            Ok::<_, Error>(subscribers.into_iter().map(|endpoint| endpoint.id).collect())
        };
        Ok(cell.get_or_try_init(read).await?.iter().any(|subscriber| subscriber != failing))
    }

    /// Makes this process see a change of the tenant's subscriptions at once.
    pub fn forget_failure_subscribers(&self, tenant: &Tenant) {
        self.failure_subscribers.0.forget(tenant);
    }
}
