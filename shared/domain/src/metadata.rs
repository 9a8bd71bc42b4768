//! Notes that an owner keeps on a workspace or an endpoint, such as its id in another system. Nothing here reads them.

use std::collections::BTreeMap;

use crate::{Invalid, text};

pub type Metadata = BTreeMap<String, String>;

/// Of all its names and values together.
const MAX_BYTES: usize = 4096;

/// Returns it as it is stored, which is as it was given. `None` is empty.
pub fn checked(metadata: Option<&Metadata>) -> Result<Metadata, Invalid> {
    let Some(metadata) = metadata else { return Ok(Metadata::new()) };
    let bytes: usize = metadata.iter().map(|(name, value)| name.len() + value.len()).sum();
    if bytes > MAX_BYTES {
        return Err(Invalid::field("metadata", format!("its names and values take {bytes} bytes; give at most 4096")));
    }
    match metadata.keys().find(|name| name.trim().is_empty() || name.chars().any(char::is_control)) {
        Some(name) => {
            Err(Invalid::field("metadata", format!("{} is no name; give text on one line", text::quoted(name))))
        }
        None => Ok(metadata.clone()),
    }
}
