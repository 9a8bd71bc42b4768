//! Summaries of deliveries, by period and by hour.
//!
//! Every period up to the newest summary has one, unless it had no deliveries. Later deliveries are counted when someone
//! reads the metrics, so a quiet workspace pays next to nothing for them. A job writes the summaries that are missing
//! every few hundred deliveries, and counts a period again if one of its deliveries changes late. It overwrites, so a
//! replay counts nothing twice, and a delivery writes no shared row.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{DeliveryId, EndpointId, Tenant, shard_of, sortable, time_at_start};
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
const WINDOW: Duration = Duration::from_secs(7 * DAY.as_secs());
/// How long summaries are kept, since Svix's API counts that far back.
pub const KEPT: Duration = DAY.saturating_mul(28);
/// Beyond this a summary would not fit in a row, and one endpoint's share is counted from its deliveries instead.
const MAX_ITEMISED: usize = 200;
/// But an endpoint that has this many deliveries by then keeps its place in a period's.
const BUSY: u64 = 10;

/// One delivery in this many has its period counted, and with it all the earlier ones.
const DELIVERIES_PER_COUNT: usize = 256;

/// The counts of one period or one hour.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub by_kind: [Tally; 2],
    pub by_endpoint: BTreeMap<EndpointId, Tally>,
    /// If so, a period's `by_endpoint` has only some of the busy ones, and an hour's means nothing.
    pub too_many_endpoints: bool,
}

impl Summary {
    fn tally_of(&mut self, id: &EndpointId) -> Option<&mut Tally> {
        if !self.too_many_endpoints && self.by_endpoint.len() == MAX_ITEMISED && !self.by_endpoint.contains_key(id) {
            self.too_many_endpoints = true;
            self.by_endpoint.retain(|_, tally| tally.total() >= BUSY);
        }
        if self.too_many_endpoints {
            return self.by_endpoint.get_mut(id);
        }
        Some(self.by_endpoint.entry(id.clone()).or_default())
    }

    pub fn count(&mut self, delivery: &Delivery) {
        self.by_kind[delivery.id.kind() as usize].count(delivery);
        if let Some(tally) = self.tally_of(&delivery.endpoint) {
            tally.count(delivery);
        }
    }

    pub fn total(&self) -> u64 {
        self.by_kind.iter().flat_map(|tally| tally.by_status.values()).sum()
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
        if self.too_many_endpoints {
            self.by_endpoint.clear();
        }
    }
}

/// The ids of the deliveries that were made from one time up to another.
pub fn created_between(from: Timestamp, to: Timestamp) -> Range {
    Range::all().from(&DeliveryId::first_at(from)).to(&DeliveryId::first_at(to))
}

/// The start of the oldest period that the metrics show.
pub fn window_start(now: Timestamp) -> Timestamp {
    (now - WINDOW).floor(PERIOD) + PERIOD
}

/// The start of the newest period that has a summary.
pub async fn last_counted_period(store: &Store, tenant: &Tenant) -> Result<Option<Timestamp>> {
    let newest = store.scan(vec![keys::metric_periods(tenant)], Range::all().newest_first(), 0).next().await?;
    Ok(newest.map(|item| time_at_start(&item.key.sort)))
}

/// From `start` to the end of its hour, but not past the period `last`.
pub async fn sum_of_periods(store: &Store, tenant: &Tenant, start: Timestamp, last: Timestamp) -> Result<Summary> {
    let range = Range::all().from(&sortable(start)).to(&sortable(last.min(start.floor(HOUR) + HOUR - PERIOD)));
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

/// Called before a delivery is written. It costs at most one write a period, however many deliveries there are.
pub(super) async fn schedule_recount(store: &Store, delivery: &Delivery) -> Result<ScheduledRecount> {
    let tenant = &delivery.tenant;
    let now = store.now();
    let period = delivery.id.created_at().floor(PERIOD);
    let first_count = ScheduledRecount { alarm: period + 2 * PERIOD };
    // No summary can leave out a write this early, so it needs no job of its own.
    if !first_count.may_have_run(now) && shard_of(delivery.id.as_str(), DELIVERIES_PER_COUNT) != 0 {
        return Ok(first_count);
    }
    let alarm = first_count.alarm.max(now.floor(PERIOD) + 2 * PERIOD);
    let known = &store.scheduled_recounts.0;
    let key = (tenant.clone(), period, alarm);
    if known.get(&key).is_none() {
        let recounting = Recounting { tenant: tenant.clone(), period, is_second_look: false };
        rare(known.get_or_insert_async(&key, ensure_recount(store, recounting, alarm))).await?;
    }
    Ok(ScheduledRecount { alarm })
}

pub async fn ensure_recount(store: &Store, recounting: Recounting, alarm: Timestamp) -> Result<()> {
    let name = format!("count#{}#{}#{}", recounting.tenant, recounting.period.secs(), alarm.secs());
    ensure_job(store, &Job::new(name, Work::Recount(recounting), alarm)).await
}
