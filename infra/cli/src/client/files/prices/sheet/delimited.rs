//! A sheet as CSV. A row is read only if it has its own cells (`quotes`) under the right headings (`shape`).

use std::io::Read;

use anyhow::Result;
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::Source;
use super::endings::Endings;
use super::header::{Header, NoHeader};
use super::quotes::PlainRow;
use super::rows::{Row, Rows};
use super::shape::Shape;
use crate::client::files::prices::HEAD_BYTES;
use crate::client::files::prices::layout::Layout;
use crate::client::files::prices::tally::Tally;
use crate::client::files::records::Fault;
use crate::client::files::text::Meter;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// `head` is the start of `text`.
pub fn read(head: &[u8], text: impl Read, layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let (delimiter, header) = find_header(whole_lines(head), layout).map_err(|why| tally.refusal(why))?;
    let Header { headings, columns, sample, .. } = &header;
    let width = header.row.filled().next_back().map_or(0, |last| last + 1);
    let shape = Shape::learn(headings, columns, sample, delimiter, layout.decimal);
    let plain = PlainRow { delimiter, width, price_at: columns.price.at, may_be_short: shape.has_short_rows };
    let meter = Meter::default();
    let rows = Rows::new(meter.watch(text), delimiter);
    let endings = Endings::new(columns);
    let source = Delimited { rows, meter: &meter, header_line: header.row.line, plain, shape, endings };
    super::read(source, &header, layout, tally)
}

fn find_header(head: &[u8], layout: &Layout) -> Result<(u8, Header), String> {
    let readings = DELIMITERS.map(|delimiter| {
        let mut rows = Rows::new(head, delimiter);
        std::iter::from_fn(move || rows.next_row())
    });
    match Header::find(readings, layout) {
        Ok((reading, header)) => Ok((DELIMITERS[reading], header)),
        Err(NoHeader::Missing(why)) if str::from_utf8(head).is_err() => {
            Err(format!("{why}; the file is not UTF-8, so save it as CSV UTF-8, or give --encoding"))
        }
        Err(NoHeader::Missing(why) | NoHeader::Unclear(why)) => Err(why),
    }
}

/// Without the line that the head cuts through.
fn whole_lines(head: &[u8]) -> &[u8] {
    if head.len() as u64 != HEAD_BYTES {
        return head;
    }
    let last_break = head.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
    last_break.map_or(head, |at| &head[..at])
}

struct Delimited<'a, R> {
    rows: Rows<R>,
    meter: &'a Meter,
    header_line: u64,
    plain: PlainRow,
    shape: Shape,
    endings: Endings,
}

impl<R: Read> Source for Delimited<'_, R> {
    fn read(&mut self, row: &mut Row) -> Result<bool, String> {
        let has_row = self.rows.read(row).map_err(|error| error.to_string())?;
        self.meter.end_record();
        if !has_row || row.line <= self.header_line {
            return Ok(has_row);
        }
        self.endings.note(row);
        self.plain.swallowed_rows(row).map_or(Ok(true), Err)
    }

    fn check(&self, row: &Row) -> Result<(), Invalid> {
        self.plain.swallowed_cells(row).map_or_else(|| self.shape.check(row), |why| Err(Invalid::request(why)))
    }

    fn cut_short(&self, row: &Row) -> Option<String> {
        // A remark under the table, like "Prices include VAT", is only a bad row.
        let is_remark = || row.cells.len() == 1 && row.bytes(0).contains(&b' ');
        if self.shape.is_cut_short(row) && !is_remark() {
            return Some("the file ends in the middle of a row".to_owned());
        }
        let amount = quoted(self.endings.cut_amount(row)?);
        Some(format!("the file ends with {amount}, which looks cut off beside the amounts above it"))
    }
}
