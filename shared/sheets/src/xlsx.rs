//! An xlsx workbook of any size, a cell at a time. It sets no limits, so an upload goes through [`crate::read`].

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::Cursor;
use std::rc::Rc;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxCellReader};

use crate::{Error, Number, NumberFormat};

/// By the first bytes of a file. Fails for a workbook in the older container.
pub fn is_workbook(start: &[u8]) -> Result<bool, Error> {
    match start {
        [0xD0, 0xCF, 0x11, 0xE0, ..] => Err(Error::OldOrLocked),
        _ => Ok(start.starts_with(b"PK\x03\x04")),
    }
}

pub struct Workbook<'a>(Xlsx<Cursor<&'a [u8]>>);

/// Cells of one column that are merged, and so all show what the first holds. Rows and columns count from 0.
pub struct MergedRows {
    pub column: u32,
    pub first: u32,
    pub last: u32,
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        Xlsx::new(Cursor::new(bytes)).map(Self).map_err(|_| Error::Unreadable)
    }

    /// The names of those that hold cells and are not hidden.
    pub fn visible_sheets(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter();
        let visible =
            sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        visible.map(|sheet| sheet.name.clone()).collect()
    }

    pub fn cells(&mut self, sheet: &str) -> Result<Cells<'_, 'a>, Error> {
        let reader = self.0.worksheet_cells_reader(sheet).map_err(|_| Error::Unreadable)?;
        Ok(Cells { formats: vec![OnceCell::new(); reader.styles().len()], reader })
    }

    /// The positions of the formulas above `row` that have no result, as when a program wrote the file.
    pub fn uncalculated_above(&mut self, sheet: &str, row: u32) -> Result<Vec<(u32, u32)>, Error> {
        let mut cells = self.cells(sheet)?.reader;
        let mut found = Vec::new();
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(|_| Error::Unreadable)? {
            if cell.pos.0 >= row {
                break;
            }
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                found.push(cell.pos);
            }
        }
        Ok(found)
    }

    /// They are listed after the cells, so this reads the whole sheet.
    pub fn merged_rows(&mut self, sheet: &str) -> Result<Vec<MergedRows>, Error> {
        let areas = self.0.merge_cells_by_sheet_name(sheet).map_err(|_| Error::Unreadable)?;
        let tall = areas.into_iter().filter(|area| area.start.0 < area.end.0);
        Ok(tall.map(|area| MergedRows { column: area.start.1, first: area.start.0, last: area.end.0 }).collect())
    }
}

pub struct Cells<'workbook, 'bytes> {
    reader: XlsxCellReader<'workbook, Cursor<&'bytes [u8]>>,
    /// By style, each read when a number first has it.
    formats: Vec<OnceCell<Rc<NumberFormat>>>,
}

impl<'workbook> Cells<'workbook, '_> {
    /// Row by row.
    pub fn read(&mut self) -> Result<Option<Cell<'workbook>>, Error> {
        let next = self.reader.next_cell_with_style_id().map_err(|_| Error::Unreadable)?;
        Ok(next.map(|(cell, style)| Cell { cell, style }))
    }

    pub fn number(&self, cell: &Cell) -> Option<Number> {
        let value = match cell.cell.get_value() {
            DataRef::Int(number) => *number as f64,
            DataRef::Float(number) => *number,
            _ => return None,
        };
        let read = || {
            let format = self.reader.styles()[cell.style].number_format.as_ref();
            Rc::new(NumberFormat::new(format.map_or("", |format| &format.format_code)))
        };
        let format = self.formats.get(cell.style).map(|format| format.get_or_init(read));
        Some(Number { value, format: format.cloned().unwrap_or_default() })
    }
}

pub struct Cell<'a> {
    cell: calamine::Cell<DataRef<'a>>,
    style: usize,
}

impl Cell<'_> {
    /// The row and the column, from 0.
    pub fn position(&self) -> (u32, u32) {
        self.cell.get_position()
    }

    /// A number is given as it is stored, whatever zeros its format would show in front, and a date without its time.
    pub fn text(&self) -> Cow<'_, str> {
        match self.cell.get_value() {
            DataRef::Empty => "".into(),
            DataRef::SharedString(text) => (*text).into(),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
            DataRef::Int(number) => number.to_string().into(),
            DataRef::Float(number) => number.to_string().into(),
            DataRef::Bool(value) => value.to_string().into(),
            DataRef::Error(error) => error.to_string().into(),
            DataRef::DateTime(time) => {
                let (year, month, day, ..) = time.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}").into()
            }
        }
    }

    /// Of a date, like `14:30:00`.
    pub fn time_of_day(&self) -> Option<String> {
        let DataRef::DateTime(time) = self.cell.get_value() else { return None };
        let (.., hour, minute, second, _) = time.to_ymd_hms_milli();
        Some(format!("{hour:02}:{minute:02}:{second:02}"))
    }
}
