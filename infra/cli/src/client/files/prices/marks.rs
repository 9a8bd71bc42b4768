//! A sheet's decimal mark, which decides whether `1.249` is about one or over a thousand.

use std::collections::BTreeMap;

use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Mark, Number};
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;
use watchpost_sheets::money::{self, Money};

use crate::client::files::records::Fault;

/// Reads an ambiguous price as the file's first rows suggest, and at its end says whether the other prices bore that
/// out. Only prices in the same currency can, since a sheet may write each currency in its own country's way.
pub struct Marks {
    declared: Option<Mark>,
    /// The mark that parts thousands in the first rows. An ambiguous price with any other is read as a decimal.
    thousands: Option<Mark>,
    /// Of the row that is being read, whose currency is not yet known.
    row: ByMark,
    /// Bad rows have no currency.
    currencies: BTreeMap<Option<&'static str>, ByMark>,
}

type ByMark = [Evidence; 2];

#[derive(Default)]
struct Evidence {
    /// Some price can only be read with this decimal mark.
    is_used: bool,
    /// Some such price has decimals other than cents. Among prices that all have cents, `1.249` is likelier thousands.
    has_free_decimals: bool,
    /// Some price can only be read with this mark between its thousands, like `2,499.90`.
    parts_thousands: bool,
    first_ambiguous: Option<Fault>,
}

impl Marks {
    /// `sample` is the prices of the first rows.
    pub fn new<'a>(declared: Option<Mark>, mut sample: impl Iterator<Item = &'a str>) -> Self {
        let thousands = sample.find_map(|cell| thousands_mark(cell, Amount::parse(cell).ok()?.number));
        Self { declared, thousands, row: ByMark::default(), currencies: BTreeMap::new() }
    }

    pub fn money(&mut self, line: u64, cell: &str) -> Result<Money, Invalid> {
        let Amount { number, currency } = Amount::parse(cell)?;
        money::check_code(cell)?;
        Ok(Money { price: self.read(line, cell, number)?, currency })
    }

    /// `number` is what `cell` says.
    fn read(&mut self, line: u64, cell: &str, number: Number) -> Result<Price, Invalid> {
        if let Some(mark) = self.declared {
            let why = || format!("{} does not have the decimal mark that --decimal gives", quoted(cell));
            return number.with(mark).ok_or_else(|| Invalid::request(why()));
        }
        match number {
            Number::Plain(price) => Ok(price),
            Number::Marked { price, mark, decimals } => {
                let evidence = &mut self.row[mark as usize];
                evidence.is_used = true;
                evidence.has_free_decimals |= !matches!(decimals, 0 | 2);
                self.row[mark.other() as usize].parts_thousands |= thousands_mark(cell, number).is_some();
                Ok(price)
            }
            Number::Ambiguous { mark, as_decimal, as_thousands } => {
                let remedy = "give --decimal comma or --decimal point";
                let fault = || (line, format!("{} could be {as_decimal} or {as_thousands}; {remedy}", quoted(cell)));
                self.row[mark as usize].first_ambiguous.get_or_insert_with(fault);
                Ok(if self.thousands == Some(mark) { as_thousands } else { as_decimal })
            }
        }
    }

    pub fn end_row(&mut self, currency: Option<&'static str>) {
        for (all, row) in self.currencies.entry(currency).or_default().iter_mut().zip(std::mem::take(&mut self.row)) {
            all.is_used |= row.is_used;
            all.has_free_decimals |= row.has_free_decimals;
            all.parts_thousands |= row.parts_thousands;
            all.first_ambiguous = all.first_ambiguous.take().or(row.first_ambiguous);
        }
    }

    /// The first ambiguous price that the rest of the file does not settle.
    pub fn unsettled(&self) -> Option<Fault> {
        let of_currency = |(&currency, evidence): (&Option<&'static str>, &ByMark)| {
            [Mark::Point, Mark::Comma].map(|mark| {
                if self.is_settled(currency, mark) { None } else { evidence[mark as usize].first_ambiguous.clone() }
            })
        };
        self.currencies.iter().flat_map(of_currency).flatten().min()
    }

    fn is_settled(&self, currency: Option<&str>, mark: Mark) -> bool {
        let is_decimal = |mark: Mark| self.currencies.values().any(|evidence| evidence[mark as usize].is_used);
        // A bad row is not loaded, so any currency may speak for it.
        let alike = self.currencies.iter().filter(|(other, _)| currency.is_none() || **other == currency);
        let mut alike = alike.map(|(_, evidence)| &evidence[mark as usize]);
        if self.thousands == Some(mark) {
            alike.any(|evidence| evidence.parts_thousands) && !is_decimal(mark)
        } else {
            alike.any(|evidence| evidence.has_free_decimals) && !is_decimal(mark.other())
        }
    }
}

/// The point or comma that beyond doubt parts the thousands of `cell`.
fn thousands_mark(cell: &str, number: Number) -> Option<Mark> {
    let Number::Marked { mark, .. } = number else { return None };
    let sign = if mark == Mark::Point { ',' } else { '.' };
    cell.trim_matches(|c: char| !c.is_ascii_digit()).contains(sign).then_some(mark.other())
}
