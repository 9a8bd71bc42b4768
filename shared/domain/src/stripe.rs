//! What Stripe's subscription events, in any order and any number of times, say about a workspace's plan.
//!
//! Stripe dates an event only to the second, so the latest few are kept and the answer is worked out from all of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

const MAX_SUBSCRIPTIONS: usize = 50;
const MAX_EVENTS_EACH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Payment {
    /// A checkout that has never been paid.
    Incomplete,
    Lapsed,
    Paying,
}

impl Payment {
    /// `past_due` keeps the plan while Stripe retries the payment.
    pub fn of(status: &str) -> Self {
        match status {
            "active" | "trialing" | "past_due" => Self::Paying,
            "incomplete" | "incomplete_expired" => Self::Incomplete,
            _ => Self::Lapsed,
        }
    }
}

/// A subscription at one moment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Terms {
    pub payment: Payment,
    /// Its price, if the settings list that.
    pub price: Option<String>,
}

/// In the order in which they happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    Created,
    Updated,
    Deleted,
}

/// Sorts by when it happened, as far as Stripe tells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StripeEvent {
    pub stage: Stage,
    /// In seconds.
    pub sent: u64,
    pub id: String,
    pub before: Terms,
    pub after: Terms,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Subscription {
    /// In seconds.
    created: Option<u64>,
    events: BTreeSet<StripeEvent>,
}

impl Subscription {
    fn terms(&self) -> Option<Terms> {
        let events: Vec<_> = self.events.iter().collect();
        let mut terms = None;
        let mut price = None;
        for second in events.chunk_by(|a, b| (a.stage, a.sent) == (b.stage, b.sent)) {
            terms = last_of(second, terms);
            // A price that the operator forgot to list must not cut a paying customer off.
            price = terms.and_then(|terms| terms.price.clone()).or(price);
        }
        Some(Terms { payment: terms?.payment, price })
    }

    /// Until an event gives the date, it is only known to be no later than the first that is kept.
    fn created(&self) -> Option<u64> {
        self.created.or(self.events.iter().map(|event| event.sent).min())
    }
}

/// The terms that the events of one second end in: those that they enter more often than they leave. Changes that go
/// round in a circle end where they began, at the `earlier` terms.
fn last_of<'a>(events: &[&'a StripeEvent], earlier: Option<&Terms>) -> Option<&'a Terms> {
    let tells_changes = events.iter().any(|event| event.before != event.after);
    let rank = |terms: &&Terms| {
        let entered = events.iter().filter(|event| event.after == **terms).count();
        let left = events.iter().filter(|event| event.before == **terms).count();
        (entered as i64 - left as i64, tells_changes == (Some(*terms) == earlier))
    };
    events.iter().map(|event| &event.after).max_by_key(rank)
}

/// One workspace's subscriptions, by Stripe's id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Billing(BTreeMap<String, Subscription>);

impl Billing {
    /// Returns whether this was news. `created` is when the subscription was.
    pub fn record(&mut self, id: &str, created: Option<u64>, event: StripeEvent) -> bool {
        let before = self.clone();
        let subscription = self.0.entry(id.to_owned()).or_default();
        subscription.created = created.or(subscription.created);
        subscription.events.insert(event);
        if subscription.events.len() > MAX_EVENTS_EACH {
            // The last word on a listed price stays, however many events without one follow.
            let priced = subscription.events.iter().rfind(|event| event.after.price.is_some());
            let oldest = subscription.events.iter().find(|event| Some(*event) != priced).cloned();
            subscription.events.retain(|event| Some(event) != oldest.as_ref());
        }
        if self.0.len() > MAX_SUBSCRIPTIONS {
            let stalest =
                self.0.keys().min_by_key(|id| (self.paid_price(id).is_some(), self.0[*id].created())).cloned();
            self.0.retain(|id, _| Some(id) != stalest.as_ref());
        }
        *self != before
    }

    /// Starts from what a workspace's own row says.
    pub fn from_words(words: &Words) -> Self {
        let mut billing = Self::default();
        for (id, word) in &words.0 {
            let stage = match word {
                Word { deleted: true, .. } => Stage::Deleted,
                Word { is_update: true, .. } => Stage::Updated,
                _ => Stage::Created,
            };
            let payment = if word.price.is_some() { Payment::Paying } else { Payment::Lapsed };
            let after = Terms { payment, price: word.price.clone() };
            billing.record(
                id,
                None,
                StripeEvent { stage, sent: word.sent, id: String::new(), before: after.clone(), after },
            );
        }
        billing
    }

    pub fn terms(&self, id: &str) -> Option<Terms> {
        self.0.get(id)?.terms()
    }

    /// Whether nothing that is known of the subscription happened after this.
    pub fn is_latest(&self, id: &str, event: &StripeEvent) -> bool {
        let last = self.0.get(id).and_then(|subscription| subscription.events.last());
        last.is_none_or(|last| (last.stage, last.sent) <= (event.stage, event.sent))
    }

    fn paid_price(&self, id: &str) -> Option<String> {
        self.terms(id).filter(|terms| terms.payment == Payment::Paying)?.price
    }

