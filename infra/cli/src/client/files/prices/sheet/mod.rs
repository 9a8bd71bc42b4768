//! A price list saved by a spreadsheet or a shop, as CSV (`delimited`) or xlsx (`workbook`). A row under the `header`
//! is read only once it is known to be a product (`kind`).

pub mod delimited;
mod endings;
mod header;
mod kind;
mod quotes;
mod remarks;
mod rows;
mod shape;
pub mod workbook;

use anyhow::Result;
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;
use watchpost_sheets::cell::unwrapped;
use watchpost_sheets::money::Money;

use self::header::Header;
use self::kind::Kind;
use self::remarks::Remarks;
use self::rows::{Row, Stored};
use super::layout::Layout;
use super::lookup::Column;
use super::marks::Marks;
use super::row::{Cells, RowReader};
use super::tally::Tally;
use crate::client::files::records::Fault;

/// Where a sheet's rows come from, and what can go wrong with them there.
trait Source {
    /// Reads the next row into `row`, and returns false at the end. After an error `row` has the line at fault.
    fn read(&mut self, row: &mut Row) -> Result<bool, String>;

    /// Fails if the row's cells may not be under their headings.
    fn check(&self, _: &Row) -> Result<(), Invalid> {
        Ok(())
    }

    /// Says why, if the file seems to stop within this row.
    fn cut_short(&self, _: &Row) -> Option<String> {
        None
    }
}

/// `source` gives the whole sheet. A fault that ends the reading, or that only the whole sheet shows, is returned.
fn read(mut source: impl Source, header: &Header, layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let columns = &header.columns;
    tally.use_columns(&header.headings, columns);
    if let Err(why) = tally.check_named_columns() {
        return Ok(Some((header.row.line, why)));
    }
    let reader = RowReader::new(layout, header.fallback_currency(layout));
    let sample = header.sample.iter().flat_map(|row| columns.prices().filter_map(|it| row.text(it.at).ok()));
    let mut marks = Marks::new(layout.decimal, sample.map(unwrapped));
    let mut remarks = Remarks::default();
    let mut row = Row::default();
    loop {
        match source.read(&mut row) {
            Ok(true) if row.line <= header.row.line => continue,
            Ok(true) => {}
            Ok(false) => return Ok(remarks.conflict().or_else(|| marks.unsettled())),
            Err(why) => return Ok(Some((row.line, why))),
        }
        let offer = match Kind::of(&row, header, layout) {
            Ok(Kind::Filler) => continue,
            Ok(Kind::Aside(kind)) => {
                if let Err(why) = remarks.read(&row, columns) {
                    return Ok(Some((row.line, why)));
                }
                tally.set_aside(row.line, kind);
                continue;
            }
            Ok(Kind::Product) => {
                source.check(&row).and_then(|()| reader.read(columns, &mut SheetCells { row: &row, marks: &mut marks }))
            }
            Err(invalid) => Err(invalid),
        };
        if let Some(why) = source.cut_short(&row) {
            return Ok(Some((
                row.line,
                format!("{why}; export it again, or end the row with a line break if it is whole"),
            )));
        }
        // Skipping it would read the next table by the first one's headings.
        if offer.is_err() && header.has_rival_in(&row, layout) {
            let why = "another table begins here, with other headings; keep one table to a file";
            return Ok(Some((row.line, why.to_owned())));
        }
        marks.end_row(offer.as_ref().ok().map(|offer| offer.currency));
        if let Ok(offer) = &offer {
            remarks.note(offer);
        } else if let Err(why) = remarks.read(&row, columns) {
            return Ok(Some((row.line, why)));
        }
        tally.add(row.line, offer)?;
    }
}

struct SheetCells<'a> {
    row: &'a Row,
    marks: &'a mut Marks,
}

impl Cells for SheetCells<'_> {
    fn text(&self, column: &Column) -> Result<&str, Invalid> {
        self.row.text(column.at)
    }

    fn id(&self, column: &Column) -> Result<&str, Invalid> {
        let id = self.text(column)?;
        let cause = match self.row.stored(column.at) {
            Stored::Date => "a date",
            Stored::Number(format) if !format.shows_as_stored(id) => "a number that the sheet may show otherwise",
            _ => return Ok(unwrapped(id)),
        };
        let remedy = "format the column as text and fill it again, or give --exact-ids";
        Err(Invalid::request(format!("the id {} is stored as {cause}; {remedy}", quoted(id))))
    }

    fn money(&mut self, column: &Column) -> Result<Money, Invalid> {
        let cell = self.row.text(column.at)?;
        match self.row.stored(column.at) {
            Stored::Number(format) => format.money(cell),
            _ => self.marks.money(self.row.line, unwrapped(cell)),
        }
    }
}
