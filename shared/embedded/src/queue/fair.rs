//! Shares the slots for work in flight: workspaces take turns, and within each its endpoints do.
//!
//! Those that have work waiting split a window evenly. It widens while the processor has time to spare, as it does with
//! slow receivers, and narrows when it has none, since more attempts would then only add handshakes and delay. Endpoints
//! that hang take nothing from the share of those that answer, and get few slots once these run short.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_store::ports::Wake;

use super::line::{Line, Spill};

/// A lane whose last batch took less has shown that it gives its slots back.
const QUICK: Duration = Duration::from_secs(2);
/// Enough to keep the processor busy with receivers that answer at once.
const NARROWEST_WINDOW: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaneId {
    pub group: String,
    pub lane: String,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub slots: usize,
    pub per_lane: usize,
    pub batch: usize,
}

#[derive(Default)]
struct Lane {
    waiting: Line<Wake>,
    in_flight: usize,
    is_quick: bool,
    /// Whether it is in its group's `turns`. One that may not start more leaves them until a batch of its own ends.
    has_turn: bool,
}

#[derive(Default)]
struct Group {
    lanes: HashMap<String, Lane>,
    lanes_waiting: usize,
    waiting: usize,
    turns: VecDeque<String>,
    in_flight: usize,
    has_turn: bool,
}

pub struct Fair {
    limits: Limits,
    pub spill: Spill,
    window: usize,
    groups: HashMap<String, Group>,
    groups_waiting: usize,
    /// Those of them with a quick lane waiting, as of the last adjustment.
    quick_groups_waiting: usize,
    turns: VecDeque<String>,
    waiting: usize,
    in_flight: usize,
}

impl Limits {
    /// How many a lane with this share of the window may start now.
    fn allowance(self, lane: &Lane, share: usize, in_flight: usize) -> usize {
        let shared = if lane.is_quick { self.slots * 7 / 8 } else { self.slots / 3 };
        let allowed = shared.saturating_sub(in_flight).max(usize::from(lane.in_flight == 0));
        allowed.min(share.min(self.per_lane).saturating_sub(lane.in_flight)).min(self.batch)
    }
}

impl Fair {
    pub fn new(limits: Limits, spill: Spill) -> Self {
        Self {
            limits,
            spill,
            window: NARROWEST_WINDOW,
            groups: HashMap::new(),
            groups_waiting: 0,
            quick_groups_waiting: 0,
            turns: VecDeque::new(),
            waiting: 0,
            in_flight: 0,
        }
    }

    pub fn waiting(&self) -> usize {
        self.waiting
    }

