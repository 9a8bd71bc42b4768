//! Delivery metrics, as their owner reads them from the summaries of periods and hours, and the deliveries since.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::{EndpointId, EndpointKind, Tenant, sortable, time_at_start};
use watchpost_domain::metrics::Tally;
use watchpost_domain::time::{HOUR, Timestamp};
use watchpost_store::ports::{Index, IndexEntry};
use watchpost_store::records::metrics::{
    PERIOD, Summary, created_between, last_counted_period, sum_of_periods, window_start,
};
use watchpost_store::{PAGE, Range, Scan, Store, keys};

use crate::input::read_subscription_id;
use crate::{Caller, Result, Service};

/// So many have all but surely started a job that counts them within a minute.
const MOST_COUNTED_ON_READ: usize = 5000;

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

impl Service {
    pub async fn delivery_metrics(&self, caller: &Caller, filter: &MetricsFilter) -> Result<Metrics> {
        let (tenant, kinds) = caller.readable_endpoints()?;
        let endpoint = read_subscription_id(&self.store, tenant, filter.subscription_id.as_deref()).await?;
        if let Some(endpoint) = &endpoint {
            caller.customer(Scope::to_read(endpoint.kind()))?;
        }
        let mut sum = Tally::default();
        let mut series = Vec::new();
        for (from, summary) in hourly_summaries(&self.store, tenant, window_start(self.now())).await? {
            let tally = match &endpoint {
                None => tally_of_kinds(&summary, &kinds),
                Some(id) => tally_of_endpoint(&self.store, tenant, id, from, summary).await?,
            };
            sum.add(&tally);
            if tally.total() > 0 {
                series.push(MetricsHour { hour: from.floor(HOUR), total: tally.total(), by_status: tally.by_status });
            }
        }
        Ok(Metrics {
            total: sum.total(),
            success_rate: sum.success_rate(),
            latency_ms: Latency { p50: sum.latency_ms(50), p95: sum.latency_ms(95) },
            series,
            by_status: sum.by_status,
            by_error_code: sum.by_error,
        })
    }
}

/// An endpoint's deliveries from the period that holds `since` to the end of the hour that holds `until`.
pub(crate) async fn tally_between(
    store: &Store,
    tenant: &Tenant,
    endpoint: &EndpointId,
    since: Timestamp,
    until: Timestamp,
) -> Result<Tally> {
    let hours = hourly_summaries(store, tenant, since.floor(PERIOD)).await?;
    let mut sum = Tally::default();
    for (from, summary) in hours.into_iter().filter(|(from, _)| *from <= until) {
        sum.add(&tally_of_endpoint(store, tenant, endpoint, from, summary).await?);
    }
    Ok(sum)
}

async fn tally_of_endpoint(
    store: &Store,
    tenant: &Tenant,
    endpoint: &EndpointId,
    from: Timestamp,
    mut hour: Summary,
) -> Result<Tally> {
    if hour.too_many_endpoints {
        return count_rest_of_hour(store, tenant, endpoint, from).await;
    }
    Ok(hour.by_endpoint.remove(endpoint).unwrap_or_default())
}

/// Each by the time that it begins at, which for the first is within its hour.
async fn hourly_summaries(store: &Store, tenant: &Tenant, start: Timestamp) -> Result<BTreeMap<Timestamp, Summary>> {
    let last = last_counted_period(store, tenant).await?.filter(|last| start <= *last);
    let mut summaries = match last {
        Some(last) => stored_summaries(store, tenant, start, last).await?,
        None => BTreeMap::new(),
    };
    let uncounted = created_between(last.map_or(start, |last| last + PERIOD), Timestamp::MAX);
    let mut deliveries = store.scan(keys::deliveries(tenant).partitions(), uncounted, PAGE);
    for _ in 0..MOST_COUNTED_ON_READ {
        let Some((_, delivery)) = deliveries.next_row::<Delivery>().await? else { break };
        summaries.entry(delivery.id.created_at().floor(HOUR).max(start)).or_default().count(&delivery);
    }
    Ok(summaries)
}

/// The window cuts into the first hour, and the last may still be growing, so those two are summed from their periods.
async fn stored_summaries(
    store: &Store,
    tenant: &Tenant,
    start: Timestamp,
    last: Timestamp,
) -> Result<BTreeMap<Timestamp, Summary>> {
    let mut summaries = BTreeMap::new();
    let last_hour = last.floor(HOUR).max(start);
    for from in BTreeSet::from([start, last_hour]) {
        summaries.insert(from, sum_of_periods(store, tenant, from, last).await?);
    }
    let between = Range::all().after(&sortable(start)).to(&sortable(last_hour - PERIOD));
    let mut hours = store.scan(vec![keys::metric_hours(tenant)], between, 170);
    while let Some((hour, summary)) = hours.next_row::<Summary>().await? {
        summaries.insert(time_at_start(&hour), summary.row);
    }
    Ok(summaries)
}

fn tally_of_kinds(summary: &Summary, kinds: &[EndpointKind]) -> Tally {
    let mut tally = Tally::default();
    for kind in kinds {
        tally.add(&summary.by_kind[*kind as usize]);
    }
    tally
}

/// For an hour whose summary does not itemise its endpoints. A few deliveries are cheaper to count than its periods are
/// to read.
async fn count_rest_of_hour(store: &Store, tenant: &Tenant, endpoint: &EndpointId, from: Timestamp) -> Result<Tally> {
    let end = from.floor(HOUR) + HOUR;
    let (entries, more) = deliveries_between(store, tenant, endpoint, from, end).page(PAGE).await?;
    let mut tally = Tally::default();
    if more.is_none() {
        count_entries(store, entries, &mut tally).await?;
        return Ok(tally);
    }
    let counted_until = last_counted_period(store, tenant).await?.map_or(from, |last| (last + PERIOD).clamp(from, end));
    let mut uncounted = vec![(counted_until, end)];
    let counted = Range::all().from(&sortable(from)).to(&sortable(counted_until - PERIOD));
    let mut periods = store.scan(vec![keys::metric_periods(tenant)], counted, 180);
    while let Some((start, period)) = periods.next_row::<Summary>().await? {
        let start = time_at_start(&start);
        match period.by_endpoint.get(endpoint) {
            Some(own) => tally.add(own),
            None if period.too_many_endpoints => uncounted.push((start, start + PERIOD)),
            None => {}
        }
    }
    for (from, to) in uncounted {
        let mut scan = deliveries_between(store, tenant, endpoint, from, to);
        while scan.peek().await?.is_some() {
            count_entries(store, scan.take(PAGE).await?, &mut tally).await?;
        }
    }
    Ok(tally)
}

fn deliveries_between<'a>(
    store: &'a Store,
    tenant: &Tenant,
    endpoint: &EndpointId,
    from: Timestamp,
    to: Timestamp,
) -> Scan<'a, IndexEntry> {
    store.scan_index(Index::Listed, keys::deliveries_to(tenant, endpoint).partitions(), created_between(from, to), PAGE)
}

async fn count_entries(store: &Store, entries: Vec<IndexEntry>, tally: &mut Tally) -> Result<()> {
    let items = store.items(&Vec::from_iter(entries.into_iter().map(|entry| entry.item))).await?;
    store.readable::<Delivery>(items.iter().flatten()).for_each(|delivery| tally.count(&delivery));
    Ok(())
}
