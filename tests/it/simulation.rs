//! A few hundred seeds of the fault simulation. `cargo simulate SEEDS` runs any number.

use watchpost_simulation::{run, run_many};

#[test]
fn nothing_is_lost_and_no_rule_is_broken() {
    let (tally, failures) = run_many(0..250);
    assert!(failures.is_empty(), "{failures:#?}");
    let reached = "crash, lost reply, lost message, lost record, stale index, interrupted, rotation, deletion, \
        manual retry, recovered, disabling, out of time, cancelled by its source, price alert, to a watch, \
        wait for a turn, change of cooldown, change of plan, step of the clock, repair with a wrong clock, downtime, \
        delivered after its first deadline, replaced after it failed, claimed attempt, unclaimed attempt, \
        queue check, voided event, outdated read, result in a queue, handover of events, hasty version, \
        abandoned version, replaced record, removed record, moved record, change back, crowded bucket, \
        shape on an outline, watchpost.workspace.resumed, watchpost.source.expired, email.requested, \
        shops changed at once, product moved, price.changed, replayed, cancelled by an erasure, \
        message, event with staged data, in the svix profile, retried after a 4xx";
    for situation in reached.split(", ") {
        assert!(tally.contains_key(situation), "no run reached: {situation}");
    }
}

#[test]
fn a_seed_replays_exactly() {
    let [first, again, other] = [7, 7, 8].map(|seed| run(seed).fingerprint);
    assert!(first == again && first != other);
}
