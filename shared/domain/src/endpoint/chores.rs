//! The one timer that looks after an endpoint's backlog, however large.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::limits::LEASE;
use crate::time::Timestamp;

/// A sender may park a delivery only after reading `watching`. Whoever clears that flag owes a last look one lease
/// later, when every such sender has finished or died. So no parked delivery is ever left without a timer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chores {
    pub alarm: Option<Timestamp>,
    pub watching: bool,
    pub last_look_at: Option<Timestamp>,
    /// A walk over the whole backlog is under way, and goes on after this key.
    pub sweep: Option<String>,
    /// Cancelled deliveries may remain, so the walk is worth making even behind a shut gate.
    pub tidying: bool,
}

impl Chores {
    /// Makes the timer ring by `time`. The alarm always changes, so a run that is under way knows to run again.
    pub fn ring_by(&mut self, time: Timestamp) {
        self.alarm = Some(self.alarm.map_or(time, |alarm| time.min(alarm - Duration::from_micros(1))));
    }

    /// Asks for a walk over the whole backlog, from its start.
    pub fn sweep_at(&mut self, now: Timestamp) {
        self.sweep = Some(String::new());
        self.ring_by(now);
    }

    /// Asks for the cancelled deliveries to be ended, now and again after those in flight have landed.
    pub fn tidy_at(&mut self, now: Timestamp) {
        (self.tidying, self.last_look_at) = (true, Some(now + LEASE));
        self.sweep_at(now);
    }

    /// Turns a last look that is due into a walk, and drops a walk that could do nothing.
    pub fn begin(&mut self, gate_is_open: bool, now: Timestamp) {
        if self.last_look_at.take_if(|at| *at <= now).is_some() {
            self.sweep = Some(String::new());
        }
        self.sweep.take_if(|_| !gate_is_open && !self.tidying);
    }

    /// Asks for another walk over the whole backlog, by this time.
    pub fn look_again_by(&mut self, time: Timestamp) {
        self.last_look_at.get_or_insert(time);
    }

    pub fn start_watching(&mut self, now: Timestamp) {
        self.watching = true;
        self.ring_by(now + LEASE);
    }

    /// Plans the next run after one that found `holding` deliveries behind a shut gate, and a next `duty`.
    pub fn plan(&mut self, holding: bool, duty: Option<Timestamp>, now: Timestamp) {
        if self.watching && !holding {
            self.last_look_at = Some(now + LEASE);
        }
        self.watching = holding;
        self.tidying &= self.sweep.is_some() || self.last_look_at.is_some();
        let sweep = self.sweep.is_some().then_some(now);
        let next = [duty, self.last_look_at, sweep].into_iter().flatten().min();
        self.alarm = next.map(|next| if self.alarm == Some(next) { next + Duration::from_micros(1) } else { next });
    }
}
