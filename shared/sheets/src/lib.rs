//! Reads an uploaded CSV or xlsx file into rows of text. The file's content says which it is, never its name.
//!
//! Everything is held in memory, so a file past any of the limits is refused whole.

pub mod cell;
mod decoding;
mod delimited;
pub mod money;
mod number_format;
pub mod place;
pub mod watchlists;
mod workbook;
pub mod xlsx;

pub use self::decoding::decoded;
pub use self::number_format::{Number, NumberFormat};

/// Of all the sheets of a file, not counting blank ones.
pub const MAX_ROWS: usize = 20_000;
const MAX_COLUMNS: usize = 500;
/// Blank cells to the left of a filled one count too.
const MAX_CELLS: usize = 500_000;
/// A workbook can show one long text in every cell, so its own size does not bound this.
const MAX_TEXT_BYTES: usize = 8 * 1024 * 1024;

#[derive(Debug, PartialEq)]
pub struct Sheet {
    /// A CSV file's one sheet has none.
    pub name: Option<String>,
    /// Without the blank ones.
    pub rows: Vec<Row>,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    /// As a spreadsheet program shows it, from 1.
    pub number: usize,
    /// Trimmed, and ending with the last that is not blank. A number has its format's leading zeros, but not its label.
    pub cells: Vec<String>,
    /// A workbook's numbers, each with its column.
    numbers: Vec<(usize, Number)>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn number_at(&self, column: usize) -> Option<&Number> {
        self.numbers.iter().find(|(at, _)| *at == column).map(|(_, number)| number)
    }
}

/// Worded for whoever saved the file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is an old .xls workbook, or has a password; save it as .xlsx without a password, or as CSV")]
    OldOrLocked,
    #[error("it is not a CSV or xlsx file, or it is damaged; open it and save it as .xlsx or CSV")]
    Unreadable,
    #[error("it is not UTF-8, and its accented letters can be read in two ways; save it as CSV UTF-8, or as .xlsx")]
    UnknownEncoding,
    #[error("it is too large; copy only the rows and columns that you need into a new file")]
    TooLarge,
    #[error("row {0} opens a quotation mark that is never closed; remove it")]
    UnclosedQuote(usize),
}

/// The sheets that are visible and not empty.
pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Error> {
    let mut sheets = if xlsx::is_workbook(bytes)? { workbook::read(bytes)? } else { vec![delimited::read(bytes)?] };
    sheets.retain(|sheet| !sheet.rows.is_empty());
    Ok(sheets)
}

/// Gathers cells into rows, and holds one file to the limits.
#[derive(Default)]
struct Collector {
    rows: Vec<Row>,
    row_count: usize,
    cell_count: usize,
    text_bytes: usize,
}

impl Collector {
    fn add(&mut self, number: usize, column: usize, text: &str) -> Result<(), Error> {
        self.text_bytes += text.len();
        if self.text_bytes > MAX_TEXT_BYTES {
            return Err(Error::TooLarge);
        }
        let text = cell::trimmed(text);
        if text.is_empty() {
            return Ok(());
        }
        let mut row = self.rows.pop_if(|row| row.number == number).unwrap_or_else(|| {
            self.row_count += 1;
            Row { number, cells: Vec::new(), numbers: Vec::new() }
        });
        let width = row.cells.len().max(column + 1);
        self.cell_count += width - row.cells.len();
        if self.row_count > MAX_ROWS || width > MAX_COLUMNS || self.cell_count > MAX_CELLS {
            return Err(Error::TooLarge);
        }
        row.cells.resize(width, String::new());
        row.cells[column] = text.to_owned();
        self.rows.push(row);
        Ok(())
    }

    fn add_number(&mut self, row: usize, column: usize, number: Number) -> Result<(), Error> {
        self.add(row, column, &number.format.padded(number.value))?;
        self.rows.last_mut().expect("a number is never blank").numbers.push((column, number));
        Ok(())
    }

    fn finish_sheet(&mut self, name: Option<String>) -> Sheet {
        Sheet { name, rows: std::mem::take(&mut self.rows) }
    }
}

#[cfg(test)]
mod tests;
