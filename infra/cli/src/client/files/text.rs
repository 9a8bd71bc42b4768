//! A file or standard input as UTF-8, with a bound on what one record can make us hold.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Result;
use encoding_rs::Encoding;
use indicatif::ProgressBar;
use watchpost_sheets::decoded;

use crate::client::failure::Failure;
use crate::client::output;

/// Several times a request, since GIS tools indent every coordinate.
const MAX_RECORD_BYTES: usize = 32 * 1024 * 1024;

pub struct Input {
    pub text: Box<dyn Read>,
    pub bar: ProgressBar,
}

impl Input {
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        let Bytes { bytes, bar } = Bytes::open(path)?;
        Ok(Self { text: Box::new(decoded(bytes, encoding)), bar })
    }
}

/// For a file that may not be text, or may name its own encoding.
pub struct Bytes {
    pub bytes: Box<dyn Read>,
    pub bar: ProgressBar,
}

impl Bytes {
    pub fn open(path: &Path) -> Result<Self> {
        let (bytes, length) = open(path)?;
        let template = match length {
            Some(_) => "Checking {wide_bar} {bytes}/{total_bytes}",
            None => "Checking {spinner} {bytes}",
        };
        let bar = output::progress(template, length);
        Ok(Self { bytes: Box::new(bar.wrap_read(bytes)), bar })
    }
}

/// A document or a secret, which is read whole.
pub fn read_small(path: &Path) -> Result<String> {
    let meter = Meter::default();
    io::read_to_string(meter.watch(decoded(open(path)?.0, None))).map_err(|error| unreadable(path, &error))
}

pub fn unreadable(path: &Path, error: &io::Error) -> anyhow::Error {
    Failure::bad_file(format!("{}: {error}", path.display()))
}

fn open(path: &Path) -> Result<(Box<dyn Read>, Option<u64>)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path).map_err(|error| unreadable(path, &error))?;
    let length = Some(file.metadata()?.len()).filter(|length| *length > 0);
    Ok((Box::new(file), length))
}

/// Bounds what a parser reads for one record.
#[derive(Default)]
pub struct Meter {
    record_bytes: Cell<usize>,
}

impl Meter {
    pub fn watch<R: Read>(&self, reader: R) -> impl Read {
        Metered(self, reader)
    }

    pub fn end_record(&self) {
        self.record_bytes.set(0);
    }
}

struct Metered<'a, R>(&'a Meter, R);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Meter { record_bytes } = self.0;
        let length = self.1.read(buffer)?;
        record_bytes.update(|bytes| bytes + length);
        if record_bytes.get() > MAX_RECORD_BYTES {
            return Err(io::Error::other("a record runs past 32 MiB; look for a quote or bracket that is not closed"));
        }
        Ok(length)
    }
}
