//! Prefixed ids. Each starts with its creation time, so ids sort by age.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::time::Timestamp;

const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const TIME_DIGITS: usize = 11;
const RANDOM_DIGITS: usize = 12;
/// Ends the id of a watch's webhook and of its deliveries, so that scopes are known before any read.
const WATCH_MARK: char = 'u';

fn push_digits(text: &mut String, value: u64, count: usize) {
    text.extend((0..count).rev().map(|place| char::from(DIGITS[(value >> (5 * place)) as usize & 31])));
}

/// A time as text that sorts like the time.
pub fn sortable(time: Timestamp) -> String {
    let mut text = String::with_capacity(TIME_DIGITS);
    push_digits(&mut text, time.micros().min((1 << (5 * TIME_DIGITS)) - 1), TIME_DIGITS);
    text
}

/// Reads the time that [`sortable`] wrote at the start of `text`.
pub fn time_at_start(text: &str) -> Timestamp {
    Timestamp::from_micros(read_digits(text.bytes().take(TIME_DIGITS)))
}

fn read_digits(digits: impl Iterator<Item = u8>) -> u64 {
    let values = digits.map(|digit| DIGITS.iter().position(|d| *d == digit).unwrap_or(0));
    values.fold(0, |number, value| number << 5 | value as u64)
}

/// SHA-256 of the parts, which cannot run into each other.
pub fn digest(parts: &[&[u8]]) -> [u8; 32] {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}

fn short_digest(parts: &[&[u8]]) -> u64 {
    digest(parts)[..8].iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// Spreads texts evenly over `shards` partitions. Stored keys depend on it, so it never changes.
pub fn shard_of(text: &str, shards: usize) -> usize {
    (xxhash_rust::xxh3::xxh3_64(text.as_bytes()) % shards as u64) as usize
}

macro_rules! id {
    ($name:ident, $prefix:literal) => {
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn new(now: Timestamp, random: u64) -> Self {
                let mut text = Self::first_at(now);
                push_digits(&mut text, random, RANDOM_DIGITS);
                Self(text)
            }

            /// Sorts before every id made at or after `time`, and after every older one.
            pub fn first_at(time: Timestamp) -> String {
                [$prefix, &sortable(time)].concat()
            }

            /// `None` for text that cannot be such an id.
            pub fn parse(text: &str) -> Option<Self> {
                let body = text.trim().strip_prefix($prefix)?;
                let plain = body.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase());
                (plain && (23..=30).contains(&body.len())).then(|| Self(text.trim().to_owned()))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }

            pub fn created_at(&self) -> Timestamp {
                time_at_start(self.body())
            }

            /// The 60 bits that follow its time.
            pub fn random(&self) -> u64 {
                read_digits(self.body().bytes().skip(TIME_DIGITS).take(RANDOM_DIGITS))
            }

            fn body(&self) -> &str {
                self.0.strip_prefix($prefix).unwrap_or_default()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id!(AuditId, "aud_");
id!(CrossingId, "wx_");
id!(DeliveryId, "wd_");
id!(EndpointId, "wh_");
id!(EventId, "evt_");
id!(IncidentId, "wi_");
id!(ItemId, "itm_");
id!(JobId, "job_");
id!(KeyId, "key_");
id!(RotationId, "wr_");
id!(WatchId, "wch_");
id!(WatchlistId, "wl_");
// A workspace's data hangs on this and not on the operator's id for it, which may be used again.
id!(WorkspaceUid, "w");

impl WorkspaceUid {
    pub fn operator() -> Self {
        Self::new(Timestamp::EPOCH, 0)
    }
}

impl WatchId {
    pub fn webhook(&self) -> EndpointId {
        EndpointId(format!("wh_{}{WATCH_MARK}", self.body()))
    }
}

impl EndpointId {
    pub fn watch(&self) -> Option<WatchId> {
        self.body().strip_suffix(WATCH_MARK).map(|body| WatchId(format!("wch_{body}")))
    }

    pub fn kind(&self) -> EndpointKind {
        EndpointKind::of(&self.0)
    }

    /// What [`DeliveryId::lane_of`] gives for its deliveries.
    pub fn lane(&self) -> String {
        let mut lane = self.body()[TIME_DIGITS..TIME_DIGITS + 6].to_owned();
        if self.kind() == EndpointKind::Watch {
            lane.push(WATCH_MARK);
        }
        lane
    }
}

impl DeliveryId {
    /// The same for every replay of a fan-out, which passes the event's own time.
    pub fn of(event: &EventId, endpoint: &EndpointId, created_at: Timestamp) -> Self {
        let mut text = Self::first_at(created_at);
        push_digits(&mut text, short_digest(&[event.0.as_bytes(), endpoint.0.as_bytes()]), 10);
        text.push_str(&endpoint.lane());
        Self(text)
    }

    pub fn kind(&self) -> EndpointKind {
        EndpointKind::of(&self.0)
    }

    /// The part of a delivery's id that is the same for all deliveries to one endpoint.
    pub fn lane_of(id: &str) -> &str {
        id.get("wd_".len() + TIME_DIGITS + 10..).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndpointKind {
    Subscription,
    Watch,
}

impl EndpointKind {
    /// For the id of an endpoint, a delivery or a watch.
    pub fn of(id: &str) -> Self {
        if id.ends_with(WATCH_MARK) || id.starts_with("wch_") { Self::Watch } else { Self::Subscription }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Live,
    Test,
}

impl Mode {
    pub const ALL: [Self; 2] = [Self::Live, Self::Test];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Test => "test",
        }
    }
}

/// One workspace in one mode: the unit that customers' data never leaves.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tenant {
    pub workspace: WorkspaceUid,
    pub mode: Mode,
}

impl Tenant {
    pub fn operator(mode: Mode) -> Self {
        Self { workspace: WorkspaceUid::operator(), mode }
    }

    pub fn is_operator(&self) -> bool {
        self.workspace == WorkspaceUid::operator()
    }
}

impl fmt::Display for Tenant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [self.workspace.as_str(), ".", self.mode.as_str()].into_iter().try_for_each(|part| f.write_str(part))
    }
}

impl FromStr for Tenant {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (workspace, mode) = text.split_once('.').ok_or(())?;
        let mode = Mode::ALL.into_iter().find(|known| known.as_str() == mode).ok_or(())?;
        Ok(Self { workspace: WorkspaceUid::parse(workspace).ok_or(())?, mode })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::SECOND;

    #[test]
    fn ids_sort_by_time_and_tell_it() {
        let now = Timestamp::from_secs(1_800_000_000);
        let older = EventId::new(now, u64::MAX);
        let newer = EventId::new(now + SECOND, 0);
        assert!(older < newer && older.as_str() < EventId::first_at(now + SECOND).as_str());
        assert_eq!((older.created_at(), EventId::parse(&format!(" {older} "))), (now, Some(older)));
    }

    #[test]
    fn a_watch_its_webhook_and_its_deliveries_know_each_other() {
        let watch = WatchId::new(Timestamp::EPOCH, 7);
        let event = EventId::new(Timestamp::EPOCH, 1);
        assert_eq!(watch.webhook().watch(), Some(watch.clone()));
        assert_eq!(DeliveryId::of(&event, &watch.webhook(), Timestamp::EPOCH).kind(), EndpointKind::Watch);
        assert!((0..32).all(|last| EndpointId::new(Timestamp::EPOCH, last).watch().is_none()));
    }
}
