//! What one request reads of an application's messages, deliveries and endpoints, and how much it may.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EndpointId, EndpointKind, EventId};
use watchpost_domain::time::Timestamp;
use watchpost_store::cache::Memo;
use watchpost_store::ports::{Item, Key};
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::endpoint::load_endpoint;
use watchpost_store::records::event::Event;
use watchpost_store::records::event_deliveries::{DeliveryCursor, EventDeliveries, deliveries_to};
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, Store, keys};

use super::Application;
use crate::deliveries::as_it_reads;
use crate::{Error, Result};

/// A page ends short after this much, so that a rare filter cannot make a request slow.
const MAX_BYTES_READ: usize = 8 * 1024 * 1024;
/// What a lookup counts as, however little it finds: the unit that DynamoDB bills.
const LEAST_READ_BYTES: usize = 4096;
const MAX_DELIVERIES_OF_A_MESSAGE: usize = 5000;
const MAX_DELETED_ENDPOINTS_READ: usize = 2 * PAGE;

type Endpoints = BTreeMap<EndpointId, Arc<Endpoint>>;

pub struct Lookups<'a> {
    pub store: &'a Store,
    app: &'a Application,
    cancellations: CancellationLookups<'a>,
    endpoints: Memo<EndpointId, Option<Arc<Endpoint>>>,
    deleted_endpoints: Memo<(), Arc<Endpoints>>,
    bytes_read: AtomicUsize,
}

impl<'a> Lookups<'a> {
    pub fn new(store: &'a Store, app: &'a Application) -> Self {
        Self {
            store,
            app,
            cancellations: CancellationLookups::new(store),
            endpoints: Memo::default(),
            deleted_endpoints: Memo::default(),
            bytes_read: 0.into(),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.bytes_read.load(Relaxed) >= MAX_BYTES_READ
    }

    pub async fn items(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        let items = self.store.items(keys).await?;
        let bytes = items.iter().map(|item| item.as_ref().map_or(0, Item::size).max(LEAST_READ_BYTES));
        self.bytes_read.fetch_add(bytes.sum(), Relaxed);
        Ok(items)
    }

    /// `None` for an event that is gone, or is none of the application's messages.
    pub async fn messages(&self, ids: &[EventId]) -> Result<Vec<Option<Event>>> {
        let items = self.items(&Vec::from_iter(ids.iter().map(keys::event))).await?;
        let open = |item: &Option<Item>| self.store.readable::<Event>(item).next().map(|stored| stored.row);
        Ok(items.iter().map(|item| open(item).filter(|event| self.app.has_message(event))).collect())
    }

    pub async fn deliveries_to(&self, event: &EventId, endpoint: &EndpointId) -> Result<Vec<Delivery>> {
        self.bytes_read.fetch_add(2 * LEAST_READ_BYTES, Relaxed);
        self.as_they_read(deliveries_to(self.store, &self.app.tenant, event, endpoint).await?).await
    }

    /// To all its endpoints.
    pub async fn deliveries_of(&self, event: &EventId) -> Result<Vec<Delivery>> {
        let source = EventDeliveries::to(self.store, event, [self.app.tenant.clone()]);
        let mut cursor = DeliveryCursor::default();
        let mut deliveries = Vec::new();
        while deliveries.len() < MAX_DELIVERIES_OF_A_MESSAGE
            && let Some(found) = source.next(&mut cursor).await?
        {
            deliveries.extend(found.into_iter().map(|stored| stored.row));
        }
        self.as_they_read(deliveries).await
    }

    pub async fn as_they_read(&self, deliveries: Vec<Delivery>) -> Result<Vec<Delivery>> {
        all(deliveries.into_iter().map(|delivery| as_it_reads(delivery, &self.cancellations, self.store.now()))).await
    }

    /// A deleted one too, for as long as its row is kept.
    pub async fn endpoint(&self, id: &EndpointId) -> Result<Option<Arc<Endpoint>>> {
        let load = || async {
            match load_endpoint(self.store, &self.app.tenant, id).await? {
                Some(endpoint) => Ok::<_, Error>(Some(Arc::new(endpoint.row))),
                None => Ok(self.deleted_endpoints.get(&(), || self.load_deleted()).await?.get(id).cloned()),
            }
        };
        self.endpoints.get(id, load).await
    }

    async fn load_deleted(&self) -> Result<Arc<Endpoints>> {
        let partition = keys::endpoints(&self.app.tenant, EndpointKind::Subscription);
        let deleted = Range::all().to(&keys::deleted_since(Timestamp::MAX)).newest_first();
        let items = self.store.scan(vec![partition], deleted, 50).take(MAX_DELETED_ENDPOINTS_READ).await?;
        let endpoints = self.store.readable::<Endpoint>(&items).map(|stored| (stored.id.clone(), Arc::new(stored.row)));
        Ok(Arc::new(endpoints.collect()))
    }
}
