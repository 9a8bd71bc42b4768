//! Reading tenants' subscriptions for many events at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::ids::{EndpointId, EndpointKind, Mode, Tenant};
use watchpost_domain::time::Timestamp;

use super::workspace::WorkspaceLookups;
use crate::cache::Memo;
use crate::{Range, Result, Store, Stored, keys, unless_unreadable};

pub const SUBSCRIPTIONS_PER_PAGE: usize = 100;

#[derive(Default)]
pub struct SubscriptionPage {
    pub endpoints: Vec<Endpoint>,
    pub unreadable: Vec<EndpointId>,
    /// How many of both are not deleted.
    pub live: usize,
    /// The key to go on after, unless this is the last page.
    pub after: Option<String>,
}

/// Reads each workspace and each page of subscriptions once, for one batch or page of work.
pub struct SubscriptionLookups<'a> {
    store: &'a Store,
    deleted_since: Timestamp,
    pub workspaces: WorkspaceLookups<'a>,
    pages: Memo<(Tenant, String), Arc<SubscriptionPage>>,
    rows_held: AtomicUsize,
}

impl<'a> SubscriptionLookups<'a> {
    /// Its pages have the live subscriptions, and before them those that were deleted since this time.
    pub fn new(store: &'a Store, deleted_since: Timestamp) -> Self {
        Self {
            store,
            deleted_since,
            workspaces: WorkspaceLookups::new(store),
            pages: Memo::default(),
            rows_held: 0.into(),
        }
    }

    /// About how many rows it has read, and keeps.
    pub fn rows_held(&self) -> usize {
        self.rows_held.load(Relaxed)
    }

    pub async fn page(&self, tenant: &Tenant, after: &str) -> Result<Arc<SubscriptionPage>> {
        self.pages.get(&(tenant.clone(), after.to_owned()), || self.read_page(tenant, after)).await
    }

    async fn read_page(&self, tenant: &Tenant, after: &str) -> Result<Arc<SubscriptionPage>> {
        let partition = vec![keys::endpoints(tenant, EndpointKind::Subscription)];
        let range = Range::all().from(&keys::deleted_since(self.deleted_since)).after(after);
        let (items, after) =
            self.store.scan(partition, range, SUBSCRIPTIONS_PER_PAGE).page(SUBSCRIPTIONS_PER_PAGE).await?;
        self.rows_held.fetch_add(items.len() + 1, Relaxed);
        let mut page = SubscriptionPage { after, ..SubscriptionPage::default() };
        for item in &items {
            // The range says which deleted ones count, expired or not.
            match unless_unreadable(Stored::<Endpoint>::of(item))? {
                Some(endpoint) => page.endpoints.push(endpoint.row),
                // A deleted one's key is no id, and it is owed nothing.
                None => page.unreadable.extend(EndpointId::parse(&item.key.sort)),
            }
        }
        let live = page.endpoints.iter().filter(|endpoint| endpoint.retired_at.is_none());
        page.live = live.count() + page.unreadable.len();
        Ok(Arc::new(page))
    }

    /// The subscriptions that exist now and name this type.
    pub async fn subscribers(&self, tenant: &Tenant, event_type: &str) -> Result<Vec<Endpoint>> {
        self.select(tenant, |endpoint| endpoint.routing.names(event_type)).await
    }

    /// The subscriptions that exist now and are `wanted`.
    pub async fn select(&self, tenant: &Tenant, wanted: impl Fn(&Endpoint) -> bool) -> Result<Vec<Endpoint>> {
        let is_subscriber = |endpoint: &&Endpoint| endpoint.routing.attached && wanted(endpoint);
        let mut subscribers = Vec::new();
        let mut next = Some(String::new());
        while let Some(after) = next {
            let page = self.page(tenant, &after).await?;
            subscribers.extend(page.endpoints.iter().filter(is_subscriber).cloned());
            next = page.after.clone();
        }
        Ok(subscribers)
    }

    /// It reads no further than the page with the first.
    pub async fn has_active_subscriber(&self, tenant: &Tenant, event_type: &str) -> Result<bool> {
        let Some(workspace) = self.workspaces.get(&tenant.workspace).await? else { return Ok(false) };
        let now = self.store.now();
        let hears = |endpoint: &Endpoint| {
            endpoint.routing.attached && endpoint.routing.names(event_type) && workspace.is_active(endpoint, now)
        };
        let mut next = Some(String::new());
        while let Some(after) = next {
            let page = self.page(tenant, &after).await?;
            if page.endpoints.iter().any(hears) {
                return Ok(true);
            }
            next = page.after.clone();
        }
        Ok(false)
    }

    /// Whether the operator has an active endpoint that turns requests for mail into mail.
    pub async fn has_mail_bridge(&self) -> Result<bool> {
        self.has_active_subscriber(&Tenant::operator(Mode::Live), EMAIL_REQUESTED).await
    }

    /// Whether its workspace exists, with a plan that is in force.
    pub async fn is_paid_up(&self, tenant: &Tenant) -> Result<bool> {
        let workspace = self.workspaces.get(&tenant.workspace).await?;
        Ok(workspace.is_some_and(|workspace| !workspace.plan.is_expired(self.store.now())))
    }
}
