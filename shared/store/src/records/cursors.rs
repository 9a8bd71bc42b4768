//! How far each kind of job has come. An `after` is the sort key to go on after, and is empty at the start.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, ItemId, JobId, Tenant, WorkspaceUid};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::matching::Place;
use watchpost_domain::time::Timestamp;

use super::event_deliveries::DeliveryCursor;
use crate::ports::Key;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FanOutCursor {
    /// Which tenant of the event's audience.
    pub tenant: usize,
    /// Among that tenant's subscriptions.
    pub after: String,
    pub feed: FeedCursor,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FeedCursor {
    /// Under how many of its terms the event is in the history.
    pub terms_filed: usize,
    /// How many of its lookups in the index of watch items are done.
    pub lookups_done: usize,
    /// Within the next lookup.
    pub after: String,
}

/// The rows that a fan-out is about to create, as sort keys by partition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowList(BTreeMap<String, Vec<String>>);

impl RowList {
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.0.iter().flat_map(|(partition, sorts)| sorts.iter().map(move |sort| Key::new(partition, sort)))
    }
}

impl FromIterator<Key> for RowList {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let mut list = Self::default();
        keys.into_iter().for_each(|key| list.0.entry(key.partition).or_default().push(key.sort));
        list
    }
}

/// How far an event has been tested against one watch's items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ItemTests {
    pub done: usize,
    pub matched: Vec<ItemId>,
    /// Those of them that matched by an outline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_outline: Vec<ItemId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recounting {
    pub tenant: Tenant,
    pub period: Timestamp,
    pub is_second_look: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recovery {
    pub job: JobId,
    pub tenant: Tenant,
    pub endpoint: EndpointId,
    pub since: Timestamp,
    pub until: Timestamp,
    pub include: Vec<Undelivered>,
    /// The deliveries are walked first, and then the events that were skipped.
    pub deliveries_done: bool,
    pub after: String,
}

/// What a recovery can take in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undelivered {
    Failed,
    Missed,
}

/// A repair that waits for nothing to be overdue, after a restart or a purged queue.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FullRepair {
    /// The timers are walked first, and then the events.
    pub timers_done: bool,
    pub after: String,
    /// Later events were accepted after the loss.
    pub until: Timestamp,
}

impl FullRepair {
    pub fn new(now: Timestamp) -> Self {
        Self { timers_done: false, after: String::new(), until: now }
    }
}

/// Deliveries to one endpoint that are overdue, and may only be waiting in a long queue.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueueCheck {
    pub tenant: Tenant,
    /// Each with the alarm that it had.
    pub deliveries: Vec<(DeliveryId, Option<Timestamp>)>,
}

/// A walk over every endpoint of a workspace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EndpointCursor {
    pub workspace: WorkspaceUid,
    pub after: String,
}

impl EndpointCursor {
    pub fn new(workspace: WorkspaceUid) -> Self {
        Self { workspace, after: String::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Erasure {
    pub workspace: WorkspaceUid,
    /// Requests and attempts that were under way may write rows until then, so a second pass follows.
    pub settles_at: Timestamp,
    /// How far the walk over all events has come, once the rest is gone.
    pub events_after: Option<String>,
}

impl Erasure {
    pub fn new(workspace: WorkspaceUid, now: Timestamp) -> Self {
        Self { workspace, settles_at: now + REPAIR_GRACE, events_after: None }
    }
}

/// Cancels the unsent deliveries of an event whose payload has been erased.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PayloadErasure {
    pub event: EventId,
    /// Fan-outs and attempts that were under way may write rows until then, so a second pass follows.
    pub settles_at: Timestamp,
    pub is_second_pass: bool,
    pub deliveries: DeliveryCursor,
}

impl PayloadErasure {
    pub fn new(event: EventId, now: Timestamp) -> Self {
        Self { event, settles_at: now + REPAIR_GRACE, is_second_pass: false, deliveries: DeliveryCursor::default() }
    }
}

/// Tests the watchlists against a version of offers. How far it has come is in its job's extras.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evaluation {
    pub source: String,
    /// When the version was begun.
    pub version: Timestamp,
    // The stored format has these three places, which nothing reads.
    _start: String,
    _after: String,
    _wrapped: bool,
}

impl Evaluation {
    pub fn new(source: &str, version: Timestamp) -> Self {
        Self { source: source.to_owned(), version, _start: String::new(), _after: String::new(), _wrapped: false }
    }
}

/// Walks one shard of products from `start` to the end, and then from the beginning to `start`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProductCursor {
    pub start: String,
    /// The next product is this one or a later.
    pub from: String,
    /// Among the watchlists of the product `from`.
    pub after: String,
    pub has_wrapped: bool,
    pub is_done: bool,
}

impl ProductCursor {
    /// For the next version. It goes on from here, so frequent versions never starve the last watchlists.
    pub fn handed_on(&self) -> Self {
        if self.is_done {
            return Self::default();
        }
        Self { start: self.from.clone(), has_wrapped: false, ..self.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceTidying {
    pub source: String,
    pub after: String,
    pub walk_began_at: Timestamp,
    pub is_second_walk: bool,
}

impl SourceTidying {
    pub fn new(source: &str) -> Self {
        Self { source: source.to_owned(), after: String::new(), walk_began_at: Timestamp::EPOCH, is_second_walk: false }
    }
}

/// Files the watch items about newly loaded places by their outlines, and then enters the places in the directory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlaceFiling {
    pub places: Vec<Place>,
    /// How many ranges of the index of watch items are done.
    pub ranges_done: usize,
    /// Within the next range.
    pub after: String,
}

/// Brings up to date what an earlier release stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upgrade {
    pub stage: UpgradeStage,
    pub began_at: Timestamp,
    /// The earlier release may have gone on writing during the first.
    pub is_second_pass: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum UpgradeStage {
    /// Its `after` is among that workspace's watchlists.
    Watchlists(EndpointCursor),
    Sources,
    /// Its `after` is among that workspace's watches.
    Workspaces(EndpointCursor),
    /// The event to go on after.
    History(String),
    /// The endpoint after the cursor's, and the marker of its backlog to go on after.
    Endpoints(EndpointCursor, String),
    /// The type to go on after.
    EventTypes(String),
    /// The event to go on after.
    Mail(String),
}
