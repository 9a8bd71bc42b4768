//! Shares the slots for work in flight: workspaces take turns, and within each its endpoints do. Endpoints that
//! hang get few slots once these run short, so they cannot crowd out those that answer.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use watchpost_store::ports::Wake;

/// A lane whose last batch took less has shown that it gives its slots back.
const QUICK: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
pub struct LaneId {
    pub group: String,
    pub lane: String,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub slots: usize,
    pub per_lane: usize,
    pub batch: usize,
    /// A lane drops what it has no room for, and asks for a refill from the table when it has nearly drained.
    pub waiting_per_lane: usize,
}

#[derive(Default)]
struct Lane {
    waiting: VecDeque<Wake>,
    in_flight: usize,
    is_quick: bool,
    has_dropped: bool,
    /// Whether it is in its group's `turns`. One that may not start more leaves them until a batch of its own ends.
    has_turn: bool,
}

#[derive(Default)]
struct Group {
    lanes: HashMap<String, Lane>,
    turns: VecDeque<String>,
    in_flight: usize,
    has_turn: bool,
}

pub struct Fair {
    limits: Limits,
    groups: HashMap<String, Group>,
    turns: VecDeque<String>,
    waiting: usize,
    in_flight: usize,
    pub wants_refill: bool,
}

impl Limits {
    /// How many a lane may start now.
    fn allowance(self, lane: &Lane, in_flight: usize) -> usize {
        let shared = if lane.is_quick { self.slots * 7 / 8 } else { self.slots / 3 };
        let allowed = shared.saturating_sub(in_flight).max(usize::from(lane.in_flight == 0));
        allowed.min(self.per_lane - lane.in_flight).min(self.batch).min(lane.waiting.len())
    }
}

impl Fair {
    pub fn new(limits: Limits) -> Self {
        Self { limits, groups: HashMap::new(), turns: VecDeque::new(), waiting: 0, in_flight: 0, wants_refill: false }
    }

    pub fn waiting(&self) -> usize {
        self.waiting
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// Returns whether there was room.
    pub fn push(&mut self, id: LaneId, wake: Wake) -> bool {
        let lane = self.groups.entry(id.group.clone()).or_default().lanes.entry(id.lane.clone()).or_default();
        if lane.waiting.len() == self.limits.waiting_per_lane {
            lane.has_dropped = true;
            return false;
        }
        lane.waiting.push_back(wake);
        self.waiting += 1;
        self.give_turn(&id);
        true
    }

    fn give_turn(&mut self, id: &LaneId) {
        let Some(group) = self.groups.get_mut(&id.group) else { return };
        if let Some(lane) = group.lanes.get_mut(&id.lane).filter(|lane| !lane.has_turn && !lane.waiting.is_empty()) {
            lane.has_turn = true;
            group.turns.push_back(id.lane.clone());
        }
        if !group.has_turn && !group.turns.is_empty() {
            group.has_turn = true;
            self.turns.push_back(id.group.clone());
        }
    }

    pub fn take(&mut self) -> Option<(LaneId, Vec<Wake>)> {
        while self.in_flight < self.limits.slots {
            let name = self.turns.pop_front()?;
            let Some(group) = self.groups.get_mut(&name) else { continue };
            group.has_turn = false;
            while group.in_flight < self.limits.slots * 7 / 8 {
                let Some(lane_name) = group.turns.pop_front() else { break };
                let Some(lane) = group.lanes.get_mut(&lane_name) else { continue };
                lane.has_turn = false;
                let count = self.limits.allowance(lane, self.in_flight);
                if count > 0 {
                    let id = LaneId { group: name, lane: lane_name };
                    let wakes = lane.waiting.drain(..count).collect();
                    lane.in_flight += count;
                    group.in_flight += count;
                    self.in_flight += count;
                    self.waiting -= count;
                    if lane.waiting.len() <= self.limits.waiting_per_lane / 10 {
                        self.wants_refill |= std::mem::take(&mut lane.has_dropped);
                    }
                    self.give_turn(&id);
                    return Some((id, wakes));
                }
            }
        }
        None
    }

    pub fn finish(&mut self, id: &LaneId, count: usize, took: Duration) {
        self.in_flight -= count;
        let Some(group) = self.groups.get_mut(&id.group) else { return };
        let Some(lane) = group.lanes.get_mut(&id.lane) else { return };
        lane.in_flight -= count;
        lane.is_quick = took < QUICK;
        group.in_flight -= count;
        if lane.in_flight == 0 && lane.waiting.is_empty() {
            group.lanes.remove(&id.lane);
        }
        if group.lanes.is_empty() {
            self.groups.remove(&id.group);
        }
        self.give_turn(id);
    }
}

#[cfg(test)]
mod tests {
    use watchpost_store::ports::Key;

    use super::*;

    fn fill(fair: &mut Fair, group: &str, lane: usize, count: usize) -> LaneId {
        let id = LaneId { group: group.into(), lane: lane.to_string() };
        for _ in 0..count {
            fair.push(id.clone(), Wake { row: Key::new("a", "b"), alarm: None, hops: 0 });
        }
        id
    }

    fn take_all(fair: &mut Fair) -> usize {
        std::iter::from_fn(|| fair.take()).map(|(_, wakes)| wakes.len()).sum()
    }

    const LIMITS: Limits = Limits { slots: 480, per_lane: 64, batch: 10, waiting_per_lane: 100 };

    #[test]
    fn a_lane_that_has_dropped_some_asks_for_a_refill_as_it_drains() {
        let mut fair = Fair::new(LIMITS);
        let lane = fill(&mut fair, "a", 0, 101);
        assert_eq!((fair.waiting(), take_all(&mut fair), fair.wants_refill), (100, 64, false));
        fair.finish(&lane, 64, Duration::ZERO);
        assert_eq!((take_all(&mut fair), fair.wants_refill), (36, true));
    }

    #[test]
    fn one_endpoint_has_a_cap_and_goes_on_as_its_batches_end() {
        let mut fair = Fair::new(LIMITS);
        let lane = fill(&mut fair, "a", 0, 100);
        assert_eq!(take_all(&mut fair), 64);
        fair.finish(&lane, 64, Duration::ZERO);
        assert_eq!((take_all(&mut fair), fair.waiting()), (36, 0));
        fair.finish(&lane, 36, Duration::ZERO);
        assert!(fair.groups.is_empty());
    }

    #[test]
    fn endpoints_that_hang_leave_room_for_one_that_answers() {
        for (hanging, in_one_workspace) in [(200, false), (2000, true)] {
            let mut fair = Fair::new(LIMITS);
            for lane in 0..hanging {
                fill(&mut fair, &if in_one_workspace { "slow".into() } else { lane.to_string() }, lane, 20);
            }
            take_all(&mut fair);
            let healthy = fill(&mut fair, "healthy", 0, 5);
            assert_eq!(fair.take().map(|(lane, _)| lane), Some(healthy));
        }
    }
}
