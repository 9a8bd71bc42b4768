//! A sheet's rows. One from CSV has the bytes that it was read from: `csv` forgives any quoting, so only those show a
//! slip.

use std::io::{self, Read};
use std::rc::Rc;

use csv::ByteRecord;
use watchpost_domain::Invalid;
use watchpost_sheets::NumberFormat;
use watchpost_sheets::cell::trimmed;

#[derive(Clone, Default)]
pub struct Row {
    pub line: u64,
    pub cells: ByteRecord,
    /// Without the line break at its end.
    pub raw: Vec<u8>,
    /// Only a file's last row can lack one.
    pub has_line_break: bool,
    /// For each cell of a workbook's row.
    pub stored: Vec<Stored>,
}

#[derive(Clone, Default)]
pub enum Stored {
    #[default]
    Text,
    Number(Rc<NumberFormat>),
    Date,
}

impl Row {
    pub fn stored(&self, at: usize) -> &Stored {
        self.stored.get(at).unwrap_or(&Stored::Text)
    }

    /// Empty past the row's end.
    pub fn bytes(&self, at: usize) -> &[u8] {
        self.cells.get(at).unwrap_or_default().trim_ascii()
    }

    /// Only the cells that matter must be UTF-8, so a description in an old code page does no harm.
    pub fn text(&self, at: usize) -> Result<&str, Invalid> {
        let remedy = "it is not UTF-8; save it as CSV UTF-8, or give --encoding, like windows-1250 or windows-1252";
        let text = str::from_utf8(self.bytes(at)).map_err(|_| Invalid::request(remedy))?;
        Ok(if text.is_ascii() { text } else { trimmed(text) })
    }

    pub fn is_empty_at(&self, at: usize) -> bool {
        self.text(at).is_ok_and(str::is_empty)
    }

    /// The positions of the cells that are not empty.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.cells.len()).filter(|at| !self.is_empty_at(*at))
    }
}

pub struct Rows<R>(csv::Reader<Recorder<R>>);

impl<R: Read> Rows<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        let recorder = Recorder { text, after_return: false, kept: Vec::new(), taken: 0 };
        Self(csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(recorder))
    }

    /// Reads the next row into `row`, and returns false at the end. After an error `row` has the line where it began.
    pub fn read(&mut self, row: &mut Row) -> csv::Result<bool> {
        let start = self.0.position().clone();
        row.line = start.line();
        if !self.0.read_byte_record(&mut row.cells)? {
            return Ok(false);
        }
        let length = self.0.position().byte() - start.byte();
        let bytes = self.0.get_mut().take_kept(length as usize);
        let empty_lines = bytes.iter().take_while(|byte| **byte == b'\n').count();
        let bytes = &bytes[empty_lines..];
        row.line += empty_lines as u64;
        row.has_line_break = bytes.ends_with(b"\n");
        row.raw.clear();
        row.raw.extend_from_slice(bytes.strip_suffix(b"\n").unwrap_or(bytes));
        Ok(true)
    }

    /// For the start of a file, where an error can wait for the real reading.
    pub fn next_row(&mut self) -> Option<Row> {
        let mut row = Row::default();
        self.read(&mut row).ok()?.then_some(row)
    }
}

/// Ends every line with a line feed alone, which is all that `csv` counts lines by, and keeps what it has passed on.
struct Recorder<R> {
    text: R,
    after_return: bool,
    kept: Vec<u8>,
    taken: usize,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.drain(..std::mem::take(&mut self.taken));
        loop {
            let length = self.text.read(buffer)?;
            let passed = self.unify_line_breaks(&mut buffer[..length]);
            if passed > 0 || length == 0 {
                self.kept.extend_from_slice(&buffer[..passed]);
                return Ok(passed);
            }
        }
    }
}

impl<R> Recorder<R> {
    fn take_kept(&mut self, length: usize) -> &[u8] {
        self.taken += length;
        &self.kept[self.taken - length..self.taken]
    }

    /// Returns the new length.
    fn unify_line_breaks(&mut self, bytes: &mut [u8]) -> usize {
        if !self.after_return && !bytes.contains(&b'\r') {
            return bytes.len();
        }
        let mut length = 0;
        for at in 0..bytes.len() {
            let byte = bytes[at];
            if !(self.after_return && byte == b'\n') {
                bytes[length] = if byte == b'\r' { b'\n' } else { byte };
                length += 1;
            }
            self.after_return = byte == b'\r';
        }
        length
    }
}
