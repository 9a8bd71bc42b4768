//! An endpoint's one timer: it sends reminders, ends overdue rounds, chooses the probe, and releases or tidies the
//! backlog. Apart from that last walk, a run costs the same however much is held.

use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::{Chores, Endpoint, Gate, Probe};
use watchpost_domain::limits::LEASE;
use watchpost_domain::time::Timestamp;

use super::Next;
use crate::deliveries::Fates;
use crate::deliveries::rows::Backlogged;
use crate::jobs::PAGE;
use crate::ports::{Item, Wake};
use crate::store::{Range, Row, Seen, Stored, all, decode, keys};
use crate::{Result, Service};

/// What a look at the head of the backlog found.
#[derive(Default)]
struct Survey {
    is_empty: bool,
    overdue: Vec<Item>,
    next_deadline: Option<Timestamp>,
    /// Asked for only when a probe is wanted: the due delivery with the fewest attempts, or when one will be due.
    candidate: Option<Item>,
    next_due: Option<Timestamp>,
}

fn earliest(times: impl IntoIterator<Item = Option<Timestamp>>) -> Option<Timestamp> {
    times.into_iter().flatten().min()
}

impl Service {
    pub(super) async fn do_chores(&self, wake: &Wake) -> Result<Next> {
        let Some(endpoint) = self.store.load::<Endpoint>(&wake.row).await? else { return Ok(Next::Done) };
        let now = self.now();
        if let Some(next) = wake.unless_due(endpoint.chores.alarm, now) {
            return Ok(next);
        }
        let Some(workspace) = self.load_workspace(&endpoint.tenant.workspace).await? else { return Ok(Next::Done) };
        let suspended = workspace.suspends_endpoint(&endpoint, now);
        let (gate, mut chores) = (endpoint.gate(suspended, now), endpoint.chores.clone());
        chores.begin(gate == Gate::Open, now);
        if let Some(after) = chores.sweep.take() {
            let mut scan = self.store.scan(keys::backlog(&endpoint.id).partitions(), Range::all().after(&after), PAGE);
            let (markers, after) = scan.page(PAGE).await?;
            self.review(&markers, &endpoint, gate).await?;
            chores.sweep = after;
        }

        let (mut holding, mut duty, mut probe) = (false, None, None);
        if gate != Gate::Open {
            let survey = self.survey(&endpoint, gate == Gate::WantsProbe, now).await?;
            self.review(&survey.overdue, &endpoint, gate).await?;
            let candidate = self.review(survey.candidate.as_slice(), &endpoint, gate).await?.pop().flatten();
            probe = candidate.clone().filter(|delivery| delivery.status() == Status::Pending);
            // A candidate that turned out to be cancelled, or in flight as a test, makes way for the next.
            let look_again = survey
                .candidate
                .filter(|_| probe.is_none())
                .map(|_| candidate.and_then(|c| c.lease_until()).unwrap_or(now));
            let health = &endpoint.health;
            let shut_until = health
                .cooldown_until
                .max(health.probe.as_ref().map(|probe| probe.until))
                .filter(|_| gate == Gate::Cooling);
            duty = earliest([survey.next_deadline, survey.next_due, shut_until, look_again]);
            holding = probe.is_some() || gate == Gate::Cooling || gate == Gate::Inactive && !survey.is_empty;
        }
        let finish = || self.finish_chores(&endpoint, (chores.clone(), holding, duty), probe.as_ref(), suspended);
        self.store.retrying(finish).await.map(|()| Next::Done)
    }

