//! Whether a file stops inside its last amount. Many whole files lack a last line break, so only the way that the
//! other amounts end can show it.

use super::rows::Row;
use crate::client::files::prices::columns::Columns;

pub struct Endings {
    product_at: usize,
    /// For each column of amounts, what all its cells so far have in common.
    columns: Vec<(usize, Option<Ending>)>,
}

#[derive(Clone, Copy)]
struct Ending {
    /// The last point or comma, and how many digits follow it.
    decimals: Option<(u8, usize)>,
    /// Like a currency after the number.
    has_suffix: bool,
}

impl Endings {
    pub fn new(columns: &Columns) -> Self {
        Self { product_at: columns.product.at, columns: columns.amounts().map(|column| (column.at, None)).collect() }
    }

    pub fn note(&mut self, row: &Row) {
        if !row.has_line_break || row.bytes(self.product_at).is_empty() {
            return;
        }
        for (at, usual) in &mut self.columns {
            if let Some(ending) = Ending::of(row.bytes(*at)) {
                *usual = Some(usual.map_or(ending, |usual| usual.shared_with(ending)));
            }
        }
    }

    /// The row's last cell, if the file ends there and it lacks what all above it have.
    pub fn cut_amount<'a>(&self, row: &'a Row) -> Option<&'a str> {
        if row.has_line_break || row.raw.ends_with(b"\"") {
            return None;
        }
        let &(at, usual) = self.columns.iter().find(|(at, _)| at + 1 == row.cells.len())?;
        Ending::of(row.bytes(at))?.falls_short_of(usual?).then(|| row.text(at).ok())?
    }
}

impl Ending {
    fn of(cell: &[u8]) -> Option<Self> {
        let end = cell.iter().rposition(u8::is_ascii_digit)? + 1;
        let digits = cell[..end].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let mark = cell[..end - digits].last().filter(|byte| matches!(byte, b'.' | b','));
        let has_suffix = !matches!(cell[end..], [] | [b'.' | b',']);
        Some(Self { decimals: mark.map(|mark| (*mark, digits)), has_suffix })
    }

    fn shared_with(self, other: Self) -> Self {
        let alike = self.decimals.zip(other.decimals).filter(|(one, other)| one.0 == other.0);
        Self { decimals: alike.map(|(one, other)| one.min(other)), has_suffix: self.has_suffix && other.has_suffix }
    }

    fn falls_short_of(self, usual: Self) -> bool {
        // The marks count, since `1,249.90` may be cut to `1,24`.
        let lacks = |(mark, least)| self.decimals.is_none_or(|(own, digits)| own != mark || digits < least);
        !self.has_suffix && (usual.has_suffix || usual.decimals.is_some_and(lacks))
    }
}