    /// Of the subscriptions that pay for a listed price, the one created last decides.
    pub fn price(&self) -> Option<String> {
        let paid = self.0.iter().filter_map(|(id, subscription)| Some((subscription.created(), self.paid_price(id)?)));
        paid.max_by_key(|(created, _)| *created).map(|(_, price)| price)
    }
}

/// The last word on each subscription, as format 1 keeps it in a workspace's row until [`Billing`] takes over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words(BTreeMap<String, Word>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Word {
    deleted: bool,
    sent: u64,
    is_update: bool,
    /// Set while it is in good standing.
    price: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::Payment::*;
    use super::Stage::*;
    use super::*;

    /// The subscription, when it was created, and what was said of it.
    type Said = (&'static str, u64, Stage, u64, (Payment, &'static str), (Payment, &'static str));

    fn record(billing: &mut Billing, number: usize, (id, created, stage, sent, before, after): Said) -> bool {
        let terms =
            |(payment, price): (Payment, &str)| Terms { payment, price: (price != "unlisted").then(|| price.into()) };
        let event = StripeEvent {
            stage,
            sent,
            id: format!("evt_{}", number * 7 % 5),
            before: terms(before),
            after: terms(after),
        };
        billing.record(id, Some(created), event)
    }

    #[track_caller]
    fn assert_in_every_order(events: &[Said], expected: Option<&str>) {
        for mut order in 0..(1..=events.len()).product() {
            let mut billing = Billing::default();
            let mut left = Vec::from_iter(0..events.len());
            while let count @ 1.. = left.len() {
                let number = left.remove(order % count);
                order /= count;
                assert!(record(&mut billing, number, events[number]) && !record(&mut billing, number, events[number]));
            }
            assert_eq!(billing.price().as_deref(), expected, "{billing:?}");
        }
    }

    const BASIC: (Payment, &str) = (Paying, "basic");
    const PRO: (Payment, &str) = (Paying, "pro");
    const MAX: (Payment, &str) = (Paying, "max");
    const UNLISTED: (Payment, &str) = (Paying, "unlisted");

    #[test]
    fn of_two_subscriptions_the_later_decides_while_it_lasts() {
        let mut events = vec![
            ("old", 1, Created, 1, PRO, PRO),
            ("new", 5, Created, 5, (Incomplete, "basic"), (Incomplete, "basic")),
            ("new", 5, Updated, 5, (Incomplete, "basic"), BASIC),
            ("old", 1, Updated, 9, PRO, PRO),
        ];
        assert_in_every_order(&events, Some("basic"));
        events.push(("new", 5, Deleted, 7, (Lapsed, "basic"), (Lapsed, "basic")));
        assert_in_every_order(&events, Some("pro"));
    }

    #[test]
    fn changes_within_one_second_follow_each_other() {
        let start = ("sub", 1, Created, 1, PRO, PRO);
        let change = |before, after| ("sub", 1, Updated, 2, before, after);
        assert_in_every_order(&[start, change(PRO, MAX), change(MAX, BASIC)], Some("basic"));
        assert_in_every_order(&[start, change(PRO, BASIC), change(BASIC, PRO)], Some("pro"));
        assert_in_every_order(&[start, change(PRO, BASIC), change(BASIC, PRO), change(PRO, BASIC)], Some("basic"));
        assert_in_every_order(&[start, change(PRO, PRO), change(PRO, (Lapsed, "pro"))], None);
        assert_in_every_order(&[start, change(PRO, PRO), change(BASIC, BASIC)], Some("basic"));
    }

    #[test]
    fn an_unlisted_price_neither_decides_nor_cuts_off_nor_hides_an_end() {
        let moved = [("sub", 1, Created, 1, PRO, PRO), ("sub", 1, Updated, 2, PRO, UNLISTED)];
        assert_in_every_order(&[moved[0], moved[1], ("addon", 3, Created, 3, UNLISTED, UNLISTED)], Some("pro"));
        let ended = (Lapsed, "unlisted");
        assert_in_every_order(&[moved[0], moved[1], ("sub", 1, Deleted, 3, ended, ended)], None);

        let mut billing = Billing::default();
        record(&mut billing, 0, moved[0]);
        for month in 2..50 {
            record(&mut billing, 0, ("sub", 1, Updated, month, UNLISTED, UNLISTED));
        }
        assert_eq!((billing.price().as_deref(), billing.0["sub"].events.len()), (Some("pro"), MAX_EVENTS_EACH));
    }

    #[test]
    fn what_a_workspace_row_knew_still_counts() {
        let word =
            |deleted, sent, price: Option<&str>| Word { deleted, sent, is_update: true, price: price.map(Into::into) };
        let words = Words([("new".into(), word(false, 8, Some("pro"))), ("gone".into(), word(true, 9, None))].into());
        let mut billing = Billing::from_words(&words);
        record(&mut billing, 0, ("old", 1, Updated, 20, BASIC, BASIC));
        record(&mut billing, 1, ("gone", 9, Updated, 9, MAX, MAX));
        assert_eq!(billing.price().as_deref(), Some("pro"));
    }
}