    /// Reads the first marker of each group of equal attempts, and goes further only for the overdue or a probe.
    async fn survey(&self, endpoint: &Endpoint, wants_probe: bool, now: Timestamp) -> Result<Survey> {
        let mut scan = self.store.scan(keys::backlog(&endpoint.id).partitions(), Range::all(), 0);
        let mut survey = Survey { is_empty: true, ..Survey::default() };
        while let Some(item) = scan.next().await? {
            let marker: Backlogged = decode(&item.body)?;
            survey.is_empty = false;
            if marker.deadline <= now {
                survey.overdue.push(item);
                // One that is in flight stays in the backlog until its attempt ends.
                survey.next_deadline = earliest([survey.next_deadline, Some(now + LEASE)]);
                if survey.overdue.len() == PAGE {
                    survey.next_deadline = Some(now);
                    break;
                }
                continue;
            }
            survey.next_deadline = earliest([survey.next_deadline, Some(marker.deadline)]);
            if wants_probe && survey.candidate.is_none() {
                if now < marker.due_at {
                    survey.next_due = earliest([survey.next_due, Some(marker.due_at)]);
                    continue;
                }
                (survey.candidate, survey.next_due) = (Some(item), None);
            }
            scan.skip_to(&Backlogged::group(marker.attempts + 1));
        }
        Ok(survey)
    }

    /// Brings the marked deliveries up to date, releasing them if the gate is open.
    async fn review(&self, markers: &[Item], endpoint: &Endpoint, gate: Gate) -> Result<Vec<Option<Stored<Delivery>>>> {
        let fates = Fates::default();
        let review = |marker| self.review_marked(marker, Some(endpoint).filter(|_| gate == Gate::Open), &fates);
        all(markers.iter().map(|marker| self.store.retrying(move || review(marker)))).await
    }

    /// Ends a marked delivery if it is cancelled or overdue, and otherwise releases it if its endpoint is `open`.
    pub(crate) async fn review_marked(
        &self,
        marker: &Item,
        open: Option<&Endpoint>,
        fates: &Fates,
    ) -> Result<Option<Stored<Delivery>>> {
        let key = decode::<Backlogged>(&marker.body)?.delivery_key();
        let Some(delivery) = self.store.load::<Delivery>(&key).await? else {
            return self.store.delete(marker.key.clone(), Seen::ANYTHING).await.map(|()| None);
        };
        let cancellation = self.cancellation_now(&delivery, fates).await?;
        let release = |delivery: &mut Delivery| open.iter().for_each(|endpoint| delivery.release(endpoint, self.now()));
        self.catch_up(delivery, cancellation, release).await.map(Some)
    }

    /// Writes the probe, the reminder and the next alarm onto the endpoint as it is by now.
    async fn finish_chores(
        &self,
        began: &Endpoint,
        (mut chores, holding, mut duty): (Chores, bool, Option<Timestamp>),
        probe: Option<&Stored<Delivery>>,
        suspended: bool,
    ) -> Result<()> {
        let Some(before) = self.store.load::<Endpoint>(&began.key()).await? else { return Ok(()) };
        let (mut after, mut tx, now) = (before.row.clone(), self.store.tx(), self.now());
        if let Some(probe) = probe {
            duty = earliest([duty, Some(now + LEASE)]);
            let current = self
                .store
                .load::<Delivery>(&probe.key())
                .await?
                .filter(|delivery| delivery.status() == Status::Pending);
            match current
                .filter(|delivery| after.gate(suspended, now) == Gate::WantsProbe && after.cancels(delivery).is_none())
            {
                Some(delivery) => {
                    let mut woken = delivery.row.clone();
                    woken.wake_at(now);
                    after.health.probe = Some(Probe { delivery: woken.id.clone(), until: now + LEASE });
                    self.add_delivery(&mut tx, Some(&delivery), &woken).await?;
                }
                None => duty = Some(now),
            }
        }
        let reminder = after.remind(now);
        self.announce(&mut tx, &after, reminder.as_slice(), 0).await?;
        // If someone rang meanwhile, their alarm stands and another run follows.
        if before.chores == began.chores {
            chores.plan(holding, earliest([duty, after.next_reminder()]), now);
            after.chores = chores;
        }
        if after == before.row {
            return Ok(());
        }
        tx.save_endpoint(&before, &after);
        self.store.commit(tx).await
    }
}
