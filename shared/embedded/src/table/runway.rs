//! Writing zeros ahead of the journal's end, as PostgreSQL does for its log.
//!
//! fjall's journal is a sparse file. A commit that reaches a new block makes the file system record that block too, and
//! its fsync takes several times as long. Filling a hole with the zeros that it reads as changes nothing in the file.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustix::fs::{SeekFrom, seek};

use super::journal;

const STEP_BYTES: usize = 256 * 1024;
static ZEROS: [u8; STEP_BYTES] = [0; STEP_BYTES];
/// The journal compresses a longer value. One that stays long may overrun the zeros, and gains little from them anyway.
const LONGEST_COUNTED: usize = 4096;

/// Nothing else may write to the journal while this does, so it is kept under the lock that every such write takes.
#[derive(Default)]
pub struct Runway {
    /// Roughly how many of the zeros have been used since the last step.
    used: usize,
}

impl Runway {
    pub fn count(&mut self, key: &[u8], value: &[u8]) {
        self.used += journal::ITEM_HEAD_BYTES + key.len() + value.len().min(LONGEST_COUNTED);
    }

    /// It is only for speed, so a failure is left for a commit to meet.
    pub fn extend(&mut self, store: &Path) {
        while self.used >= STEP_BYTES {
            self.used -= STEP_BYTES;
            let _ = fill_first_hole(store);
        }
    }
}

fn fill_first_hole(store: &Path) -> io::Result<()> {
    let Some(path) = journal::files(store)?.pop() else { return Ok(()) };
    let file = File::options().read(true).write(true).open(path)?;
    let hole = seek(&file, SeekFrom::Hole(0))?;
    // This fails at the end of the file, which must not grow. And what is read decides, not what the file system said.
    let mut found = vec![0; STEP_BYTES];
    file.read_exact_at(&mut found, hole)?;
    if found == ZEROS { file.write_all_at(&ZEROS, hole) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_never_changes_what_a_journal_reads_as() {
        const LENGTH: usize = 4 * STEP_BYTES + 5000;
        for written_at in [vec![0], vec![0, STEP_BYTES / 2], vec![0, LENGTH - 7]] {
            let store = tempfile::TempDir::new().unwrap();
            let path = store.path().join("0.jnl");
            let file = File::create(&path).unwrap();
            file.set_len(LENGTH as u64).unwrap();
            written_at.iter().for_each(|at| file.write_all_at(b"written", *at as u64).unwrap());
            let before = std::fs::read(&path).unwrap();
            Runway { used: 2 * LENGTH }.extend(store.path());
            assert!(std::fs::read(&path).unwrap() == before, "{written_at:?}");
        }
    }
}
