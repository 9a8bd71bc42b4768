//! Earlier values of whatever routes events, so that a late fan-out can ask what was in force.

use std::time::Duration;

use watchpost_domain::ids::sortable;
use watchpost_domain::time::{DAY, Timestamp};

use crate::ports::Key;
use crate::{Range, Record, Result, Seen, Store, Stored, Tx, keys};

/// Longer than a fan-out can be late and still have a payload to deliver.
pub const HISTORY_LIFETIME: Duration = Duration::from_secs(30 * DAY.as_secs());

impl Tx {
    /// Records that `value` was in force for `owner` up to, and not at, `until`.
    pub fn remember<T: Record>(&mut self, owner: &str, value: &T, until: Timestamp) {
        self.put_at(
            Key::new(keys::past(owner), sortable(until)),
            value,
            Seen::ANYTHING,
            Some(until + HISTORY_LIFETIME),
        );
    }
}

impl Store {
    /// The value in force at a time before the owner's current one began.
    pub async fn recall<T: Record>(&self, owner: &str, at: Timestamp) -> Result<Option<T>> {
        let mut later = self.scan(vec![keys::past(owner)], Range::all().after(&sortable(at)), 0);
        // Also one that has expired, since passing over it would give a later value.
        later.next().await?.map(|item| Ok(Stored::of(&item)?.row)).transpose()
    }
}
