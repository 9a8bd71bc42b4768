//! Summaries of deliveries, by period and by hour.
//!
//! A period whose deliveries changed is recounted and overwritten. So a replay counts nothing twice, and a delivery
//! writes no shared row.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{DeliveryId, EndpointId, Tenant, sortable};
use watchpost_domain::metrics::Tally;
use watchpost_domain::time::{DAY, HOUR, SECOND, Timestamp};

use super::cursors::Recounting;
use super::job::{Job, Work, ensure_job};
use crate::row::stored;
use crate::tasks::rare;
use crate::{Range, Result, Store, keys};

stored!(Summary);

/// Deliveries are counted by the period of their creation. A change is counted one to two periods later.
pub const PERIOD: Duration = Duration::from_secs(20);
/// How far back the metrics go.
pub const WINDOW: Duration = Duration::from_secs(7 * DAY.as_secs());
/// Beyond this a summary would not fit in a row, and one endpoint's share is counted from its deliveries instead.
const MAX_ITEMISED: usize = 200;

/// The counts of one period or one hour.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub by_kind: [Tally; 2],
    pub by_endpoint: BTreeMap<EndpointId, Tally>,
    /// If so, `by_endpoint` is empty.
    pub too_many_endpoints: bool,
}

impl Summary {
    fn tally_of(&mut self, id: &EndpointId) -> Option<&mut Tally> {
        self.too_many_endpoints |= self.by_endpoint.len() == MAX_ITEMISED && !self.by_endpoint.contains_key(id);
        if self.too_many_endpoints {
            self.by_endpoint.clear();
            return None;
        }
        Some(self.by_endpoint.entry(id.clone()).or_default())
    }

    pub fn count(&mut self, delivery: &Delivery) {
        self.by_kind[delivery.id.kind() as usize].count(delivery);
        if let Some(tally) = self.tally_of(&delivery.endpoint) {
            tally.count(delivery);
        }
    }

    /// Whether every delivery in it has ended.
    pub fn is_final(&self) -> bool {
        let mut statuses = self.by_kind.iter().flat_map(|tally| tally.by_status.keys());
        !statuses.any(|status| matches!(status, Status::Pending | Status::Sending))
    }

    fn add(&mut self, other: &Self) {
        for (sum, tally) in self.by_kind.iter_mut().zip(&other.by_kind) {
            sum.add(tally);
        }
        self.too_many_endpoints |= other.too_many_endpoints;
        for (id, tally) in &other.by_endpoint {
            if let Some(sum) = self.tally_of(id) {
                sum.add(tally);
            }
        }
    }
}

/// The ids of the deliveries that were made from one time up to another.
pub fn created_between(from: Timestamp, to: Timestamp) -> Range {
    Range::all().from(&DeliveryId::first_at(from)).to(&DeliveryId::first_at(to))
}

/// From `start` to the end of its hour.
pub async fn sum_of_periods(store: &Store, tenant: &Tenant, start: Timestamp) -> Result<Summary> {
    let range = Range::all().from(&sortable(start)).to(&sortable(start.floor(HOUR) + HOUR - PERIOD));
    let mut periods = store.scan(vec![keys::metric_periods(tenant)], range, 180);
    let mut sum = Summary::default();
    while let Some((_, period)) = periods.next_row::<Summary>().await? {
        sum.add(&period);
    }
    Ok(sum)
}

/// The recounts that this process knows to be scheduled, by period and alarm.
pub(crate) struct ScheduledRecounts(Cache<(Tenant, Timestamp, Timestamp), ()>);

impl Default for ScheduledRecounts {
    fn default() -> Self {
        Self(Cache::new(8192))
    }
}

pub(super) struct ScheduledRecount {
    alarm: Timestamp,
}

impl ScheduledRecount {
    /// If so, a write that has only now landed needs another. The margin is for clock skew.
    pub fn may_have_run(&self, now: Timestamp) -> bool {
        self.alarm <= now + 5 * SECOND
    }
}

/// Called before a delivery is written. It costs one write a period, however many deliveries there are.
pub(super) async fn schedule_recount(
    store: &Store,
    tenant: &Tenant,
    created_at: Timestamp,
) -> Result<ScheduledRecount> {
    let period = created_at.floor(PERIOD);
    let alarm = store.now().floor(PERIOD) + 2 * PERIOD;
    let known = &store.scheduled_recounts.0;
    let key = (tenant.clone(), period, alarm);
    if known.get(&key).is_none() {
        let name = format!("count#{tenant}#{}#{}", period.secs(), alarm.secs());
        let work = Work::Recount(Recounting { tenant: tenant.clone(), period, is_second_look: false });
        let create = async move { ensure_job(store, &Job::new(name, work, alarm)).await };
        rare(known.get_or_insert_async(&key, create)).await?;
    }
    Ok(ScheduledRecount { alarm })
}
