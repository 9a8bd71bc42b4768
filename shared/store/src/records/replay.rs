//! What a replay is to send again, and how much a workspace may replay in a day.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{EndpointId, EventId, JobId, Tenant, WorkspaceUid};
use watchpost_domain::svix::MessageStatus;
use watchpost_domain::time::{DAY, MINUTE, Timestamp};

use super::job::{Job, Work};
use crate::{Result, Seen, Store, keys};

/// One request can make a week's deliveries anew, so the number of requests bounds nothing.
pub const REPLAYED_PER_DAY: u64 = 1_000_000;
/// By then repair has filed an event whose fan-out was lost.
const LONGEST_LAG: Duration = MINUTE.saturating_mul(5);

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
    /// Set in a second look: the endpoint's generation when the replay was asked for.
    pub generation: Option<u32>,
}

impl Replay {
    /// An event enters the log with its fan-out, so the newest may not be there yet. This job looks for those later.
    pub fn second_look(&self, generation: u32) -> Option<Job> {
        let mut replay = Self { generation: Some(generation), ..self.clone() };
        let (Selection::Accepted(since, until) | Selection::Task(since, until, Task::ReplayMissing)) =
            &mut replay.selection
        else {
            return None;
        };
        let asked_at = self.job.created_at();
        *since = (*since).max(asked_at - LONGEST_LAG);
        (since <= until).then(|| Job::new(format!("again#{}", self.job), Work::Replay(replay), asked_at + LONGEST_LAG))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Selection {
    /// In order.
    Events(Vec<EventId>),
    /// Both times are included.
    Accepted(Timestamp, Timestamp),
    /// Those of the events accepted between the two times that the task wants.
    Task(Timestamp, Timestamp, Task),
}

/// A background task of Svix's API. Each is a replay that goes by what has become of an event at the endpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Task {
    /// What has failed since this time, and has not arrived since.
    Recover(Timestamp),
    /// What has never had a delivery.
    ReplayMissing,
    /// What has had one, and passes the filters.
    BulkReplay(BulkFilters),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BulkFilters {
    pub channel: Option<String>,
    pub tag: Option<String>,
    pub status: Option<MessageStatus>,
    /// Of the last attempt.
    pub status_code_class: Option<u16>,
}

impl Task {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Recover(_) => "endpoint.recover",
            Self::ReplayMissing => "endpoint.replay",
            Self::BulkReplay(_) => "endpoint.bulk-replay",
        }
    }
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
