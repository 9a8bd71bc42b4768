//! Checks that the small files which describe a store are there, before fjall looks for them.
//!
//! fjall takes a store or a keyspace that lacks one for a creation that never finished, and deletes what it holds.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{journal, stamp};
use crate::OpenError;

/// Empty if the folder is not there.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.try_exists()? {
        return Ok(Vec::new());
    }
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

pub fn check(store: &Path) -> Result<(), OpenError> {
    // Keyspace 0 is fjall's own list of the others.
    let catalogue = store.join("keyspaces/0");
    let mut keyspaces = Vec::new();
    let mut has_tables = false;
    for path in entries(&store.join("keyspaces"))? {
        if path != catalogue && path.metadata()?.is_dir() {
            has_tables |= !entries(&path.join("tables"))?.is_empty();
            keyspaces.push(path);
        }
    }
    if !has_tables && stamp::copied_commits(store) == 0 && !journal::holds_a_write(store)? {
        return Ok(());
    }
    if keyspaces.is_empty() {
        keyspaces.push(store.join("keyspaces/1"));
    }
    let mut needed = vec![store.join("version"), catalogue.join("current")];
    needed.extend(keyspaces.iter().map(|keyspace| keyspace.join("current")));
    for path in needed {
        if !path.try_exists()? {
            let file = path.strip_prefix(store).unwrap_or(&path);
            return Err(OpenError::FileMissing(file.display().to_string()));
        }
    }
    Ok(())
}
