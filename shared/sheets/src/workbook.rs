//! An uploaded xlsx workbook, read cell by cell so that a stray cell far from the rest takes no room.

use std::io::{self, Cursor, Read, Write};

use quick_xml::events::Event;
use zip::ZipArchive;

use crate::xlsx::Workbook;
use crate::{Collector, Error, Sheet};

const MAX_PARTS: usize = 1000;
const MAX_SHEETS: usize = 50;
/// As in Excel.
const MAX_NAME_CHARACTERS: usize = 31;
const MAX_UNPACKED_BYTES: u64 = 16 * 1024 * 1024;
/// A style takes many times more memory than its markup.
const MAX_STYLE_BYTES: u64 = 1024 * 1024;
/// Of its tag. Excel's own limit is 255 characters.
const MAX_NUMBER_FORMAT_BYTES: usize = 1024;

pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Error> {
    check_unpacked_size(bytes)?;
    let mut workbook = Workbook::open(bytes)?;
    let listed = workbook.visible_sheets();
    if listed.is_empty() {
        return Err(Error::Unreadable);
    }
    if listed.len() > MAX_SHEETS {
        return Err(Error::TooLarge);
    }
    let mut collector = Collector::default();
    let mut cells_seen = 0;
    let mut sheets = Vec::new();
    for name in listed {
        let mut cells = workbook.cells(&name)?;
        while let Some(cell) = cells.read()? {
            // Blank cells take time too, and many sheets can name one part.
            cells_seen += 1;
            if cells_seen > 4 * crate::MAX_CELLS {
                return Err(Error::TooLarge);
            }
            let (row, column) = cell.position();
            let (row, column) = (row as usize + 1, column as usize);
            match cells.number(&cell) {
                Some(number) => collector.add_number(row, column, number)?,
                None => collector.add(row, column, &cell.text())?,
            }
        }
        sheets.push(collector.finish_sheet(Some(name.chars().take(MAX_NAME_CHARACTERS).collect())));
    }
    Ok(sheets)
}

/// Unpacks every part, since the sizes that an archive declares may be false.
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
        let mut styles = Vec::new();
        let kept: &mut dyn Write = if is_styles { &mut styles } else { &mut io::sink() };
        let size = io::copy(&mut part.take(most + 1), kept).map_err(|_| Error::Unreadable)?;
        if size > most {
            return Err(Error::TooLarge);
        }
        check_number_formats(&styles)?;
        left -= size;
    }
    Ok(())
}

/// Opening a workbook copies a number format into each style that uses it.
fn check_number_formats(styles: &[u8]) -> Result<(), Error> {
    let mut reader = quick_xml::Reader::from_reader(styles);
    loop {
        match reader.read_event().map_err(|_| Error::Unreadable)? {
            Event::Start(tag) | Event::Empty(tag)
                if tag.local_name().as_ref() == "numFmt" && tag.len() > MAX_NUMBER_FORMAT_BYTES =>
            {
                return Err(Error::TooLarge);
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
