//! Everyone's live events and their deliveries, counted by when the event was accepted.
//!
//! Repair reads each event's deliveries anyway, a few minutes after the event, and counts them as they are then. The
//! deliveries that a job made for watches are read by another job, which leaves its counts in a row for repair to add.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::Status;
use watchpost_domain::ids::{EventId, sortable};
use watchpost_domain::time::{DAY, HOUR, MINUTE, Timestamp};

use crate::ports::Key;
use crate::row::stored;
use crate::{PAGE, Range, Result, Seen, Store, keys};

stored!(JobTraffic);

/// The last hour is kept in periods of this length.
const PERIOD: Duration = MINUTE.saturating_mul(5);
/// By then a row of [`JobTraffic`] has been written, whatever its writer's clock said.
const SETTLING_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrafficCounts {
    pub events: u64,
    pub delivered: u64,
    pub failed: u64,
    pub cancelled: u64,
    /// The deliveries that had not ended yet.
    pub delayed: u64,
    /// Jobs made some of the deliveries, which may then be missing, or be counted twice after a crash.
    pub is_approximate: bool,
}

impl TrafficCounts {
    pub fn count_delivery(&mut self, status: Status) {
        *match status {
            Status::Delivered => &mut self.delivered,
            Status::Failed => &mut self.failed,
            Status::Cancelled => &mut self.cancelled,
            Status::Pending | Status::Sending => &mut self.delayed,
        } += 1;
    }

    fn add(&mut self, other: &Self) {
        self.events += other.events;
        self.delivered += other.delivered;
        self.failed += other.failed;
        self.cancelled += other.cancelled;
        self.delayed += other.delayed;
        self.is_approximate |= other.is_approximate;
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Traffic {
    /// Nothing earlier was counted.
    pub since: Timestamp,
    /// Nothing later has been counted yet.
    pub until: Timestamp,
    /// The watermark can move back a little, and this does not.
    last_event: String,
    last_job: String,
    periods: BTreeMap<Timestamp, TrafficCounts>,
    hours: BTreeMap<Timestamp, TrafficCounts>,
}

impl Traffic {
    pub fn starting_at(since: Timestamp) -> Self {
        Self { since, until: since, last_event: EventId::first_at(since), ..Self::default() }
    }

    pub fn start_of_last_hour(now: Timestamp) -> Timestamp {
        (now - HOUR).floor(PERIOD)
    }

    pub fn start_of_last_day(now: Timestamp) -> Timestamp {
        now.floor(HOUR) + HOUR - DAY
    }

    pub fn last_hour(&self, now: Timestamp) -> TrafficCounts {
        sum(&self.periods, Self::start_of_last_hour(now))
    }

    pub fn last_day(&self, now: Timestamp) -> TrafficCounts {
        sum(&self.hours, Self::start_of_last_day(now))
    }

    pub fn of_hour(&self, start: Timestamp) -> TrafficCounts {
        self.hours.get(&start).copied().unwrap_or_default()
    }

    /// Events come in the order of their ids.
    pub fn count_event(&mut self, id: &EventId, counts: &TrafficCounts) {
        if self.last_event.as_str() < id.as_str() {
            id.as_str().clone_into(&mut self.last_event);
            self.add(id.created_at(), counts);
        }
    }

    /// Adds what jobs have counted since the last call, or some pages of that.
    pub async fn add_jobs(&mut self, store: &Store) -> Result<()> {
        let settled = Range::all().after(&self.last_job).to(&sortable(store.now() - SETTLING_TIME));
        let items = store.scan(vec![keys::JOB_TRAFFIC.into()], settled, PAGE).take(10 * PAGE).await?;
        for job in store.readable::<JobTraffic>(&items) {
            job.0.iter().for_each(|(period, counts)| self.add(*period, counts));
        }
        if let Some(last) = items.last() {
            self.last_job.clone_from(&last.key.sort);
        }
        Ok(())
    }

    /// Notes how far the events are counted, and drops what is too old to show.
    pub fn advance(&mut self, until: Timestamp, now: Timestamp) {
        self.until = self.until.max(until);
        self.periods.retain(|start, _| Self::start_of_last_hour(now) <= *start);
        self.hours.retain(|start, _| Self::start_of_last_day(now) <= *start);
    }

    fn add(&mut self, time: Timestamp, counts: &TrafficCounts) {
        self.periods.entry(time.floor(PERIOD)).or_default().add(counts);
        self.hours.entry(time.floor(HOUR)).or_default().add(counts);
    }
}

fn sum(counts: &BTreeMap<Timestamp, TrafficCounts>, from: Timestamp) -> TrafficCounts {
    let mut sum = TrafficCounts::default();
    counts.range(from..).for_each(|(_, counts)| sum.add(counts));
    sum
}

/// The deliveries that one job has counted, by period.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct JobTraffic(BTreeMap<Timestamp, TrafficCounts>);

impl JobTraffic {
    pub fn count_delivery(&mut self, created_at: Timestamp, status: Status) {
        let counts = self.0.entry(created_at.floor(PERIOD)).or_default();
        counts.is_approximate = true;
        counts.count_delivery(status);
    }

    pub async fn save(&self, store: &Store) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let now = store.now();
        let key = Key::new(keys::JOB_TRAFFIC, format!("{}#{:016x}", sortable(now), store.random().number()));
        let mut tx = store.tx();
        tx.put_at(key, self, Seen::ANYTHING, Some(now + DAY));
        store.commit(tx).await
    }
}
