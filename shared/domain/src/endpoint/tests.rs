use super::*;
use crate::attempt::Outcome;
use crate::ids::{Mode, WorkspaceUid};
use crate::policy::Policy;
use crate::time::{DAY, MINUTE};

const NOW: Timestamp = Timestamp::EPOCH;
const TRANSIENT: Outcome = Outcome::Transient(ErrorCode::Timeout);
const PERMANENT: Outcome = Outcome::Permanent(ErrorCode::HttpError);

fn endpoint() -> Endpoint {
    let tenant = Tenant { workspace: WorkspaceUid::new(NOW, 1), mode: Mode::Live };
    let mut endpoint = Endpoint::new(tenant, EndpointId::new(NOW, 1));
    endpoint.attach("https://a.example/".into(), NOW);
    endpoint
}

fn report(endpoint: &Endpoint, outcome: Outcome) -> Report {
    let generation = endpoint.routing.generation;
    let epoch = endpoint.health.epoch;
    Report { outcome, failure: Failure::default(), generation, epoch, is_test: false, mostly_healthy: false }
}

fn hear(endpoint: &mut Endpoint, outcome: Outcome, policy: &Policy) -> Vec<Notice> {
    endpoint.record_outcome(&report(endpoint, outcome), policy, NOW, 1)
}

#[test]
fn a_success_on_a_healthy_endpoint_changes_nothing() {
    let mut heard = endpoint();
    hear(&mut heard, Outcome::Success, &Policy::SUBSCRIPTION);
    assert_eq!(heard, endpoint());
}

#[test]
fn a_burst_into_an_outage_counts_only_until_the_cooldown() {
    let mut endpoint = endpoint();
    let in_flight = report(&endpoint, TRANSIENT);
    let notices: Vec<_> = (0..50).flat_map(|_| endpoint.record_outcome(&in_flight, &Policy::WATCH, NOW, 1)).collect();
    assert_eq!((notices, endpoint.health.failures), (vec![Notice::Opened], 3));
    assert_eq!(endpoint.gate(false, NOW + MINUTE), Gate::Cooling);
    assert_eq!(endpoint.gate(false, NOW + 2 * MINUTE), Gate::WantsProbe);
}

#[test]
fn a_failed_probe_starts_the_cooldown_of_its_own_kind() {
    let mut endpoint = endpoint();
    for (outcome, minutes) in [(PERMANENT, 15), (TRANSIENT, 5), (PERMANENT, 15)] {
        hear(&mut endpoint, outcome, &Policy::SUBSCRIPTION);
        assert_eq!(endpoint.health.cooldown_until, Some(NOW + minutes * MINUTE));
    }
    assert_eq!(hear(&mut endpoint, Outcome::Success, &Policy::SUBSCRIPTION), [Notice::Resolved]);
    assert_eq!(endpoint.gate(false, NOW), Gate::Open);
}

#[test]
fn a_busy_endpoint_and_the_operators_may_reject_the_odd_event() {
    let mut busy = endpoint();
    busy.record_outcome(&Report { mostly_healthy: true, ..report(&busy, PERMANENT) }, &Policy::SUBSCRIPTION, NOW, 1);
    let mut bridge = Endpoint { tenant: Tenant::operator(Mode::Live), ..endpoint() };
    hear(&mut bridge, PERMANENT, &Policy::SUBSCRIPTION);
    assert_eq!([busy.gate(false, NOW), bridge.gate(false, NOW)], [Gate::Open; 2]);
}

#[test]
fn a_watch_is_disabled_by_ten_failures_or_one_blocked_destination() {
    let mut failing = endpoint();
    let notices: Vec<_> = (0..10).flat_map(|_| hear(&mut failing, TRANSIENT, &Policy::WATCH)).collect();
    assert_eq!((notices, failing.status(false)), (vec![Notice::Opened, Notice::Disabled], Status::Disabled));
    failing.enable(NOW + DAY);
    assert_eq!((failing.gate(false, NOW), failing.missed_since), (Gate::Open, Some(NOW)));

    let mut blocked = endpoint();
    hear(&mut blocked, Outcome::Permanent(ErrorCode::BlockedDestination), &Policy::WATCH);
    assert_eq!(blocked.routing.disabled, Some(DisabledReason::UnsafeDestination));
}

#[test]
fn missed_reminders_are_sent_once() {
    let mut endpoint = endpoint();
    endpoint.open_incident(None, NOW, 1);
    assert_eq!([endpoint.remind(NOW + 3 * DAY), endpoint.remind(NOW + 3 * DAY)], [Some(Notice::Reminder), None]);
    assert_eq!(endpoint.next_reminder(), Some(NOW + 4 * DAY));
}
