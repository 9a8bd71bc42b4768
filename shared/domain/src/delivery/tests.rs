use super::*;
use crate::ids::WorkspaceUid;
use crate::time::{HOUR, SECOND};

const POLICY: &Policy = &Policy::SUBSCRIPTION;
const START: Timestamp = Timestamp::EPOCH;

fn resumed(delivery: &Delivery) -> Endpoint {
    Endpoint { resume_count: 1, ..Endpoint::new(delivery.tenant.clone(), delivery.endpoint.clone()) }
}

fn delivery() -> Delivery {
    let tenant = Tenant { workspace: WorkspaceUid::new(START, 1), mode: Mode::Live };
    let event = EventRef {
        id: EventId::new(START, 1),
        event_type: "a.b".into(),
        source: None,
        crossing: None,
        matched: None,
        notice_depth: 0,
        is_test: false,
    };
    let to = Addressee { tenant, endpoint: EndpointId::new(START, 1), generation: 1, profile: Profile::Native };
    Delivery::new(to, event, START, POLICY)
}

fn healthy() -> Endpoint {
    Endpoint::new(delivery().tenant, delivery().endpoint)
}

fn paused_at(time: Timestamp) -> Endpoint {
    let mut endpoint = healthy();
    endpoint.pause(time);
    endpoint
}

fn cooling(since: Timestamp, until: Timestamp) -> Endpoint {
    let mut endpoint = healthy();
    endpoint.open_incident(None, since, 1);
    endpoint.health.cooldown_until = Some(until);
    endpoint
}

fn attempt(delivery: &mut Delivery, reply: &Reply, now: Timestamp) {
    delivery.claim(1, 0, now);
    delivery.finish(reply, POLICY, Timing { started_at: now, now, wall: now, jitter: 0.5 });
}

#[test]
fn a_round_ends_after_eight_counted_attempts_and_three_more_rounds_can_follow() {
    let mut delivery = delivery();
    for round in 0..4 {
        attempt(&mut delivery, &Reply::Failed(ErrorCode::EncryptionError), START);
        for _ in 0..8 {
            assert_eq!(delivery.status(), Status::Pending);
            attempt(&mut delivery, &Reply::status(500), START);
        }
        let retried = delivery.retry(RetryConditions { endpoint_is_active: true, cancellation: None }, POLICY, START);
        assert_eq!(retried, if round < 3 { Ok(()) } else { Err(RetryRefusal::RetryLimit) });
    }
    assert_eq!((delivery.status(), delivery.attempts), (Status::Failed, 36));
}

#[test]
fn a_dead_worker_is_recorded_only_once_its_lease_has_run_out() {
    let mut delivery = delivery();
    delivery.claim(1, 0, START);
    delivery.catch_up(Some(ErrorCode::EndpointChanged), POLICY, START + LEASE - SECOND);
    assert!(delivery.is_claimed_by(1));
    delivery.catch_up(None, POLICY, START + LEASE);
    assert_eq!((delivery.last_error, delivery.round_attempts), (Some(ErrorCode::Interrupted), 0));
    assert_eq!(delivery.alarm, Some(START + LEASE));
}

#[test]
fn retry_after_lengthens_a_wait_without_jitter_and_outlasts_a_resumption() {
    let mut delivery = delivery();
    let asking = |seconds: &str| Reply::Answered { status: 429, retry_after: Some(seconds.into()) };
    attempt(&mut delivery, &asking("5"), START);
    assert_eq!(delivery.due_at, START + 33 * SECOND);
    delivery.release(&resumed(&delivery), START);
    assert_eq!(delivery.alarm, Some(START + 5 * SECOND));
    attempt(&mut delivery, &asking("7200"), START);
    delivery.release(&resumed(&delivery), START);
    assert_eq!(delivery.alarm, Some(START + HOUR));
}

#[test]
fn a_parked_delivery_runs_out_of_time_and_then_nothing_changes_it() {
    let mut delivery = delivery();
    delivery.park();
    delivery.check_deadline(&paused_at(START), false, START + 72 * HOUR - SECOND);
    assert_eq!(delivery.state, State::Parked);
    delivery.check_deadline(&paused_at(START), false, START + 72 * HOUR);
    assert_eq!((delivery.status(), delivery.last_error), (Status::Failed, Some(ErrorCode::DeadlineExceeded)));
    let ended = delivery.clone();
    delivery.catch_up(Some(ErrorCode::EndpointDeleted), POLICY, START + 99 * HOUR);
    delivery.release(&resumed(&delivery), START);
    delivery.finish(&Reply::status(200), POLICY, Timing { started_at: START, now: START, wall: START, jitter: 0.0 });
    assert_eq!(delivery, ended);
}

