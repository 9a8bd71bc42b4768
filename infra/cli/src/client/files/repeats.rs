//! Counts equal events in a hash table on disk, so that memory does not grow with the file.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const DIGEST_BYTES: usize = 16;
/// The start of a digest, then its count, which is zero in a free slot.
const SLOT_BYTES: usize = DIGEST_BYTES + 8;

pub struct Repeats {
    file: File,
    slots: u64,
}

impl Repeats {
    /// For at most `rows` calls of [`Repeats::count`], which leave it half empty.
    pub fn new(rows: u64) -> io::Result<Self> {
        let (file, slots) = (tempfile::tempfile()?, 2 * rows + 1);
        file.set_len(slots * SLOT_BYTES as u64)?;
        Ok(Self { file, slots })
    }

    /// 1 the first time that it sees a digest, 2 the second, and so on.
    pub fn count(&mut self, digest: &[u8; 32]) -> io::Result<u64> {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
        let (digest, mut slot) = (&digest[..DIGEST_BYTES], [0; SLOT_BYTES]);
        let mut position = number(&digest[..8]) % self.slots;
        loop {
            let offset = position * SLOT_BYTES as u64;
            self.file.read_exact_at(&mut slot, offset)?;
            let earlier = number(&slot[DIGEST_BYTES..]);
            if earlier == 0 || slot[..DIGEST_BYTES] == *digest {
                self.file.write_all_at(&[digest, &(earlier + 1).to_be_bytes()].concat(), offset)?;
                return Ok(earlier + 1);
            }
            position = (position + 1) % self.slots;
        }
    }
}
