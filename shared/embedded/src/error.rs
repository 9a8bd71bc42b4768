//! Why a data folder does not open, and the way out.

use std::io;

use crate::folder::KEYRING_FILE;
use crate::table::describe;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("another process is using it; stop that one, or choose another folder")]
    InUse,
    #[error(
        "it has a store but no {KEYRING_FILE}, without which no stored secret opens; restore that file from a backup"
    )]
    KeyringMissing,
    #[error(
        "its journal {file} is damaged at byte {at}, and opening it would lose the writes that follow. Restore the \
        folder from a backup. To go on without those writes instead, keep a copy of the folder, and run in it: \
        truncate -s {at} {file} && rm -f {later}store/committed"
    )]
    JournalDamaged { file: String, at: u64, later: String },
    #[error(
        "its store lacks its last {0} or more writes: a file has been cut short, damaged or left out of a copy. Restore \
        the folder from a backup. To go on without those writes instead, run in it: rm store/committed"
    )]
    WritesMissing(u64),
    #[error("its file store/{0} is missing. Restore the whole folder from a backup")]
    FileMissing(String),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("its store does not open: {0}. If the disk is sound and has room, restore the folder from a backup")]
    Store(String),
}

impl From<fjall::Error> for OpenError {
    fn from(error: fjall::Error) -> Self {
        Self::Store(describe(&error))
    }
}
