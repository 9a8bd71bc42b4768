//! A price file, in CSV or JSON Lines, as one observation for each product.
//!
//! `sheet` and `json` cut the file into rows, `columns` says what each cell is for, `row` reads a row's product and
//! price, and `tally` collects them. What could be read in two ways is refused, with the option that settles it.

mod columns;
mod currency;
mod heading;
mod ids;
mod json;
mod layout;
mod marks;
mod row;
mod sale;
mod sheet;
mod tally;
mod units;

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::Result;

pub use self::layout::Layout;
pub use self::tally::PriceList;
use self::tally::Tally;
use super::faults::Tolerance;
use super::text::{Input, unreadable};
use crate::client::failure::Failure;

/// Enough to tell JSON from CSV, to find a header under any title, and to see what the rows usually look like.
const HEAD_BYTES: u64 = 64 * 1024;

pub fn read(path: &Path, layout: &Layout, tolerance: Tolerance) -> Result<PriceList> {
    let Input { mut text, bar } = Input::open(path, layout.encoding)?;
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| unreadable(path, &error))?;
    let whole = Cursor::new(&head).chain(text);
    let mut tally = Tally::new(path, tolerance, bar)?;
    let file_fault = if head.trim_ascii().is_empty() || is_json(&head) {
        json::read(whole, layout, &mut tally)?
    } else {
        let sheet = sheet::Sheet::find(&head, layout);
        sheet.map_err(|why| Failure::bad_file(format!("{}: {why}", path.display())))?.read(whole, &mut tally)?
    };
    tally.finish(file_fault)
}

/// Looks past comments, so that JSON with one is refused as JSON, and not as a sheet without a header.
fn is_json(head: &[u8]) -> bool {
    let is_comment = |line: &&[u8]| matches!(line.trim_ascii_start(), [] | [b'#' | b'/' | b'`', ..]);
    let mut start =
        head.split(|byte| *byte == b'\n').skip_while(is_comment).flatten().filter(|byte| !byte.is_ascii_whitespace());
    matches!((start.next(), start.next()), (Some(b'{'), _) | (Some(b'['), Some(b'{' | b']')))
}
