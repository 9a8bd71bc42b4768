//! Large bodies take turns to be read, so that a burst of them waits in its sockets and not in our memory.

use std::time::Duration;

use tokio::task::AbortHandle;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_service::{Caller, Service};

const SMALL_BODY_BYTES: usize = 32 * 1024;
const ASSUMED_BODY_BYTES: usize = 256 * 1024;
/// A request that takes longer has stalled, or waits for something of its own, and must not hold up the next.
const LONGEST_TURN: Duration = Duration::from_millis(150);

/// It ends when it is dropped, or by itself.
pub struct UploadTurn(AbortHandle);

impl UploadTurn {
    /// A small body needs none, and nor does one that will be refused unread. A chunked one has no `length`.
    pub async fn take(service: &Service, caller: &Caller, length: Option<u64>) -> Option<Self> {
        let bytes = length.map_or(ASSUMED_BODY_BYTES, |bytes| bytes as usize);
        if !(SMALL_BODY_BYTES..=MAX_REQUEST_BYTES).contains(&bytes) {
            return None;
        }
        let turn = service.turn_to_upload(caller, bytes).await;
        let holder = tokio::spawn(async move {
            tokio::time::sleep(LONGEST_TURN).await;
            drop(turn);
        });
        Some(Self(holder.abort_handle()))
    }
}

impl Drop for UploadTurn {
    fn drop(&mut self) {
        self.0.abort();
    }
}
