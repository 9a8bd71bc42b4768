//! What a replay is to send again, and how much a workspace may replay in a day.

use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{EndpointId, EventId, JobId, Tenant, WorkspaceUid};
use watchpost_domain::time::{DAY, Timestamp};

use crate::{Result, Seen, Store, keys};

/// One request can make a week's deliveries anew, so the number of requests bounds nothing.
pub const REPLAYED_PER_DAY: u64 = 1_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    pub job: JobId,
    pub tenant: Tenant,
    pub endpoint: EndpointId,
    pub selection: Selection,
    /// Names and wildcards. With none, it takes every type.
    pub types: Vec<String>,
    /// The operator's replays are not counted.
    pub is_counted: bool,
    /// The event to go on after.
    pub after: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Selection {
    /// In order.
    Events(Vec<EventId>),
    /// Both times are included.
    Accepted(Timestamp, Timestamp),
}

/// When a workspace that has replayed all it may today can go on.
pub async fn replays_resume_at(store: &Store, workspace: &WorkspaceUid) -> Result<Option<Timestamp>> {
    let today = store.now().floor(DAY);
    let count = store.load::<u64>(&keys::events_replayed(workspace, today)).await?;
    Ok(count.filter(|count| count.row >= REPLAYED_PER_DAY).map(|_| today + DAY))
}

pub async fn count_replayed(store: &Store, workspace: &WorkspaceUid, events: u64) -> Result<()> {
    let add = || async {
        let today = store.now().floor(DAY);
        let key = keys::events_replayed(workspace, today);
        let (count, seen): (Option<u64>, Seen) = store.load_for_write(&key).await?;
        let mut tx = store.tx();
        tx.put_at(key, &(count.unwrap_or(0) + events), seen, Some(today + DAY));
        store.commit(tx).await
    };
    store.retrying(add).await
}
