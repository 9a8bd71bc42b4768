//! Counts one period's deliveries afresh, and sums its hour again. It writes summaries and nothing else.
//!
//! Each summary's version is read before what it sums, so of two racing recounts the staler cannot win.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{Mode, Tenant, sortable};
use watchpost_domain::limits::{REPAIR_GRACE, REPAIR_INTERVAL};
use watchpost_domain::time::{HOUR, Timestamp};
use watchpost_store::ports::Key;
use watchpost_store::records::cursors::Recounting;
use watchpost_store::records::metrics::{PERIOD, Summary, WINDOW, created_between, sum_of_periods};
use watchpost_store::records::workspace::workspace_exists;
use watchpost_store::{PAGE, Result, Seen, Store, keys};

use crate::progress::Progress;

pub async fn run_page(store: &Store, recounting: &mut Recounting) -> Result<Progress> {
    let tenant = &recounting.tenant;
    if !workspace_exists(store, &tenant.workspace).await? {
        return Ok(Progress::Done);
    }
    let summary = store.retrying(|| count_period(store, tenant, recounting.period)).await?;
    store.retrying(|| sum_hour(store, tenant, recounting.period.floor(HOUR))).await?;
    // In test mode a delivery has ended by its only write, so a slow one could land unseen in a final period.
    let is_final = summary.is_final() && tenant.mode == Mode::Live;
    if is_final || recounting.is_second_look {
        return Ok(Progress::Done);
    }
    // A slow write may end a delivery after this count, and its worker may die before it asks for another.
    recounting.is_second_look = true;
    Ok(Progress::Until(store.now() + REPAIR_GRACE + REPAIR_INTERVAL))
}

async fn count_period(store: &Store, tenant: &Tenant, period: Timestamp) -> Result<Summary> {
    let key = Key::new(keys::metric_periods(tenant), sortable(period));
    let (_, seen) = store.load_for_write::<Summary>(&key).await?;
    let mut summary = Summary::default();
    // A few shards at a time and in the largest pages, which keeps both the calls and the memory low.
    for shards in keys::deliveries(tenant).partitions().chunks(6) {
        let mut deliveries = store.scan(shards.to_vec(), created_between(period, period + PERIOD), 12 * PAGE);
        while let Some((_, delivery)) = deliveries.next_row::<Delivery>().await? {
            summary.count(&delivery);
        }
    }
    save_summary(store, key, &summary, seen, period.floor(HOUR)).await?;
    Ok(summary)
}

async fn sum_hour(store: &Store, tenant: &Tenant, hour: Timestamp) -> Result<()> {
    let key = Key::new(keys::metric_hours(tenant), sortable(hour));
    let (_, seen) = store.load_for_write::<Summary>(&key).await?;
    let summary = sum_of_periods(store, tenant, hour).await?;
    save_summary(store, key, &summary, seen, hour).await
}

async fn save_summary(store: &Store, key: Key, summary: &Summary, seen: Seen, hour: Timestamp) -> Result<()> {
    let mut tx = store.tx();
    tx.put_at(key, summary, seen, Some(hour + HOUR + WINDOW));
    store.commit(tx).await
}
