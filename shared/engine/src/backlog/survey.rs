//! A look at the head of a backlog.
//!
//! Markers are grouped by their number of attempts, and sorted by deadline within a group. So the first of each group
//! tells the next deadline, and reading goes further only for those that are overdue, or, when a probe is
//! wanted, past those that are not due yet.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::EndpointId;
use watchpost_domain::limits::{LEASE, UNREADABLE_RETRY};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Item;
use watchpost_store::records::markers::BacklogMarker;
use watchpost_store::{PAGE, Range, Result, Store, Stored, keys, unless_unreadable};

#[derive(Default)]
pub struct Survey {
    pub has_deliveries: bool,
    /// Up to a page of the markers whose deadline has passed.
    pub overdue: Vec<Item>,
    pub next_deadline: Option<Timestamp>,
    /// If a probe is wanted: the due delivery with the fewest attempts.
    pub probe_candidate: Option<Item>,
    /// If a probe is wanted and nothing is due: when something will be.
    pub next_due: Option<Timestamp>,
}

/// Moves `time` to `other`, if that is earlier.
pub fn bring_forward(time: &mut Option<Timestamp>, other: Timestamp) {
    *time = Some(time.map_or(other, |time| time.min(other)));
}

pub async fn survey_backlog(store: &Store, endpoint: &EndpointId, wants_probe: bool, now: Timestamp) -> Result<Survey> {
    let mut markers = store.scan(keys::backlog(endpoint).partitions(), Range::all(), 0);
    let mut survey = Survey::default();
    while survey.overdue.len() < PAGE
        && let Some(item) = markers.next().await?
    {
        survey.has_deliveries = true;
        let Some(marker) = unless_unreadable(Stored::<BacklogMarker>::of(&item))? else {
            bring_forward(&mut survey.next_deadline, now + UNREADABLE_RETRY);
            continue;
        };
        if marker.deadline <= now {
            // One that is in flight stays in the backlog until that attempt ends.
            bring_forward(&mut survey.next_deadline, now + LEASE);
            survey.overdue.push(item);
            continue;
        }
        bring_forward(&mut survey.next_deadline, marker.deadline);

        if wants_probe && survey.probe_candidate.is_none() {
            if now < marker.due_at {
                bring_forward(&mut survey.next_due, marker.due_at);
                continue;
            }
            let is_readable = unless_unreadable(store.load::<Delivery>(&marker.delivery_key()).await)?.is_some();
            if !is_readable {
                bring_forward(&mut survey.next_due, now + UNREADABLE_RETRY);
                continue;
            }
            survey.probe_candidate = Some(item);
            survey.next_due = None;
        }
        markers.skip_to(&marker.next_group());
    }
    Ok(survey)
}
