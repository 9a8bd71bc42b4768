//! How the last of the disk is spent.
//!
//! The engine gives space back only by writing what it keeps into new files. So new events stop while there is still
//! room for that, and for finishing the work that has been accepted.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rustix::fs::{FallocateFlags, fallocate, statvfs};

pub const MEGABYTE: u64 = 1024 * 1024;
const LARGEST_MARGIN: u64 = 128 * MEGABYTE;
/// The engine's own compactions rewrite no more than this at once.
const LARGEST_REWRITE: u64 = 4096 * MEGABYTE;
/// Held so that a key can still be revoked when something else has filled the disk.
const RESERVE_FILE: &str = "reserve";
const LARGEST_RESERVE: u64 = 4 * MEGABYTE;

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub free: u64,
    pub margin: u64,
    /// What the store's rows take, in its tables and on their way there.
    pub stored: u64,
}

impl Room {
    pub fn measure(store: &Path, stored: u64) -> Self {
        match statvfs(store) {
            Ok(disk) => {
                let margin = (disk.f_blocks.saturating_mul(disk.f_frsize) / 8).min(LARGEST_MARGIN);
                Self { free: disk.f_bavail.saturating_mul(disk.f_frsize), margin, stored }
            }
            // Then the writes themselves say what is wrong.
            Err(_) => Self { free: u64::MAX, margin: 0, stored },
        }
    }

    /// Fails when no new event should be accepted.
    pub fn check(self) -> Result<(), String> {
        let needed = self.margin + self.stored.min(LARGEST_REWRITE);
        if self.free >= needed {
            return Ok(());
        }
        let free = self.free / MEGABYTE;
        let needed = needed.div_ceil(MEGABYTE);
        Err(format!("the disk is full: {free} MB are free, and the store needs {needed} MB to take new events"))
    }

    /// Then only writes that add no row, or that delete one, go through.
    pub fn is_exhausted(self) -> bool {
        self.free < self.margin / 2
    }

    pub fn fits(self, bytes: u64) -> bool {
        self.free > bytes + self.margin / 8
    }

    pub fn hold_reserve(self, store: &Path) -> io::Result<()> {
        let path = store.join(RESERVE_FILE);
        if self.check().is_err() || path.try_exists()? {
            return Ok(());
        }
        Ok(fallocate(File::create(path)?, FallocateFlags::empty(), 0, (self.margin / 4).min(LARGEST_RESERVE))?)
    }
}

pub fn release_reserve(store: &Path) {
    // It has usually gone already.
    let _ = fs::remove_file(store.join(RESERVE_FILE));
}
