//! Delivery metrics, as their owner reads them from the summaries of periods and hours.

mod recount;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{DeliveryId, EndpointId, EndpointKind, Tenant, sortable, time_at_start};
use watchpost_domain::metrics::Tally;
use watchpost_domain::time::{DAY, HOUR, Timestamp};

pub(crate) use self::recount::{Recount, Recounting};
use crate::access::Caller;
use crate::deliveries::read_id;
use crate::jobs::PAGE;
use crate::ports::Index;
use crate::store::{Range, keys};
use crate::{Result, Service};

/// Deliveries are counted by the period of their creation. A change is counted one to two periods later.
const PERIOD: Duration = Duration::from_secs(20);
const WINDOW: Duration = Duration::from_secs(7 * DAY.as_secs());
/// Beyond this a summary would not fit in a row, and one endpoint's share is counted from its deliveries instead.
const MAX_ITEMISED: usize = 200;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct MetricsFilter {
    /// An endpoint's id: a subscription's, or a watch's webhook's.
    pub subscription_id: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Metrics {
    pub total: u64,
    pub by_status: BTreeMap<Status, u64>,
    /// By each delivery's `last_error_code`.
    pub by_error_code: BTreeMap<ErrorCode, u64>,
    /// Delivered, as a share from 0 to 1 of those delivered or failed.
    pub success_rate: Option<f64>,
    pub latency_ms: Latency,
    /// The hours that had deliveries, oldest first.
    pub series: Vec<MetricsHour>,
}

/// How long each delivery's last attempt took, approximately.
#[derive(Debug, Serialize, ToSchema)]
pub struct Latency {
    pub p50: Option<u64>,
    pub p95: Option<u64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct MetricsHour {
    pub hour: Timestamp,
    pub total: u64,
    pub by_status: BTreeMap<Status, u64>,
}

/// The counts of one period or one hour.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    by_kind: [Tally; 2],
    by_endpoint: BTreeMap<EndpointId, Tally>,
    too_many_endpoints: bool,
}

impl Summary {
    fn endpoint(&mut self, id: &EndpointId) -> Option<&mut Tally> {
        self.too_many_endpoints |= self.by_endpoint.len() == MAX_ITEMISED && !self.by_endpoint.contains_key(id);
        if self.too_many_endpoints {
            self.by_endpoint.clear();
            return None;
        }
        Some(self.by_endpoint.entry(id.clone()).or_default())
    }

    fn count(&mut self, delivery: &Delivery) {
        self.by_kind[delivery.id.kind() as usize].count(delivery);
        self.endpoint(&delivery.endpoint).into_iter().for_each(|tally| tally.count(delivery));
    }

    fn is_final(&self) -> bool {
        let mut statuses = self.by_kind.iter().flat_map(|tally| tally.by_status.keys());
        !statuses.any(|status| matches!(status, Status::Pending | Status::Sending))
    }

    fn add(&mut self, other: &Self) {
        self.by_kind.iter_mut().zip(&other.by_kind).for_each(|(sum, tally)| sum.add(tally));
        self.too_many_endpoints |= other.too_many_endpoints;
        for (id, tally) in &other.by_endpoint {
            self.endpoint(id).into_iter().for_each(|sum| sum.add(tally));
        }
    }
}

fn created_between(from: Timestamp, to: Timestamp) -> Range {
    Range::all().from(&DeliveryId::first_at(from)).to(&DeliveryId::first_at(to))
}

impl Service {
    /// From `start` to the end of its hour.
    async fn sum_of_periods(&self, tenant: &Tenant, start: Timestamp) -> Result<Summary> {
        let range = Range::all().from(&sortable(start)).to(&sortable(start.floor(HOUR) + HOUR - PERIOD));
        let (mut scan, mut sum) = (self.store.scan(vec![keys::metric_periods(tenant)], range, 180), Summary::default());
        while let Some((_, period)) = scan.next_row::<Summary>().await? {
            sum.add(&period);
        }
        Ok(sum)
    }

    pub async fn delivery_metrics(&self, caller: &Caller, filter: &MetricsFilter) -> Result<Metrics> {
        let (tenant, kinds) = caller.readable_endpoints()?;
        let endpoint = read_id("subscription_id", &filter.subscription_id, EndpointId::parse)?;
        endpoint.iter().try_for_each(|endpoint| caller.customer(Scope::to_read(endpoint.kind())).map(drop))?;
        let start = (self.now() - WINDOW).floor(PERIOD) + PERIOD;
        let mut summaries = vec![(start, self.sum_of_periods(tenant, start).await?)];
        let mut hours = self.store.scan(vec![keys::metric_hours(tenant)], Range::all().after(&sortable(start)), 170);
        while let Some((hour, summary)) = hours.next_row::<Summary>().await? {
            summaries.push((time_at_start(&hour), summary.row));
        }
        let (mut sum, mut series) = (Tally::default(), Vec::new());
        for (from, summary) in summaries {
            let tally = self.share_of(summary, (tenant, &kinds, endpoint.as_ref()), from).await?;
            sum.add(&tally);
            series.extend((tally.total() > 0).then(|| MetricsHour {
                hour: from.floor(HOUR),
                total: tally.total(),
                by_status: tally.by_status,
            }));
        }
        let (total, success_rate) = (sum.total(), sum.success_rate());
        let latency_ms = Latency { p50: sum.latency_ms(50), p95: sum.latency_ms(95) };
        Ok(Metrics { total, success_rate, latency_ms, series, by_status: sum.by_status, by_error_code: sum.by_error })
    }

    /// The part of an hour's summary that the caller asked for.
    async fn share_of(
        &self,
        mut summary: Summary,
        whose: (&Tenant, &[EndpointKind], Option<&EndpointId>),
        from: Timestamp,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        match whose {
            (_, kinds, None) => kinds.iter().for_each(|kind| tally.add(&summary.by_kind[*kind as usize])),
            (_, _, Some(id)) if !summary.too_many_endpoints => {
                tally = summary.by_endpoint.remove(id).unwrap_or_default()
            }
            (tenant, _, Some(id)) => {
                let (partitions, range) =
                    (keys::deliveries_to(tenant, id).partitions(), created_between(from, from.floor(HOUR) + HOUR));
                let mut scan = self.store.scan_index(Index::Listed, partitions, range, PAGE);
                while let entries @ [_, ..] = &scan.take(PAGE).await?[..] {
                    let keys: Vec<_> = entries.iter().map(|entry| entry.item.clone()).collect();
                    let items = self.store.items(&keys).await?;
                    self.store.readable::<Delivery>(items.iter().flatten()).for_each(|delivery| tally.count(&delivery));
                }
            }
        }
        Ok(tally)
    }
}
