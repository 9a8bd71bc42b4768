//! How a row becomes an item.

use std::ops::Deref;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use watchpost_domain::time::{INSTANT, SECOND, Timestamp};

use crate::ports::{Expect, Item, Key, Write};
use crate::{Error, Result, keys};

/// The first byte of every body; MessagePack follows, with a struct's fields by position. Within a format a record
/// gains fields only through its `extras`, and an enum may gain variants. Anything else needs a new format.
const FORMAT: u8 = 1;

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Bytes {
    let mut bytes = Vec::with_capacity(256);
    bytes.push(FORMAT);
    rmp_serde::encode::write(&mut bytes, value).expect("rows hold only what MessagePack can write");
    bytes.into()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    decode_by(bytes, rmp_serde::from_slice)
}

pub(crate) fn decode_with_trailer<T: DeserializeOwned, U: DeserializeOwned>(bytes: &[u8]) -> Result<(T, Option<U>)> {
    decode_with_trailers(bytes).map(|(value, mut trailers)| (value, trailers.read()))
}

pub(crate) fn decode_with_trailers<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, Trailers<'_>)> {
    decode_by(bytes, |mut rest| Ok((rmp_serde::from_read(&mut rest)?, Trailers(rest))))
}

/// What follows a row's value.
pub(crate) struct Trailers<'a>(&'a [u8]);

impl Trailers<'_> {
    /// The next one, if the row has it.
    pub fn read<U: DeserializeOwned>(&mut self) -> Option<U> {
        if self.0.is_empty() { None } else { rmp_serde::from_read(&mut self.0).ok().flatten() }
    }
}

/// A trailer follows the value, where every release that does not know of it ignores it, and drops it at the next
/// write. That suits a hint which we set ourselves: in `extras`, it would make the row unreadable to the first release.
pub(crate) fn encode_with_trailer(value: &impl Serialize, trailer: Option<impl Serialize>) -> Bytes {
    encode_with_trailers(value, &[trailer.as_ref().map(encode)])
}

/// Takes each trailer encoded. A nil holds the place of a missing one, unless none follows it.
pub(crate) fn encode_with_trailers(value: &impl Serialize, trailers: &[Option<Bytes>]) -> Bytes {
    const NIL: &[u8] = &[0xc0];
    let Some(last) = trailers.iter().rposition(Option::is_some) else { return encode(value) };
    let mut bytes = Vec::from(encode(value));
    for trailer in &trailers[..=last] {
        bytes.extend(trailer.as_ref().map_or(NIL, |trailer| &trailer[1..]));
    }
    bytes.into()
}

fn decode_by<'a, T>(bytes: &'a [u8], read: impl FnOnce(&'a [u8]) -> Result<T, rmp_serde::decode::Error>) -> Result<T> {
    let unreadable = |why: &str| Error::Unreadable(format!("a row of {} {why}", std::any::type_name::<T>()));
    match bytes.split_first() {
        // The decoder's message could quote the row, which may hold customers' data.
        Some((&FORMAT, body)) => read(body).map_err(|_| unreadable("is damaged, or uses a feature of a newer release")),
        _ => Err(unreadable("was written by a newer release")),
    }
}

/// A type that is the body of a row. Only this crate can add one, with `stored!`.
pub trait Record: Send + Sync + private::Marked {}

impl<T: Send + Sync + private::Marked> Record for T {}

pub(crate) mod private {
    use super::*;

    #[diagnostic::on_unimplemented(message = "`{Self}` is not a stored type; those are in the store's `records`")]
    pub trait Marked: Serialize + DeserializeOwned {
        fn to_body(&self) -> Bytes {
            encode(self)
        }

        fn from_body(body: &[u8]) -> Result<Self> {
            decode(body)
        }
    }
}

macro_rules! stored {
    ($($record:ty),+) => { $(impl $crate::row::private::Marked for $record {})+ };
}
pub(crate) use stored;

// Beside a mark, a row may hold just a count or a chunk of a blob.
stored!(Mark, u64, Bytes);

/// A record that knows its own key.
pub trait Row: Record {
    /// Whether each write of it goes to the dispatcher.
    const SIGNALS: bool = false;

    fn key(&self) -> Key;

    fn expires_at(&self) -> Option<Timestamp> {
        None
    }

    fn listed(&self) -> Option<Key> {
        None
    }

    /// When a worker must look at it. Committing a new alarm is all it takes to set a timer: the stream carries it
    /// to the queue, and the index of timers lets the repair job replace it if it gets lost.
    fn alarm(&self) -> Option<Timestamp> {
        None
    }
}

