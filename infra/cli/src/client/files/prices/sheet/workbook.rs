//! A sheet of an xlsx workbook: the one that the user names, or the only visible one with a header.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use watchpost_domain::text::{composed, quoted};
use watchpost_sheets::xlsx::{Cell, Cells, MergedRows, Workbook};
use watchpost_sheets::{Error, Number};

use super::Source;
use super::header::{Header, NoHeader};
use super::rows::{Row, Stored};
use crate::client::files::prices::layout::Layout;
use crate::client::files::prices::tally::Tally;
use crate::client::files::records::Fault;

/// Enough for any title, the header, and a sample of the rows.
const HEAD_ROWS: usize = 500;
/// As in Excel.
const MAX_COLUMNS: u32 = 16_384;

pub fn read(bytes: &[u8], layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let mut workbook = Workbook::open(bytes).map_err(|why| tally.refusal(why))?;
    let (name, header) = choose_sheet(&mut workbook, layout).map_err(|why| tally.refusal(why))?;
    let mut others = workbook.visible_sheets();
    others.retain(|other| *other != name);
    tally.use_sheet(&name, &others);
    // It would pass for an empty cell, such as no shipping cost. A file that has one has them from the start.
    let uncalculated = workbook.uncalculated_above(&name, HEAD_ROWS as u32).map_err(|why| tally.refusal(why))?;
    let is_read = |row: u32, column: u32| u64::from(row) >= header.row.line && header.columns.is_used(column as usize);
    if let Some((row, _)) = uncalculated.into_iter().find(|&(row, column)| is_read(row, column)) {
        let why = "a formula has no result yet; open the workbook in a spreadsheet program and save it";
        return Ok(Some((u64::from(row) + 1, why.to_owned())));
    }
    let mut merged = workbook.merged_rows(&name).map_err(|why| tally.refusal(why))?;
    merged.retain(|rows| u64::from(rows.first) >= header.row.line);
    let cells = workbook.cells(&name).map_err(|why| tally.refusal(why))?;
    super::read(SheetRows::new(cells, header.headings.len(), &merged), &header, layout, tally)
}

fn choose_sheet(workbook: &mut Workbook, layout: &Layout) -> Result<(String, Header), String> {
    let listed = |names: &[String]| names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    let mut names = workbook.visible_sheets();
    if let Some(given) = &layout.sheet {
        let folded = |name: &str| composed(name.trim()).to_lowercase();
        let absent = || format!("there is no sheet {}; it has {}", quoted(given), listed(&names));
        names = vec![names.iter().find(|name| folded(name) == folded(given)).ok_or_else(absent)?.clone()];
    }
    let mut found = Vec::new();
    let mut misses = Vec::new();
    for name in names {
        let head = head(workbook, &name).map_err(|error| error.to_string())?;
        let in_sheet = |why| format!("sheet {}: {why}", quoted(&name));
        match Header::find([head.into_iter()], layout) {
            Ok((_, header)) => found.push((name, Ok(header))),
            Err(NoHeader::Unclear(why)) => found.push((name.clone(), Err(in_sheet(why)))),
            Err(NoHeader::Missing(why)) => misses.push(in_sheet(why)),
        }
    }
    if found.len() > 1 {
        let names: Vec<_> = found.into_iter().map(|(name, _)| name).collect();
        return Err(format!("the sheets {} all have prices; choose one with --sheet", listed(&names)));
    }
    match found.pop() {
        Some((name, header)) => Ok((name, header?)),
        None if misses.is_empty() => Err(Error::Unreadable.to_string()),
        None => Err(misses.join("; ")),
    }
}

fn head(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Row>, Error> {
    let mut rows = SheetRows::new(workbook.cells(sheet)?, 0, &[]);
    std::iter::from_fn(|| rows.next_row().transpose()).take(HEAD_ROWS).collect()
}

#[derive(Clone, Default)]
struct Value {
    text: String,
    stored: Stored,
}

/// Gathers cells into rows, without the empty ones.
struct SheetRows<'workbook, 'bytes> {
    cells: Cells<'workbook, 'bytes>,
    /// The first cell of the next row, which had to be read to see that the last one had ended.
    ahead: Option<Cell<'workbook>>,
    is_finished: bool,
    /// The header's. As in CSV, a row has its empty cells under it too.
    width: usize,
    /// The last row of each merged cell, by its position.
    merged: HashMap<(u32, u32), u32>,
    /// By column, a merged cell that has begun: its last row and its value.
    carried: BTreeMap<usize, (u32, Value)>,
}

impl<'workbook, 'bytes> SheetRows<'workbook, 'bytes> {
    fn new(cells: Cells<'workbook, 'bytes>, width: usize, merged: &[MergedRows]) -> Self {
        Self {
            cells,
            ahead: None,
            is_finished: false,
            width,
            merged: merged.iter().map(|rows| ((rows.first, rows.column), rows.last)).collect(),
            carried: BTreeMap::new(),
        }
    }

    fn next_row(&mut self) -> Result<Option<Row>, Error> {
        let mut values = vec![Value::default(); self.width];
        let mut number = None;
        while let Some(cell) = self.next_cell()? {
            let (row, column) = cell.position();
            if number.is_some_and(|number| number != row) {
                self.ahead = Some(cell);
                break;
            }
            let value = self.value(&cell);
            if value.text.is_empty() {
                continue;
            }
            if column >= MAX_COLUMNS {
                return Err(Error::Unreadable);
            }
            let at = column as usize;
            if let Some(last) = self.merged.remove(&(row, column)).filter(|_| at < self.width) {
                self.carried.insert(at, (last, value.clone()));
            }
            values.resize(values.len().max(at + 1), Value::default());
            values[at] = value;
            number = Some(row);
        }
        let Some(number) = number else { return Ok(None) };
        self.carried.retain(|_, (last, _)| number <= *last);
        for (at, (_, value)) in &self.carried {
            values[*at] = value.clone();
        }
        Ok(Some(Row {
            line: u64::from(number) + 1,
            cells: values.iter().map(|value| &value.text).collect(),
            stored: values.into_iter().map(|value| value.stored).collect(),
            ..Row::default()
        }))
    }

    fn next_cell(&mut self) -> Result<Option<Cell<'workbook>>, Error> {
        if self.ahead.is_none() && !self.is_finished {
            self.ahead = self.cells.read()?;
            self.is_finished = self.ahead.is_none();
        }
        Ok(self.ahead.take())
    }

    fn value(&self, cell: &Cell) -> Value {
        if let Some(Number { value, format }) = self.cells.number(cell) {
            return Value { text: format.text(value), stored: Stored::Number(format) };
        }
        match cell.time_of_day() {
            Some(time) => Value { text: format!("{} {time}", cell.text()), stored: Stored::Date },
            None => Value { text: cell.text().into_owned(), stored: Stored::Text },
        }
    }
}

impl Source for SheetRows<'_, '_> {
    fn read(&mut self, row: &mut Row) -> Result<bool, String> {
        let Some(next) = self.next_row().map_err(|error| error.to_string())? else { return Ok(false) };
        *row = next;
        Ok(true)
    }
}
