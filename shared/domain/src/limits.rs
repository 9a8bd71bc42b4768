//! Every bound that more than one part relies on. A test holds `template.yaml` to the durations.

use std::time::Duration;

/// Lookup, connection, TLS and the reply's head, together.
pub const ATTEMPT_DEADLINE: Duration = Duration::from_secs(15);
/// The longest that a worker handles one batch: the timeout of the dispatcher, sender and worker functions.
pub const HANDLER_TIMEOUT: Duration = Duration::from_secs(60);
/// Longer than a handler lives, so an expired lease means a dead worker.
pub const LEASE: Duration = Duration::from_secs(90);
/// Longer than a lease, so a message that comes back can take the work over.
pub const VISIBILITY_TIMEOUT: Duration = Duration::from_secs(120);
/// The longest delay of one queue message. A longer wait is a chain of them.
pub const MAX_QUEUE_DELAY: Duration = Duration::from_secs(900);
/// A chain of timers stops here, after about five days, and the repair job starts a new one when the work is due.
pub const MAX_HOPS: u16 = 500;
/// The longest wait that one chain covers, for work that must not be left to the repair job.
pub const LONGEST_TIMER: Duration = Duration::from_secs(MAX_QUEUE_DELAY.as_secs() * (MAX_HOPS as u64 - 100));
/// How often the repair job runs.
pub const REPAIR_INTERVAL: Duration = Duration::from_secs(60);
/// How late work must be for the repair job to step in. Above the longest request plus any clock skew.
pub const REPAIR_GRACE: Duration = Duration::from_secs(120);
/// How long work waits before it looks again at a row that it cannot read.
pub const UNREADABLE_RETRY: Duration = Duration::from_secs(600);
/// How long a process may go on publishing by an event type, or a workspace's id, that another has changed.
pub const PUBLISHING_CACHE: Duration = Duration::from_secs(3);
/// How long a sender may go on using its copy of an event whose payload has been erased.
pub const PAYLOAD_CACHE: Duration = Duration::from_secs(3);
/// The most messages that a sender takes at once.
pub const SEND_BATCH: usize = 10;
/// The most wake-ups in one message of SQS. A sender's whole batch then fits in a Lambda's 1,024 open files.
pub const WAKES_PER_PACK: usize = 25;

pub const MAX_REQUEST_BYTES: usize = 4 * 1024 * 1024;
pub const MAX_DATA_BYTES: usize = 1024 * 1024;
/// Levels of arrays and objects in a request.
pub const MAX_NESTING: usize = 120;
pub const MAX_BATCH_EVENTS: usize = 100;
pub const MAX_TAGS: usize = 5;
pub const MAX_TAG_CHARACTERS: usize = 128;
pub const MAX_BATCH_WATCHLISTS: usize = 100;
/// How much of a failed attempt's reply is kept.
pub const MAX_REPLY_BYTES: usize = 4096;
pub const MAX_URL_BYTES: usize = 2048;
/// Of a watch's name, a label, a place's name and a seller.
pub const MAX_NAME_CHARACTERS: usize = 200;
pub const MAX_WATCH_ITEMS: usize = 1000;
pub const MAX_VERTICES: usize = 20_000;
pub const MAX_OUTLINE_VERTICES: usize = 100_000;
pub const MAX_PLACES: usize = 1000;
pub const MAX_SUBJECT_IDS: usize = 10_000;
pub const MAX_OBSERVATIONS: usize = 1000;
pub const MAX_RECORDS: usize = 1000;
pub const MAX_RECORDS_IN_A_VERSION: u64 = 3_000_000;
