//! Finds a sheet's header, under any title.

use watchpost_domain::amount::Denomination;
use watchpost_domain::text::quoted;

use super::rows::Row;
use crate::client::files::prices::columns::Columns;
use crate::client::files::prices::currency::Fallback;
use crate::client::files::prices::heading::{self, Heading};
use crate::client::files::prices::layout::Layout;
use crate::client::files::prices::lookup::Column;
use crate::client::files::prices::units;

const MAX_TITLE_ROWS: usize = 100;

pub struct Header {
    pub row: Row,
    pub headings: Vec<Heading>,
    pub columns: Columns,
    /// Those that the rows above it name.
    title_currencies: Vec<Denomination>,
    /// The rows after it, as far as the start of the file has them.
    pub sample: Vec<Row>,
}

/// Each says why.
pub enum NoHeader {
    Missing(String),
    /// There is one, but it could be read in two ways.
    Unclear(String),
}

impl Header {
    /// The first row that has a product column and a price column, and which reading of the file's start has it. CSV has
    /// a reading for each delimiter.
    pub fn find<const N: usize>(
        readings: [impl Iterator<Item = Row>; N],
        layout: &Layout,
    ) -> Result<(usize, Self), NoHeader> {
        let mut readings = readings.map(|rows| (rows, Vec::new()));
        let mut nearest = None;
        for _ in 0..MAX_TITLE_ROWS {
            for (reading, (rows, title)) in readings.iter_mut().enumerate() {
                let Some(row) = rows.next() else { continue };
                let headings = headings(&row);
                let unclear = |why| NoHeader::Unclear(format!("line {}: {why}", row.line));
                let Some(columns) = Columns::find(&headings, layout).map_err(unclear)? else {
                    if let (None, [missing]) = (&nearest, &Columns::missing(&headings, layout)[..]) {
                        nearest = (headings.len() > 1).then(|| lacks(&row, &headings, missing));
                    }
                    title.push(row);
                    continue;
                };
                let title_currencies = title_currencies(title).map_err(NoHeader::Unclear)?;
                return Ok((reading, Self { row, headings, columns, title_currencies, sample: rows.collect() }));
            }
        }
        let lacks_both = || format!("no header has {}", Columns::missing(&[], layout).join(" and "));
        Err(NoHeader::Missing(nearest.unwrap_or_else(lacks_both)))
    }

    /// `--currency` is not believed against the title, or against an unread column that is full of currencies.
    pub fn fallback_currency(&self, layout: &Layout) -> Fallback {
        let mut fallback = Fallback::new(layout.currency);
        let remedy = "name the currency in the price's heading";
        fallback.question("the title", &self.title_currencies, &format!("correct one, or {remedy}"));
        if self.columns.currency.is_some() {
            return fallback;
        }
        for &Column { at, ref heading } in &self.columns.unread {
            let filled = self.sample.iter().filter(|row| !row.is_empty_at(at) && !self.is_repeated_in(row));
            let currencies: Option<Vec<_>> = filled.map(|row| Denomination::in_prose(row.text(at).ok()?)).collect();
            let place = format!("the column {}", quoted(&heading.text));
            fallback.question(&place, &currencies.unwrap_or_default(), &format!("give --currency-column, or {remedy}"));
        }
        fallback
    }

    /// Whether the row could be the header of another table.
    pub fn has_rival_in(&self, row: &Row, layout: &Layout) -> bool {
        // Most rows have a digit in their id, and reading cells as headings is slow.
        let product = row.bytes(self.columns.product.at);
        let may_be_heading =
            !product.iter().any(u8::is_ascii_digit) || product == self.row.bytes(self.columns.product.at);
        may_be_heading && !matches!(Columns::find(&headings(row), layout), Ok(None))
    }

    /// Long lists repeat it on every page.
    pub fn is_repeated_in(&self, row: &Row) -> bool {
        let at = self.columns.product.at;
        row.text(at) == self.row.text(at)
            && (0..row.cells.len().max(self.headings.len())).all(|at| row.text(at) == self.row.text(at))
    }
}

fn headings(row: &Row) -> Vec<Heading> {
    row.cells.iter().map(|cell| Heading::new(&String::from_utf8_lossy(cell))).collect()
}

fn lacks(row: &Row, headings: &[Heading], missing: &str) -> String {
    let names: Vec<_> = headings.iter().filter(|it| !it.text.is_empty()).take(30).map(|it| quoted(&it.text)).collect();
    format!("line {}: the header has no {missing}; it has {}", row.line, names.join(", "))
}

/// Fails if the title says that prices are in cents, thousands or the like.
fn title_currencies(title: &[Row]) -> Result<Vec<Denomination>, String> {
    let mut currencies = Vec::new();
    for row in title {
        for cell in row.cells.iter().map(String::from_utf8_lossy) {
            units::check_scale(&cell).map_err(|why| format!("line {}: {why}", row.line))?;
            currencies.extend(heading::words(&cell).into_iter().filter_map(units::currency_in_prose));
        }
    }
    Ok(currencies)
}
