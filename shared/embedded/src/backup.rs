//! A backup, as a stream from the process that has the folder open to the one that writes the copy.
//!
//! So the copy is written with its maker's rights, and its maker meets a full disk. It is made of the rows and not of
//! the files, which checks each as it is read, and leaves out whatever has been deleted.

use std::fs::DirBuilder;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::clock::CLOCK_FILE;
use crate::folder::{ADMIN_KEY_FILE, Folder, KEYRING_FILE, STORE, write_file};
use crate::table::{Entries, Entry, LocalTable, MEGABYTE, Room, create_store};

/// A store without its keyring does not open. That is written last, so a copy that was cut short never does.
const FILES: [&str; 3] = [CLOCK_FILE, ADMIN_KEY_FILE, KEYRING_FILE];
const BUFFER_BYTES: usize = 256 * 1024;

/// The head, then the entries, then the end. A failure may take the place of any.
#[derive(Serialize, Deserialize)]
enum Part {
    Head(Head),
    Entry(Entry),
    End,
    Failed(String),
}

#[derive(Serialize, Deserialize)]
struct Head {
    /// The copy takes about this much, or less.
    stored_bytes: u64,
    /// The texts of [`FILES`].
    files: Vec<Option<String>>,
}

/// Sends the folder as it is now, with every write that has been confirmed. Writing goes on meanwhile.
pub fn send(folder: &Folder, table: &LocalTable, to: impl Write) -> io::Result<()> {
    let mut to = BufWriter::with_capacity(BUFFER_BYTES, to);
    let mut send = |part| rmp_serde::encode::write(&mut to, &part).map_err(io::Error::other);
    let stored_bytes = table.stored_bytes();
    let read_files = || FILES.iter().map(|name| folder.read(name)).collect();
    let sent = table.snapshot(read_files, |files, entries: Entries| {
        send(Part::Head(Head { stored_bytes, files }))?;
        for entry in entries {
            send(Part::Entry(entry?))?;
        }
        Ok(())
    });
    send(sent.as_ref().map_or_else(|error| Part::Failed(error.to_string()), |()| Part::End))?;
    to.flush().and(sent)
}

/// Fills the empty folder `copy` with what was sent of the folder `original`.
pub fn receive(from: impl Read, original: &Path, copy: &Path) -> io::Result<()> {
    let mut from = BufReader::with_capacity(BUFFER_BYTES, from);
    let mut next = || match rmp_serde::from_read(&mut from) {
        Ok(Part::Failed(why)) => Err(io::Error::other(why)),
        Ok(part) => Ok(part),
        Err(_) => Err(cut_short()),
    };
    let Part::Head(head) = next()? else { return Err(cut_short()) };
    if original.metadata()?.dev() == copy.metadata()?.dev() {
        leave_room_for_the_server(original, head.stored_bytes)?;
    }
    let mut entries = std::iter::from_fn(|| match next() {
        Ok(Part::Entry(entry)) => Some(Ok(entry)),
        Ok(Part::End) => None,
        other => Some(other.and(Err(cut_short()))),
    });
    DirBuilder::new().mode(0o700).create(copy.join(STORE))?;
    create_store(&copy.join(STORE), &mut entries)?;
    for (name, text) in FILES.iter().zip(head.files) {
        text.map_or(Ok(()), |text| write_file(copy, name, &text))?;
    }
    Ok(())
}

fn cut_short() -> io::Error {
    io::Error::other("the server stopped before the copy was whole")
}

fn leave_room_for_the_server(folder: &Path, stored_bytes: u64) -> io::Result<()> {
    let room = Room::measure(folder, stored_bytes);
    Room { free: room.free.saturating_sub(stored_bytes), ..room }.check().map_err(|_| {
        let needed = stored_bytes.div_ceil(MEGABYTE);
        io::Error::other(format!(
            "a copy of up to {needed} MB would leave the server too little of its disk to take events; use another disk"
        ))
    })
}
