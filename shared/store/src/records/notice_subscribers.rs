//! Who subscribes to the `watchpost.` notices. Every delivery that fails asks, and a whole backlog may fail at once,
//! so a process keeps the answer for a moment.

use std::sync::Arc;

use tokio::sync::OnceCell;
use watchpost_domain::endpoint::{Endpoint, Routing};
use watchpost_domain::event_type::RESERVED_PREFIX;
use watchpost_domain::ids::{EndpointId, Tenant};
use watchpost_domain::limits::PUBLISHING_CACHE;
use watchpost_domain::profile::Profile;

use super::subscriptions::SubscriptionLookups;
use crate::cache::Expiring;
use crate::{Error, Result, Store};

type Subscribers = Vec<(EndpointId, Routing)>;

/// Those who ask while a cell is being filled share its read.
pub(crate) struct NoticeSubscribers(Expiring<Tenant, Arc<OnceCell<Subscribers>>>);

impl Default for NoticeSubscribers {
    fn default() -> Self {
        Self(Expiring::new(1024, PUBLISHING_CACHE))
    }
}

impl Store {
    /// This tenant's endpoints of one profile that name a `watchpost.` type.
    pub async fn notice_subscribers(&self, tenant: &Tenant, profile: Profile, name: &str) -> Result<Vec<EndpointId>> {
        let empty = || async { Ok::<_, Error>(Arc::default()) };
        let cell = self.notice_subscribers.0.get(tenant.clone(), self.now(), empty).await?;
        let read = || async {
            let names_any = |it: &Endpoint| it.routing.events.iter().any(|name| name.starts_with(RESERVED_PREFIX));
            let subscribers = SubscriptionLookups::new(self, self.now()).select(tenant, names_any).await?;
            Ok::<_, Error>(subscribers.into_iter().map(|endpoint| (endpoint.id, endpoint.routing)).collect())
        };
        let subscribers = cell.get_or_try_init(read).await?.iter();
        let subscribers = subscribers.filter(|(_, routing)| routing.extras.profile == profile && routing.names(name));
        Ok(subscribers.map(|(id, _)| id.clone()).collect())
    }

    /// Makes this process see a change of the tenant's subscriptions at once.
    pub fn forget_notice_subscribers(&self, tenant: &Tenant) {
        self.notice_subscribers.0.forget(tenant);
    }
}
