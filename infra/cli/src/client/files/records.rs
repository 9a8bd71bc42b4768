//! JSON objects one at a time, from JSON Lines, a sequence, an array, or a GeoJSON FeatureCollection of any size.
//!
//! Broken JSON that is plainly confined to its line spoils one record. Any other ends the reading, since there is no
//! telling where the next record begins.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};

use anyhow::Result;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::json_text::{COMMENT, JsonText, begins_comment, without_position};
use super::text::Meter;

/// Values keep their bytes.
pub type Fields = BTreeMap<String, Box<RawValue>>;
/// A line and what is wrong there.
pub type Fault = (u64, String);

pub struct Record {
    pub line: u64,
    /// Among the file's records, from 1. Collections and comments are not counted.
    pub number: u64,
    pub role: Role,
    /// Or why this one record cannot be read.
    pub fields: Result<Fields, Invalid>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Alone,
    /// Of an array or a collection.
    Member,
    /// So many members have gone before it, and these are its other fields.
    Collection {
        members: u64,
    },
}

/// `members` names the field that makes an outermost object a collection. Returns the fault that ended the reading.
pub fn read(
    text: impl Read,
    members: Option<&str>,
    each: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<Option<Fault>> {
    let meter = Meter::default();
    let line = Cell::new(0);
    let mut text = JsonText::new(meter.watch(text), &line);
    let mut walk = Walk {
        meter: &meter,
        line: &line,
        members,
        each,
        records: 0,
        last_line: 0,
        open_member: None,
        is_in_list: false,
        stop: None,
    };
    loop {
        match walk.read_outermost(&mut text) {
            Ok(Progress::More) => {}
            Ok(Progress::Done) => return Ok(None),
            Err(Stop::Broken(fault)) => return Ok(Some(fault)),
            Err(Stop::Unreadable(error)) => return Ok(Some((line.get().max(1), error.to_string()))),
            Err(Stop::Failed(failure)) => return Err(failure),
        }
    }
}

enum Progress {
    More,
    Done,
}

enum Stop {
    Broken(Fault),
    Unreadable(io::Error),
    /// What `each` failed with.
    Failed(anyhow::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

struct Walk<'a> {
    meter: &'a Meter,
    line: &'a Cell<u64>,
    members: Option<&'a str>,
    each: &'a mut dyn FnMut(Record) -> Result<()>,
    records: u64,
    /// Where the last outermost value ended.
    last_line: u64,
    /// The line where the member being read began. A missing bracket is only noticed further on.
    open_member: Option<u64>,
    /// Whether the outermost value has turned out to be an array or a collection.
    is_in_list: bool,
    /// It cannot travel through the parser.
    stop: Option<Stop>,
}

impl Walk<'_> {
    fn read_outermost(&mut self, text: &mut JsonText<impl Read>) -> Result<Progress, Stop> {
        let Some(first) = text.peek_past_gap()? else { return Ok(Progress::Done) };
        let start = Start { line: text.line(), column: text.column(), lines_with_text: text.lines_with_text() };
        if begins_comment(first) {
            return match text.skip_comment()? {
                true => self.give_spoiled(start.line, COMMENT.to_owned()),
                false => Err(Stop::Broken((start.line, COMMENT.to_owned()))),
            };
        }
        self.is_in_list = false;
        let mut parser = serde_json::Deserializer::from_reader(&mut *text);
        let Err(error) = Level { walk: self, depth: Depth::Outermost }.deserialize(&mut parser) else {
            self.last_line = text.line();
            return Ok(Progress::More);
        };
        if let Some(stop) = self.stop.take() {
            return Err(stop);
        }
        if error.is_io() {
            return Err(Stop::Broken((self.open_member.unwrap_or(start.line), io::Error::from(error).to_string())));
        }
        if self.is_in_list {
            let why = explain(&error, text, &start);
            return Err(Stop::Broken(match self.open_member {
                Some(line) => (line, format!("in {} {}, {why}", self.member_noun(), self.records + 1)),
                None => (text.line(), why),
            }));
        }
        let why = match first {
            b'{' if text.is_at_a_record() => "it breaks off; look for a quote or bracket that is not closed".to_owned(),
            b'{' => explain(&error, text, &start),
            _ if self.records == 0 => "it is not JSON; unpack the file, or export it as GeoJSON".to_owned(),
            _ => "it has text outside any JSON object".to_owned(),
        };
        // After a bracket too many, the rest of the line belongs to the record that has just been given.
        let is_leftover = self.last_line == start.line && first != b'{';
        let is_cut_short = error.is_eof() && text.last() != b'\n';
        if is_leftover || is_cut_short || !skip_to_next_record(text, &start)? {
            return Err(Stop::Broken((start.line, why)));
        }
        self.records += 1;
        self.give_spoiled(start.line, why)
    }

    fn member_noun(&self) -> &'static str {
        if self.members.is_some() { "feature" } else { "record" }
    }

    fn give_spoiled(&mut self, line: u64, why: String) -> Result<Progress, Stop> {
        self.meter.end_record();
        let record = Record { line, number: self.records, role: Role::Alone, fields: Err(Invalid::request(why)) };
        (self.each)(record).map(|()| Progress::More).map_err(Stop::Failed)
    }
}