#[test]
fn a_delivery_that_we_reach_late_gets_back_the_time_in_which_it_could_have_been_sent() {
    let now = START + 30 * DAY;
    let time_left = |due_at: Timestamp, endpoint: Endpoint, suspended: bool| {
        let mut delivery = Delivery { due_at, state: State::Parked, ..delivery() };
        delivery.check_deadline(&endpoint, suspended, now);
        delivery.ended_at().is_none().then(|| delivery.round_deadline.since(now))
    };
    let due_at = START + 2 * HOUR;
    assert_eq!(time_left(due_at, healthy(), false), Some(70 * HOUR));
    assert_eq!(time_left(due_at, paused_at(START + 5 * HOUR), false), Some(3 * HOUR));
    assert_eq!(time_left(due_at, cooling(now, now + MINUTE), false), Some(70 * HOUR));
    assert_eq!(time_left(due_at, cooling(START, now + MINUTE), false), Some(70 * HOUR));
    assert_eq!(time_left(due_at, cooling(START, START + 3 * HOUR), false), Some(69 * HOUR));
    assert_eq!(time_left(due_at, cooling(START, START + 72 * HOUR - SECOND), false), Some(crate::limits::LEASE));
    let mut paused_meanwhile = cooling(START, START + 3 * HOUR);
    paused_meanwhile.pause(now);
    assert_eq!(time_left(due_at, paused_meanwhile.clone(), false), Some(69 * HOUR));
    paused_meanwhile.enable(now);
    paused_meanwhile.pause(now);
    assert_eq!(time_left(due_at, paused_meanwhile, false), Some(70 * HOUR));

    assert_eq!(time_left(START + 73 * HOUR, healthy(), false), None);
    assert_eq!(time_left(due_at, paused_at(due_at + SECOND), false), None);
    assert_eq!(time_left(due_at, cooling(START, START + 72 * HOUR + MINUTE), false), None);
    assert_eq!(time_left(due_at, healthy(), true), None);

    let mut never_looked_at = Delivery { due_at, ..delivery() };
    never_looked_at.check_deadline(&cooling(START, now + MINUTE), false, now);
    assert_eq!(never_looked_at.round_deadline, now + 70 * HOUR);
}

#[test]
fn a_round_ends_on_time_within_a_long_cooldown() {
    let mut delivery = Delivery { state: State::Parked, ..delivery() };
    let deadline = delivery.round_deadline;
    delivery.check_deadline(&cooling(START, deadline + 20 * HOUR), false, deadline + SECOND);
    assert_eq!(delivery.last_error, Some(ErrorCode::DeadlineExceeded));
}

#[test]
fn an_interrupted_attempt_is_made_again_after_the_deadline_but_not_for_ever() {
    let mut delivery = delivery();
    let mut now = START;
    while delivery.status() == Status::Pending {
        delivery.claim(1, 0, now);
        now = now + 10 * DAY;
        delivery.catch_up(None, POLICY, now);
        delivery.check_deadline(&healthy(), false, now);
    }
    assert_eq!((delivery.attempts, delivery.last_error), (6, Some(ErrorCode::DeadlineExceeded)));
}

#[test]
fn an_unclaimed_attempt_keeps_its_true_outcome_whatever_happened_to_the_row() {
    let with = |change: fn(&mut Delivery)| {
        let mut delivery = delivery();
        change(&mut delivery);
        delivery
    };
    let cancelled = with(|delivery| delivery.cancel_for(Some(ErrorCode::EndpointChanged), START));
    let claimed_by_another = with(|delivery| delivery.claim(1, 0, START));
    let failed_for_another = with(|delivery| attempt(delivery, &Reply::status(500), START));
    let delivered_by_another = with(|delivery| attempt(delivery, &Reply::status(200), START));
    for (row, after_success, after_failure) in [
        (delivery(), (Status::Delivered, 1), (Status::Pending, 1)),
        (with(Delivery::park), (Status::Delivered, 1), (Status::Pending, 1)),
        (cancelled, (Status::Delivered, 1), (Status::Cancelled, 1)),
        (claimed_by_another, (Status::Delivered, 1), (Status::Sending, 0)),
        (failed_for_another, (Status::Delivered, 2), (Status::Pending, 1)),
        (delivered_by_another, (Status::Delivered, 1), (Status::Delivered, 1)),
    ] {
        let after = |status| {
            let mut row = row.clone();
            let timing = Timing { started_at: START, now: START, wall: START, jitter: 0.5 };
            row.finish_unclaimed(0, &Reply::status(status), POLICY, timing);
            (row.status(), row.attempts)
        };
        assert_eq!((after(200), after(500)), (after_success, after_failure), "{row:?}");
    }
}