/// A row that says all it has to by existing.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark;

/// What a writer last saw of a row, which its write is conditional on.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    expect: Expect,
    alarm: Option<Timestamp>,
}

impl Seen {
    pub const ABSENT: Self = Self { expect: Expect::Absent, alarm: None };
    pub const ANYTHING: Self = Self { expect: Expect::Anything, alarm: None };

    pub fn of(item: &Item) -> Self {
        Self { expect: Expect::Version(item.version), alarm: item.alarm() }
    }
}

impl Item {
    /// Its row's alarm, read without decoding the row.
    pub fn alarm(&self) -> Option<Timestamp> {
        self.timer.as_ref().map(|timer| keys::alarm_of(&timer.sort))
    }
}

/// A row as it was read.
#[derive(Clone, Debug)]
pub struct Stored<R> {
    pub row: R,
    pub seen: Seen,
}

impl<R: Record> Stored<R> {
    pub fn of(item: &Item) -> Result<Self> {
        let row = R::from_body(&item.body).map_err(|error| match error {
            Error::Unreadable(why) => Error::Unreadable(format!("{} {}: {why}", item.key.partition, item.key.sort)),
            other => other,
        })?;
        Ok(Self { row, seen: Seen::of(item) })
    }
}

impl<R> Deref for Stored<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.row
    }
}

/// Writes that happen together or not at all.
pub struct Tx {
    pub(crate) version: u64,
    pub(crate) writes: Vec<Write>,
}

impl Tx {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn written_bytes(&self) -> usize {
        self.puts().map(Item::size).sum()
    }

    /// The size of the rows in it that stay until they expire, whatever is deleted meanwhile.
    pub fn expiring_bytes(&self) -> usize {
        self.puts().filter(|item| item.expires_at.is_some()).map(Item::size).sum()
    }

    pub(crate) fn has_write_of(&self, key: &Key) -> bool {
        self.writes.iter().any(|write| write.key() == key)
    }

    fn puts(&self) -> impl Iterator<Item = &Item> {
        self.writes.iter().filter_map(|write| if let Write::Put(item, _) = write { Some(item) } else { None })
    }

    pub(crate) fn new(version: u64) -> Self {
        Self { version, writes: Vec::new() }
    }

    /// Returns what the writer will have seen once this commits.
    pub fn put<R: Row>(&mut self, row: &R, seen: Seen) -> Seen {
        self.put_until(row, seen, row.expires_at())
    }

    /// For a row whose lifetime depends on the settings.
    pub fn put_until<R: Row>(&mut self, row: &R, seen: Seen, expires_at: Option<Timestamp>) -> Seen {
        let mut item = self.item(row.key(), row.to_body(), expires_at);
        let alarm = row.alarm();
        item.listed = row.listed();
        item.timer = alarm.map(|alarm| keys::timer(&item.key, alarm));
        item.signal = R::SIGNALS || (alarm.is_some() && alarm != seen.alarm);
        self.writes.push(Write::Put(item, seen.expect));
        Seen { alarm, ..self.seen() }
    }

    /// For a value that does not know its own key.
    pub fn put_at<T: Record>(&mut self, key: Key, value: &T, seen: Seen, expires_at: Option<Timestamp>) {
        self.writes.push(Write::Put(self.item(key, value.to_body(), expires_at), seen.expect));
    }

    /// The same for one that also has a place in the listed index.
    pub(crate) fn put_listed<T: Record>(
        &mut self,
        key: Key,
        listed: Key,
        value: &T,
        seen: Seen,
        until: Option<Timestamp>,
    ) {
        let item = Item { listed: Some(listed), ..self.item(key, value.to_body(), until) };
        self.writes.push(Write::Put(item, seen.expect));
    }

    /// What the writer will have seen of a row without an alarm, once this commits.
    pub fn seen(&self) -> Seen {
        Seen { expect: Expect::Version(self.version), alarm: None }
    }

    /// Writes an item again with an expiry.
    pub fn expire(&mut self, item: &Item, at: Timestamp) {
        self.writes.push(Write::Put(self.item(item.key.clone(), item.body.clone(), Some(at)), Seen::of(item).expect));
    }

    pub fn delete(&mut self, key: Key, seen: Seen) {
        self.writes.push(Write::Delete(key, seen.expect));
    }

    fn item(&self, key: Key, body: Bytes, expires_at: Option<Timestamp>) -> Item {
        let expires_at = expires_at.map(|at| (at + (SECOND - INSTANT)).floor(SECOND));
        Item { key, version: self.version, body, expires_at, listed: None, timer: None, signal: false }
    }
}