/// Where an outermost value began.
struct Start {
    line: u64,
    column: u64,
    lines_with_text: u64,
}

fn explain(error: &serde_json::Error, text: &JsonText<impl Read>, start: &Start) -> String {
    let place = match error.line() as u64 {
        ..=1 => format!("column {}", start.column - 1 + error.column() as u64),
        line => format!("line {}, column {}", start.line - 1 + line, error.column()),
    };
    let message = error.to_string();
    match without_position(&message) {
        _ if error.is_eof() => "the JSON breaks off before its end; the file may be cut short".to_owned(),
        "invalid unicode code point" => format!("the text before {place} is not UTF-8; save it in that encoding"),
        message if begins_comment(text.last()) && (message.starts_with("expected") || message.starts_with("key")) => {
            format!("at {place}, {COMMENT}")
        }
        message => format!("it is not valid JSON at {place}: {message}"),
    }
}

/// Returns whether the broken record kept to its line, and another or the end of the file follows.
fn skip_to_next_record(text: &mut JsonText<impl Read>, start: &Start) -> io::Result<bool> {
    match text.lines_with_text() - start.lines_with_text {
        0 | 1 if text.is_at_a_record() => text.unread_last(),
        0 => text.skip_rest_of_line()?,
        _ => return Ok(false),
    }
    Ok(text.peek_past_gap()?.is_none_or(|next| next == b'{' || begins_comment(next)))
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
        self.walk.is_in_list = true;
        while array.next_element_seed(Level { walk: self.walk, depth: Depth::Member })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self { walk, depth } = self;
        let line = walk.line.get();
        let mut role = if depth == Depth::Member { Role::Member } else { Role::Alone };
        walk.open_member = (role == Role::Member).then_some(line);
        let mut fields = Fields::new();
        let mut repeated = None;
        let records_before = walk.records;
        while let Some(name) = object.next_key::<String>()? {
            if depth == Depth::Outermost && walk.members == Some(&name) {
                object.next_value_seed(Level { walk, depth: Depth::Members })?;
                role = Role::Collection { members: walk.records - records_before };
            } else if fields.insert(name.clone(), object.next_value()?).is_some() {
                repeated = Some(name);
            }
        }
        walk.open_member = None;
        walk.meter.end_record();
        walk.records += u64::from(!matches!(role, Role::Collection { .. }));
        let fields = match repeated {
            Some(name) => Err(Invalid::request(format!("{} is given twice", quoted(&name)))),
            None => Ok(fields),
        };
        (walk.each)(Record { line, number: walk.records, role, fields }).map_err(|failure| {
            walk.stop = Some(Stop::Failed(failure));
            de::Error::custom("stopped")
        })
    }
}
