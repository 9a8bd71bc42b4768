//! Stray quotes. One at the start of a cell makes a CSV reader take everything up to the next one as that cell.

use watchpost_domain::amount::{Amount, Number};

use super::rows::Row;

const REMEDY: &str = "remove the quote, or put the cell in quotes and double those inside it";

/// What a row looks like in a file that means nothing by its quotes.
#[derive(Clone, Copy)]
pub struct PlainRow {
    pub delimiter: u8,
    pub width: usize,
    pub price_at: usize,
    /// The file leaves out empty cells at the end of a row.
    pub may_be_short: bool,
}

#[derive(PartialEq)]
enum Quoting {
    Sound,
    NeverClosed,
    /// As in `"Nordic lamp … 27" monitor`.
    ClosedMidCell,
}

impl PlainRow {
    /// Says why, if the row is several rows that a quote ran together.
    pub fn swallowed_rows(self, row: &Row) -> Option<String> {
        if !row.raw.contains(&b'"') {
            return None;
        }
        let quoting = quoting(&row.raw, self.delimiter);
        if quoting == Quoting::NeverClosed {
            return Some(format!("a quote is not closed, so the rest of the file is read as one cell; {REMEDY}"));
        }
        if !row.raw.contains(&b'\n') {
            return None;
        }
        let lines: Vec<_> = row.raw.split(|byte| *byte == b'\n').collect();
        let last_line = row.line + lines.len() as u64 - 1;
        (quoting == Quoting::ClosedMidCell || self.are_rows(row, &lines))
            .then(|| format!("a quote makes one cell of the rows up to line {last_line}; {REMEDY}"))
    }

    /// Says why, if the row lacks cells that it would have without its quotes.
    pub fn swallowed_cells(self, row: &Row) -> Option<String> {
        let is_short = row.cells.len() < self.width && row.raw.contains(&b'"');
        let moves_price = || row.cells.iter().take(self.price_at).any(|cell| cell.contains(&self.delimiter));
        (is_short && moves_price() && self.cells(&row.raw).count() == self.width)
            .then(|| format!("a quote makes one cell of several, or cells are missing at the end; {REMEDY}"))
    }

    /// Sound quotes may hold a description of several lines, or rows: `"Nordic lamp … monitor 27"`.
    fn are_rows(self, row: &Row, lines: &[&[u8]]) -> bool {
        let least_width = if self.may_be_short || row.cells.len() < self.width { 0 } else { self.width };
        let price_cell =
            |line| if self.cells(line).count() < least_width { None } else { self.cells(line).nth(self.price_at) };
        let number = |cell: &[u8]| Some(Amount::parse(str::from_utf8(cell).ok()?.trim_end_matches('"')).ok()?.number);
        let Some(own_cell) = price_cell(lines[0]) else { return false };
        let own = number(own_cell);
        let others: Vec<_> = lines[1..].iter().filter_map(|line| number(price_cell(line)?)).collect();
        match (own, &others[..]) {
            (None, _) if !own_cell.is_empty() => false,
            // One line like `S,38,40` in a description, where prices have decimals.
            (_, []) | (Some(Number::Marked { .. }), [Number::Plain(_)]) => false,
            _ => true,
        }
    }

    fn cells(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        line.split(move |byte| *byte == self.delimiter)
    }
}

fn quoting(mut rest: &[u8], delimiter: u8) -> Quoting {
    let mut found = Quoting::Sound;
    loop {
        let is_quoted = rest.starts_with(b"\"");
        // A doubled quote reads as one that closes and one that opens.
        while let Some(inside) = rest.strip_prefix(b"\"") {
            let Some(close) = inside.iter().position(|byte| *byte == b'"') else { return Quoting::NeverClosed };
            rest = &inside[close + 1..];
        }
        let end = rest.iter().position(|byte| *byte == delimiter);
        if is_quoted && !rest[..end.unwrap_or(rest.len())].trim_ascii().is_empty() {
            found = Quoting::ClosedMidCell;
        }
        let Some(end) = end else { return found };
        rest = &rest[end + 1..];
    }
}
