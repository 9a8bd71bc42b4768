//! The sender: decides what each woken delivery needs.

use std::collections::BTreeMap;
use std::time::Duration;

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, State};
use watchpost_domain::endpoint::{Endpoint, Gate};
use watchpost_domain::ids::{EndpointId, EventId, WorkspaceUid};
use watchpost_domain::limits::{ATTEMPT_DEADLINE, HANDLER_TIMEOUT};
use watchpost_domain::time::Timestamp;

use super::Next;
use crate::cache::Memo;
use crate::deliveries::Fates;
use crate::events::Event;
use crate::ports::Wake;
use crate::store::{Row, Seen, Stored, concurrently};
use crate::workspaces::Workspace;
use crate::{Result, Service};

/// Work that cannot start this soon after its batch arrived might not finish in time, and goes back to the queue.
const START_WINDOW: Duration = HANDLER_TIMEOUT.saturating_sub(ATTEMPT_DEADLINE).saturating_sub(Duration::from_secs(15));

/// What the members of a batch share.
pub(super) struct Batch {
    began_at: Timestamp,
    workspaces: Memo<WorkspaceUid, Option<Workspace>>,
    pub events: Memo<EventId, Option<Event>>,
    pub fates: Fates,
}

impl Batch {
    pub fn is_too_old(&self, now: Timestamp) -> bool {
        now.since(self.began_at) > START_WINDOW
    }
}

/// An endpoint as it was just read. Any change that was answered before the read binds what is done with it.
pub(crate) struct Destination {
    pub endpoint: Stored<Endpoint>,
    pub suspended: bool,
}

impl Destination {
    pub fn admits(&self, delivery: &Delivery, now: Timestamp) -> bool {
        match self.endpoint.gate(self.suspended, now) {
            Gate::Open => true,
            Gate::Inactive => false,
            Gate::Cooling | Gate::WantsProbe => delivery.jumps_cooldown() || self.endpoint.is_probed_by(delivery, now),
        }
    }
}

pub(super) enum Triage {
    Settled(Next),
    Ready(Box<Stored<Delivery>>),
}

impl Service {
    pub(super) async fn send_batch(&self, wakes: &[&Wake]) -> Vec<Result<Next>> {
        let batch = Batch {
            began_at: self.now(),
            workspaces: Memo::default(),
            events: Memo::default(),
            fates: Fates::default(),
        };
        let keys: Vec<_> = wakes.iter().map(|wake| wake.row.clone()).collect();
        let items = match self.store.items(&keys).await {
            Ok(items) => items,
            Err(error) => return vec![Err(error); wakes.len()],
        };
        let mut results = vec![Ok(Next::Done); wakes.len()];
        let mut lanes = BTreeMap::<EndpointId, (Vec<usize>, Vec<Stored<Delivery>>)>::new();
        for (position, (wake, item)) in wakes.iter().zip(&items).enumerate() {
            match self.store.open::<Delivery>(item.as_ref()) {
                Err(error) => results[position] = Err(error),
                Ok(Some(delivery)) if !wakes[..position].contains(wake) => {
                    match unless_due(wake, &delivery, batch.began_at) {
                        Some(next) => results[position] = Ok(next),
                        None => {
                            let lane = lanes.entry(delivery.endpoint.clone()).or_default();
                            lane.0.push(position);
                            lane.1.push(delivery);
                        }
                    }
                }
                Ok(_) => {}
            }
        }
        let (positions, lanes): (Vec<_>, Vec<_>) = lanes.into_values().unzip();
        let handled =
            concurrently(wakes.len(), lanes.into_iter().map(|deliveries| Box::pin(self.send_lane(&batch, deliveries))))
                .await;
        for (positions, handled) in positions.into_iter().zip(handled) {
            for (index, position) in positions.into_iter().enumerate() {
                results[position] = handled.as_ref().map_err(Clone::clone).and_then(|handled| handled[index].clone());
            }
        }
        results
    }

