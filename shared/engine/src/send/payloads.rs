//! The events that are being sent. An event's attempts share one copy of it, and large ones take turns for memory.

use std::convert::Infallible;
use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use watchpost_domain::ids::{EventId, WorkspaceUid};
use watchpost_domain::limits::PAYLOAD_CACHE;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::event::{Event, Route, load_event};
use watchpost_store::{Error, Result, Store};

const MEGABYTE: usize = 1024 * 1024;
const CACHE_BYTES: usize = 8 * MEGABYTE;
/// Smaller data adds little to what a connection takes anyway.
const LARGE_DATA_BYTES: usize = 16 * 1024;
/// Each attempt counts its data in full, since TLS holds an encrypted copy of much of it.
pub(super) const BYTES_IN_FLIGHT_PER_WORKSPACE: usize = 32 * MEGABYTE;
/// A workspace with no more than this in flight has room apart from the heavy ones, and so never waits for them.
const LIGHT_BYTES: usize = 3 * MEGABYTE;
const BYTES_IN_FLIGHT_OF_THE_LIGHT: usize = 48 * MEGABYTE;
const BYTES_IN_FLIGHT_OF_THE_HEAVY: usize = 64 * MEGABYTE;

pub struct Payloads {
    events: Cache<EventId, EventCopy, EventBytes>,
    room_for_the_light: Arc<Semaphore>,
    room_for_the_heavy: Arc<Semaphore>,
    room_by_workspace: Cache<WorkspaceUid, Arc<Semaphore>>,
}

/// Memory for some attempts, until it is dropped.
pub struct Room {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

#[derive(Clone)]
struct EventCopy {
    event: Arc<Event>,
    /// When it was known to be true.
    as_of: Timestamp,
}

#[derive(Clone)]
struct EventBytes;

impl Weighter<EventId, EventCopy> for EventBytes {
    fn weight(&self, _: &EventId, EventCopy { event, .. }: &EventCopy) -> u64 {
        let subject = match &event.route {
            Route::Feed { subject: Blob::Inline(subject), .. } => subject.len(),
            _ => 0,
        };
        (512 + event.data.size() + subject) as u64
    }
}

impl Default for Payloads {
    fn default() -> Self {
        Self {
            events: Cache::with_weighter(128, CACHE_BYTES as u64, EventBytes),
            room_for_the_light: Arc::new(Semaphore::new(BYTES_IN_FLIGHT_OF_THE_LIGHT)),
            room_for_the_heavy: Arc::new(Semaphore::new(BYTES_IN_FLIGHT_OF_THE_HEAVY)),
            room_by_workspace: Cache::new(4096),
        }
    }
}

impl Payloads {
    /// Spares a sender in this same process the read.
    pub fn remember(&self, event: &Arc<Event>) {
        self.events.insert(event.id.clone(), EventCopy { event: event.clone(), as_of: event.accepted_at() });
    }

    /// An older copy than [`PAYLOAD_CACHE`] will not do, since the payload may have been erased.
    pub(super) async fn event(&self, store: &Store, id: &EventId) -> Result<Option<Arc<Event>>> {
        let now = store.now();
        self.events.remove_if(id, |copy| now.apart_from(copy.as_of) >= PAYLOAD_CACHE);
        let load = async {
            let event = load_event(store, id).await.map_err(Some)?.ok_or(None::<Error>)?;
            Ok(EventCopy { event: Arc::new(event), as_of: now })
        };
        match self.events.get_or_insert_async(id, load).await {
            Ok(copy) => Ok(Some(copy.event)),
            Err(None) => Ok(None),
            Err(Some(error)) => Err(error),
        }
    }

    /// How much room an attempt with this event needs. If it cannot be read, the attempt finds that out.
    pub(super) async fn bytes_of(&self, store: &Store, id: &EventId) -> u32 {
        let bytes = self.event(store, id).await.ok().flatten().map_or(0, |event| event.data.size());
        if bytes < LARGE_DATA_BYTES { 0 } else { bytes as u32 }
    }

    pub(super) async fn room_for(&self, workspace: &WorkspaceUid, bytes: u32) -> Room {
        // More than there is would never be granted.
        let bytes = bytes.min(BYTES_IN_FLIGHT_PER_WORKSPACE as u32);
        let new = || Ok::<_, Infallible>(Arc::new(Semaphore::new(BYTES_IN_FLIGHT_PER_WORKSPACE)));
        let Ok(own) = self.room_by_workspace.get_or_insert_with(workspace, new);
        // Its own comes first, so that one workspace's waiting attempts do not stand in everyone's line.
        let own_permit = own.clone().acquire_many_owned(bytes).await.ok();
        let is_light = BYTES_IN_FLIGHT_PER_WORKSPACE - own.available_permits() <= LIGHT_BYTES;
        let shared = if is_light { &self.room_for_the_light } else { &self.room_for_the_heavy };
        Room { _permits: [own_permit, shared.clone().acquire_many_owned(bytes).await.ok()] }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn workspaces_that_hold_all_they_may_leave_room_for_one_that_holds_little() {
        let payloads = Payloads::default();
        let room = |workspace| {
            payloads.room_for(&WorkspaceUid::new(Timestamp::EPOCH, workspace), MEGABYTE as u32).now_or_never()
        };
        let held: Vec<Vec<_>> = (0..8).map(|workspace| std::iter::from_fn(|| room(workspace)).collect()).collect();
        assert_eq!(Vec::from_iter(held.iter().map(Vec::len)), [32, 32, 9, 3, 3, 3, 3, 3]);
        assert!(room(8).is_some());
    }
}
