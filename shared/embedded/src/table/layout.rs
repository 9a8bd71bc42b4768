//! Checks that the small files which describe a store are there, before fjall looks for them.
//!
//! fjall takes a store or a keyspace that lacks one for a creation that never finished, and deletes what it holds.

use std::fs;
use std::path::{Path, PathBuf};

use super::{journal, stamp};
use crate::OpenError;

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn check(store: &Path) -> Result<(), OpenError> {
    // Keyspace 0 is fjall's own list of the others.
    let catalogue = store.join("keyspaces/0");
    let mut keyspaces = entries(&store.join("keyspaces"));
    keyspaces.retain(|keyspace| *keyspace != catalogue && keyspace.is_dir());
    let has_tables = keyspaces.iter().any(|keyspace| !entries(&keyspace.join("tables")).is_empty());
    if !has_tables && stamp::copied_commits(store) == 0 && !journal::holds_a_write(store)? {
        return Ok(());
    }
    if keyspaces.is_empty() {
        keyspaces.push(store.join("keyspaces/1"));
    }
    let mut needed = vec![store.join("version"), catalogue.join("current")];
    needed.extend(keyspaces.iter().map(|keyspace| keyspace.join("current")));
    let missing = needed.iter().filter(|path| !path.exists()).find_map(|path| path.strip_prefix(store).ok());
    missing.map_or(Ok(()), |file| Err(OpenError::FileMissing(file.display().to_string())))
}
