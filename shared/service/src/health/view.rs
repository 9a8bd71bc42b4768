//! The health of the whole, as the operator sees it. Each figure says how old it is, and how far it can be trusted.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::time::{HOUR, MINUTE, Timestamp};
use watchpost_store::records::survey::{Backlog, Count, Survey};
use watchpost_store::records::traffic::{Traffic, TrafficCounts};
use watchpost_store::records::watermark::Watermark;

/// Twice as long as an idle deployment goes between surveys.
const STALE_AFTER: Duration = MINUTE.saturating_mul(10);

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Health)]
pub struct HealthView {
    /// When all but the traffic was measured. `null` before the first time.
    pub measured_at: Option<Timestamp>,
    /// It is over ten minutes old, so the background work has stopped and the figures tell nothing of the present.
    pub is_stale: bool,
    pub last_hour: TrafficView,
    pub last_day: TrafficView,
    /// Those hours of the last day that were counted, oldest first.
    pub hours: Vec<TrafficView>,
    /// The deliveries that wait for a retry, for a rate limit, or for an endpoint that is down, paused or suspended.
    pub waiting: BacklogView,
    /// The deliveries whose first attempt is over two minutes late.
    pub unattempted: BacklogView,
    pub incidents: CountView,
    /// The deliveries that ended as failed in the last hour, and have not been retried.
    pub given_up_last_hour: CountView,
    pub given_up_last_day: CountView,
    /// How many sources have expired in the last 30 days and have no new version.
    pub expired_sources: u64,
    /// How many are in the last tenth of their version's life.
    pub expiring_sources: u64,
    /// The 20 of those that expire first.
    pub late_sources: Vec<LateSource>,
    /// When the most overdue retry or job was due, if that is over two minutes ago.
    pub overdue_since: Option<Timestamp>,
    /// Repair has checked every event before this. It is normally two to five minutes ago.
    pub repair_checked_until: Option<Timestamp>,
}

/// Live events by when they were accepted, and their deliveries as they stood a few minutes later.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Traffic)]
pub struct TrafficView {
    pub since: Timestamp,
    pub until: Timestamp,
    pub events: u64,
    pub deliveries: u64,
    pub delivered: u64,
    /// They had not ended yet.
    pub delayed: u64,
    pub failed: u64,
    pub cancelled: u64,
    /// Of the deliveries: `about` if large fan-outs made some of them. The count of events is exact.
    pub accuracy: Accuracy,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Backlog)]
pub struct BacklogView {
    pub count: u64,
    pub accuracy: Accuracy,
    /// When the oldest was made.
    pub oldest_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Count)]
pub struct CountView {
    pub count: u64,
    pub accuracy: Accuracy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Accuracy {
    Exact,
    About,
    AtLeast,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct LateSource {
    pub id: String,
    pub expires_at: Timestamp,
}

impl HealthView {
    pub(super) fn of(survey: Survey, watermark: Option<&Watermark>, now: Timestamp) -> Self {
        let uncounted = Traffic::starting_at(now);
        let traffic = watermark.map_or(&uncounted, |watermark| &watermark.traffic);
        let view = |start, end, counts| TrafficView::of(traffic, start, end, counts);
        let first_hour = Traffic::start_of_last_day(now);
        let hours = (0..24).map(|hour| first_hour + HOUR * hour);
        let hours = hours.map(|start| view(start, start + HOUR, traffic.of_hour(start)));
        Self {
            measured_at: survey.made_at,
            is_stale: survey.made_at.is_none_or(|at| at + STALE_AFTER < now),
            last_hour: view(Traffic::start_of_last_hour(now), now, traffic.last_hour(now)),
            last_day: view(first_hour, now, traffic.last_day(now)),
            hours: hours.filter(|hour| hour.since < hour.until).collect(),
            waiting: survey.waiting.into(),
            unattempted: survey.unattempted.into(),
            incidents: survey.incidents.into(),
            given_up_last_hour: survey.given_up_in_last_hour.into(),
            given_up_last_day: survey.given_up_in_last_day.into(),
            expired_sources: survey.expired_sources,
            expiring_sources: survey.expiring_sources,
            late_sources: survey
                .late_sources
                .into_iter()
                .map(|(id, expires_at)| LateSource { id, expires_at })
                .collect(),
            overdue_since: survey.overdue_since,
            repair_checked_until: watermark.map(|watermark| watermark.traffic.until),
        }
    }
}

impl TrafficView {
    /// For as much of the time from `start` to `end` as was counted.
    fn of(traffic: &Traffic, start: Timestamp, end: Timestamp, counts: TrafficCounts) -> Self {
        let TrafficCounts { events, delivered, failed, cancelled, delayed, is_approximate } = counts;
        let since = start.max(traffic.since);
        Self {
            since,
            until: end.min(traffic.until).max(since),
            events,
            deliveries: delivered + delayed + failed + cancelled,
            delivered,
            delayed,
            failed,
            cancelled,
            accuracy: if is_approximate { Accuracy::About } else { Accuracy::Exact },
        }
    }
}

impl From<Count> for CountView {
    fn from(count: Count) -> Self {
        let accuracy = match count {
            Count::Exact(_) => Accuracy::Exact,
            Count::About(_) => Accuracy::About,
            Count::AtLeast(_) => Accuracy::AtLeast,
        };
        Self { count: count.value(), accuracy }
    }
}

impl From<Backlog> for BacklogView {
    fn from(Backlog { count, oldest_at }: Backlog) -> Self {
        let CountView { count, accuracy } = count.into();
        Self { count, accuracy, oldest_at }
    }
}
