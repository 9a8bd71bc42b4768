//! One run of an endpoint's timer.
//!
//! It does a page of any sweep, which releases or tidies the backlog. While the gate is shut it also ends the rounds
//! that are overdue and chooses the probe. Then it sends any reminder of an incident, and sets its next alarm.

use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::{Endpoint, EndpointTimer, Gate, Probe};
use watchpost_domain::limits::{LEASE, UNREADABLE_RETRY};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Key, Wake};
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::delivery::add_delivery;
use watchpost_store::records::endpoint::save_endpoint;
use watchpost_store::records::workspace::load_workspace;
use watchpost_store::{PAGE, Range, Result, Row, Store, Tx, keys};

use super::review::{Reviewed, review, review_page};
use super::survey::{Survey, bring_forward, survey_backlog};
use crate::destination::Destination;
use crate::notices::add_notices;
use crate::queues::{Next, unless_due};

/// What a run found behind a shut gate. An open one has nothing.
#[derive(Default)]
struct Held {
    /// Whether parking stays allowed. If so, there is always a `next_duty`. An endpoint that wants a probe and has
    /// none is not holding: it may stay so for days, and the next sender rings its timer.
    is_holding: bool,
    /// When a deadline passes, a delivery becomes due, or the cooldown ends.
    next_duty: Option<Timestamp>,
    /// The delivery to send as the probe.
    probe: Option<Key>,
}

pub async fn run_endpoint_timer(store: &Store, wake: &Wake) -> Result<Next> {
    // A deleted endpoint's row may have expired during a downtime, with its backlog still to tidy.
    let Some(endpoint) = store.load_even_if_expired::<Endpoint>(&wake.row).await? else { return Ok(Next::Done) };
    let now = store.now();
    if let Some(next) = unless_due(wake, endpoint.timer.alarm, now) {
        return Ok(next);
    }
    let Some(workspace) = load_workspace(store, &endpoint.tenant.workspace).await? else { return Ok(Next::Done) };
    let to = Destination::new(endpoint, &workspace, now);
    let is_open = to.gate(now) == Gate::Open;

    let mut timer = to.endpoint.timer.clone();
    timer.begin_run(is_open, now);
    sweep_page(store, &to, &mut timer, now).await?;
    let held = if is_open { Held::default() } else { tend_held(store, &to, now).await? };
    store.retrying(|| end_run(store, &to, &timer, &held)).await?;
    Ok(Next::Done)
}

/// Reviews the next page of the backlog, if a sweep is under way.
async fn sweep_page(store: &Store, to: &Destination, timer: &mut EndpointTimer, now: Timestamp) -> Result<()> {
    let Some(after) = &timer.sweep else { return Ok(()) };
    let mut backlog = store.scan(keys::backlog(&to.endpoint.id).partitions(), Range::all().after(after), PAGE);
    let (markers, after) = backlog.page(PAGE).await?;
    if review_page(store, &markers, Some(to)).await? == Reviewed::AllButUnreadable {
        timer.sweep_again_at(now + UNREADABLE_RETRY);
    }
    timer.sweep = after;
    Ok(())
}

async fn tend_held(store: &Store, to: &Destination, now: Timestamp) -> Result<Held> {
    let gate = to.gate(now);
    let survey = end_overdue_rounds(store, to, now).await?;
    let mut held = Held {
        is_holding: gate == Gate::Cooling || (gate == Gate::Inactive && survey.has_deliveries),
        next_duty: [survey.next_deadline, survey.next_due].into_iter().flatten().min(),
        probe: None,
    };
    if gate == Gate::Cooling {
        let health = &to.endpoint.health;
        let probe_until = health.probe.as_ref().map(|probe| probe.until);
        if let Some(cooling_until) = health.cooldown_until.max(probe_until) {
            bring_forward(&mut held.next_duty, cooling_until);
        }
    }

    let Some(marker) = &survey.probe_candidate else { return Ok(held) };
    match review(store, marker, Some(to), &CancellationLookups::new(store)).await? {
        Some(candidate) if candidate.status() == Status::Pending => {
            held.probe = Some(candidate.key());
            held.is_holding = true;
        }
        // It turned out to be cancelled, or in flight as a test, and makes way for the next.
        candidate => {
            let look_again_at = candidate.and_then(|candidate| candidate.lease_until()).unwrap_or(now);
            bring_forward(&mut held.next_duty, look_again_at);
        }
    }
    Ok(held)
}

/// Each either fails, or gets back the time that we were late by. Returns what the backlog holds after that.
async fn end_overdue_rounds(store: &Store, to: &Destination, now: Timestamp) -> Result<Survey> {
    let wants_probe = to.gate(now) == Gate::WantsProbe;
    let survey = survey_backlog(store, &to.endpoint.id, wants_probe, now).await?;
    let reviewed = review_page(store, &survey.overdue, Some(to)).await?;
    if reviewed == Reviewed::All && survey.overdue.len() == PAGE {
        // There may be more, and they go first. A failed probe would start a new cooldown, and they would then seem
        // to have run out of time behind the gate, when it was we who were down.
        return Ok(Survey { next_deadline: Some(now), probe_candidate: None, ..survey });
    }
    if wants_probe && !survey.overdue.is_empty() {
        // Those that got their time back can be the probe.
        return survey_backlog(store, &to.endpoint.id, true, now).await;
    }
    Ok(survey)
}

/// Writes the probe, the reminder and the next alarm onto the endpoint as it is by now.
async fn end_run(store: &Store, to: &Destination, timer: &EndpointTimer, held: &Held) -> Result<()> {
    let Some(before) = store.load_even_if_expired::<Endpoint>(&to.endpoint.key()).await? else { return Ok(()) };
    let now = store.now();
    let mut after = before.row.clone();
    let mut tx = store.tx();
    let mut next_duty = held.next_duty;
    if let Some(probe) = &held.probe {
        let has_started = start_probe(store, &mut tx, &mut after, probe, to.suspended, now).await?;
        bring_forward(&mut next_duty, if has_started { now + LEASE } else { now });
    }

    let reminder = after.remind(now);
    add_notices(store, &mut tx, &after, reminder.as_slice(), 0).await?;
    if let Some(next_reminder) = after.next_reminder() {
        bring_forward(&mut next_duty, next_reminder);
    }

    // If someone has rung the timer meanwhile, their alarm stands and another run follows.
    if before.timer == to.endpoint.timer {
        after.timer = timer.clone();
        after.timer.end_run(held.is_holding, next_duty, now);
    }
    if after == before.row {
        return Ok(());
    }
    save_endpoint(&mut tx, &before, &after);
    store.commit(tx).await
}

/// Names the delivery as the probe and wakes it, unless it or the endpoint has changed since it was chosen.
async fn start_probe(
    store: &Store,
    tx: &mut Tx,
    endpoint: &mut Endpoint,
    probe: &Key,
    suspended: bool,
    now: Timestamp,
) -> Result<bool> {
    let Some(delivery) = store.load::<Delivery>(probe).await? else { return Ok(false) };
    let can_be_sent = delivery.status() == Status::Pending && endpoint.cancels(&delivery).is_none();
    if !can_be_sent || endpoint.gate(suspended, now) != Gate::WantsProbe {
        return Ok(false);
    }
    endpoint.health.probe = Some(Probe { delivery: delivery.id.clone(), until: now + LEASE });
    let mut woken = delivery.row.clone();
    woken.wake_at(now);
    add_delivery(store, tx, Some(&delivery), &woken).await?;
    Ok(true)
}
