//! Writing a delivery. On the happy path it is one plain write. In any other state it has markers, which follow from
//! its row and change in the same transaction.

use serde::{Deserialize, Serialize};
use watchpost_domain::attempt::{Attempt, Outcome, Reply};
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::ids::{DeliveryId, EndpointKind, EventId, Tenant, sortable};
use watchpost_domain::time::{DAY, Timestamp};

use crate::metrics::Recount;
use crate::ports::Key;
use crate::settings::Settings;
use crate::store::{Mark, Row, Seen, Stored, Tx, chunk_keys, keys};
use crate::{Result, Service};

/// Outlasts the gap between two versions of any source that is still in use.
const ACKNOWLEDGEMENT_DAYS: u32 = 400;

impl Row for Delivery {
    fn key(&self) -> Key {
        keys::delivery(&self.tenant, &self.id)
    }

    fn listed(&self) -> Option<Key> {
        Some(keys::deliveries_to(&self.tenant, &self.endpoint).key(self.id.as_str()))
    }

    fn alarm(&self) -> Option<Timestamp> {
        self.alarm
    }
}

/// A pending delivery's marker, under its endpoint and under its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Backlogged {
    pub tenant: Tenant,
    pub delivery: DeliveryId,
    pub attempts: u32,
    pub deadline: Timestamp,
    pub due_at: Timestamp,
}

impl Backlogged {
    fn of(delivery: &Delivery) -> Option<Self> {
        delivery.in_backlog.then(|| Self {
            tenant: delivery.tenant.clone(),
            delivery: delivery.id.clone(),
            attempts: delivery.attempts,
            deadline: delivery.round_deadline,
            due_at: delivery.due_at,
        })
    }

    /// Markers sort by attempts, so the probe comes first, and then by deadline, so the overdue lead each group.
    pub fn group(attempts: u32) -> String {
        format!("{attempts:05}#")
    }

    fn key(&self, delivery: &Delivery) -> Key {
        let sort = format!("{}{}#{}", Self::group(self.attempts), sortable(self.deadline), self.delivery);
        keys::backlog(&delivery.endpoint).key_by(self.delivery.as_str(), sort)
    }

    pub fn delivery_key(&self) -> Key {
        keys::delivery(&self.tenant, &self.delivery)
    }
}

/// One line of a watch's log of attempts.
#[derive(Serialize, Deserialize)]
pub(crate) struct LoggedAttempt {
    pub delivery: DeliveryId,
    pub event: EventId,
    pub attempt: Attempt,
}

/// A write of a delivery that has been added to a transaction.
pub(crate) struct Written {
    pub seen: Seen,
    recount: Recount,
}

impl Service {
    /// Adds the write of a delivery to `tx`.
    pub(crate) async fn add_delivery(
        &self,
        tx: &mut Tx,
        before: Option<&Stored<Delivery>>,
        after: &Delivery,
    ) -> Result<Written> {
        let settings = self.settings().await?;
        let recount = self.schedule_recount(&after.tenant, after.id.created_at()).await?;
        let until = after.ended_at().map(|at| at + settings.delivery_retention());
        let needs_payload_until = until.unwrap_or(after.round_deadline + settings.delivery_retention());
        if after.cargo.event.created_at() + settings.payload_lifetime() < needs_payload_until {
            Box::pin(self.keep_payload(after, needs_payload_until)).await?;
        }
        let seen = tx.put_until(after, before.map_or(Seen::ABSENT, |before| before.seen), until);
        let before = before.map(|before| &before.row);
        mark_backlog(tx, before, after);
        mark_outcome(tx, before, after, until, &settings);
        Ok(Written { seen, recount })
    }

    /// Only a delivery that we were days late for outlasts its payload.
    async fn keep_payload(&self, delivery: &Delivery, until: Timestamp) -> Result<()> {
        let mut keys = vec![keys::event(&delivery.cargo.event)];
        keys.extend(delivery.cargo.matched.iter().flat_map(chunk_keys));
        // In whole days, so that an event's other deliveries find it done.
        self.store.retrying(|| self.store.prolong(&keys, until.floor(DAY) + DAY)).await
    }

    /// Commits `tx` with the write of a delivery.
    pub(crate) async fn commit_delivery(
        &self,
        mut tx: Tx,
        before: Option<&Stored<Delivery>>,
        after: Delivery,
    ) -> Result<Stored<Delivery>> {
        let Written { seen, recount } = self.add_delivery(&mut tx, before, &after).await?;
        self.store.commit(tx).await?;
        if recount.may_have_run(self.now()) {
            Box::pin(self.schedule_recount(&after.tenant, after.id.created_at())).await?;
        }
        Ok(Stored { row: after, seen })
    }
}

fn mark_backlog(tx: &mut Tx, before: Option<&Delivery>, after: &Delivery) {
    let (old, new) = (before.and_then(Backlogged::of), Backlogged::of(after));
    if old == new {
        return;
    }
    let (old_key, new_key) =
        (old.as_ref().map(|marker| marker.key(after)), new.as_ref().map(|marker| marker.key(after)));
    if let Some(key) = old_key.filter(|key| Some(key) != new_key.as_ref()) {
        tx.delete(key, Seen::ANYTHING);
    }
    if let Some((key, marker)) = new_key.zip(new.as_ref()) {
        tx.put_at(key, marker, Seen::ANYTHING, None);
    }
    if let Some(tie) = &after.cargo.source {
        let key = keys::source_backlog(&tie.source).key(after.id.as_str());
        match (old, new) {
            (None, Some(marker)) => tx.put_at(key, &marker, Seen::ANYTHING, None),
            (Some(_), None) => tx.delete(key, Seen::ANYTHING),
            _ => {}
        }
    }
}

fn mark_outcome(
    tx: &mut Tx,
    before: Option<&Delivery>,
    after: &Delivery,
    until: Option<Timestamp>,
    settings: &Settings,
) {
    let failed = |delivery: &Delivery| delivery.status() == Status::Failed;
    match (before.is_some_and(failed), failed(after)) {
        (_, true) => tx.put_at(keys::failed(&after.tenant).key(after.id.as_str()), &Mark, Seen::ANYTHING, until),
        (true, false) => tx.delete(keys::failed(&after.tenant).key(after.id.as_str()), Seen::ANYTHING),
        (false, false) => {}
    }
    let Some(attempt) = after.history.last().filter(|_| before.is_some_and(|before| before.attempts < after.attempts))
    else {
        return;
    };
    let policy = settings.policy(after.endpoint.kind());
    if after.endpoint.kind() == EndpointKind::Watch {
        let sort = format!("{}#{}#{}", sortable(attempt.started_at), after.id, after.attempts);
        let line =
            LoggedAttempt { delivery: after.id.clone(), event: after.cargo.event.clone(), attempt: attempt.clone() };
        let until = until.unwrap_or(after.round_deadline + settings.delivery_retention());
        tx.put_at(keys::attempts(&after.endpoint).key(&sort), &line, Seen::ANYTHING, Some(until));
    }
    if let (Some(crossing), Some(status)) = (&after.cargo.crossing, attempt.http_status) {
        let outcome = Reply::status(status).outcome(policy);
        let mail_refused = after.cargo.event_type == EMAIL_REQUESTED && matches!(outcome, Outcome::Permanent(_));
        if outcome == Outcome::Success || mail_refused {
            let until = attempt.finished_at + DAY * ACKNOWLEDGEMENT_DAYS;
            tx.put_at(keys::acknowledgement(crossing, &after.endpoint), &Mark, Seen::ANYTHING, Some(until));
        }
    }
}
