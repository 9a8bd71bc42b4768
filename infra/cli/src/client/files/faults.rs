//! Bad rows: the first are printed with their line, and all are counted.

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;

use crate::client::failure::Failure;
use crate::client::output::{self, count};

const MAX_SHOWN: u64 = 20;

pub struct Faults<'a> {
    path: &'a Path,
    found: u64,
}

impl<'a> Faults<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, found: 0 }
    }

    pub fn add(&mut self, line: u64, why: impl Display) {
        self.found += 1;
        if self.found <= MAX_SHOWN {
            output::note(format!("{}: line {line}: {why}", self.path.display()));
        }
    }

    pub fn len(&self) -> u64 {
        self.found
    }

    /// Fails if there were any.
    pub fn finish(self, consequence: &str) -> Result<()> {
        let shown = if self.found > MAX_SHOWN { format!(" (the first {MAX_SHOWN} are above)") } else { String::new() };
        match self.found {
            0 => Ok(()),
            found => Err(Failure::bad_file(format!("{}{shown}; {consequence}", count(found, "bad row")))),
        }
    }
}
