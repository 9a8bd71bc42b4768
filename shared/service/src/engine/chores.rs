//! An endpoint's one timer: it sends reminders, ends overdue rounds, chooses the probe, and releases or tidies the
//! backlog. Apart from that last walk, a run costs the same however much is held.

use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::{Chores, Endpoint, Gate, Probe};
use watchpost_domain::limits::{LEASE, UNREADABLE_RETRY};
use watchpost_domain::time::Timestamp;

use super::Next;
use super::send::Destination;
use crate::deliveries::Fates;
use crate::deliveries::rows::Backlogged;
use crate::jobs::PAGE;
use crate::ports::{Item, Wake};
use crate::store::{Range, Row, Seen, Stored, all, decode, keys, unless_unreadable};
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

/// Whether a review reached every delivery, or had to pass over one that cannot be read.
#[derive(Clone, Copy, PartialEq)]
enum Reviewed {
    All,
    Some,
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
        let to = Destination { endpoint, suspended };
        let endpoint = &to.endpoint;
        let (gate, mut chores) = (endpoint.gate(suspended, now), endpoint.chores.clone());
        chores.begin(gate == Gate::Open, now);
        if let Some(after) = chores.sweep.take() {
            let mut scan = self.store.scan(keys::backlog(&endpoint.id).partitions(), Range::all().after(&after), PAGE);
            let (markers, after) = scan.page(PAGE).await?;
            if self.review(&markers, &to).await? == Reviewed::Some {
                chores.look_again_by(now + UNREADABLE_RETRY);
            }
            chores.sweep = after;
        }

        let (mut holding, mut duty, mut probe) = (false, None, None);
        if gate != Gate::Open {
            let mut survey = self.survey(&to, gate == Gate::WantsProbe, now).await?;
            if self.review(&survey.overdue, &to).await? == Reviewed::All && survey.overdue.len() == PAGE {
                // A probe that failed now would hide from the rest of the overdue that they are late through us.
                (survey.next_deadline, survey.candidate) = (Some(now), None);
            } else if gate == Gate::WantsProbe && !survey.overdue.is_empty() {
                // Those that got their time back can be the probe.
                survey = self.survey(&to, true, now).await?;
            }
            let (mut candidate, fates) = (None, Fates::default());
            if let Some(marker) = &survey.candidate {
                candidate = self.store.retrying(|| self.review_marked(marker, Some(&to), &fates)).await?;
            }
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
        let finish = || self.finish_chores(endpoint, (chores.clone(), holding, duty), probe.as_ref(), suspended);
        self.store.retrying(finish).await.map(|()| Next::Done)
    }

    /// Reads the first marker of each group of equal attempts, and goes further only for the overdue or a probe.
    async fn survey(&self, to: &Destination, wants_probe: bool, now: Timestamp) -> Result<Survey> {
        let mut scan = self.store.scan(keys::backlog(&to.endpoint.id).partitions(), Range::all(), 0);
        let mut survey = Survey { is_empty: true, ..Survey::default() };
        while let Some(item) = scan.next().await? {
            let marker: Backlogged = decode(&item.body)?;
            survey.is_empty = false;
            if now < marker.deadline {
                survey.next_deadline = earliest([survey.next_deadline, Some(marker.deadline)]);
            } else {
                // One that is in flight stays in the backlog until that attempt ends.
                survey.next_deadline = earliest([survey.next_deadline, Some(now + LEASE)]);
                survey.overdue.push(item);
                if survey.overdue.len() == PAGE {
                    break;
                }
                continue;
            }
            if wants_probe && survey.candidate.is_none() {
                if now < marker.due_at {
                    survey.next_due = earliest([survey.next_due, Some(marker.due_at)]);
                    continue;
                }
                if unless_unreadable(self.store.load::<Delivery>(&marker.delivery_key()).await)?.is_none() {
                    survey.next_due = earliest([survey.next_due, Some(now + UNREADABLE_RETRY)]);
                    continue;
                }
                (survey.candidate, survey.next_due) = (Some(item), None);
            }
            scan.skip_to(&Backlogged::group(marker.attempts + 1));
        }
        Ok(survey)
    }

    async fn review(&self, markers: &[Item], to: &Destination) -> Result<Reviewed> {
        let fates = &Fates::default();
        let reviews = markers.iter().map(|marker| async move {
            unless_unreadable(self.store.retrying(|| self.review_marked(marker, Some(to), fates)).await)
        });
        Ok(if all(reviews).await?.iter().all(Option::is_some) { Reviewed::All } else { Reviewed::Some })
    }

    /// Ends a marked delivery if it is cancelled. Given its endpoint, it also sees to its deadline and its release.
    pub(crate) async fn review_marked(
        &self,
        marker: &Item,
        to: Option<&Destination>,
        fates: &Fates,
    ) -> Result<Option<Stored<Delivery>>> {
        let key = decode::<Backlogged>(&marker.body)?.delivery_key();
        let Some(delivery) = self.store.load::<Delivery>(&key).await? else {
            return self.store.delete(marker.key.clone(), Seen::ANYTHING).await.map(|()| None);
        };
        let cancellation = self.cancellation_now(&delivery, fates).await?;
        if let (Some(to), Some(_)) = (to, cancellation) {
            self.note_undelivered(&to.endpoint, &delivery).await?;
        }
        let review = |delivery: &mut Delivery| {
            to.iter().for_each(|to| delivery.review(&to.endpoint, to.suspended, self.now()));
        };
        self.catch_up(delivery, cancellation, review).await.map(Some)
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