    /// Handles the due deliveries of one endpoint side by side.
    async fn send_lane(&self, batch: &Batch, deliveries: Vec<Stored<Delivery>>) -> Result<Vec<Result<Next>>> {
        let (tenant, count) = (deliveries[0].tenant.clone(), deliveries.len());
        let load_workspace = || async { Ok(self.load_workspace(&tenant.workspace).await?.map(|stored| stored.row)) };
        let (workspace, endpoint) = futures::join!(
            batch.workspaces.get(&tenant.workspace, load_workspace),
            self.load_endpoint(&tenant, &deliveries[0].endpoint)
        );
        let (workspace, endpoint) = (workspace?, endpoint?);
        let Some(workspace) = workspace.as_ref() else {
            let erased = deliveries.iter().map(|delivery| self.store.delete(delivery.key(), Seen::ANYTHING));
            return Ok(Box::pin(concurrently(count, erased))
                .await
                .into_iter()
                .map(|erased| erased.map(|()| Next::Done))
                .collect());
        };
        let to = endpoint
            .map(|endpoint| Destination { suspended: workspace.suspends_endpoint(&endpoint, self.now()), endpoint });
        if let Some(to) = to.as_ref().filter(|to| to.endpoint.rate_limit.is_some()) {
            return Box::pin(self.send_paced(batch, deliveries, to)).await;
        }
        let send = |delivery| async {
            match (self.triage(batch, delivery, to.as_ref()).await?, &to) {
                (Triage::Ready(delivery), Some(to)) => self.attempt(batch, *delivery, to, None).await,
                (Triage::Settled(next), _) => Ok(next),
                (Triage::Ready(_), None) => Ok(Next::Done),
            }
        };
        Ok(concurrently(count, deliveries.into_iter().map(|delivery| Box::pin(send(delivery)))).await)
    }

    /// Does whatever a due delivery needs short of an attempt.
    pub(super) async fn triage(
        &self,
        batch: &Batch,
        mut delivery: Stored<Delivery>,
        to: Option<&Destination>,
    ) -> Result<Triage> {
        let endpoint = to.map(|to| &to.endpoint.row);
        let (cancellation, now) = (self.cancellation(&delivery, endpoint, &batch.fates).await?, self.now());
        let (Some(to), None, State::Waiting) = (to, cancellation, &delivery.state) else {
            return Box::pin(self.settle(delivery, cancellation, to)).await.map(|()| Triage::Settled(Next::Done));
        };
        if delivery.is_past_its_deadline(now) {
            // A round that is lengthened keeps its alarm, so this wake-up goes on with it.
            let check = |delivery: &mut Delivery| delivery.check_deadline(&to.endpoint, to.suspended, now);
            delivery = Box::pin(self.catch_up(delivery, None, check)).await?;
            if delivery.ended_at().is_some() {
                return Ok(Triage::Settled(Next::Done));
            }
        }
        if batch.is_too_old(now) {
            Ok(Triage::Settled(Next::Again(now)))
        } else if to.admits(&delivery, now) {
            Ok(Triage::Ready(Box::new(delivery)))
        } else {
            Box::pin(self.park(delivery, to)).await.map(|()| Triage::Settled(Next::Done))
        }
    }

    /// For a delivery that is cancelled, or whose worker has died.
    async fn settle(
        &self,
        delivery: Stored<Delivery>,
        cancellation: Option<ErrorCode>,
        to: Option<&Destination>,
    ) -> Result<()> {
        if let Some(to) = to {
            self.note_undelivered(&to.endpoint, &delivery).await?;
        }
        self.catch_up(delivery, cancellation, |_| ()).await.map(drop)
    }
}

/// A wake-up that meets a live lease comes back when the lease ends, in case its holder has died.
fn unless_due(wake: &Wake, delivery: &Delivery, now: Timestamp) -> Option<Next> {
    match delivery.state {
        State::Ended { .. } | State::Parked => Some(Next::Done),
        _ => wake
            .unless_due(delivery.alarm, now)
            .or(delivery.lease_until().filter(|until| now < *until).map(Next::Again)),
    }
}
