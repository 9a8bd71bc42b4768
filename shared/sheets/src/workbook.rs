//! An xlsx workbook, read cell by cell so that a stray cell far from the rest takes no room.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use crate::{Collector, Error, Sheet};

const MAX_PARTS: usize = 1000;
const MAX_SHEETS: usize = 50;
/// As in Excel.
const MAX_NAME_CHARACTERS: usize = 31;
const MAX_UNPACKED_BYTES: u64 = 16 * 1024 * 1024;
/// A style takes many times more memory than its markup.
const MAX_STYLE_BYTES: u64 = 1024 * 1024;

pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Error> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|_| Error::Unreadable)?;
    let mut listed = workbook.sheets_metadata().to_vec();
    listed.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    if listed.is_empty() {
        return Err(Error::Unreadable);
    }
    if listed.len() > MAX_SHEETS {
        return Err(Error::TooLarge);
    }
    let mut collector = Collector::default();
    let mut cells_seen = 0;
    let mut sheets = Vec::new();
    for sheet in listed {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(|_| Error::Unreadable)?;
        while let Some(cell) = cells.next_cell().map_err(|_| Error::Unreadable)? {
            // Blank cells take time too, and many sheets can name one part.
            cells_seen += 1;
            if cells_seen > 4 * crate::MAX_CELLS {
                return Err(Error::TooLarge);
            }
            let (row, column) = cell.get_position();
            collector.add(row as usize + 1, column as usize, &text_of(cell.get_value()))?;
        }
        sheets.push(collector.finish_sheet(Some(sheet.name.chars().take(MAX_NAME_CHARACTERS).collect())));
    }
    Ok(sheets)
}

/// Unpacks every part and keeps nothing, since the sizes that an archive declares may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Error> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Error::Unreadable)?;
    if archive.len() > MAX_PARTS {
        return Err(Error::TooLarge);
    }
    let mut left = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|_| Error::Unreadable)?;
        let is_styles = part.name_raw().to_ascii_lowercase().ends_with(b"styles.xml");
        let most = if is_styles { left.min(MAX_STYLE_BYTES) } else { left };
        let size = io::copy(&mut part.take(most + 1), &mut io::sink()).map_err(|_| Error::Unreadable)?;
        if size > most {
            return Err(Error::TooLarge);
        }
        left -= size;
    }
    Ok(())
}

/// A number is given as it is stored, whatever zeros its format would show in front.
fn text_of<'a>(value: &'a DataRef) -> Cow<'a, str> {
    match value {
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
