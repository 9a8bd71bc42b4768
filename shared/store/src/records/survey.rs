//! What was waiting, failing or late across all workspaces, when repair last looked.

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::time::Timestamp;

use crate::ports::Key;
use crate::row::stored;
use crate::{Row, keys};

stored!(Survey);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// `None` only in place of a survey that has yet to be made.
    pub made_at: Option<Timestamp>,
    /// The deliveries that wait for a retry, a rate limit or their endpoint.
    pub waiting: Backlog,
    /// The deliveries whose first attempt is overdue.
    pub unattempted: Backlog,
    /// When the most overdue retry, endpoint timer or job was due.
    pub overdue_since: Option<Timestamp>,
    pub incidents: Count,
    pub given_up_in_last_hour: Count,
    pub given_up_in_last_day: Count,
    pub expired_sources: u64,
    pub expiring_sources: u64,
    /// The first few of those, with their expiries.
    pub late_sources: Vec<(String, Timestamp)>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl Row for Survey {
    fn key(&self) -> Key {
        keys::survey()
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Backlog {
    pub count: Count,
    /// When its oldest delivery was made.
    pub oldest_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Count {
    Exact(u64),
    /// From a sample.
    About(u64),
    AtLeast(u64),
}

impl Default for Count {
    fn default() -> Self {
        Self::AtLeast(0)
    }
}

impl Count {
    pub fn value(self) -> u64 {
        let (Self::Exact(value) | Self::About(value) | Self::AtLeast(value)) = self;
        value
    }

    /// For a count of a list that may lack some entries.
    pub fn at_least_if(self, is_incomplete: bool) -> Self {
        if is_incomplete { Self::AtLeast(self.value()) } else { self }
    }
}