    pub fn waiting_of(&self, group: &str) -> usize {
        self.groups.get(group).map_or(0, |group| group.waiting)
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// A window that is not being used does not grow, so it stays within twice what is in flight.
    pub fn adjust_window(&mut self, has_time_to_spare: bool) {
        let wanted = if has_time_to_spare { self.window + self.window / 8 } else { self.window - self.window / 8 };
        self.window = wanted.min(2 * self.in_flight).max(NARROWEST_WINDOW);
        let is_quick = |group: &&Group| group.lanes.values().any(|lane| lane.is_quick && !lane.waiting.is_empty());
        self.quick_groups_waiting = self.groups.values().filter(is_quick).count();
    }

    pub fn push(&mut self, id: LaneId, wake: Wake) {
        let group = self.groups.entry(id.group.clone()).or_default();
        let lane = group.lanes.entry(id.lane.clone()).or_default();
        if lane.waiting.is_empty() {
            self.groups_waiting += usize::from(group.lanes_waiting == 0);
            group.lanes_waiting += 1;
        }
        lane.waiting.push(wake, &mut self.spill);
        group.waiting += 1;
        self.waiting += 1;
        self.give_turn(&id);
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
                let rivals = if lane.is_quick { self.quick_groups_waiting.max(1) } else { self.groups_waiting };
                let share = self.window.div_ceil(rivals * group.lanes_waiting);
                let count = self.limits.allowance(lane, share, self.in_flight);
                if count == 0 {
                    continue;
                }
                let were_waiting = lane.waiting.len();
                let wakes: Vec<_> = std::iter::from_fn(|| lane.waiting.pop(&mut self.spill)).take(count).collect();
                group.waiting -= were_waiting - lane.waiting.len();
                self.waiting -= were_waiting - lane.waiting.len();
                lane.in_flight += wakes.len();
                group.in_flight += wakes.len();
                self.in_flight += wakes.len();
                if lane.waiting.is_empty() {
                    group.lanes_waiting -= 1;
                    self.groups_waiting -= usize::from(group.lanes_waiting == 0);
                }
                let id = LaneId { group: name, lane: lane_name };
                self.give_turn(&id);
                return Some((id, wakes));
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

    fn with_slots(slots: usize) -> Fair {
        Fair::new(Limits { slots, per_lane: 64, batch: 10 }, Spill::new(&std::env::temp_dir()))
    }

    fn fill(fair: &mut Fair, group: &str, lane: usize, count: usize) -> LaneId {
        let id = LaneId { group: group.into(), lane: lane.to_string() };
        for _ in 0..count {
            fair.push(id.clone(), Wake::new(Key::new("a", "b"), None));
        }
        id
    }

    fn take_all(fair: &mut Fair) -> usize {
        std::iter::from_fn(|| fair.take()).map(|(_, wakes)| wakes.len()).sum()
    }

    #[test]
    fn one_endpoint_has_a_cap_and_goes_on_as_its_batches_end() {
        let mut fair = with_slots(480);
        let lane = fill(&mut fair, "a", 0, 100);
        assert_eq!(take_all(&mut fair), 64);
        fair.finish(&lane, 64, Duration::ZERO);
        assert_eq!((take_all(&mut fair), fair.waiting()), (36, 0));
        fair.finish(&lane, 36, Duration::ZERO);
        assert!(fair.groups.is_empty() && fair.groups_waiting == 0);
    }

    #[test]
    fn the_window_widens_only_while_the_processor_has_time_to_spare() {
        let mut fair = with_slots(8000);
        let lanes: Vec<_> = (0..128).map(|number| fill(&mut fair, &number.to_string(), 0, 100)).collect();
        let mut each = take_all(&mut fair) / lanes.len();
        let mut rounds = vec![each];
        for has_time_to_spare in [true, true, true, false] {
            (0..30).for_each(|_| fair.adjust_window(has_time_to_spare));
            lanes.iter().for_each(|lane| fair.finish(lane, each, QUICK));
            each = take_all(&mut fair) / lanes.len();
            rounds.push(each);
        }
        assert_eq!(rounds, [2, 4, 8, 16, 2]);
    }

    #[test]
    fn a_workspace_gets_no_larger_share_for_having_many_endpoints() {
        let mut fair = with_slots(4000);
        (0..32).for_each(|lane| drop(fill(&mut fair, "many", lane, 100)));
        fill(&mut fair, "one", 0, 100);
        take_all(&mut fair);
        assert_eq!([fair.groups["many"].in_flight, fair.groups["one"].in_flight], [NARROWEST_WINDOW / 2, 64]);
    }

    #[test]
    fn workspaces_that_hang_do_not_narrow_the_share_of_one_that_answers() {
        let mut fair = with_slots(4000);
        (0..300).for_each(|number| drop(fill(&mut fair, &number.to_string(), 0, 64)));
        let healthy = fill(&mut fair, "healthy", 0, 100);
        take_all(&mut fair);
        fair.finish(&healthy, 1, Duration::from_millis(200));
        fair.adjust_window(false);
        assert_eq!(take_all(&mut fair), 64);
    }

    #[test]
    fn endpoints_that_hang_leave_room_for_one_that_answers() {
        for (hanging, in_one_workspace) in [(200, false), (2000, true)] {
            let mut fair = with_slots(480);
            for lane in 0..hanging {
                fill(&mut fair, &if in_one_workspace { "slow".into() } else { lane.to_string() }, lane, 20);
            }
            take_all(&mut fair);
            let healthy = fill(&mut fair, "healthy", 0, 5);
            assert_eq!(fair.take().map(|(lane, _)| lane), Some(healthy));
        }
    }
}
