//! A period whose deliveries changed is recounted and overwritten, so a replay counts nothing twice and a delivery
//! writes no shared row.

use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{Tenant, sortable};
use watchpost_domain::limits::{REPAIR_GRACE, REPAIR_INTERVAL};
use watchpost_domain::time::{HOUR, SECOND, Timestamp};

use super::{PERIOD, Summary, WINDOW, created_between};
use crate::jobs::{Job, PAGE, Progress, Work};
use crate::ports::Key;
use crate::store::{Row, keys};
use crate::{Result, Service};

/// A recount that is known to be scheduled.
pub(crate) struct Recount(Timestamp);

impl Recount {
    /// If so, a write that has only now landed needs another. The margin is for clock skew.
    pub fn may_have_run(&self, now: Timestamp) -> bool {
        self.0 <= now + 5 * SECOND
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recounting {
    tenant: Tenant,
    period: Timestamp,
    is_second_look: bool,
}

impl Service {
    /// Called before a delivery is written. It costs one write a period, however many deliveries there are.
    pub(crate) async fn schedule_recount(&self, tenant: &Tenant, created_at: Timestamp) -> Result<Recount> {
        let (period, alarm) = (created_at.floor(PERIOD), self.now().floor(PERIOD) + 2 * PERIOD);
        let known = (tenant.clone(), period, alarm);
        if self.caches.recounts.get(&known).is_none() {
            let schedule = async {
                let name = format!("count#{tenant}#{}#{}", period.secs(), alarm.secs());
                let recounting = Recounting { tenant: tenant.clone(), period, is_second_look: false };
                self.create_job(&Job::internal(name, Work::Recount(recounting), alarm)).await
            };
            Box::pin(self.caches.recounts.get_or_insert_async(&known, schedule)).await?;
        }
        Ok(Recount(alarm))
    }

    /// Each summary's version is read before what it sums, so of two racing recounts the staler cannot win.
    pub(crate) async fn recount(&self, recounting: &mut Recounting) -> Result<Progress> {
        let &mut Recounting { ref tenant, period, is_second_look } = recounting;
        if self.store.item(&keys::workspace(&tenant.workspace)).await?.is_none() {
            return Ok(Progress::Done);
        }
        let hour = period.floor(HOUR);
        let save = |key: Key, summary: Summary, seen| {
            let mut tx = self.store.tx();
            tx.put_at(key, &summary, seen, Some(hour + HOUR + WINDOW));
            self.store.commit(tx)
        };
        let count_period = || async {
            let key = Key::new(keys::metric_periods(tenant), sortable(period));
            let (_, seen) = self.store.slot::<Summary>(&key).await?;
            let summary = self.count_deliveries(tenant, period, is_second_look).await?;
            let is_final = summary.is_final();
            save(key, summary, seen).await.map(|()| is_final)
        };
        let sum_hour = || async {
            let key = Key::new(keys::metric_hours(tenant), sortable(hour));
            let (_, seen) = self.store.slot::<Summary>(&key).await?;
            save(key, self.sum_of_periods(tenant, hour).await?, seen).await
        };
        let is_final = self.store.retrying(count_period).await?;
        self.store.retrying(sum_hour).await?;
        // A slow write may end a delivery after this count, and its worker may die before it asks for another.
        recounting.is_second_look = true;
        let again_at = self.now() + REPAIR_GRACE + REPAIR_INTERVAL;
        Ok(if is_final || is_second_look { Progress::Done } else { Progress::Until(again_at) })
    }

    /// A few shards at a time and in the largest pages, which keeps both the calls and the memory low.
    async fn count_deliveries(&self, tenant: &Tenant, period: Timestamp, adopts: bool) -> Result<Summary> {
        let mut summary = Summary::default();
        for shards in keys::deliveries(tenant).partitions().chunks(6) {
            let mut scan = self.store.scan(shards.to_vec(), created_between(period, period + PERIOD), 12 * PAGE);
            while let Some((_, delivery)) = scan.next_row::<Delivery>().await? {
                summary.count(&delivery);
                // A fan-out that raced with an edit and then died leaves one that no replay of it would find.
                if adopts && delivery.lacks_alarm() {
                    Box::pin(self.store.retrying(|| self.adopt(delivery.key()))).await?;
                }
            }
        }
        Ok(summary)
    }
}
