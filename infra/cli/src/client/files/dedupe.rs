//! The dedupe keys of an import: those that the file gives, and those made up so that another run repeats nothing.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;

use watchpost_domain::Invalid;
use watchpost_domain::ids::digest;
use watchpost_domain::text::quoted;
use watchpost_service::events::NewEvent;

use super::layer::Position;
use super::spool::Row;

/// The start of a digest, since one is held for each row.
pub type ShortDigest = [u8; 12];

pub fn shortened(digest: &[u8; 32]) -> ShortDigest {
    std::array::from_fn(|position| digest[position])
}

pub enum Occurrence {
    First,
    /// It equals an earlier event that has the same key.
    Repeat,
}

struct FirstUse {
    content: ShortDigest,
    position: Position,
}

/// The deployment keeps the first event of each key, so another that differs would be lost without a word.
#[derive(Default)]
pub struct GivenKeys(HashMap<ShortDigest, FirstUse>);

impl GivenKeys {
    /// `content` is the event's fingerprint.
    pub fn admit(&mut self, event: &NewEvent, content: &[u8; 32], position: Position) -> Result<Occurrence, Invalid> {
        let Some(key) = &event.dedupe_key else { return Ok(Occurrence::First) };
        let workspace = event.workspace_id.as_deref().unwrap_or_default();
        let scope = [workspace, &event.event_type, event.mode.unwrap_or_default().as_str(), key];
        let content = shortened(content);
        match self.0.entry(shortened(&digest(&scope.map(|part| part.trim().as_bytes())))) {
            Entry::Vacant(entry) => {
                entry.insert(FirstUse { content, position });
                Ok(Occurrence::First)
            }
            Entry::Occupied(first) if first.get().content == content => Ok(Occurrence::Repeat),
            Entry::Occupied(first) => Err(Invalid::request(format!(
                "it shares the dedupe_key {} with {} but differs from it; merge them, or give each its own key",
                quoted(key),
                first.get().position
            ))),
        }
    }
}

/// An event as it waits in the spool. One without a key has its fingerprint in front, for [`MadeKeys`] to make one from
/// once the import's name is known.
pub fn spooled(event: &NewEvent, content: &[u8; 32], json: &str) -> String {
    match event.dedupe_key {
        Some(_) => json.to_owned(),
        None => hex::encode(content) + json,
    }
}

pub struct MadeKeys<'a> {
    import: &'a str,
    /// How often each event has been seen.
    repeats: HashMap<ShortDigest, u32>,
}

impl<'a> MadeKeys<'a> {
    pub fn new(import: &'a str) -> Self {
        Self { import, repeats: HashMap::new() }
    }

    /// The key comes from what the event says and how many equal ones went before it. It does not come from its place,
    /// so within an import it survives the correction or removal of other lines.
    pub fn add_to(&mut self, mut row: Row) -> io::Result<Row> {
        let (fingerprint, fields) = row.json.split_once('{').unwrap_or_default();
        if !fingerprint.is_empty() {
            let content = digest(&[self.import.as_bytes(), &hex::decode(fingerprint).map_err(io::Error::other)?]);
            let seen = self.repeats.entry(shortened(&content)).or_default();
            *seen += 1;
            row.json = format!(r#"{{"dedupe_key":"{}-{seen}",{fields}"#, hex::encode(&content[..16]));
        }
        Ok(row)
    }
}
