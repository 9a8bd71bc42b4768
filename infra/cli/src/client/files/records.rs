//! JSON objects one at a time, from JSON Lines, an array, or a GeoJSON FeatureCollection of any size.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{BufReader, Read};

use anyhow::Result;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use watchpost_domain::text::quoted;

use super::text::Meter;

/// Values keep their bytes.
pub type Fields = BTreeMap<String, Box<RawValue>>;
/// A line and what is wrong there.
pub type Fault = (u64, String);

pub struct Record {
    pub line: u64,
    pub fields: Fields,
    /// Its members have gone before it, and these are its other fields.
    pub is_collection: bool,
}

/// `members` names the field that makes an outermost object a collection. Broken JSON ends the reading with a fault.
pub fn read(
    text: impl Read,
    members: Option<&str>,
    each: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<Option<Fault>> {
    let meter = Meter::default();
    let mut parser = serde_json::Deserializer::from_reader(meter.watch(BufReader::new(text)));
    let mut walk = Walk { meter: &meter, members, each, open_record: None, failure: None };
    loop {
        let step = match parser.end() {
            Ok(()) => return Ok(None),
            Err(error) if error.is_io() => Err(error),
            Err(_) => Level { walk: &mut walk, depth: Depth::Outermost }.deserialize(&mut parser),
        };
        if let Err(error) = step {
            let why = format!("it cannot be read as UTF-8 JSON: {error}");
            return walk.failure.map_or(Ok(Some((walk.open_record.unwrap_or(meter.line()), why))), Err);
        }
    }
}

struct Walk<'a> {
    meter: &'a Meter,
    members: Option<&'a str>,
    each: &'a mut dyn FnMut(Record) -> Result<()>,
    /// The line where the record being read began. A missing bracket is only noticed further on.
    open_record: Option<u64>,
    /// What `each` failed with, which cannot travel through the parser.
    failure: Option<anyhow::Error>,
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Outermost,
    Members,
    Member,
}

struct Level<'a, 'b> {
    walk: &'a mut Walk<'b>,
    depth: Depth,
}

impl<'de> DeserializeSeed<'de> for Level<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        match self.depth {
            Depth::Outermost => parser.deserialize_any(self),
            Depth::Members => parser.deserialize_seq(self),
            Depth::Member => parser.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Level<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.depth == Depth::Members { "an array" } else { "an object" })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        self.walk.open_record = None;
        while array.next_element_seed(Level { walk: self.walk, depth: Depth::Member })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self { walk, depth } = self;
        let mut record = Record { line: walk.meter.line(), fields: Fields::new(), is_collection: false };
        walk.open_record = Some(record.line);
        while let Some(name) = object.next_key::<String>()? {
            if depth == Depth::Outermost && walk.members == Some(&name) {
                record.is_collection = true;
                object.next_value_seed(Level { walk, depth: Depth::Members })?;
            } else if record.fields.insert(name.clone(), object.next_value()?).is_some() {
                return Err(de::Error::custom(format!("{} is given twice", quoted(&name))));
            }
        }
        walk.open_record = None;
        walk.meter.end_record();
        (walk.each)(record).map_err(|failure| {
            walk.failure = Some(failure);
            de::Error::custom("stopped")
        })
    }
}
