//! A small JSON document that people edit by hand.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::{RawValue, to_raw_value};
use watchpost_domain::json::fingerprint;
use watchpost_domain::text::quoted;

use super::json_text::{COMMENT, begins_comment};

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let explain = |error: serde_json::Error| {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        match line.as_bytes().get(error.column().saturating_sub(1)) {
            Some(byte) if error.is_syntax() && begins_comment(*byte) => format!("line {}: {COMMENT}", error.line()),
            _ => error.to_string(),
        }
    };
    serde_json::from_str::<DistinctNames>(json).map_err(explain)?;
    for (line, text) in (1..).zip(json.lines()) {
        if let Some(number) = numbers(text).find(|number| !is_kept_exactly(number)) {
            return Err(format!(
                "line {line}: the number {number} cannot be kept exactly; use fewer digits, or a string for an id"
            ));
        }
    }
    serde_json::from_str(json).map_err(explain)
}

/// Those in a line of valid JSON, where no string goes on to the next line.
fn numbers(line: &str) -> impl Iterator<Item = &str> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    let pieces = line.split(move |c: char| {
        is_in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_in_string || !(c.is_ascii_digit() || "+-.eE".contains(c))
    });
    pieces.filter(|piece| piece.ends_with(|c: char| c.is_ascii_digit()))
}

/// A whole number beyond 64 bits becomes a float, which equals its neighbours too.
fn is_kept_exactly(text: &str) -> bool {
    if !text.contains(['.', 'e', 'E']) {
        return text.parse::<i64>().is_ok() || text.parse::<u64>().is_ok();
    }
    let kept = text.parse::<serde_json::Number>().and_then(|number| to_raw_value(&number));
    let written = serde_json::from_str::<&RawValue>(text);
    matches!((kept, written), (Ok(kept), Ok(written)) if fingerprint(&kept) == fingerprint(written))
}

/// Any JSON in which no object has a name twice. Read into a map, the first of the two would be lost without a word.
struct DistinctNames;

impl<'de> Deserialize<'de> for DistinctNames {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for DistinctNames {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self, A::Error> {
        let mut names = BTreeSet::new();
        while let Some(name) = object.next_key::<String>()? {
            if let Some(name) = names.replace(name) {
                return Err(de::Error::custom(format!("{} is given twice", quoted(&name))));
            }
            object.next_value::<Self>()?;
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self, A::Error> {
        while array.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }
}
