//! Long work. A job is a row with a cursor and an alarm, and the engine runs a page of it each time that alarm rings.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{EndpointId, EventId, JobId, Tenant, WatchId, WorkspaceUid};
use watchpost_domain::skip::SkipReason;
use watchpost_domain::time::Timestamp;

use super::cursors::{
    EndpointCursor, Erasure, Evaluation, FanOutCursor, FullRepair, ItemTests, PayloadErasure, PlaceFiling,
    ProductCursor, QueueCheck, Recounting, Recovery, RowList, SourceTidying, Upgrade,
};
use super::replay::{Replay, Selection, Task};
use crate::ports::Key;
use crate::row::private::Marked;
use crate::row::{decode_with_trailer, encode_with_trailer};
use crate::{HISTORY_LIFETIME, Result, Row, Seen, Store, keys};

/// The engine's `jobs` module runs each kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Work {
    FanOut(EventId, FanOutCursor),
    /// One endpoint's share of a fan-out, put off because a row of its own could not be read.
    FanOutTo(EventId, Tenant, EndpointId),
    Recount(Recounting),
    Recover(Recovery),
    Repair(FullRepair),
    Resume(EndpointCursor),
    Reseal(EndpointCursor),
    Erase(Erasure),
    /// A watch, and the part of it to go on after.
    TidyWatch(Tenant, WatchId, String),
    Evaluate(Evaluation),
    TidySource(SourceTidying),
    /// A source's id.
    ClearVersions(String),
    CheckQueue(QueueCheck),
    /// The watches of one tenant that were too costly for a page of a fan-out, and are still to be tested.
    MatchWatches(EventId, Tenant, Vec<WatchId>),
    /// A stream source, and those of its events that the dispatcher had no time for and that are still to be done.
    FanOutMany(String, Vec<EventId>),
    /// Makes sure that these new deliveries, which have no alarms, were woken.
    CheckRows(RowList),
    FilePlaces(PlaceFiling),
    /// A source, and when the version was begun whose changes these are.
    PublishChanges(String, Timestamp),
    /// The same, for a version whose records nothing needs any more.
    ClearRecords(String, Timestamp),
    AnnounceSuspensions(WorkspaceUid),
    Upgrade(Upgrade),
    Replay(Replay),
    ErasePayload(PayloadErasure),
    /// For an event that was never committed. Saving `is_claimed` makes sure that it never will be.
    DropStagedData {
        event: EventId,
        is_claimed: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub name: String,
    /// `None` for the jobs that we start ourselves.
    pub owner: Option<JobOwner>,
    pub work: Work,
    pub counts: Counts,
    pub alarm: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<JobExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobExtras {
    /// For a job that deletes whole partitions: the sort key that it has come to.
    pub wiped_to: String,
    /// For a job that tests watches: how far it is within the current one.
    pub item_tests: ItemTests,
    /// For a feed event that the dispatcher did alone: the rows that repair is to check.
    pub rows: RowList,
    /// For an evaluation that is under way: where it is in each shard.
    pub products: Vec<ProductCursor>,
    /// For a job that walks a workspace's kept replies: the one to go on after.
    pub replies_after: String,
}

/// Who started a job, and may ask after it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobOwner {
    /// `None` for the operator.
    pub tenant: Option<Tenant>,
    pub scope: Scope,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub queued: u64,
    pub skipped: u64,
    /// This follows the job's row, so that a release which does not know of it can still run the job.
    #[serde(skip)]
    pub skipped_by_reason: BTreeMap<SkipReason, u64>,
}

impl Marked for Job {
    fn to_body(&self) -> Bytes {
        let reasons = &self.counts.skipped_by_reason;
        encode_with_trailer(self, (!reasons.is_empty()).then_some(reasons))
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let (mut job, reasons) = decode_with_trailer::<Self, _>(body)?;
        job.counts.skipped_by_reason = reasons.unwrap_or_default();
        Ok(job)
    }
}

impl Row for Job {
    fn key(&self) -> Key {
        match &self.work {
            Work::FanOutMany(source, _) => Key::new(keys::handed_over(source), &self.name),
            _ => keys::job(&self.name),
        }
    }

    fn expires_at(&self) -> Option<Timestamp> {
        self.finished_at.map(|at| at + HISTORY_LIFETIME)
    }

    fn listed(&self) -> Option<Key> {
        self.task().map(|_| Key::new(keys::TASK_LIST, &self.name))
    }

    fn alarm(&self) -> Option<Timestamp> {
        self.alarm
    }
}

impl Job {
    /// A job with no owner, whose first page is due at `alarm`.
    pub fn new(name: impl ToString, work: Work, alarm: Timestamp) -> Self {
        Self {
            name: name.to_string(),
            owner: None,
            work,
            counts: Counts::default(),
            alarm: Some(alarm),
            finished_at: None,
            extras: Extras::default(),
        }
    }

    pub fn finish(&mut self, now: Timestamp) {
        self.alarm = None;
        self.finished_at = Some(now);
    }

    /// Set if it was started through Svix's API.
    pub fn task(&self) -> Option<(&JobId, &Task)> {
        match &self.work {
            Work::Replay(Replay { job, selection: Selection::Task(.., task), .. }) if self.owner.is_some() => {
                Some((job, task))
            }
            _ => None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.finished_at.is_none()
    }
}

/// Creates it, unless there is a job of its name already.
pub async fn ensure_job(store: &Store, job: &Job) -> Result<()> {
    let mut tx = store.tx();
    tx.put(job, Seen::ABSENT);
    store.commit_unless_present(tx).await
}
