//! A price list saved by a spreadsheet or a shop. A row is read only once it is known to be a product (`kind`), and
//! to have its own cells (`quotes`) under the right headings (`shape`).

mod header;
mod kind;
mod quotes;
mod remarks;
mod rows;
mod shape;

use std::io::Read;

use anyhow::Result;
use watchpost_domain::Invalid;
use watchpost_domain::amount::Amount;

use self::header::Header;
use self::kind::Kind;
use self::quotes::PlainRow;
use self::remarks::Remarks;
use self::rows::{Row, Rows};
use self::shape::Shape;
use super::columns::Column;
use super::layout::Layout;
use super::marks::Marks;
use super::row::{Cells, Money, RowReader};
use super::tally::Tally;
use super::{ids, units};
use crate::client::files::records::Fault;
use crate::client::files::text::Meter;

pub struct Sheet<'a> {
    layout: &'a Layout,
    header: Header,
    plain: PlainRow,
    shape: Shape,
}

impl<'a> Sheet<'a> {
    /// `head` is the start of the file.
    pub fn find(head: &[u8], layout: &'a Layout) -> Result<Self, String> {
        let header = Header::find(head, layout)?;
        let Header { delimiter, headings, columns, sample, .. } = &header;
        let width = header.row.filled().next_back().map_or(0, |last| last + 1);
        let shape = Shape::learn(headings, columns, sample, *delimiter, layout.decimal);
        let plain =
            PlainRow { delimiter: *delimiter, width, price_at: columns.price.at, may_be_short: shape.has_short_rows };
        Ok(Self { layout, header, plain, shape })
    }

    /// `text` is the whole file. A fault that ends the reading, or that only the whole file shows, is returned.
    pub fn read(&self, text: impl Read, tally: &mut Tally) -> Result<Option<Fault>> {
        let columns = &self.header.columns;
        tally.use_columns(columns);
        let reader = RowReader::new(self.layout, self.header.fallback_currency(self.layout));
        let sample = self.header.sample.iter().flat_map(|row| columns.amounts().filter_map(|it| row.text(it.at).ok()));
        let mut marks = Marks::new(self.layout.decimal, sample.map(ids::unwrapped));
        let mut remarks = Remarks::default();
        let meter = Meter::default();
        let mut rows = Rows::new(meter.watch(text), self.header.delimiter);
        let mut row = Row::default();
        loop {
            match rows.read(&mut row) {
                Ok(true) => meter.end_record(),
                Ok(false) => return Ok(remarks.conflict().or_else(|| marks.unsettled())),
                Err(error) => return Ok(Some((row.line, error.to_string()))),
            }
            if row.line <= self.header.row.line {
                continue;
            }
            if let Some(why) = self.plain.swallowed_rows(&row) {
                return Ok(Some((row.line, why)));
            }
            let observation = match Kind::of(&row, &self.header, self.layout) {
                Ok(Kind::Filler) => continue,
                Ok(Kind::Aside(kind)) => {
                    if let Err(why) = remarks.read(&row, columns) {
                        return Ok(Some((row.line, why)));
                    }
                    tally.set_aside(row.line, kind);
                    continue;
                }
                Ok(Kind::Product) => self
                    .check(&row)
                    .and_then(|()| reader.read(columns, &mut SheetCells { row: &row, marks: &mut marks })),
                Err(invalid) => Err(invalid),
            };
            if let Some(why) = self.file_fault(&row, observation.is_err()) {
                return Ok(Some((row.line, why.to_owned())));
            }
            marks.end_row(observation.as_ref().ok().map(|observation| observation.currency));
            if let Ok(observation) = &observation {
                remarks.note(observation);
            } else if let Err(why) = remarks.read(&row, columns) {
                return Ok(Some((row.line, why)));
            }
            tally.add(row.line, observation)?;
        }
    }

    fn check(&self, row: &Row) -> Result<(), Invalid> {
        self.plain.swallowed_cells(row).map_or_else(|| self.shape.check(row), |why| Err(Invalid::request(why)))
    }

    fn file_fault(&self, row: &Row, is_bad: bool) -> Option<&'static str> {
        // A remark under the table, like "Prices include VAT", is only a bad row.
        let is_remark = || row.cells.len() == 1 && row.bytes(0).contains(&b' ');
        if self.shape.is_cut_short(row) && !is_remark() {
            return Some("the file ends in the middle of a row; export it again, or end the row with a line break");
        }
        // Skipping it would read the next table by the first one's headings.
        (is_bad && self.header.has_rival_in(row, self.layout))
            .then_some("another table begins here, with other headings; keep one table to a file")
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
        self.text(column).map(ids::unwrapped)
    }

    fn money(&mut self, column: &Column) -> Result<Money, Invalid> {
        let cell = ids::unwrapped(self.row.text(column.at)?);
        let Amount { number, currency } = Amount::parse(cell)?;
        if cell.split(|c: char| !c.is_alphabetic()).any(|word| !word.is_empty() && units::is_minor_code(word)) {
            return Err(Invalid::request(units::not_whole_units(cell)));
        }
        Ok(Money { price: self.marks.read(self.row.line, cell, number)?, currency })
    }
}
