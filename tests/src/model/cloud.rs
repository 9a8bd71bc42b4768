//! What all of a stack's processes share: the time, the dice, AWS's services, the receivers and the bill.

use std::time::Duration;

use parking_lot::Mutex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tokio::time::Instant;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Clock, Random};

use super::assumed::Delay;
use super::dynamodb::DynamoDb;
use super::receivers::Receivers;
use super::sqs::SqsQueue;
use super::template::Template;
use crate::meter::Reading;

/// In the order of `QueueName`.
pub const QUEUES: [&str; 3] = ["Sends", "SlowSends", "Jobs"];

/// All that is billed by use, and what shows strain.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub table: Reading,
    pub api_requests: u64,
    /// Sends, and a receive and a delete for each batch. Empty polls are a standing cost.
    pub queue_requests: u64,
    pub invocations: u64,
    pub gigabyte_seconds: f64,
    pub secret_reads: u64,
    pub log_bytes: u64,
    pub bytes_out: u64,
    pub stream_records: u64,
    pub cold_starts: u64,
    pub most_invocations_at_once: usize,
    pub throttled_calls: u64,
    pub errors_logged: u64,
    pub dead_letters: u64,
}

pub struct Cloud {
    began: Instant,
    dice: Mutex<Xoshiro256PlusPlus>,
    pub table: DynamoDb,
    pub queues: [SqsQueue; 3],
    pub receivers: Receivers,
    pub secrets_down_until: Mutex<Timestamp>,
    pub invocations_under_way: Mutex<usize>,
    pub usage: Mutex<Usage>,
}

impl Cloud {
    pub fn new(template: &Template) -> Self {
        let is_fair = template.parameter("FairQueues") == "true";
        Self {
            began: Instant::now(),
            dice: Xoshiro256PlusPlus::seed_from_u64(0).into(),
            table: DynamoDb::new(template),
            queues: QUEUES.map(|_| SqsQueue::new(is_fair)),
            receivers: Receivers::default(),
            secrets_down_until: Mutex::default(),
            invocations_under_way: Mutex::default(),
            usage: Mutex::default(),
        }
    }

    /// Above 0, and up to 1.
    pub fn fraction(&self) -> f64 {
        1.0 - self.dice.lock().random::<f64>()
    }

    pub fn draw(&self, delay: Delay) -> Duration {
        const DEVIATIONS_AT_P99: f64 = 2.326;
        let normal = (-2.0 * self.fraction().ln()).sqrt() * (std::f64::consts::TAU * self.fraction()).cos();
        delay.median.mul_f64(delay.p99.div_duration_f64(delay.median).powf(normal / DEVIATIONS_AT_P99))
    }
}

impl Clock for Cloud {
    fn now(&self) -> Timestamp {
        Timestamp::from_secs(1_800_000_000) + self.began.elapsed()
    }
}

impl Random for Cloud {
    fn fill(&self, bytes: &mut [u8]) {
        self.dice.lock().fill(bytes);
    }
}
