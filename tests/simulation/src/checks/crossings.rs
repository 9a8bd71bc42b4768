//! While several shops change at once, no crossing is lost, invented, or told again once it is acknowledged.

use std::collections::BTreeMap;

use serde_json::json;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::price_rule::Condition;
use watchpost_service::prices::WatchlistView;
use watchpost_store::keys;

use super::{Check, Evidence, ensure};
use crate::api::text;
use crate::market::{PRICE_CHANGES, Round, SHOPS, Stock};
use crate::notes::Span;
use crate::operator::TARGET_PRICE;

fn best(stocks: &[Stock]) -> Option<u32> {
    stocks.iter().filter_map(|stock| stock.price()).min()
}

fn meets(watchlist: &WatchlistView, stock: Stock) -> bool {
    stock.price().is_some_and(|price| watchlist.condition == Condition::BackInStock || price < TARGET_PRICE)
}

/// For one watchlist, from one settled round to the next.
fn moved_as_it_should(before: &Round, after: &Round, position: usize) -> Check {
    let (was, is) = (&before.watchlists[position], &after.watchlists[position]);
    let new = after.crossings.difference(&before.crossings).filter(|(id, _)| id == is.id.as_str()).count();
    let shops = || before.stocks.into_iter().zip(after.stocks);
    let is_listed = |shop: &usize| before.stocks[*shop] != Stock::Unlisted || after.stocks[*shop] != Stock::Unlisted;
    let is_met = after.stocks.iter().any(|stock| meets(is, *stock));
    if after.changed.iter().any(is_listed) {
        ensure!(!(is_met && is.armed), "a price that meets the condition left it armed");
        ensure!(!(is_met && was.armed) || new > 0, "a crossing was lost");
        let waits_for_a_price = is.condition == Condition::TargetPrice && best(&after.stocks).is_none();
        ensure!(is_met || is.armed || waits_for_a_price, "it was not armed again");
    }
    let has_only_moved = after.was_in_order && is_met;
    let held_throughout = has_only_moved || shops().any(|(old, new)| meets(is, old) && meets(is, new));
    ensure!(!held_throughout || new == usize::from(was.armed && !is.armed), "{new} crossings while the price held");
    let ever_met = shops().any(|(old, new)| meets(is, old) || meets(is, new));
    ensure!(ever_met || new == 0, "a crossing with no price that meets the condition");
    Ok(())
}

