//! Items and index entries as the engine's keys and values.
//!
//! A key is a byte for its space, the partition, a NUL and the sort key. An index entry's value is its item's key. An
//! item's value is a format byte, its version, its expiry in seconds or zero, its signal, the keys of its two index
//! entries with their lengths, and its body.

use bytes::{Buf, BufMut, Bytes};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Index, Item, Key};

const FORMAT: u8 = 1;
/// The start of a value, up to and with its signal.
pub const HEAD_BYTES: usize = 18;

#[derive(Clone, Copy)]
pub enum Space {
    Items = b'i' as isize,
    Listed = b'l' as isize,
    Timers = b't' as isize,
    Extensions = b'x' as isize,
}

impl From<Index> for Space {
    fn from(index: Index) -> Self {
        match index {
            Index::Listed => Self::Listed,
            Index::Timers => Self::Timers,
        }
    }
}

pub fn key(space: Space, key: &Key) -> Vec<u8> {
    [&[space as u8], key.partition.as_bytes(), b"\0", key.sort.as_bytes()].concat()
}

pub fn read_key(bytes: &[u8]) -> Option<Key> {
    let (partition, sort) = str::from_utf8(bytes.get(1..)?).ok()?.split_once('\0')?;
    Some(Key::new(partition, sort))
}

pub fn value(item: &Item) -> Bytes {
    let entries = [(Space::Listed, &item.listed), (Space::Timers, &item.timer)];
    let entries = entries.map(|(space, entry)| entry.as_ref().map(|entry| key(space, entry)).unwrap_or_default());
    let mut value = Vec::with_capacity(22 + entries[0].len() + entries[1].len() + item.body.len());
    value.put_u8(FORMAT);
    value.put_u64(item.version);
    value.put_u64(item.expires_at.map_or(0, Timestamp::secs));
    value.put_u8(item.signal.into());
    for entry in entries {
        value.put_u16(entry.len() as u16);
        value.put_slice(&entry);
    }
    value.put_slice(&item.body);
    value.into()
}

/// An item's value, taken apart without copying.
pub struct Parts<'a> {
    pub version: u64,
    pub expires_at: Option<Timestamp>,
    signal: bool,
    /// The keys of its index entries, empty where it has none.
    pub entries: [&'a [u8]; 2],
    body: &'a [u8],
}

pub fn parts(mut value: &[u8]) -> Option<Parts<'_>> {
    value.try_get_u8().ok().filter(|format| *format == FORMAT)?;
    let version = value.try_get_u64().ok()?;
    let expiry = value.try_get_u64().ok()?;
    let signal = value.try_get_u8().ok()?;
    let mut entry = || {
        let length = value.try_get_u16().ok()?;
        value.split_off(..usize::from(length))
    };
    let entries = [entry()?, entry()?];
    Some(Parts {
        version,
        expires_at: (expiry > 0).then(|| Timestamp::from_secs(expiry)),
        signal: signal == 1,
        entries,
        body: value,
    })
}

pub fn item(key: Key, value: &Bytes) -> Option<Item> {
    let Parts { version, expires_at, signal, entries, body } = parts(value)?;
    let [listed, timer] = entries.map(read_key);
    Some(Item { key, version, body: value.slice_ref(body), expires_at, listed, timer, signal })
}
