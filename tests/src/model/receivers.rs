//! The receivers. Hosts whose names are alike up to the first dot behave alike, and are counted together.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::sleep;
use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::limits::ATTEMPT_DEADLINE;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Post;

use super::assumed::HEALTHY_RECEIVER;

#[derive(Clone, Copy)]
pub enum Behaviour {
    Answers(u16, Duration),
    Hangs,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self::Answers(200, HEALTHY_RECEIVER)
    }
}

/// What one kind of receiver has got.
#[derive(Clone, Default)]
pub struct Arrivals {
    /// For each delivery: when its event was published, and when its first attempt arrived.
    pub first_attempts: Vec<(Timestamp, Timestamp)>,
    pub further_attempts: usize,
}

impl Arrivals {
    pub fn count(&self) -> usize {
        self.first_attempts.len() + self.further_attempts
    }

    /// The wait from publish to first attempt that this share of those published since then did not exceed.
    pub fn wait(&self, share: f64, since: Timestamp) -> Duration {
        let counted = self.first_attempts.iter().filter(|(published_at, _)| *published_at >= since);
        let mut waits: Vec<_> = counted.map(|(published_at, arrived_at)| arrived_at.since(*published_at)).collect();
        waits.sort_unstable();
        waits[((waits.len() as f64 * share).ceil() as usize).max(1) - 1]
    }

    /// Over the middle four fifths of them, which leaves out the start and the stragglers.
    pub fn per_second(&self) -> f64 {
        let tenth = self.first_attempts.len() / 10;
        let middle = &self.first_attempts[tenth..self.first_attempts.len() - tenth];
        (middle.len() - 1) as f64 / middle[middle.len() - 1].1.since(middle[0].1).as_secs_f64()
    }
}

#[derive(Default)]
pub struct Receivers {
    pub kinds: Mutex<HashMap<String, (Behaviour, Arrivals)>>,
    /// The hashes of the deliveries' ids.
    attempted: Mutex<HashSet<u64>>,
}

/// An event's data: the time of its publishing, padded to this size.
pub fn data_of(bytes: usize, now: Timestamp) -> String {
    format!("{:x<width$}", now.micros(), width = bytes - 2)
}

fn published_at(data: &[u8]) -> Timestamp {
    let digits = data.iter().skip_while(|byte| !byte.is_ascii_digit()).take_while(|byte| byte.is_ascii_digit());
    Timestamp::from_micros(digits.fold(0, |number, digit| number * 10 + u64::from(digit - b'0')))
}

pub fn host_of(post: &Post) -> &str {
    post.url.split('/').nth(2).unwrap_or_default()
}

impl Receivers {
    /// Notes a request as it starts.
    pub fn note(&self, post: &Post, now: Timestamp) -> Behaviour {
        let names_it = |(name, _): &&(String, String)| name == "X-Webhook-Delivery" || name == "svix-id";
        let delivery = (&post.url, &post.headers.iter().find(names_it).expect("it is named").1);
        let mut attempted = self.attempted.lock();
        let hash = attempted.hasher().hash_one(delivery);
        let mut kinds = self.kinds.lock();
        let (behaviour, arrivals) = kinds.entry(host_of(post).split('.').take(1).collect()).or_default();
        if attempted.insert(hash) {
            arrivals.first_attempts.push((published_at(&post.body[1]), now));
        } else {
            arrivals.further_attempts += 1;
        }
        *behaviour
    }
}

impl Behaviour {
    pub async fn reply(self) -> Reply {
        let (takes, reply) = match self {
            Self::Answers(status, takes) => (takes, Reply::status(status)),
            Self::Hangs => (ATTEMPT_DEADLINE, Reply::Failed(ErrorCode::Timeout)),
        };
        sleep(takes).await;
        reply
    }
}
