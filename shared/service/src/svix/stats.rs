//! How many of an endpoint's deliveries have each status.

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::ids::DeliveryId;
use watchpost_domain::svix::MessageStatus;
use watchpost_domain::time::{DAY, INSTANT, MINUTE, Timestamp};
use watchpost_store::ports::Index;
use watchpost_store::{Range, keys};

use super::Application;
use super::lookups::Lookups;
use crate::metrics::tally_between;
use crate::{Result, Service};

const WIDEST_RANGE_DAYS: u32 = 28;
/// With more, the counts come from the metrics.
const MOST_COUNTED: usize = 2000;

#[derive(Default, Serialize, ToSchema)]
pub struct EndpointStats {
    success: u64,
    pending: u64,
    sending: u64,
    fail: u64,
    canceled: u64,
}

impl EndpointStats {
    fn add(&mut self, status: MessageStatus, count: u64) {
        *match status {
            MessageStatus::Success => &mut self.success,
            MessageStatus::Pending => &mut self.pending,
            MessageStatus::Sending => &mut self.sending,
            MessageStatus::Fail => &mut self.fail,
            MessageStatus::Canceled => &mut self.canceled,
        } += count;
    }
}

impl Service {
    pub async fn endpoint_stats(
        &self,
        app: &Application,
        endpoint: &str,
        since: Option<Timestamp>,
        until: Option<Timestamp>,
    ) -> Result<EndpointStats> {
        let store = &self.store;
        let widest = DAY * WIDEST_RANGE_DAYS;
        let until = until.unwrap_or(store.now());
        let since = since.unwrap_or(until - widest);
        // The caller's clock may be a little ahead, and it takes a moment for "28 days ago" to arrive.
        if store.now() + MINUTE < until || since + widest + MINUTE < until {
            return Err(
                Invalid::new("invalid_range", "give a range of at most 28 days that is not in the future").into()
            );
        }
        let endpoint = app.endpoint(store, endpoint).await?;
        let range = Range::all().from(&DeliveryId::first_at(since)).to(&DeliveryId::first_at(until + INSTANT));
        let listed = keys::deliveries_to(&app.tenant, &endpoint.id).partitions();
        let (entries, more) = store.scan_index(Index::Listed, listed, range, MOST_COUNTED).page(MOST_COUNTED).await?;
        let mut stats = EndpointStats::default();
        if more.is_none() {
            let items = store.items(&Vec::from_iter(entries.into_iter().map(|entry| entry.item))).await?;
            let deliveries = store.readable::<Delivery>(items.iter().flatten()).map(|stored| stored.row).collect();
            for delivery in Lookups::new(store, app).as_they_read(deliveries).await? {
                stats.add(MessageStatus::of_delivery(&delivery), 1);
            }
            return Ok(stats);
        }
        for (status, count) in tally_between(store, &app.tenant, &endpoint.id, since, until).await?.by_status {
            let status = match status {
                Status::Delivered => MessageStatus::Success,
                Status::Pending | Status::Sending => MessageStatus::Sending,
                Status::Failed => MessageStatus::Fail,
                Status::Cancelled => MessageStatus::Canceled,
            };
            stats.add(status, count);
        }
        Ok(stats)
    }
}
