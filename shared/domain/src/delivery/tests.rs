use super::*;
use crate::ids::WorkspaceUid;
use crate::time::HOUR;

const POLICY: &Policy = &Policy::SUBSCRIPTION;
const START: Timestamp = Timestamp::EPOCH;

fn hurried(delivery: &Delivery) -> Endpoint {
    Endpoint { hurries: 1, ..Endpoint::new(delivery.tenant.clone(), delivery.endpoint.clone()) }
}

fn delivery() -> Delivery {
    let tenant = Tenant { workspace: WorkspaceUid::new(START, 1), mode: Mode::Live };
    let cargo = Cargo {
        event: EventId::new(START, 1),
        event_type: "a.b".into(),
        source: None,
        crossing: None,
        matched: None,
        notice_depth: 0,
        is_test: false,
    };
    Delivery::new(tenant, (EndpointId::new(START, 1), 1), cargo, START, POLICY)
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
        assert_eq!(delivery.retry(POLICY, START), if round < 3 { Ok(()) } else { Err(RetryRefusal::RetryLimit) });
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
fn retry_after_lengthens_a_wait_without_jitter_and_outlasts_a_hurry() {
    let mut delivery = delivery();
    let asking = |seconds: &str| Reply::Answered { status: 429, retry_after: Some(seconds.into()) };
    attempt(&mut delivery, &asking("5"), START);
    assert_eq!(delivery.due_at, START + 33 * SECOND);
    delivery.release(&hurried(&delivery), START);
    assert_eq!(delivery.alarm, Some(START + 5 * SECOND));
    attempt(&mut delivery, &asking("7200"), START);
    delivery.release(&hurried(&delivery), START);
    assert_eq!(delivery.alarm, Some(START + HOUR));
}

#[test]
fn a_parked_delivery_runs_out_of_time_and_then_nothing_changes_it() {
    let mut delivery = delivery();
    delivery.park();
    delivery.catch_up(None, POLICY, START + 72 * HOUR);
    assert_eq!((delivery.status(), delivery.last_error), (Status::Failed, Some(ErrorCode::DeadlineExceeded)));
    let ended = delivery.clone();
    delivery.catch_up(Some(ErrorCode::EndpointDeleted), POLICY, START + 99 * HOUR);
    delivery.release(&hurried(&delivery), START);
    delivery.finish(&Reply::status(200), POLICY, Timing { started_at: START, now: START, wall: START, jitter: 0.0 });
    assert_eq!(delivery, ended);
}
