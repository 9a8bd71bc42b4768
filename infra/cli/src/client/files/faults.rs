//! What is wrong with a file. Bad rows refuse it unless the user asks to skip them; a fault of the whole file always does.

use std::fmt::{self, Display};
use std::path::Path;

use anyhow::Result;

use crate::client::failure::Failure;
use crate::client::output::{self, count};

/// Of rows that refuse the file. Every skipped row is shown, since nothing else records it.
pub const MAX_SHOWN: u64 = 20;

/// The usual place of a fault.
pub struct Line(pub u64);

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.0)
    }
}

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Tolerance {
    /// Go on without the rows that cannot be read, and list each of them
    #[arg(long)]
    pub skip_bad_rows: bool,
}

pub struct Faults<'a> {
    path: &'a Path,
    tolerance: Tolerance,
    bad_rows: u64,
    is_file_refused: bool,
}

impl<'a> Faults<'a> {
    pub fn new(path: &'a Path, tolerance: Tolerance) -> Self {
        Self { path, tolerance, bad_rows: 0, is_file_refused: false }
    }

    /// A fault that spoils one row and no other.
    pub fn add(&mut self, place: impl Display, why: impl Display) {
        self.bad_rows += 1;
        if self.tolerance.skip_bad_rows {
            output::note(format!("{}: skipped {place}: {why}", self.path.display()));
        } else if self.bad_rows <= MAX_SHOWN {
            output::note(format!("{}: {place}: {why}", self.path.display()));
        }
    }

    /// A fault that leaves other rows unread or in doubt, so that skipping is no cure.
    pub fn refuse_file(&mut self, place: impl Display, why: impl Display) {
        self.is_file_refused = true;
        output::note(format!("{}: {place}: {why}", self.path.display()));
    }

    /// The bad rows so far.
    pub fn len(&self) -> u64 {
        self.bad_rows
    }

    /// Returns how many rows were skipped, or fails if the file is refused.
    pub fn finish(self, consequence: &str) -> Result<u64> {
        let rows = count(self.bad_rows, "bad row");
        let why = match (self.is_file_refused, self.tolerance.skip_bad_rows, self.bad_rows) {
            (false, true, _) | (false, _, 0) => return Ok(self.bad_rows),
            (true, true, _) => "the last fault is not confined to one row, so it cannot be skipped".to_owned(),
            (true, false, 0) => "the file is refused".to_owned(),
            (_, false, ..=MAX_SHOWN) => rows,
            (_, false, _) => format!("{rows} (the first {MAX_SHOWN} are above)"),
        };
        Err(Failure::bad_file(format!("{why}; {consequence}")))
    }
}
