//! A later expiry for a large item is stored beside it, and not by writing the item again.
//!
//! After weeks of downtime every waiting event is kept longer at once, and the disk may not hold a second copy of them.
//! An extension is the version of the value that it extends, and then the head that replaces that value's.

use bytes::Bytes;
use fjall::Keyspace;

use super::codec::{self, HEAD_BYTES, Space};

/// A smaller value is written again, which spares its reads a second lookup.
const MIN_VALUE_BYTES: usize = 1024;

/// Where the extension of this entry would be, if it can have one.
pub fn key(key: &[u8], value: &[u8]) -> Option<Bytes> {
    if value.len() < MIN_VALUE_BYTES {
        return None;
    }
    let name = key.strip_prefix(&[Space::Items as u8])?;
    Some([&[Space::Extensions as u8], name].concat().into())
}

/// The extension that turns `written` into `new`, if that is the same item kept for longer.
pub fn between(written: &[u8], new: &[u8]) -> Option<Bytes> {
    let before = codec::parts(written)?;
    let after = codec::parts(new)?;
    let is_extension = before.expires_at? < after.expires_at? && written[HEAD_BYTES..] == new[HEAD_BYTES..];
    is_extension.then(|| [&before.version.to_be_bytes(), &new[..HEAD_BYTES]].concat().into())
}

/// An extension of another version is ignored. A release that knows none may have written the item since.
pub fn apply(written: &Bytes, extension: Option<&[u8]>) -> Bytes {
    let head = || extension?.strip_prefix(&codec::parts(written)?.version.to_be_bytes());
    head().map_or_else(|| written.clone(), |head| [head, &written[HEAD_BYTES..]].concat().into())
}

/// The value of an entry that has just been read, with its extension.
pub fn complete(rows: &Keyspace, key: &[u8], written: fjall::Slice) -> fjall::Result<Bytes> {
    let written = Bytes::from_owner(written);
    let Some(key) = self::key(key, &written) else { return Ok(written) };
    Ok(apply(&written, rows.get(key)?.as_deref()))
}
