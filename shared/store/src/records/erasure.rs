//! Notes that something was erased. A table on local files keeps old values until it rewrites them, and goes by these.

use std::time::Duration;

use watchpost_domain::ids::sortable;
use watchpost_domain::time::{DAY, Timestamp};

use crate::ports::Key;
use crate::{Mark, Seen, Tx, keys};

/// The local table deletes a note once it has acted on it, so this only has to outlast any downtime.
const LIFETIME: Duration = DAY.saturating_mul(400);

/// Commit it with the erasure's last write, or after that.
pub fn note_erasure(tx: &mut Tx, asked_at: Timestamp) {
    tx.put_at(Key::new(keys::ERASURES, sortable(asked_at)), &Mark, Seen::ANYTHING, Some(asked_at + LIFETIME));
}
