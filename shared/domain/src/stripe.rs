//! What Stripe's subscription events, in any order and any number of times, say about a workspace's plan.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Subscriptions remembered for one workspace.
const MAX_SUBSCRIPTIONS: usize = 50;

/// The latest word on one subscription. The order of the fields is the order of precedence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Word {
    /// A deleted subscription never comes back.
    pub deleted: bool,
    /// Stripe's `created` of the event, in seconds.
    pub sent: u64,
    /// Within one second, an update follows the creation.
    pub is_update: bool,
    /// The price that it pays for, while it is in good standing.
    pub price: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscriptions(BTreeMap<String, Word>);

impl Subscriptions {
    /// Returns whether this was news.
    pub fn hear(&mut self, subscription: &str, word: Word) -> bool {
        if self.0.get(subscription).is_some_and(|known| *known >= word) {
            return false;
        }
        self.0.insert(subscription.to_owned(), word);
        if self.0.len() > MAX_SUBSCRIPTIONS {
            let stalest = self.0.iter().min_by_key(|(_, word)| (word.price.is_some(), word.sent));
            let stalest = stalest.map(|(id, _)| id.clone());
            self.0.retain(|id, _| Some(id) != stalest.as_ref());
        }
        true
    }

    pub fn knows(&self, subscription: &str) -> bool {
        self.0.contains_key(subscription)
    }

    /// The price of the paid subscription heard of last, so the end of an old one does not end its successor.
    pub fn price(&self) -> Option<&str> {
        self.0.values().filter(|word| word.price.is_some()).max_by_key(|word| word.sent)?.price.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_arrival_does_not_matter() {
        let word = |deleted, sent, is_update, price: Option<&str>| Word {
            deleted,
            sent,
            is_update,
            price: price.map(Into::into),
        };
        let mut events = [
            ("old", word(false, 1, false, Some("basic"))),
            ("old", word(true, 9, true, None)),
            ("new", word(false, 5, false, None)),
            ("new", word(false, 5, true, Some("pro"))),
        ];
        for turn in 0..8 {
            if turn == 4 {
                events.reverse();
            }
            events.rotate_left(1);
            let mut subscriptions = Subscriptions::default();
            for (id, word) in events.clone() {
                subscriptions.hear(id, word);
            }
            assert_eq!(subscriptions.price(), Some("pro"));
        }
    }
}
