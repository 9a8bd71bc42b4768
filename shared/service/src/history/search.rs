//! Finds the event ids that are under a term of every group, newest first. Each group skips ahead to where the
//! others are, so the cost follows the narrowest of them.

use std::collections::BTreeSet;

use watchpost_domain::ids::Mode;
use watchpost_store::ports::Item;
use watchpost_store::{Range, Result, Scan, Store, keys};

pub struct Search<'a> {
    groups: Vec<Scan<'a, Item>>,
    /// Every id from this one up has been dealt with.
    passed: Option<String>,
    /// It gives up when there are none, so that selectors that rarely agree cannot make a request slow.
    steps_left: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        store: &'a Store,
        mode: Mode,
        groups: &[BTreeSet<String>],
        range: &Range,
        expected: usize,
        most_steps: usize,
    ) -> Self {
        let scan = |terms: &BTreeSet<String>| {
            let partitions = terms.iter().flat_map(|term| keys::history(mode, term).partitions()).collect();
            store.scan(partitions, range.clone(), expected)
        };
        Self { groups: groups.iter().map(scan).collect(), passed: None, steps_left: most_steps }
    }

    pub async fn next_ids(&mut self, count: usize) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        while ids.len() < count && self.steps_left > 0 {
            let mut heads = Vec::new();
            for group in &mut self.groups {
                let Some(head) = group.peek().await? else { return Ok(ids) };
                heads.push(head.key.sort.clone());
            }
            let Some(oldest) = heads.iter().min().cloned() else { break };
            self.steps_left -= 1;
            if heads.iter().all(|head| *head == oldest) {
                for group in &mut self.groups {
                    // An event may be under several terms of one group.
                    while group.peek().await?.is_some_and(|entry| entry.key.sort == oldest) {
                        group.next().await?;
                    }
                }
                self.passed = Some(oldest.clone());
                ids.push(oldest);
            } else {
                self.groups.iter_mut().for_each(|group| group.skip_to(&oldest));
                // Just above the oldest, which is still a candidate.
                self.passed = Some(oldest + "!");
            }
        }
        Ok(ids)
    }

    /// Where a later page must go on, if this search gave up before the end.
    pub fn stopped_at(&self) -> Option<&str> {
        if self.steps_left == 0 { self.passed.as_deref() } else { None }
    }
}
