//! A price file as one offer for each product and seller.
//!
//! `sheet`, `json` and `feed` cut the file into rows, `columns` says what each cell is for, `row` reads a row's offer,
//! and `tally` collects them. What could be read in two ways is refused, with the option that settles it.

mod availability;
mod columns;
mod currency;
mod feed;
mod fields;
mod heading;
mod ids;
mod json;
mod layout;
mod listing;
mod lookup;
mod marks;
mod offer_columns;
mod row;
mod sale;
mod sheet;
mod shipping;
mod summary;
mod tally;
mod tax;
mod units;
mod usage;

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::Result;
use watchpost_sheets::{decoded, xlsx};

pub use self::layout::Layout;
pub use self::tally::PriceList;
use self::tally::Tally;
use super::faults::Tolerance;
use super::records::Fault;
use super::text::{Bytes, unreadable};
use crate::client::failure::Failure;

/// Enough to tell the formats apart, to find a header under any title, and to see what the rows usually look like.
const HEAD_BYTES: u64 = 64 * 1024;
const GZIP: &[u8] = b"\x1f\x8b";

pub fn read(path: &Path, layout: &Layout, tolerance: Tolerance) -> Result<PriceList> {
    let Bytes { mut bytes, bar } = Bytes::open(path)?;
    let mut tally = Tally::new(path, layout, tolerance, bar)?;
    let mut start = head(path, &mut bytes)?;
    let file_fault = if xlsx::is_workbook(&start).map_err(|why| tally.refusal(why))? {
        // An archive's index is at its end.
        bytes.read_to_end(&mut start).map_err(|error| unreadable(path, &error))?;
        sheet::workbook::read(&start, layout, &mut tally)?
    } else if layout.sheet.is_some() {
        return Err(Failure::usage(format!("--sheet: {} is not an xlsx workbook", path.display())));
    } else if start.starts_with(GZIP) {
        return Err(tally.refusal("it is compressed; unpack it first"));
    } else {
        let encoding = layout.encoding.or_else(|| feed::declared_encoding(&start));
        read_text(path, decoded(Cursor::new(start).chain(bytes), encoding), layout, &mut tally)?
    };
    tally.finish(file_fault)
}

fn read_text(path: &Path, mut text: impl Read, layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let head = head(path, &mut text)?;
    let whole = Cursor::new(&head).chain(text);
    if head.trim_ascii().is_empty() || is_json(&head) {
        json::read(whole, layout, tally)
    } else if feed::is_xml(&head) {
        feed::read(whole, layout, tally)
    } else {
        sheet::delimited::read(&head, whole, layout, tally)
    }
}

fn head(path: &Path, reader: &mut impl Read) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| unreadable(path, &error))?;
    Ok(head)
}

/// Looks past comments, so that JSON with one is refused as JSON, and not as a sheet without a header.
fn is_json(head: &[u8]) -> bool {
    let is_comment = |line: &&[u8]| matches!(line.trim_ascii_start(), [] | [b'#' | b'/' | b'`', ..]);
    let mut start =
        head.split(|byte| *byte == b'\n').skip_while(is_comment).flatten().filter(|byte| !byte.is_ascii_whitespace());
    matches!((start.next(), start.next()), (Some(b'{'), _) | (Some(b'['), Some(b'{' | b']')))
}
