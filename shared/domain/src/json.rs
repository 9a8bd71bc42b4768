//! JSON as requests carry it: bounded, compared by value and merged.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Invalid;
use crate::ids::digest;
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

/// Published data is never parsed on its way in, so its depth is bounded here for whoever parses it later.
pub fn check_nesting(json: &[u8]) -> Result<(), Invalid> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(Invalid::request(format!("the body nests deeper than {MAX_NESTING} levels; flatten it")));
        }
    }
    Ok(())
}

/// Equal for bodies that are equal as JSON. Numbers compare exactly, which `f64` could not do.
pub fn fingerprint(value: &RawValue) -> [u8; 32] {
    let text = value.get();
    let canonical: Option<Vec<u8>> = match text.as_bytes()[0] {
        b'{' => serde_json::from_str::<BTreeMap<String, &RawValue>>(text).ok().map(|fields| {
            fields.iter().flat_map(|(name, value)| digest(&[name.as_bytes(), &fingerprint(value)])).collect()
        }),
        b'[' => serde_json::from_str::<Vec<&RawValue>>(text)
            .ok()
            .map(|values| values.into_iter().flat_map(fingerprint).collect()),
        b'"' => serde_json::from_str::<String>(text).ok().map(String::into_bytes),
        b'-' | b'0'..=b'9' => return digest(&[b"number", canonical_number(text).as_bytes()]),
        _ => None,
    };
    digest(&[&text.as_bytes()[..1], canonical.as_deref().unwrap_or(text.as_bytes())])
}

fn canonical_number(text: &str) -> String {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let Ok(exponent) = exponent.parse::<i32>() else { return text.to_owned() };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole.trim_start_matches('-'), fraction].concat();
    let significant = digits.trim_end_matches('0');
    let exponent = i64::from(exponent) + (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    match significant.trim_start_matches('0') {
        "" => "0".to_owned(),
        digits => format!("{}{digits}e{exponent}", if whole.starts_with('-') { "-" } else { "" }),
    }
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

    fn same(a: &str, b: &str) -> bool {
        fingerprint(serde_json::from_str(a).unwrap()) == fingerprint(serde_json::from_str(b).unwrap())
    }

    #[test]
    fn spelling_does_not_change_a_fingerprint() {
        assert!(same(r#"{"a": [1.50, "\u0041"], "b": 100}"#, r#"{"b":1e2,"a":[1.5,"A"]}"#));
    }

    #[test]
    fn any_difference_in_value_does() {
        for (a, b) in [("12345678901234567890123", "12345678901234567890124"), ("[1,2]", "[2,1]"), ("1", "\"1\"")] {
            assert!(!same(a, b), "{a} {b}");
        }
        assert!(!same("-1", "1") && !same("{}", "[]") && !same("10", "1"));
    }

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        assert!(check_nesting(format!(r#"["\"{}"]"#, "[".repeat(500)).as_bytes()).is_ok());
        assert!(check_nesting("[".repeat(MAX_NESTING + 1).as_bytes()).is_err());
    }
}
