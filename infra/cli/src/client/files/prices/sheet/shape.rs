//! Whether a row's cells stand under their headings. A delimiter in a value without quotes moves those after it.
//!
//! That usually makes the row too long. It does not in a file that leaves out empty cells at the end of a row, where
//! `A,1,299.00` may be one price or two cells. The file's first rows show what the column after the price holds.

use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Mark, Number};
use watchpost_domain::text::quoted;

use super::rows::Row;
use crate::client::files::prices::columns::Columns;
use crate::client::files::prices::heading::Heading;

pub struct Shape {
    delimiter: u8,
    decimal: Option<Mark>,
    header_width: usize,
    /// Every row ends with a delimiter that the header lacks.
    has_trailing_delimiters: bool,
    pub has_short_rows: bool,
    /// A column of any text stands before a used one, so a stray delimiter in it would go unnoticed.
    can_shift_unseen: bool,
    /// Only where commas part the cells.
    neighbours: Vec<Neighbour>,
}

/// What the column after a price holds in the rows where it cannot be the price's other half.
#[derive(Default)]
struct Neighbour {
    price_at: usize,
    has_whole_numbers: bool,
    has_decimals: bool,
    has_text: bool,
    is_left_out: bool,
    /// Some price has its comma in quotes, so whatever wrote the file knows to add them.
    is_guarded_by_quotes: bool,
}

impl Shape {
    pub fn learn(
        headings: &[Heading],
        columns: &Columns,
        sample: &[Row],
        delimiter: u8,
        decimal: Option<Mark>,
    ) -> Self {
        let header_width = headings.len();
        let last_used = columns.used().map(|column| column.at).max().unwrap_or(0);
        let mut shape = Self {
            delimiter,
            decimal,
            header_width,
            has_trailing_delimiters: sample.len() > 1 && sample.iter().all(|row| row.cells.len() == header_width + 1),
            has_short_rows: sample.iter().any(|row| row.has_line_break && row.cells.len() < header_width),
            can_shift_unseen: (0..last_used).any(|at| !columns.is_used(at) || columns.offer.is_free_text(at)),
            neighbours: Vec::new(),
        };
        if delimiter == b',' {
            let neighbours = columns.amounts().map(|column| shape.neighbour(column.at, headings, columns, sample));
            shape.neighbours = neighbours.collect();
        }
        shape
    }

    fn neighbour(&self, price_at: usize, headings: &[Heading], columns: &Columns, sample: &[Row]) -> Neighbour {
        let has_text = headings.get(price_at + 1).is_none_or(Heading::is_prose);
        let mut neighbour = Neighbour { price_at, has_text, ..Neighbour::default() };
        for row in sample.iter().filter(|row| !row.is_empty_at(price_at) && self.joined(row, price_at).is_none()) {
            neighbour.is_guarded_by_quotes |= row.bytes(price_at).contains(&b',');
            match Amount::parse(row.text(price_at + 1).unwrap_or("?")).map(|amount| amount.number) {
                Ok(Number::Plain(_)) => neighbour.has_whole_numbers = true,
                Ok(_) => neighbour.has_decimals = true,
                Err(_) if row.cells.len() == price_at + 1 => neighbour.is_left_out = true,
                Err(_) if columns.offer.mixes_words_and_numbers(price_at + 1) => {}
                Err(_) => neighbour.has_text |= !row.is_empty_at(price_at + 1),
            }
        }
        neighbour
    }

    pub fn check(&self, row: &Row) -> Result<(), Invalid> {
        let width = row.cells.len();
        let is_long = width > self.header_width + usize::from(self.has_trailing_delimiters);
        let has_value_too_many = (self.header_width..width).any(|at| !row.is_empty_at(at));
        if has_value_too_many || is_long && self.can_shift_unseen {
            let remedy = format!("put quotes around a value with a {:?} in it", char::from(self.delimiter));
            return Err(Invalid::request(format!("it has more cells than the header; {remedy}")));
        }
        for neighbour in &self.neighbours {
            let at = neighbour.price_at;
            if (is_long || !neighbour.expects(row.bytes(at + 1)))
                && let Some(joined) = self.joined(row, at)
            {
                let remedy = "put quotes around the price";
                return Err(Invalid::request(format!(
                    "{} may be one price that its comma split in two; {remedy}",
                    quoted(&joined)
                )));
            }
        }
        Ok(())
    }

    /// A download that stopped leaves a last row that is shorter than all others.
    pub fn is_cut_short(&self, row: &Row) -> bool {
        !row.has_line_break && row.cells.len() < self.header_width && !self.has_short_rows
    }

    /// The cell and the next as one amount, if they read as one and no quote or space parts them.
    fn joined(&self, row: &Row, at: usize) -> Option<String> {
        let price = row.text(at).ok()?;
        let next = row.text(at + 1).ok()?;
        let digits = next.bytes().take_while(u8::is_ascii_digit).count();
        if !price.ends_with(|c: char| c.is_ascii_digit()) || !((1..=3).contains(&digits) || next == "-") {
            return None;
        }
        let joined = format!("{price},{next}");
        let number = Amount::parse(&joined).ok()?.number;
        let is_possible = self.decimal.is_none_or(|mark| number.with(mark).is_some());
        (is_possible && row.raw.windows(joined.len()).any(|bytes| bytes == joined.as_bytes())).then_some(joined)
    }
}

impl Neighbour {
    /// Whether a number like `cell` is at home in this column.
    fn expects(&self, cell: &[u8]) -> bool {
        let is_whole = !cell.contains(&b'.');
        let has_its_like = self.has_decimals || is_whole && self.has_whole_numbers;
        let has_other_things = self.has_text || self.has_whole_numbers;
        !self.is_left_out && (self.is_guarded_by_quotes || has_its_like || !has_other_things)
    }
}
