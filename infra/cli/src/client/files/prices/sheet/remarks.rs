//! Rows without a price that speak of the other rows' prices: a section's title, a row of units or a footer.

use std::collections::BTreeSet;

use watchpost_domain::amount::{Amount, Denomination};

use super::rows::Row;
use crate::client::files::prices::columns::Columns;
use crate::client::files::prices::row::Offer;
use crate::client::files::prices::units;
use crate::client::files::records::Fault;

/// A remark may speak of the rows above it or below it, so it is held against the whole file.
#[derive(Default)]
pub struct Remarks {
    /// Each currency that a remark names, with the first line that does.
    stated: Vec<(u64, Denomination)>,
    /// The currencies that rows took from a heading or from `--currency`.
    assumed: BTreeSet<&'static str>,
}

impl Remarks {
    /// For a row that is left out or bad. Fails if it says that prices are in cents, thousands or the like.
    pub fn read(&mut self, row: &Row, columns: &Columns) -> Result<(), String> {
        if row.text(columns.price.at).is_ok_and(|cell| Amount::parse(cell).is_ok()) {
            return Ok(());
        }
        // A product's currency cell speaks for that product alone.
        let own_currency = if row.is_empty_at(columns.product.at) { None } else { columns.currency.as_ref() };
        for at in row.filled().filter(|at| own_currency.is_none_or(|column| column.at != *at)) {
            let cell = String::from_utf8_lossy(row.bytes(at));
            if cell.contains("://") {
                continue;
            }
            units::check_scale(&cell)?;
            for currency in units::currencies(&cell) {
                if self.stated.iter().all(|(_, known)| *known != currency) {
                    self.stated.push((row.line, currency));
                }
            }
        }
        Ok(())
    }

    pub fn note(&mut self, offer: &Offer) {
        if !offer.has_own_currency {
            self.assumed.insert(offer.currency);
        }
    }

    pub fn conflict(&self) -> Option<Fault> {
        self.stated.iter().find_map(|(line, stated)| {
            let assumed = self.assumed.iter().find(|code| !stated.allows(code))?;
            let remedy = "give each row its currency in a column, or remove this row";
            Some((*line, format!("it says {stated}, but prices would be read as {assumed}; {remedy}")))
        })
    }
}
