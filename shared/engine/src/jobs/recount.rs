//! Counts one period's deliveries afresh, and sums its hour again. Earlier periods that have no summary get theirs first.
//!
//! Each summary's version is read before what it sums, so of two racing recounts the staler cannot win.

use std::collections::BTreeMap;
use std::time::Duration;

use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{Mode, Tenant, sortable};
use watchpost_domain::limits::{REPAIR_GRACE, REPAIR_INTERVAL};
use watchpost_domain::time::{HOUR, Timestamp};
use watchpost_store::ports::Key;
use watchpost_store::records::cursors::Recounting;
use watchpost_store::records::metrics::{
    KEPT, PERIOD, Summary, created_between, ensure_recount, last_counted_period, sum_of_periods,
};
use watchpost_store::records::workspace::workspace_exists;
use watchpost_store::{Error, PAGE, Result, Seen, Store, keys};

use crate::progress::Progress;

/// A slow write may end a delivery after a count, and its worker may die before it asks for another. By this much
/// later it has landed.
const SECOND_LOOK: Duration = REPAIR_GRACE.saturating_add(REPAIR_INTERVAL);
const RECOUNTED_PER_PERIOD: u64 = 10_000;
const PERIODS_PER_PAGE: usize = 200;
const DELIVERIES_PER_PAGE: usize = 20 * PAGE;

pub async fn run_page(store: &Store, recounting: &mut Recounting, alarm: Timestamp) -> Result<Progress> {
    let tenant = &recounting.tenant;
    if !workspace_exists(store, &tenant.workspace).await? {
        return Ok(Progress::Done);
    }
    if !count_earlier_periods(store, tenant, recounting.period).await? {
        return Ok(Progress::More);
    }
    if let Some(later) = turn_of_a_large_period(store, recounting, alarm).await? {
        ensure_recount(store, recounting.clone(), later).await?;
        return Ok(Progress::Done);
    }
    // After a lost race the whole page runs again, since the period may have turned out to be large.
    let summary = count_period(store, tenant, recounting.period).await?;
    sum_hour(store, tenant, recounting.period.floor(HOUR)).await?;
    if !may_yet_change(tenant, &summary) || recounting.is_second_look {
        return Ok(Progress::Done);
    }
    recounting.is_second_look = true;
    Ok(Progress::Until(store.now() + SECOND_LOOK))
}

/// A burst that takes minutes to send asks for a recount every period, and each would read all of it. So a large period
/// is counted again only at times of its own, which are the further apart the larger it is.
async fn turn_of_a_large_period(store: &Store, recounting: &Recounting, alarm: Timestamp) -> Result<Option<Timestamp>> {
    let summary = store.load::<Summary>(&period_key(&recounting.tenant, recounting.period)).await?;
    let periods = summary.map_or(0, |summary| summary.total()) / RECOUNTED_PER_PERIOD;
    let apart = PERIOD * (periods as u32 + 1).next_power_of_two();
    let is_its_turn = periods == 0 || alarm.floor(apart) == alarm;
    Ok((!is_its_turn).then(|| store.now().max(alarm).floor(apart) + apart))
}

fn may_yet_change(tenant: &Tenant, summary: &Summary) -> bool {
    // In test mode a delivery has ended by its only write, so a slow one could land unseen in a final period.
    !summary.is_final() || tenant.mode == Mode::Test
}

/// Returns whether it got as far as `until`. A reader trusts all that lies before the newest summary, so it writes them in
/// order, and sums each hour before it goes on to the next.
async fn count_earlier_periods(store: &Store, tenant: &Tenant, until: Timestamp) -> Result<bool> {
    let now = store.now();
    let mut last = last_counted_period(store, tenant).await?;
    if last >= Some(until) {
        return Ok(true);
    }
    let from = last.map_or(Timestamp::EPOCH, |last| last + PERIOD).max((now - KEPT).floor(PERIOD));
    let (summaries, is_all) = count_by_period(store, tenant, from, until).await?;
    for (period, summary) in summaries {
        sum_hour_if_left(store, tenant, last, period).await?;
        if now < period + 2 * PERIOD + SECOND_LOOK && may_yet_change(tenant, &summary) {
            let second_look = Recounting { tenant: tenant.clone(), period, is_second_look: true };
            ensure_recount(store, second_look, period + 2 * PERIOD + SECOND_LOOK).await?;
        }
        match save_summary(store, period_key(tenant, period), &summary, Seen::ABSENT, period.floor(HOUR)).await {
            Ok(()) | Err(Error::Race) => last = Some(period),
            Err(error) => return Err(error),
        }
    }
    if is_all {
        sum_hour_if_left(store, tenant, last, until).await?;
    }
    Ok(is_all)
}

/// A page of the periods that have deliveries, and whether it is the last.
async fn count_by_period(
    store: &Store,
    tenant: &Tenant,
    from: Timestamp,
    until: Timestamp,
) -> Result<(BTreeMap<Timestamp, Summary>, bool)> {
    let mut summaries = BTreeMap::<Timestamp, Summary>::new();
    let mut deliveries = store.scan(keys::deliveries(tenant).partitions(), created_between(from, until), PAGE);
    let mut counted = 0;
    while let Some((_, delivery)) = deliveries.next_row::<Delivery>().await? {
        let period = delivery.id.created_at().floor(PERIOD);
        let is_full = summaries.len() == PERIODS_PER_PAGE || counted >= DELIVERIES_PER_PAGE;
        if is_full && !summaries.contains_key(&period) {
            return Ok((summaries, false));
        }
        summaries.entry(period).or_default().count(&delivery);
        counted += 1;
    }
    Ok((summaries, true))
}

fn period_key(tenant: &Tenant, period: Timestamp) -> Key {
    Key::new(keys::metric_periods(tenant), sortable(period))
}

async fn count_period(store: &Store, tenant: &Tenant, period: Timestamp) -> Result<Summary> {
    let key = period_key(tenant, period);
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

async fn sum_hour_if_left(store: &Store, tenant: &Tenant, last: Option<Timestamp>, next: Timestamp) -> Result<()> {
    match last.map(|last| last.floor(HOUR)) {
        Some(hour) if hour < next.floor(HOUR) => sum_hour(store, tenant, hour).await,
        _ => Ok(()),
    }
}

async fn sum_hour(store: &Store, tenant: &Tenant, hour: Timestamp) -> Result<()> {
    let sum = || async {
        let key = Key::new(keys::metric_hours(tenant), sortable(hour));
        let (_, seen) = store.load_for_write::<Summary>(&key).await?;
        let summary = sum_of_periods(store, tenant, hour, Timestamp::MAX).await?;
        save_summary(store, key, &summary, seen, hour).await
    };
    store.retrying(sum).await
}

async fn save_summary(store: &Store, key: Key, summary: &Summary, seen: Seen, hour: Timestamp) -> Result<()> {
    let mut tx = store.tx();
    tx.put_at(key, summary, seen, Some(hour + HOUR + KEPT));
    store.commit(tx).await
}
