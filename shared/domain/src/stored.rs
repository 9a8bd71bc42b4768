//! Values that the rules carry without looking inside.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// A secret, encrypted under one version of the keyring and bound to its row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sealed {
    pub key_version: String,
    pub bytes: Bytes,
}

/// Bytes that may be too many for the row that owns them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blob {
    Inline(Bytes),
    Chunks { partition: String, name: String, count: u32 },
}
