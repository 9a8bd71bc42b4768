//! Many selectors, of which one must match. Each event is tested only against those that could find it.

use std::collections::{BTreeSet, HashMap};

use watchpost_domain::matching::{Bounds, Selector, terms};

/// A selector, and the bounds of its outline if it has one.
type Reach<'a> = (&'a Selector, Option<Bounds>);

pub struct Alternatives<T> {
    all: Vec<T>,
    /// Positions in `all`.
    by_term: HashMap<String, Vec<usize>>,
    /// Every match is under one of these terms of the history.
    pub lookups: BTreeSet<String>,
}

impl<T> Alternatives<T> {
    pub fn new(all: Vec<T>, reach_of: impl Fn(&T) -> Reach<'_>) -> Self {
        let mut by_term = HashMap::<_, Vec<_>>::new();
        for (position, alternative) in all.iter().enumerate() {
            for term in lookups_of([reach_of(alternative)]) {
                by_term.entry(term).or_default().push(position);
            }
        }
        Self { lookups: lookups_of(all.iter().map(reach_of)), all, by_term }
    }

    /// Those that may match an event which is filed under these terms.
    pub fn near(&self, event_terms: &[String]) -> Vec<&T> {
        let positions: BTreeSet<_> = event_terms.iter().filter_map(|term| self.by_term.get(term)).flatten().collect();
        positions.into_iter().map(|position| &self.all[*position]).collect()
    }
}

fn lookups_of<'a>(reaches: impl IntoIterator<Item = Reach<'a>>) -> BTreeSet<String> {
    let (selectors, extents): (Vec<_>, Vec<_>) = reaches.into_iter().unzip();
    let areas: Vec<_> = extents.into_iter().flatten().map(Selector::Area).collect();
    terms::history_lookups(selectors.into_iter().chain(&areas))
}
