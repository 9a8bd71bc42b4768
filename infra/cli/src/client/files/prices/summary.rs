//! What a file came to, in one line. The ranges show at a glance if prices were read a thousand times too high or low.

use std::collections::{BTreeMap, HashSet};

use watchpost_domain::price::Price;

use super::tally::{Aside, Entry};
use crate::client::output::count;

/// Rows that have something in common.
#[derive(Default)]
pub struct Lines {
    rows: u64,
    first: u64,
}

impl Lines {
    pub fn add(&mut self, line: u64) {
        if self.rows == 0 {
            self.first = line;
        }
        self.rows += 1;
    }

    fn left_out(&self, noun: &str, detail: &str) -> String {
        let first = if self.rows > 1 { "the first on " } else { "" };
        format!("left out {}{detail} ({first}line {})", count(self.rows, noun), self.first)
    }
}

struct Range {
    amounts: u64,
    lowest: Price,
    highest: Price,
}

pub fn describe(offers: &[Entry], asides: &BTreeMap<Aside, Lines>) -> String {
    let available = || offers.iter().filter(|offer| offer.terms.is_available).map(|offer| &offer.terms);
    let mut parts = ranges("price", available().map(|terms| (terms.currency, terms.price)));
    parts.extend(ranges("shipping cost", available().filter_map(|terms| Some((terms.currency, terms.shipping?)))));
    let sellers: HashSet<_> = offers.iter().filter_map(|offer| offer.key.seller).collect();
    parts.extend((!sellers.is_empty()).then(|| count(sellers.len() as u64, "seller")));
    let mut add = |what: &str, test: &dyn Fn(&Entry) -> bool| {
        let number = offers.iter().filter(|offer| test(offer)).count();
        parts.extend((number > 0).then(|| format!("{number} {what}")));
    };
    add("without a seller", &|offer| !sellers.is_empty() && offer.key.seller.is_none());
    add("on sale", &|offer| offer.is_on_sale);
    add("not available", &|offer| !offer.terms.is_available);
    add("of those by status or expiry", &|offer| offer.is_withdrawn);
    parts.extend(asides.iter().map(|(kind, lines)| match kind {
        Aside::Total => lines.left_out("total", ""),
        Aside::NoProduct => lines.left_out("row", " without a product or a price"),
        Aside::Link => lines.left_out("link", " for being too long or not http(s)"),
    }));
    parts.join("; ")
}

/// One for each currency.
fn ranges(noun: &str, amounts: impl Iterator<Item = (&'static str, Price)>) -> Vec<String> {
    let mut ranges = BTreeMap::new();
    for (currency, amount) in amounts {
        let range = ranges.entry(currency).or_insert(Range { amounts: 0, lowest: amount, highest: amount });
        range.amounts += 1;
        range.lowest = range.lowest.min(amount);
        range.highest = range.highest.max(amount);
    }
    let describe = |(currency, Range { amounts, lowest, highest })| {
        let range = if lowest == highest { format!("of {lowest}") } else { format!("from {lowest} to {highest}") };
        format!("{} {range} {currency}", count(amounts, noun))
    };
    ranges.into_iter().map(describe).collect()
}
