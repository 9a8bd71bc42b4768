//! When a watchlist fires.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::price::{Percent, Price};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    TargetPrice,
    PercentDrop,
    BackInStock,
}

crate::json::display_as_serialized!(Condition);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    TargetPrice(Price),
    PercentDrop {
        percent: Percent,
        /// The best price at creation or at the last alert. `None` until the product has had an offer.
        reference: Option<Price>,
        /// The reference before the last alert, for as long as that alert holds.
        fell_from: Option<Price>,
    },
    BackInStock,
}

/// What a product's best price means for a watchlist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A new crossing.
    Crosses,
    /// The last crossing still holds.
    Holds,
    Arms,
    /// With no offer, there is no price to go by.
    Waits,
}

impl Rule {
    pub fn percent_drop(percent: Percent, reference: Option<Price>) -> Self {
        Self::PercentDrop { percent, reference, fell_from: None }
    }

    pub fn condition(self) -> Condition {
        match self {
            Self::TargetPrice(_) => Condition::TargetPrice,
            Self::PercentDrop { .. } => Condition::PercentDrop,
            Self::BackInStock => Condition::BackInStock,
        }
    }

    pub fn target_price(self) -> Option<Price> {
        if let Self::TargetPrice(target) = self { Some(target) } else { None }
    }

    pub fn percent(self) -> Option<Percent> {
        if let Self::PercentDrop { percent, .. } = self { Some(percent) } else { None }
    }

    pub fn reference(self) -> Option<Price> {
        if let Self::PercentDrop { reference, .. } = self { reference } else { None }
    }

    pub fn fell_from(self) -> Option<Price> {
        if let Self::PercentDrop { fell_from, .. } = self { fell_from } else { None }
    }

    /// Whether both ask for the same, whatever prices they have seen.
    pub fn is_like(self, other: Self) -> bool {
        self.target_price() == other.target_price() && self.percent() == other.percent()
    }

    pub fn verdict(self, best: Option<Price>, has_crossed: bool) -> Verdict {
        let is_met = if has_crossed { Verdict::Holds } else { Verdict::Crosses };
        match (self, best) {
            (Self::BackInStock, Some(_)) => is_met,
            (Self::BackInStock, None) => Verdict::Arms,
            (_, None) => Verdict::Waits,
            (Self::TargetPrice(target), Some(best)) if best < target => is_met,
            (Self::TargetPrice(_), Some(_)) => Verdict::Arms,
            (Self::PercentDrop { percent, reference, fell_from }, Some(best)) => {
                let has_dropped_from = |from: Option<Price>| from.is_some_and(|from| best <= from.less(percent));
                if has_dropped_from(reference) {
                    Verdict::Crosses
                } else if has_crossed && has_dropped_from(fell_from) {
                    Verdict::Holds
                } else {
                    Verdict::Arms
                }
            }
        }
    }

    /// As it would be without its last alert. One that nobody has heard must not lower the bar for the next.
    pub fn without_last_alert(self) -> Self {
        match self {
            Self::PercentDrop { percent, reference, fell_from } => Self::percent_drop(percent, fell_from.or(reference)),
            other => other,
        }
    }

    pub fn alerted_at(self, best: Price) -> Self {
        match self {
            Self::PercentDrop { percent, reference, .. } => {
                Self::PercentDrop { percent, reference: Some(best), fell_from: reference }
            }
            other => other,
        }
    }

    pub fn armed_at(self, best: Option<Price>) -> Self {
        match self {
            Self::PercentDrop { percent, reference, .. } => Self::percent_drop(percent, reference.or(best)),
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    fn price(text: &str) -> Option<Price> {
        Price::parse(text).ok()
    }

    #[test]
    fn a_drop_is_measured_from_the_last_alert_that_was_heard() {
        let rule = Rule::percent_drop(Percent::parse("10").unwrap(), None);
        assert_eq!(rule.verdict(price("100"), false), Arms);
        let rule = rule.armed_at(price("100")).armed_at(price("120"));
        assert_eq!(["90.01", "90", ""].map(|best| rule.verdict(price(best), false)), [Arms, Crosses, Waits]);

        let fired = rule.alerted_at(price("80").unwrap());
        assert_eq!(
            ["72", "72.01", "90", "91"].map(|best| fired.verdict(price(best), true)),
            [Crosses, Holds, Holds, Arms]
        );
        assert_eq!(fired.armed_at(price("91")).reference(), price("80"));
        assert_eq!(fired.without_last_alert(), rule);
    }

    #[test]
    fn only_the_lack_of_an_offer_arms_a_return_to_stock() {
        let verdicts =
            [("", true), ("5", false), ("5", true)].map(|(best, has)| Rule::BackInStock.verdict(price(best), has));
        assert_eq!(verdicts, [Arms, Crosses, Holds]);
    }
}
