//! The small rows beside deliveries, by which those that wait, have failed or were skipped are found.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::attempt::{Attempt, ErrorCode, Outcome};
use watchpost_domain::delivery::{Delivery, EventRef, RETRY_WINDOW, Status};
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, JobId, Tenant, sortable};
use watchpost_domain::time::Timestamp;

use super::crossing::MARK_LIFETIME;
use crate::ports::Key;
use crate::row::private::Marked;
use crate::row::{decode_with_trailer, encode_with_trailer, stored};
use crate::{Mark, Result, Row, Seen, Tx, keys};

stored!(BacklogMarker, Missed);

/// Stands for a pending delivery in the backlog of its endpoint, and in that of its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BacklogMarker {
    pub tenant: Tenant,
    pub delivery: DeliveryId,
    pub attempts: u32,
    pub deadline: Timestamp,
    pub due_at: Timestamp,
}

impl BacklogMarker {
    fn of(delivery: &Delivery) -> Option<Self> {
        delivery.in_backlog.then(|| Self {
            tenant: delivery.tenant.clone(),
            delivery: delivery.id.clone(),
            attempts: delivery.attempts,
            deadline: delivery.round_deadline,
            due_at: delivery.due_at,
        })
    }

    /// Markers sort by attempts, so the best probe comes first, and then by deadline, so the overdue lead each group.
    fn key(&self, endpoint: &EndpointId) -> Key {
        let sort = format!("{}{}#{}", group(self.attempts), sortable(self.deadline), self.delivery);
        keys::backlog(endpoint).key_by(self.delivery.as_str(), sort)
    }

    /// Writes it under its endpoint, and lists it among everyone's.
    pub fn add_to(&self, tx: &mut Tx, endpoint: &EndpointId, seen: Seen) {
        let sort = format!("{}#{}{}", self.delivery, group(self.attempts), sortable(self.deadline));
        tx.put_listed(self.key(endpoint), keys::waiting().key_by(self.delivery.as_str(), sort), self, seen, None);
    }

    /// Where the markers with more attempts than this one begin.
    pub fn next_group(&self) -> String {
        group(self.attempts + 1)
    }

    pub fn delivery_key(&self) -> Key {
        keys::delivery(&self.tenant, &self.delivery)
    }
}

fn group(attempts: u32) -> String {
    format!("{attempts:05}#")
}

/// One line of an endpoint's log of attempts.
#[derive(Serialize, Deserialize)]
pub struct LoggedAttempt {
    pub delivery: DeliveryId,
    pub event: EventId,
    pub attempt: Attempt,
}

impl Marked for LoggedAttempt {
    fn to_body(&self) -> Bytes {
        encode_with_trailer(self, self.attempt.detail)
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let (line, detail): (Self, _) = decode_with_trailer(body)?;
        Ok(Self { attempt: Attempt { detail, ..line.attempt }, ..line })
    }
}

/// What an event leaves in place of a delivery when its endpoint is paused or disabled, for a recovery to find.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Missed {
    pub endpoint: EndpointId,
    pub generation: u32,
    pub event: EventRef,
    pub recovered_by: Option<JobId>,
}

impl Row for Missed {
    fn key(&self) -> Key {
        keys::missed(&self.endpoint).key(self.event.id.as_str())
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.event.id.created_at() + RETRY_WINDOW)
    }
}

pub(super) fn mark_backlog(tx: &mut Tx, before: Option<&Delivery>, after: &Delivery) {
    let old = before.and_then(BacklogMarker::of);
    let new = BacklogMarker::of(after);
    if old == new {
        return;
    }
    let old_key = old.as_ref().map(|marker| marker.key(&after.endpoint));
    let new_key = new.as_ref().map(|marker| marker.key(&after.endpoint));
    if old_key != new_key
        && let Some(key) = old_key
    {
        tx.delete(key, Seen::ANYTHING);
    }
    if let Some(marker) = &new {
        marker.add_to(tx, &after.endpoint, Seen::ANYTHING);
    }
    if let Some(tie) = &after.event.source {
        let key = keys::source_backlog(&tie.source).key(after.id.as_str());
        match (old, new) {
            (None, Some(marker)) => tx.put_at(key, &marker, Seen::ANYTHING, None),
            (Some(_), None) => tx.delete(key, Seen::ANYTHING),
            _ => {}
        }
    }
}

pub(super) fn mark_failure(tx: &mut Tx, before: Option<&Delivery>, after: &Delivery, expires_at: Option<Timestamp>) {
    let key = || keys::failed(&after.tenant).key(after.id.as_str());
    if after.status() == Status::Failed {
        let sort = format!("{}#{}", sortable(after.ended_at().unwrap_or_default()), after.id);
        tx.put_listed(key(), keys::given_up().key_by(after.id.as_str(), sort), &Mark, Seen::ANYTHING, expires_at);
    } else if before.is_some_and(|before| before.status() == Status::Failed) {
        tx.delete(key(), Seen::ANYTHING);
    }
}

/// For the attempt that has just ended: its line in the log, and the acknowledgement of a price alert.
pub(super) fn mark_attempt(tx: &mut Tx, delivery: &Delivery, shown_until: Timestamp) {
    let Some(attempt) = delivery.history.last() else { return };
    if delivery.is_logged(delivery.attempts, attempt) {
        let sort = format!("{}#{}", sortable(attempt.started_at), delivery.id);
        let line =
            LoggedAttempt { delivery: delivery.id.clone(), event: delivery.event.id.clone(), attempt: attempt.clone() };
        tx.put_at(keys::attempts(&delivery.endpoint).key(&sort), &line, Seen::ANYTHING, Some(shown_until));
    }
    let Some(crossing) = &delivery.event.crossing else { return };
    let is_acknowledged = match attempt.outcome {
        Some(Outcome::Success) => true,
        // A mail that the bridge has refused would be refused again.
        Some(Outcome::Permanent(ErrorCode::HttpError)) => delivery.event.event_type == EMAIL_REQUESTED,
        _ => false,
    };
    if is_acknowledged {
        let until = attempt.finished_at + MARK_LIFETIME;
        tx.put_at(keys::acknowledgement(crossing, &delivery.endpoint), &Mark, Seen::ANYTHING, Some(until));
    }
}
