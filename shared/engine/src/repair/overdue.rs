//! Deliveries that are overdue. Their wake-ups may be lost, or may only be waiting in a long queue.
//!
//! Only the queue can tell which. So a job that lists them is sent down their endpoint's own line. When it comes out,
//! whatever was before it has come out too, and only the deliveries that are still untouched get new wake-ups. The rest
//! have kept their place, and have cost one row for every few hundred.

use std::collections::BTreeMap;

use watchpost_domain::ids::{DeliveryId, Tenant};
use watchpost_domain::limits::LEASE;
use watchpost_domain::time::Timestamp;
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::{Key, Message, Wake};
use watchpost_store::records::cursors::QueueCheck;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Result, Row, Seen};

use super::rows::lacks_alarm;
use crate::Engine;
use crate::fan_out::ensure_alarm;
use crate::progress::Progress;
use crate::queues::QUEUE_CHECK;

/// For up to this many to one endpoint, new wake-ups cost less than finding out whether they are needed.
const FEW: usize = 3;
const MOST_HELD: usize = 100 * PAGE;

/// A delivery and the alarm that it had.
type Suspect = (DeliveryId, Option<Timestamp>);

#[derive(Default)]
pub struct Overdue {
    by_lane: BTreeMap<(Tenant, String), Vec<Suspect>>,
    others: Vec<(Key, Option<Timestamp>)>,
    count: usize,
}

impl Overdue {
    /// An endpoint or a job may be added too, and is simply woken.
    pub fn add(&mut self, row: Key, alarm: Option<Timestamp>) {
        self.count += 1;
        match (keys::kind_of(&row), keys::tenant_of(&row).parse(), DeliveryId::parse(&row.sort)) {
            (Some(Kind::Delivery), Ok(tenant), Some(id)) => {
                let lane = DeliveryId::lane_of(&row.sort).to_owned();
                self.by_lane.entry((tenant, lane)).or_default().push((id, alarm));
            }
            _ => self.others.push((row, alarm)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn is_full(&self) -> bool {
        self.count >= MOST_HELD || self.others.len() >= PAGE || self.by_lane.len() >= 4 * PAGE
    }

    /// Makes sure that each will be woken, and forgets them. Returns how many it woke at once.
    pub async fn see_to(&mut self, engine: &Engine) -> Result<usize> {
        let Self { by_lane, others: mut few, .. } = std::mem::take(self);
        let mut checks = Vec::new();
        for ((tenant, lane), suspects) in &by_lane {
            if suspects.len() <= FEW {
                few.extend(suspects.iter().map(|(id, alarm)| (keys::delivery(tenant, id), *alarm)));
            } else {
                checks.extend(suspects.chunks(PAGE).map(|page| start_check(engine, tenant, lane, page)));
            }
        }
        engine.queues.send(all(checks).await?).await?;
        wake_again(engine, few).await
    }
}

/// Returns the job's wake-up, since the stream may be down.
async fn start_check(engine: &Engine, tenant: &Tenant, lane: &str, suspects: &[Suspect]) -> Result<Message> {
    let store = &engine.store;
    let now = store.now();
    let name = format!("{QUEUE_CHECK}#{tenant}#{lane}#{:016x}", store.random().number());
    // Due at once by any worker's clock, since a wake-up that is put back no longer counts as the first.
    let alarm = now - LEASE / 3;
    let job =
        Job::new(name, Work::CheckQueue(QueueCheck { tenant: tenant.clone(), deliveries: suspects.to_vec() }), alarm);
    store.put(&job, Seen::ABSENT).await?;
    Ok(engine.queues.alarm_message(job.key(), alarm))
}

pub async fn check_queue(engine: &Engine, check: &QueueCheck, wake: &Wake) -> Result<Progress> {
    let store = &engine.store;
    let keys: Vec<_> = check.deliveries.iter().map(|(id, _)| keys::delivery(&check.tenant, id)).collect();
    let mut untouched = Vec::new();
    for (item, (_, alarm)) in store.items(&keys).await?.into_iter().zip(&check.deliveries) {
        let Some(item) = item.filter(|item| item.alarm() == *alarm) else { continue };
        if alarm.is_some() || lacks_alarm(&item)? {
            untouched.push((item.key, *alarm));
        }
    }
    // If this job's own wake-up had to be replaced, theirs are lost with it.
    if !untouched.is_empty() && !wake.is_repeat {
        match wake.hops {
            // They may be in the slow queue, where it goes next.
            0 => return Ok(Progress::Again(store.now())),
            // The last few may be on the wire.
            1 => return Ok(Progress::Again(store.now() + LEASE)),
            _ => {}
        }
    }
    wake_again(engine, untouched).await?;
    Ok(Progress::Done)
}

/// Returns how many still needed it.
async fn wake_again(engine: &Engine, rows: Vec<(Key, Option<Timestamp>)>) -> Result<usize> {
    let wake_ups = rows.into_iter().map(|(row, alarm)| async move {
        match alarm {
            Some(_) => Ok(Some(engine.queues.replacement(row, alarm))),
            None => ensure_alarm(engine, row).await,
        }
    });
    let messages: Vec<Message> = all(wake_ups).await?.into_iter().flatten().collect();
    let count = messages.len();
    engine.queues.send(messages).await.map(|()| count)
}
