//! Counts of deliveries that add up across periods.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::attempt::ErrorCode;
use crate::delivery::{Delivery, Status};

/// Four buckets to each doubling keep a percentile within a tenth of the truth.
const BUCKETS_PER_DOUBLING: f64 = 4.0;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub by_status: BTreeMap<Status, u64>,
    pub by_error: BTreeMap<ErrorCode, u64>,
    /// How long each delivery's last attempt took.
    latency_buckets: BTreeMap<u8, u64>,
}

fn add_all<K: Ord + Copy>(sums: &mut BTreeMap<K, u64>, counts: impl IntoIterator<Item = (K, u64)>) {
    for (key, count) in counts {
        *sums.entry(key).or_default() += count;
    }
}

impl Tally {
    pub fn count(&mut self, delivery: &Delivery) {
        add_all(&mut self.by_status, [(delivery.status(), 1)]);
        add_all(&mut self.by_error, delivery.last_error.map(|code| (code, 1)));
        let timed = delivery.history.last().filter(|attempt| attempt.error != Some(ErrorCode::Interrupted));
        let bucket = timed.map(|attempt| (attempt.duration().as_millis().max(1) as f64).log2() * BUCKETS_PER_DOUBLING);
        add_all(&mut self.latency_buckets, bucket.map(|bucket| (bucket.round() as u8, 1)));
    }

    pub fn add(&mut self, other: &Self) {
        add_all(&mut self.by_status, other.by_status.clone());
        add_all(&mut self.by_error, other.by_error.clone());
        add_all(&mut self.latency_buckets, other.latency_buckets.clone());
    }

    pub fn total(&self) -> u64 {
        self.by_status.values().sum()
    }

    pub fn of(&self, status: Status) -> u64 {
        self.by_status.get(&status).copied().unwrap_or(0)
    }

    /// The share of delivered among those delivered or failed.
    pub fn success_rate(&self) -> Option<f64> {
        let delivered = self.of(Status::Delivered);
        let failed = self.of(Status::Failed);
        (delivered + failed > 0).then(|| delivered as f64 / (delivered + failed) as f64)
    }

    pub fn latency_ms(&self, percentile: u64) -> Option<u64> {
        let rank = (self.latency_buckets.values().sum::<u64>() * percentile).div_ceil(100);
        let mut seen = 0;
        let (bucket, _) = self.latency_buckets.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        })?;
        Some((f64::from(*bucket) / BUCKETS_PER_DOUBLING).exp2().round() as u64)
    }
}
