//! What differs between two versions of one bucket.

use watchpost_store::records::segment::{Listed, Position};

/// Where a record is in the old version and in the new. It is in one at least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub after: Option<Position>,
    pub before: Option<Position>,
}

/// Both lists are in order of id. Returns the changes, with those that share a block together, and how many records are
/// unchanged.
pub fn compare(before: Vec<Listed>, after: Vec<Listed>) -> (Vec<Change>, u64) {
    let removed = |old: Listed| Change { before: Some(old.at), after: None };
    let mut before = before.into_iter().peekable();
    let mut changes = Vec::new();
    let mut unchanged = 0;
    for new in after {
        while let Some(old) = before.next_if(|old| old.id < new.id) {
            changes.push(removed(old));
        }
        match before.next_if(|old| old.id == new.id) {
            Some(old) if old.contents == new.contents => unchanged += 1,
            old => changes.push(Change { before: old.map(|old| old.at), after: Some(new.at) }),
        }
    }
    changes.extend(before.map(removed));
    changes.sort_unstable();
    (changes, unchanged)
}
