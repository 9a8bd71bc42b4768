//! The one timer that looks after an endpoint's backlog, however large that is.
//!
//! A parked delivery has no alarm of its own, so this timer must come back to it. `parking_allowed` is the promise that
//! it will:
//!
//! - While the flag is set, the timer always has an alarm. A sender parks a delivery only after reading it as set.
//! - A sender may read the flag just before the timer clears it, and park after the timer has swept the backlog. So
//!   clearing it also schedules one more sweep, a lease later. By then every such sender has finished or died.
//!
//! `docs/architecture.md` walks through parking as a whole.

use serde::{Deserialize, Serialize};

use crate::limits::LEASE;
use crate::time::{INSTANT, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EndpointTimer {
    /// When it next runs.
    pub alarm: Option<Timestamp>,
    pub parking_allowed: bool,
    /// When a sweep, which is a walk over the whole backlog, is to begin.
    pub next_sweep_at: Option<Timestamp>,
    /// A sweep is under way, and goes on after this key.
    pub sweep: Option<String>,
    /// Cancelled deliveries may remain, so a sweep is worth making even while the gate is shut.
    pub tidying: bool,
}

impl EndpointTimer {
    /// Makes it run by `time`. The alarm always changes, so a run that is under way knows to run again.
    pub fn ring_by(&mut self, time: Timestamp) {
        self.alarm = Some(self.alarm.map_or(time, |alarm| time.min(alarm - INSTANT)));
    }

    /// Starts a sweep from the beginning of the backlog.
    pub fn sweep_at(&mut self, now: Timestamp) {
        self.sweep = Some(String::new());
        self.ring_by(now);
    }

    /// Asks for the cancelled deliveries to be ended, now and again after those in flight have landed.
    pub fn tidy_at(&mut self, now: Timestamp) {
        self.tidying = true;
        self.next_sweep_at = Some(now + LEASE);
        self.sweep_at(now);
    }

    /// Asks for another sweep at this time, unless one is scheduled.
    pub fn sweep_again_at(&mut self, time: Timestamp) {
        self.next_sweep_at.get_or_insert(time);
    }

    pub fn allow_parking(&mut self, now: Timestamp) {
        self.parking_allowed = true;
        self.ring_by(now + LEASE);
    }

    /// Starts the sweep that is due, and drops one that could neither release nor end anything.
    pub fn begin_run(&mut self, gate_is_open: bool, now: Timestamp) {
        if self.next_sweep_at.is_some_and(|at| at <= now) {
            self.next_sweep_at = None;
            self.sweep = Some(String::new());
        }
        if !gate_is_open && !self.tidying {
            self.sweep = None;
        }
    }

    /// Sets the next alarm. `is_holding` says that deliveries are, or may soon be, held behind a shut gate, and
    /// `next_duty` is when a deadline, a probe or a reminder is next due.
    pub fn end_run(&mut self, is_holding: bool, next_duty: Option<Timestamp>, now: Timestamp) {
        if self.parking_allowed && !is_holding {
            self.next_sweep_at = Some(now + LEASE);
        }
        self.parking_allowed = is_holding;
        self.tidying &= self.sweep.is_some() || self.next_sweep_at.is_some();
        let next_page = self.sweep.is_some().then_some(now);
        let next = [next_duty, self.next_sweep_at, next_page].into_iter().flatten().min();
        // Only a new alarm sets a timer.
        self.alarm = next.map(|next| if self.alarm == Some(next) { next + INSTANT } else { next });
    }
}
