//! What the model takes AWS and the receivers to do. `docs/cost.md` lists the same.

use std::time::Duration;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A delay that is spread log-normally.
#[derive(Clone, Copy)]
pub struct Delay {
    pub median: Duration,
    pub p99: Duration,
}

pub const READ: Delay = Delay { median: millis(5), p99: millis(15) };
pub const WRITE: Delay = Delay { median: millis(8), p99: millis(24) };
pub const TRANSACTION: Delay = Delay { median: millis(16), p99: millis(48) };
pub const ENQUEUE: Delay = Delay { median: millis(10), p99: millis(30) };
pub const SECRET: Delay = Delay { median: millis(30), p99: millis(90) };
/// From a message's sending until a poller has it.
pub const QUEUE: Delay = Delay { median: millis(16), p99: millis(105) };
/// Until a write can be read from the stream. With the wait for a poll, it reaches Lambda in 213 ms at the median.
pub const STREAM: Delay = Delay { median: millis(80), p99: millis(400) };
/// From a client's request to the start of its invocation.
pub const FRONT_DOOR: Delay = Delay { median: millis(10), p99: millis(30) };
/// How long a call waits for a service that is down.
pub const NO_ANSWER: Duration = millis(9000);

/// A shard is polled this often, and at once after a full batch.
pub const STREAM_POLL: Duration = millis(250);
/// A queue's trigger starts with this concurrency, and always has this many long polls open.
pub const POLLERS: usize = 5;
pub const LONG_POLL: Duration = millis(20_000);
/// It gains one in this time while messages wait, and loses one while they do not.
pub const SCALING_STEP: Duration = millis(200);
/// A group that has more than this share of the messages in flight goes after the others.
pub const NOISY_SHARE: f64 = 0.1;

/// Of the table, and of each index. Each partition of the table has a shard of the stream.
pub const NEW_TABLE_PARTITIONS: usize = 4;
pub const PARTITION_WRITE_UNITS: f64 = 1000.0;
pub const PARTITION_READ_UNITS: f64 = 3000.0;

pub const ACCOUNT_CONCURRENCY: usize = 1000;
pub const MEGABYTES_PER_CORE: f64 = 1769.0;
/// A cold start: the part before our code, and the part that is billed.
pub const SANDBOX_START: Duration = millis(150);
pub const INIT: Duration = millis(50);
pub const IDLE_LIFETIME: Duration = millis(300_000);
pub const LIFETIME: Duration = millis(7_200_000);

// Processor time, on a whole core.
pub const CPU_PER_INVOCATION: Duration = Duration::from_micros(300);
pub const CPU_PER_AWS_CALL: Duration = Duration::from_micros(300);
/// For each item, stream record or wake-up that is read.
pub const CPU_PER_ITEM: Duration = Duration::from_micros(20);
pub const CPU_PER_POST: Duration = Duration::from_micros(100);
pub const CPU_PER_HANDSHAKE: Duration = millis(1);

/// What a new connection adds, beside the processor time.
pub const CONNECTING_TO_AWS: Duration = millis(5);
pub const CONNECTING_TO_A_RECEIVER: Duration = millis(60);
pub const HEALTHY_RECEIVER: Duration = millis(200);
/// Sent out of AWS, beside a request's or an answer's own bytes.
pub const BYTES_PER_HANDSHAKE: usize = 2000;
pub const BYTES_PER_EXCHANGE: usize = 300;