impl Evidence<'_> {
    pub(super) fn never_lapsed(&self) -> bool {
        self.notes.standings[self.tenants[0].workspace].0.iter().all(|(_, plan)| !plan.expired)
    }

    /// The shop and the number of the version that an alert is tied to.
    fn shop_of(&self, delivery: &Delivery) -> Option<(String, usize)> {
        let source = &self.notes.market.triggers.get(&delivery.event.id)?["source"];
        Some((text(&source["id"]), text(&source["version"]).parse().expect("versions are numbered")))
    }

    /// Whether an alert's version was the current one, for each that may have been in force. `None` for other events.
    pub(super) fn shop_was_current(&self, delivery: &Delivery, span: Span) -> Option<Vec<bool>> {
        let (shop, tied) = self.shop_of(delivery)?;
        Some(self.notes.market.versions[shop.as_str()].during(span).map(|(number, _)| *number == tied).collect())
    }

    pub(super) fn watchlists_follow_the_shops(&self) -> Check {
        let market = &self.notes.market;
        for round in &market.rounds {
            let price = json!(best(&round.stocks).map(|price| price.to_string()));
            ensure!(round.watchlists.iter().all(|it| json!(it.current_price) == price), "a wrong price in {round:?}");
        }
        for rounds in market.rounds.windows(2).filter(|_| self.never_lapsed()) {
            for position in 0..rounds[0].watchlists.len() {
                moved_as_it_should(&rounds[0], &rounds[1], position).map_err(|why| format!("{why}: {rounds:#?}"))?;
            }
        }
        for trigger in market.triggers.values() {
            let (shop, version) = (text(&trigger["source"]["id"]), text(&trigger["source"]["version"]));
            let (_, (_, stock)) = market.versions[shop.as_str()].0[version.parse::<usize>().expect("a number")];
            let is_the_offer = json!(stock.price().map(|price| price.to_string())) == trigger["price"];
            ensure!(is_the_offer && trigger["offer"]["seller"] == shop, "an alert that misstates its offer: {trigger}");
        }
        Ok(())
    }

    /// A crossing that still holds at the end has reached its listener, or has failed where a new version would send it.
    pub(super) fn last_crossings_arrived(&self) -> Check {
        let market = &self.notes.market;
        let was_ever_disabled = self.notes.conditions.values().flat_map(|it| &it.0).any(|(_, it)| it.disabled);
        let Some(last) = market.rounds.last().filter(|_| self.never_lapsed() && !was_ever_disabled) else {
            return Ok(());
        };
        for watchlist in last.watchlists.iter().filter(|it| last.stocks.iter().any(|stock| meets(it, *stock))) {
            let mut theirs = self.notes.own_events.iter().filter(|it| it.data["watchlist_id"] == watchlist.id.as_str());
            let Some(crossing) = theirs.next_back().map(|trigger| text(&trigger.data["crossing_id"])) else { continue };
            let reached = self.deliveries.values().any(|alert| {
                let succeeded =
                    self.arrivals.get(alert.id.as_str()).is_some_and(|all| all.iter().any(|a| a.succeeded()));
                let is_theirs = alert.event.crossing.as_ref().is_some_and(|id| id.as_str() == crossing);
                is_theirs && (succeeded || alert.status() == Status::Failed)
            });
            ensure!(reached, "the crossing {crossing} never reached its listener");
        }
        Ok(())
    }

    pub(super) fn no_crossing_was_told_again(&self) -> Check {
        let mut by_mark = BTreeMap::<_, Vec<&Delivery>>::new();
        for delivery in self.deliveries.values() {
            let mark = delivery.event.crossing.as_ref().map(|it| keys::acknowledgement(it, &delivery.endpoint));
            mark.into_iter().for_each(|mark| by_mark.entry(mark).or_default().push(delivery));
        }
        for (mark, deliveries) in by_mark {
            if let Some(acknowledged_at) = self.notes.acknowledgements.get(&mark) {
                let mut arrivals = deliveries.iter().filter_map(|it| self.arrivals.get(it.id.as_str())).flatten();
                ensure!(arrivals.all(|it| it.invoked_at <= *acknowledged_at), "{mark:?} was told again afterwards");
            }
            // Two can both succeed only if the version of one was replaced while its request was on the wire, or if
            // the customer has had a failed one tried again beside its successor.
            let delivered = Vec::from_iter(
                deliveries.iter().filter(|it| it.status() == Status::Delivered && it.manual_retries == 0),
            );
            let was_replaced = |delivery: &&&Delivery| {
                let latest = delivered.iter().map(|it| it.id.created_at()).max().unwrap_or_default();
                self.shop_was_current(delivery, self.around(latest)).is_none_or(|current| current.contains(&false))
            };
            ensure!(delivered.iter().filter(|it| !was_replaced(it)).count() <= 1, "{mark:?} had two alerts at once");
        }
        Ok(())
    }

    pub(super) fn price_changes_are_the_differences(&self) -> Check {
        let market = &self.notes.market;
        let versions = market.versions.get(SHOPS[0]).filter(|_| market.publishes_changes);
        let totals =
            versions.iter().flat_map(|it| &it.0[1..]).map(|(_, (_, stock))| stock.price().map(|it| it.to_string()));
        let totals: Vec<_> = totals.collect();
        let expected: Vec<_> = totals.windows(2).filter(|two| two[0] != two[1]).map(|two| json!(two)).collect();
        let events = self.notes.own_events.iter().filter(|event| event.event_type == PRICE_CHANGES);
        let published: Vec<_> =
            events.map(|it| json!([it.data["before"]["total"], it.data["after"]["total"]])).collect();
        ensure!(published == expected, "the price changes are {published:?}, not {expected:?}");
        Ok(())
    }
}
