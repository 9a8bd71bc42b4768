//! A small JSON document that people edit by hand.

use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use watchpost_domain::json::fingerprint;

use super::json_text::{COMMENT, begins_comment};

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let explain = |error: serde_json::Error| {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        match line.as_bytes().get(error.column().saturating_sub(1)) {
            Some(byte) if error.is_syntax() && begins_comment(*byte) => format!("line {}: {COMMENT}", error.line()),
            _ => error.to_string(),
        }
    };
    // That reader refuses a name that an object has twice. A map would lose the first without a word.
    serde_json::from_str::<watchpost_openapi::Document>(json).map_err(explain)?;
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
