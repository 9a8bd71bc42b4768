//! Finding all the deliveries of one event.
//!
//! A workspace's own lie under it at the event's time, and those made later have links. A feed event's lie in any
//! number of workspaces, so its fan-out leaves lists of them.

use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, Tenant, digest};

use super::cursors::RowList;
use super::delivery::add_delivery;
use super::event::Event;
use super::job::Job;
use crate::keys::{self, Kind};
use crate::ports::{Item, Key};
use crate::row::stored;
use crate::{Mark, Range, Result, Row, Seen, Store, Stored, Tx};

stored!(RowList);

const ROWS_PER_STEP: usize = 200;

/// Its job's row lists the deliveries of a feed event that the dispatcher did alone.
pub fn fan_out_job_name(event: &EventId) -> String {
    format!("fan#{event}")
}

/// The rows on that list. After a long downtime it may have expired while they still wait.
pub async fn listed_by_job(store: &Store, event: &EventId) -> Result<Vec<Key>> {
    let job = store.load_even_if_expired::<Job>(&keys::job(&fan_out_job_name(event))).await?;
    Ok(job.iter().flat_map(|job| job.extras.rows.keys()).collect())
}

/// Lists deliveries of a feed event. A page of its fan-out that runs again writes the same list again.
pub async fn list_reached(store: &Store, tx: &mut Tx, event: &EventId, deliveries: &[Key]) -> Result<()> {
    let name = digest(&Vec::from_iter(deliveries.iter().map(|key| key.sort.as_bytes())));
    let until = store.now() + store.settings().await?.payload_lifetime();
    let list: RowList = deliveries.iter().cloned().collect();
    tx.put_at(Key::new(keys::reached(event), hex::encode(&name[..8])), &list, Seen::ANYTHING, Some(until));
    Ok(())
}

/// Adds a delivery that a recovery or a replay makes, with the rows by which its event finds it.
pub async fn add_later_delivery(store: &Store, tx: &mut Tx, event: &Event, delivery: &Delivery) -> Result<()> {
    add_delivery(store, tx, None, delivery).await?;
    let link = Key::new(keys::recovered(&delivery.tenant, &event.id), delivery.id.as_str());
    tx.put_at(link, &Mark, Seen::ANYTHING, Some(store.now() + store.settings().await?.payload_lifetime()));
    if event.is_of_the_feed() {
        list_reached(store, tx, &event.id, &[delivery.key()]).await?;
    }
    Ok(())
}

/// The newest of the deliveries that recoveries and replays have made of an event, to one endpoint.
pub async fn later_deliveries(
    store: &Store,
    tenant: &Tenant,
    event: &EventId,
    to: &EndpointId,
) -> Result<Vec<Delivery>> {
    let source = EventDeliveries { store, event, parts: vec![Part::Later(tenant.clone())] };
    let found = source.next(&mut DeliveryCursor::default()).await?.into_iter().flatten();
    Ok(found.map(|delivery| delivery.row).filter(|delivery| delivery.endpoint == *to).collect())
}

/// Those, and the event's own.
pub async fn deliveries_to(store: &Store, tenant: &Tenant, event: &EventId, to: &EndpointId) -> Result<Vec<Delivery>> {
    let original = keys::original_delivery(tenant, event, to);
    let (original, later) =
        futures::join!(store.load::<Delivery>(&original), later_deliveries(store, tenant, event, to));
    Ok(original?.map(|stored| stored.row).into_iter().chain(later?).collect())
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeliveryCursor {
    pub parts_done: usize,
    /// Within the next part.
    pub after: String,
}

enum Part {
    Original(Tenant),
    Later(Tenant),
    ListedByJob,
    Listed,
}

pub struct EventDeliveries<'a> {
    store: &'a Store,
    event: &'a EventId,
    parts: Vec<Part>,
}

impl<'a> EventDeliveries<'a> {
    pub fn all(store: &'a Store, event: &'a Event) -> Self {
        let Some(owner) = event.tenant() else {
            return Self { store, event: &event.id, parts: vec![Part::ListedByJob, Part::Listed] };
        };
        let others = event.audience().into_iter().filter(|tenant| tenant != owner);
        Self::to(store, &event.id, [owner.clone()].into_iter().chain(others))
    }

    pub fn to(store: &'a Store, event: &'a EventId, tenants: impl IntoIterator<Item = Tenant>) -> Self {
        let parts = tenants.into_iter().flat_map(|tenant| [Part::Later(tenant.clone()), Part::Original(tenant)]);
        Self { store, event, parts: parts.collect() }
    }

    /// The next few, or `None` at the end. A feed event's may come twice.
    pub async fn next(&self, cursor: &mut DeliveryCursor) -> Result<Option<Vec<Stored<Delivery>>>> {
        let Some(part) = self.parts.get(cursor.parts_done) else { return Ok(None) };
        let (items, after) = self.read(part, &cursor.after).await?;
        cursor.parts_done += usize::from(after.is_none());
        cursor.after = after.unwrap_or_default();
        Ok(Some(self.store.readable::<Delivery>(&items).filter(|delivery| delivery.event.id == *self.event).collect()))
    }

    async fn read(&self, part: &Part, after: &str) -> Result<(Vec<Item>, Option<String>)> {
        let Self { store, event, .. } = *self;
        let rest = Range::all().newest_first().after(after);
        let (keys, after): (Vec<Key>, _) = match part {
            Part::Original(tenant) => {
                let same_moment = Range::prefix(&DeliveryId::first_at(event.created_at())).after(after);
                return store.scan(keys::deliveries(tenant).partitions(), same_moment, 0).page(ROWS_PER_STEP).await;
            }
            Part::Later(tenant) => {
                let (links, after) =
                    store.scan(vec![keys::recovered(tenant, event)], rest, 10).page(ROWS_PER_STEP).await?;
                (links.iter().map(|link| keys::deliveries(tenant).key(&link.key.sort)).collect(), after)
            }
            Part::ListedByJob => (listed_by_job(store, event).await?, None),
            Part::Listed => {
                let (lists, after) = store.scan(vec![keys::reached(event)], rest, 0).rows::<RowList>(1).await?;
                (lists.iter().flat_map(|list| list.keys()).collect(), after)
            }
        };
        let keys: Vec<_> = keys.into_iter().filter(|key| keys::kind_of(key) == Some(Kind::Delivery)).collect();
        Ok((store.items(&keys).await?.into_iter().flatten().collect(), after))
    }
}
