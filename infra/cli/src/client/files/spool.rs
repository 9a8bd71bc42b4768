//! Checked rows in a temporary file. What is sent is what was checked, even if the user's file changes meanwhile.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};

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

impl Row {
    fn of(bytes: &[u8]) -> io::Result<Self> {
        let parts = str::from_utf8(bytes).ok().and_then(|text| text.split_once('\n'));
        let (place, json) = parts.ok_or_else(|| io::Error::other("the temporary copy is damaged"))?;
        Ok(Self { place: place.to_owned(), json: json.to_owned() })
    }
}

pub struct Spool {
    file: BufWriter<File>,
    rows: u64,
    bytes: u64,
    /// The offsets of the rows that have been taken out.
    taken: BTreeSet<u64>,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: BufWriter::new(tempfile::tempfile().context(NO_ROOM)?),
            rows: 0,
            bytes: 0,
            taken: BTreeSet::new(),
        })
    }

    pub fn push(&mut self, place: impl Display, json: &str) -> Result<()> {
        let row = format!("{place}\n{json}{}", char::from(END_OF_ROW));
        self.rows += 1;
        self.bytes += row.len() as u64;
        self.file.write_all(row.as_bytes()).context(NO_ROOM)
    }

    /// Where the next row goes, for [`Self::take`].
    pub fn next_offset(&self) -> u64 {
        self.bytes
    }

    /// Takes a row out.
    pub fn take(&mut self, offset: u64) -> Result<Row> {
        self.file.seek(SeekFrom::Start(offset)).context(NO_ROOM)?;
        let bytes = BufReader::new(self.file.get_ref()).split(END_OF_ROW).next().transpose()?;
        self.file.seek(SeekFrom::End(0))?;
        self.rows -= 1;
        self.taken.insert(offset);
        Ok(Row::of(&bytes.unwrap_or_default())?)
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
        let taken = self.taken.clone();
        let mut offset = 0;
        let is_kept = move |bytes: &io::Result<Vec<u8>>| {
            let start = offset;
            offset += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64 + 1);
            bytes.is_err() || !taken.contains(&start)
        };
        let rows = BufReader::new(self.file.get_ref().try_clone()?).split(END_OF_ROW);
        Ok(rows.filter(is_kept).map(|bytes| Row::of(&bytes?)))
    }
}

/// Gathers rows into batches that each fit a request.
pub struct Batcher {
    most_rows: usize,
    rows: Vec<Row>,
    bytes: usize,
}

impl Batcher {
    pub fn new(most_rows: usize) -> Self {
        Self { most_rows, rows: Vec::new(), bytes: 0 }
    }

    /// Returns the batch that had no room for it, if any.
    pub fn push(&mut self, row: Row) -> Option<Vec<Row>> {
        let size = row.json.len() + 1;
        let is_full = self.rows.len() == self.most_rows || self.bytes + size > BATCH_BYTES;
        let full = if is_full { self.flush() } else { None };
        self.bytes += size;
        self.rows.push(row);
        full
    }

    pub fn flush(&mut self) -> Option<Vec<Row>> {
        self.bytes = 0;
        Some(std::mem::take(&mut self.rows)).filter(|rows| !rows.is_empty())
    }
}

pub fn batches(
    mut rows: impl Iterator<Item = io::Result<Row>>,
    most_rows: usize,
) -> impl Iterator<Item = io::Result<Vec<Row>>> {
    let mut batcher = Batcher::new(most_rows);
    std::iter::from_fn(move || {
        let full = rows.find_map(|row| row.map(|row| batcher.push(row)).transpose());
        full.or_else(|| batcher.flush().map(Ok))
    })
}

/// `{"<field>": [rows]}`, with each row's bytes as they are.
pub fn body(field: &str, rows: &[Row]) -> String {
    format!(r#"{{"{field}":[{}]}}"#, rows.iter().map(|row| row.json.as_str()).collect::<Vec<_>>().join(","))
}
