//! One firing of a watchlist, and who has heard of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::ids::{CrossingId, EndpointId, EventId};
use watchpost_domain::price::SourceTie;
use watchpost_domain::time::DAY;

use crate::{Range, Result, Store, keys};

/// Outlasts the gap between two versions of any source that is still in use.
pub(super) const MARK_LIFETIME: Duration = DAY.saturating_mul(400);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crossing {
    pub id: CrossingId,
    /// The endpoints that were told of it and are not known to have acknowledged. It is empty only once one has, or if
    /// there was nothing to tell.
    pub owed: Vec<EndpointId>,
}

/// An event that tells of a crossing, and whose deliveries may still be on their way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub crossing: CrossingId,
    pub event: EventId,
    pub tie: SourceTie,
    pub to: Vec<EndpointId>,
}

/// What has become of a crossing, by the marks that senders and the API leave.
#[derive(Default)]
pub struct Reception {
    pub acknowledged: Vec<EndpointId>,
    /// Its alerts were cancelled, by a pause or a deletion of its watchlist.
    pub is_stopped: bool,
}

impl Crossing {
    pub async fn reception(&self, store: &Store) -> Result<Reception> {
        if self.owed.is_empty() {
            return Ok(Reception::default());
        }
        let mut marks = store.scan(vec![keys::acknowledgements(&self.id)], Range::all(), self.owed.len());
        let marks = marks.take(usize::MAX).await?;
        Ok(Reception {
            acknowledged: marks.iter().filter_map(|mark| EndpointId::parse(&mark.key.sort)).collect(),
            is_stopped: marks.iter().any(|mark| mark.key == keys::stop_mark(&self.id)),
        })
    }
}

/// Why a delivery of this crossing must not be sent.
pub(super) async fn withdrawal(store: &Store, delivery: &Delivery, crossing: &CrossingId) -> Result<Option<ErrorCode>> {
    let marks = [keys::stop_mark(crossing), keys::acknowledgement(crossing, &delivery.endpoint)];
    let marks = store.items(&marks).await?;
    if marks[0].is_some() {
        return Ok(Some(ErrorCode::WatchlistStopped));
    }
    let is_mail = delivery.event.event_type == EMAIL_REQUESTED;
    // A bridge's refusal leaves the mark too, and the operator may still retry that very mail.
    if is_mail && delivery.history.iter().any(|attempt| matches!(attempt.http_status, Some(400..=499))) {
        return Ok(None);
    }
    Ok(marks[1].is_some().then_some(ErrorCode::AlreadyAcknowledged))
}
