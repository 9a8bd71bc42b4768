//! Waiting wake-ups, in order. Only the two ends of a long line are in memory, and the rest is in a file.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{FallocateFlags, fallocate};
use serde::Serialize;
use serde::de::DeserializeOwned;

const CHUNK: usize = 128;
/// Space is given back in whole blocks.
const BLOCK_BYTES: u64 = 4096;

/// A file that all lines share. It has no name, so it goes with the process, as the queues do.
pub struct Spill {
    folder: PathBuf,
    file: Option<File>,
    end: u64,
    chunks: usize,
    /// Whether a chunk could not be read back, until someone takes note.
    pub has_lost_some: bool,
}

struct Place {
    at: u64,
    bytes: usize,
}

enum Chunk<T> {
    Spilled(Place),
    /// The disk had no room.
    Held(Vec<T>),
}

impl Spill {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: None, end: 0, chunks: 0, has_lost_some: false }
    }

    fn file(&mut self) -> io::Result<&File> {
        let file = self.file.take().map_or_else(|| tempfile::tempfile_in(&self.folder), Ok)?;
        Ok(self.file.insert(file))
    }

    fn write<T: Serialize>(&mut self, wakes: &[T]) -> io::Result<Place> {
        // By name, since a wake-up leaves out the fields that it does not use.
        let bytes = rmp_serde::to_vec_named(wakes).map_err(io::Error::other)?;
        let place = Place { at: self.end, bytes: bytes.len() };
        self.file()?.write_all_at(&bytes, place.at)?;
        self.end += place.blocks();
        self.chunks += 1;
        Ok(place)
    }

    fn take<T: DeserializeOwned>(&mut self, place: &Place) -> io::Result<Vec<T>> {
        self.chunks -= 1;
        let file = self.file()?;
        let mut bytes = vec![0; place.bytes];
        file.read_exact_at(&mut bytes, place.at)?;
        // A file system that cannot do this gets the space back when no line is long any more.
        let _ = fallocate(file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, place.at, place.blocks());
        if self.chunks == 0 {
            self.file = None;
            self.end = 0;
        }
        rmp_serde::from_slice(&bytes).map_err(io::Error::other)
    }
}

impl Place {
    fn blocks(&self) -> u64 {
        (self.bytes as u64).next_multiple_of(BLOCK_BYTES)
    }
}

pub struct Line<T> {
    front: VecDeque<T>,
    middle: VecDeque<Chunk<T>>,
    back: Vec<T>,
}

impl<T> Default for Line<T> {
    fn default() -> Self {
        Self { front: VecDeque::new(), middle: VecDeque::new(), back: Vec::new() }
    }
}

impl<T: Serialize + DeserializeOwned> Line<T> {
    pub fn len(&self) -> usize {
        self.front.len() + CHUNK * self.middle.len() + self.back.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn push(&mut self, wake: T, spill: &mut Spill) {
        if self.front.len() == self.len() && self.front.len() < CHUNK {
            return self.front.push_back(wake);
        }
        self.back.push(wake);
        if self.back.len() == CHUNK {
            let wakes = std::mem::take(&mut self.back);
            self.middle.push_back(spill.write(&wakes).map_or(Chunk::Held(wakes), Chunk::Spilled));
        }
    }

    /// `None` if it is empty, or if its next chunk cannot be read back.
    pub fn pop(&mut self, spill: &mut Spill) -> Option<T> {
        if self.front.is_empty() {
            let next = match self.middle.pop_front() {
                None => std::mem::take(&mut self.back),
                Some(Chunk::Held(wakes)) => wakes,
                Some(Chunk::Spilled(place)) => spill.take(&place).unwrap_or_else(|error| {
                    tracing::error!(%error, "cannot read waiting wake-ups back, so they are left to the repair job");
                    spill.has_lost_some = true;
                    Vec::new()
                }),
            };
            self.front = next.into();
        }
        self.front.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use watchpost_store::ports::{Key, Wake};

    use super::*;

    #[test]
    fn a_long_line_keeps_its_order_with_or_without_a_disk() {
        let folder = tempfile::TempDir::new().unwrap();
        let wake =
            |number: usize| Wake { is_repeat: number % 2 == 1, ..Wake::new(Key::new("a", number.to_string()), None) };
        for (folder, spilled) in [(folder.path(), 6), (&folder.path().join("missing"), 0)] {
            let mut spill = Spill::new(folder);
            let mut line = Line::default();
            (0..1000).for_each(|number| line.push(wake(number), &mut spill));
            assert_eq!((line.len(), spill.chunks), (1000, spilled));
            let mut popped = Vec::new();
            for number in 1000..1500 {
                popped.extend(line.pop(&mut spill));
                line.push(wake(number), &mut spill);
            }
            popped.extend(std::iter::from_fn(|| line.pop(&mut spill)));
            assert_eq!(popped, Vec::from_iter((0..1500).map(wake)));
            assert!(spill.file.is_none());
        }
    }
}
