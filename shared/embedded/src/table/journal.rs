//! Checks fjall's journal files before it reads them.
//!
//! fjall takes any byte that it cannot parse for the end of a write that a crash cut short, and deletes the rest of the
//! file. Only the last write can be cut short, so damage that a whole write follows is refused here instead.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bytes::Buf;
use xxhash_rust::xxh3::Xxh3;

use crate::OpenError;

// A write is a start, its items, and an end with their checksum. These are the tags, and what follows each.
const START: u8 = 1;
const START_BYTES: usize = 12;
const ITEM: u8 = 2;
pub const ITEM_HEAD_BYTES: usize = 20;
const END: u8 = 3;
const END_MARK: &[u8] = b"FJL\x03";

/// The journal files, oldest first. The last is the one being written.
pub fn files(store: &Path) -> io::Result<Vec<PathBuf>> {
    let mut numbered = Vec::new();
    for entry in fs::read_dir(store)? {
        let path = entry?.path();
        let number = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".jnl")?.parse::<u64>().ok());
        numbered.extend(number.map(|number| (number, path)));
    }
    numbered.sort();
    Ok(numbered.into_iter().map(|(_, path)| path).collect())
}

fn read<const N: usize>(journal: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    journal.read_exact(&mut bytes).map(|()| bytes)
}

/// The length of the write that starts here, if it is whole.
fn whole_write(journal: &mut impl Read) -> io::Result<Option<u64>> {
    let mut parse = || -> io::Result<Option<u64>> {
        let start = read::<{ 1 + START_BYTES }>(journal)?;
        if start[0] != START {
            return Ok(None);
        }
        let mut checksum = Xxh3::new();
        let mut length = start.len();
        let mut contents = Vec::new();
        for _ in 0..(&start[1..]).get_u32_le() {
            let head = read::<{ 1 + ITEM_HEAD_BYTES }>(journal)?;
            if head[0] != ITEM {
                return Ok(None);
            }
            let key_bytes = (&head[11..]).get_u16_le();
            let value_bytes = (&head[17..]).get_u32_le();
            contents.clear();
            journal.take(u64::from(key_bytes) + u64::from(value_bytes)).read_to_end(&mut contents)?;
            checksum.update(&head);
            checksum.update(&contents);
            length += head.len() + contents.len();
        }
        let end = [&[END][..], &checksum.digest().to_le_bytes(), END_MARK].concat();
        Ok((read::<13>(journal)? == end[..]).then_some((length + end.len()) as u64))
    };
    match parse() {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        other => other,
    }
}

/// What a file holds after its last whole write, from the first block that is not all zeros.
struct Tail {
    at: u64,
    bytes: Vec<u8>,
}

fn tail_of(path: &Path) -> io::Result<Tail> {
    static ZEROS: [u8; 64 * 1024] = [0; 64 * 1024];
    let mut journal = BufReader::with_capacity(ZEROS.len(), File::open(path)?);
    let mut tail = Tail { at: 0, bytes: Vec::new() };
    while let Some(length) = whole_write(&mut journal)? {
        tail.at += length;
    }
    journal.seek(SeekFrom::Start(tail.at))?;
    // A new file is 64 MB of zeros.
    while let block @ [_, ..] = journal.fill_buf()?
        && *block == ZEROS[..block.len()]
    {
        let length = block.len();
        journal.consume(length);
    }
    journal.read_to_end(&mut tail.bytes)?;
    Ok(tail)
}

impl Tail {
    fn holds_a_whole_write(&self) -> bool {
        let starts = self.bytes.windows(2 + START_BYTES).enumerate();
        let mut starts = starts.filter(|(_, bytes)| bytes[0] == START && bytes[1 + START_BYTES] == ITEM);
        starts.any(|(at, _)| matches!(whole_write(&mut &self.bytes[at..]), Ok(Some(_))))
    }
}

fn cut(path: &Path, length: u64) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    file.set_len(length)?;
    file.sync_all()
}

/// Drops a last write that was cut short, and refuses any other damage without changing a file.
pub fn check(store: &Path) -> Result<(), OpenError> {
    let files = files(store)?;
    for (position, path) in files.iter().enumerate() {
        let tail = tail_of(path)?;
        let later = &files[position + 1..];
        if tail.bytes.is_empty() {
            continue;
        }
        if later.is_empty() && !tail.holds_a_whole_write() {
            tracing::warn!(at = tail.at, "dropped the journal's last write, which was cut short");
            return Ok(cut(path, tail.at)?);
        }
        let name = |path: &PathBuf| format!("store/{}", path.file_name().unwrap_or_default().display());
        let later = later.iter().map(|path| name(path) + " ").collect();
        return Err(OpenError::JournalDamaged { file: name(path), at: tail.at, later });
    }
    Ok(())
}

pub fn holds_a_write(store: &Path) -> io::Result<bool> {
    let Some(oldest) = files(store)?.into_iter().next() else { return Ok(false) };
    Ok(whole_write(&mut BufReader::new(File::open(oldest)?))?.is_some())
}

/// What the journal takes of the disk.
pub fn size(store: &Path) -> io::Result<u64> {
    files(store)?.iter().map(|path| Ok(path.metadata()?.blocks() * 512)).sum()
}

/// For a closed store whose writes have all reached its tables. fjall itself lets a journal go only at 64 MB.
pub fn empty(store: &Path) -> io::Result<()> {
    files(store)?.iter().try_for_each(|path| cut(path, 0))
}
