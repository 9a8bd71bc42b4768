//! Checked rows in a temporary file. What is sent is what was checked, even if the user's file changes meanwhile.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use watchpost_domain::limits::MAX_REQUEST_BYTES;

use crate::client::output;

/// Batches on their way at once.
pub const IN_FLIGHT: usize = 4;
/// A request of one row, with room for its envelope and a dedupe key.
pub const MAX_ROW_BYTES: usize = MAX_REQUEST_BYTES - 256;
/// Half a request, since Lambda's own limit counts the body after escaping it.
const BATCH_BYTES: usize = MAX_REQUEST_BYTES / 2;
/// No JSON text holds it, unlike a line break.
const END_OF_ROW: u8 = 0;
const NO_ROOM: &str = "the temporary copy cannot be written; set TMPDIR to a folder with room for it";

pub struct Row {
    /// Where it began in the user's file.
    pub place: String,
    pub json: String,
}

pub struct Spool {
    file: BufWriter<File>,
    rows: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile().context(NO_ROOM)?), rows: 0 })
    }

    pub fn push(&mut self, place: impl Display, json: &str) -> Result<()> {
        self.rows += 1;
        write!(self.file, "{place}\n{json}{}", char::from(END_OF_ROW)).context(NO_ROOM)
    }

    pub fn len(&self) -> u64 {
        self.rows
    }

    pub fn progress(&self) -> ProgressBar {
        output::progress("Sending {wide_bar} {human_pos}/{human_len} ({eta} left)", Some(self.rows))
    }

    /// From the first, each time.
    pub fn rows(&mut self) -> Result<impl Iterator<Item = io::Result<Row>> + use<>> {
        self.file.rewind().context(NO_ROOM)?;
        let row = |bytes: Vec<u8>| {
            let (place, json) = str::from_utf8(&bytes).ok()?.split_once('\n')?;
            Some(Row { place: place.to_owned(), json: json.to_owned() })
        };
        let rows = BufReader::new(self.file.get_ref().try_clone()?).split(END_OF_ROW);
        Ok(rows.map(move |bytes| row(bytes?).ok_or_else(|| io::Error::other("the temporary copy is damaged"))))
    }
}

pub fn batches(
    rows: impl Iterator<Item = io::Result<Row>>,
    most_rows: usize,
) -> impl Iterator<Item = io::Result<Vec<Row>>> {
    let mut rows = rows.peekable();
    std::iter::from_fn(move || {
        let mut batch = Vec::new();
        let mut bytes = 0;
        let size = |row: &io::Result<Row>| row.as_ref().map_or(0, |row| row.json.len() + 1);
        while batch.len() < most_rows
            && let Some(row) = rows.next_if(|row| batch.is_empty() || bytes + size(row) <= BATCH_BYTES)
        {
            bytes += size(&row);
            batch.push(row);
        }
        (!batch.is_empty()).then(|| batch.into_iter().collect())
    })
}

/// `{"<field>": [rows]}`, with each row's bytes as they are.
pub fn body(field: &str, rows: &[Row]) -> String {
    format!(r#"{{"{field}":[{}]}}"#, rows.iter().map(|row| row.json.as_str()).collect::<Vec<_>>().join(","))
}
