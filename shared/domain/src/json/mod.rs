//! JSON as requests carry it: bounded, compared by value and merged.

mod fingerprint;
mod tokens;

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use self::fingerprint::fingerprint;
pub(crate) use self::tokens::Tokens;
use crate::Invalid;
use crate::limits::MAX_NESTING;

/// Gives a unit enum the `Display` that matches its name on the wire.
macro_rules! display_as_serialized {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )+};
}
pub(crate) use display_as_serialized;

/// For a `PATCH` field: left out is `None`, and `null` is `Some(None)`.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A list that is refused at its first element too many, before a long one has taken fifty times its size in memory.
struct AtMost<const MOST: usize, T>(Vec<T>);

impl<'de, const MOST: usize, T: Deserialize<'de>> Deserialize<'de> for AtMost<MOST, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Counting(PhantomData))
    }
}

struct Counting<const MOST: usize, T>(PhantomData<T>);

impl<'de, const MOST: usize, T: Deserialize<'de>> Visitor<'de> for Counting<MOST, T> {
    type Value = AtMost<MOST, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Self::Value, A::Error> {
        let mut list = Vec::new();
        while let Some(element) = elements.next_element()? {
            if list.len() == MOST {
                return Err(A::Error::custom(format!("give at most {MOST}; there are more")));
            }
            list.push(element);
        }
        Ok(AtMost(list))
    }
}

pub fn at_most<'de, const MOST: usize, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    AtMost::<MOST, T>::deserialize(deserializer).map(|list| list.0)
}

pub fn optional_at_most<'de, const MOST: usize, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Vec<T>>, D::Error> {
    Ok(Option::<AtMost<MOST, T>>::deserialize(deserializer)?.map(|list| list.0))
}

/// Each byte, and whether it is part of a string, quotes included.
fn scan(json: &[u8]) -> impl Iterator<Item = (u8, bool)> {
    let mut in_string = false;
    let mut escaped = false;
    json.iter().map(move |&byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        (byte, in_string || byte == b'"')
    })
}

/// Published data is never parsed on its way in, so its depth is bounded here for whoever parses it later.
pub fn check_nesting(json: &[u8]) -> Result<(), Invalid> {
    // Counting is far quicker than scanning, and settles it for most bodies.
    if memchr::memchr2_iter(b'[', b'{', json).nth(MAX_NESTING).is_none() {
        return Ok(());
    }
    let mut depth = 0_usize;
    for byte in scan(json) {
        match byte {
            (b'[' | b'{', false) if depth == MAX_NESTING => {
                return Err(Invalid::request(format!("the body nests deeper than {MAX_NESTING} levels; flatten it")));
            }
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// Without the spacing between its tokens.
pub fn minified(json: &str) -> String {
    let kept = scan(json.as_bytes()).filter(|(byte, in_string)| *in_string || !byte.is_ascii_whitespace());
    String::from_utf8(kept.map(|(byte, _)| byte).collect()).expect("only ASCII was removed")
}

/// Lays `patch` over `target`, object by object. `null` is a value like any other, since it means "no limit".
pub fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (name, value) in patch {
                merge(target.entry(name).or_insert(Value::Null), value);
            }
        }
        (target, patch) => *target = patch,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minifying_leaves_strings_alone() {
        assert_eq!(minified("{ \"a \\\" b\\\\\" :\r\n\t[ 1.50 , \" \" ] }"), r#"{"a \" b\\":[1.50," "]}"#);
    }

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        assert!(check_nesting(format!(r#"["\"{}"]"#, "[".repeat(500)).as_bytes()).is_ok());
        assert!(check_nesting("[".repeat(MAX_NESTING + 1).as_bytes()).is_err());
    }
}
