//! Wake-ups that are not due yet. A long backlog under a rate limit has one for each delivery, so only those of the next
//! moments are sorted in memory. The rest wait in lines, one for each slice of time.

use std::collections::BTreeMap;
use std::time::Duration;

use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Wake;

use super::fair::LaneId;
use super::line::{Line, Spill};

const SLICE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Delayed {
    /// By time, and then by order of arrival.
    soon: BTreeMap<(Timestamp, u64), (LaneId, Wake)>,
    arrivals: u64,
    /// By the start of their slice. The time is in microseconds.
    later: BTreeMap<Timestamp, Line<(u64, LaneId, Wake)>>,
}

impl Delayed {
    pub fn len(&self) -> usize {
        self.soon.len() + self.later.values().map(Line::len).sum::<usize>()
    }

    pub fn push(&mut self, due: Timestamp, lane: LaneId, wake: Wake, spill: &mut Spill) {
        self.later.entry(due.floor(SLICE)).or_default().push((due.micros(), lane, wake), spill);
    }

    /// The one that has been due for longest.
    pub fn pop_due(&mut self, now: Timestamp, spill: &mut Spill) -> Option<(LaneId, Wake)> {
        // A slice is sorted once it has begun and all that comes before it has gone.
        while let Some(slice) = self.later.first_entry()
            && *slice.key() <= now
            && self.soon.first_key_value().is_none_or(|((first, _), _)| slice.key() <= first)
        {
            let mut line = slice.remove();
            while !line.is_empty() {
                let Some((due, lane, wake)) = line.pop(spill) else { continue };
                self.arrivals += 1;
                self.soon.insert((Timestamp::from_micros(due), self.arrivals), (lane, wake));
            }
        }
        Some(self.soon.first_entry().filter(|first| first.key().0 <= now)?.remove())
    }

    /// Nothing is due before this.
    pub fn next_look(&self) -> Timestamp {
        let first_soon = self.soon.keys().next().map(|(time, _)| time);
        first_soon.into_iter().chain(self.later.keys().next()).copied().min().unwrap_or(Timestamp::MAX)
    }
}

#[cfg(test)]
mod tests {
    use watchpost_store::ports::Key;

    use super::*;

    #[test]
    fn each_comes_out_when_it_is_due_and_in_that_order() {
        let mut spill = Spill::new(&std::env::temp_dir());
        let mut delayed = Delayed::default();
        let time = |tick: u64| Timestamp::from_micros(tick * 5000);
        let lane = LaneId { group: "a".into(), lane: "b".into() };
        for tick in (0..3000).map(|number| number * 7 % 3000) {
            delayed.push(time(tick), lane.clone(), Wake::new(Key::new("a", "b"), Some(time(tick))), &mut spill);
        }
        let mut next = 0;
        for now in [0, 1, 599, 600, 2500, 2999] {
            let popped = std::iter::from_fn(|| delayed.pop_due(time(now), &mut spill)).map(|(_, wake)| wake.alarm);
            assert!(popped.eq((next..=now).map(|tick| Some(time(tick)))), "at {now}");
            next = now + 1;
            assert!(delayed.len() == 0 || (time(now) < delayed.next_look() && delayed.next_look() <= time(next)));
        }
    }
}
