//! The ids in a feature's property. Most GIS formats have no lists, so tools write one as text, each in its own way.

use serde_json::value::RawValue;
use serde_json::{Value, json};
use watchpost_domain::text::quoted;

const SEPARATORS: [char; 4] = [',', ';', '|', '\n'];

#[derive(Clone, Copy, PartialEq)]
pub enum Ids {
    /// Of parcels or municipalities. They have no separator in them.
    Codes,
    /// From a property that goes by the singular, `key`.
    OneKey,
    Keys,
}

/// What is no id is passed on, for the subject's own check to name.
pub fn read(json: &RawValue, ids: Ids) -> Result<Vec<Value>, String> {
    let listed = match serde_json::from_str::<String>(json.get()) {
        Ok(text) => in_text(text.trim(), ids)?,
        Err(_) => {
            let elements: Vec<&RawValue> = serde_json::from_str(json.get()).unwrap_or_else(|_| vec![json]);
            elements.into_iter().map(|element| one(element, ids)).collect::<Result<_, _>>()?
        }
    };
    if ids != Ids::Codes {
        listed.iter().filter_map(Value::as_str).try_for_each(check_not_rounded)?;
    }
    Ok(listed.into_iter().filter(|id| !is_empty(id)).collect())
}

/// GIS tools write an empty attribute as null or as blank text.
pub fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// A key may well be a number, but a municipality code that is one has lost its zeros and is left to be refused.
fn one(json: &RawValue, ids: Ids) -> Result<Value, String> {
    match json.get().parse::<Value>().map_err(|error| error.to_string())? {
        Value::Number(_) if ids != Ids::Codes => {
            check_not_rounded(json.get())?;
            Ok(json!(number_as_text(json)))
        }
        value => Ok(value),
    }
}

/// It may have more digits than a number holds. A column of type Real writes the id 17 as 17.0, and a watch has "17".
pub fn number_as_text(json: &RawValue) -> &str {
    match json.get() {
        text if text.contains('.') && !text.contains(['e', 'E']) => text.trim_end_matches('0').trim_end_matches('.'),
        text => text,
    }
}

/// Like `5.90123E+12`, or a Real with more digits than one holds. `12E3` may well be an id.
pub fn is_rounded(id: &str) -> bool {
    const LARGEST_EXACT_REAL: f64 = (1_u64 << 53) as f64;
    let is_decimal = |text: &str| text.split_once(['.', ',']).is_some_and(|(a, b)| is_digits(a) && is_digits(b));
    match id.trim().split_once(['E', 'e']) {
        Some((mantissa, exponent)) => match exponent.strip_prefix('+') {
            Some(exponent) => is_digits(exponent) && (is_digits(mantissa) || is_decimal(mantissa)),
            None => is_digits(exponent) && is_decimal(mantissa),
        },
        None => id.strip_suffix(".0").is_some_and(is_digits) && id.parse().is_ok_and(|n: f64| n >= LARGEST_EXACT_REAL),
    }
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn check_not_rounded(id: &str) -> Result<(), String> {
    match is_rounded(id) {
        true => {
            Err(format!("{} looks like an id that was rounded; make the column text and fill it again", quoted(id)))
        }
        false => Ok(()),
    }
}

fn in_text(text: &str, ids: Ids) -> Result<Vec<Value>, String> {
    if let Ok(elements) = serde_json::from_str::<Vec<&RawValue>>(text) {
        return elements.into_iter().map(|element| one(element, ids)).collect();
    }
    // Or else `5,90123E+12` would be taken for two.
    check_not_rounded(text)?;
    let list = match bracketed(text, ids)? {
        Some(list) => list,
        None if ids == Ids::Codes => text.split(SEPARATORS).map(str::trim).collect(),
        None if ids == Ids::Keys && text.contains(SEPARATORS) => {
            return Err(format!(
                "{} may be one key or several; write several as [\"a\", \"b\"], or give --map key=PROPERTY for one",
                quoted(text)
            ));
        }
        None => vec![text],
    };
    Ok(list.into_iter().map(Value::from).collect())
}

/// GDAL's `(2:a,b)`, PostgreSQL's `{a,"b c"}` or Python's `['a', 'b']`.
fn bracketed(text: &str, ids: Ids) -> Result<Option<Vec<&str>>, String> {
    let between = |start: char, end: char| text.strip_prefix(start)?.strip_suffix(end);
    let unreadable = || format!("{} is a list that is cut short or unclear; write it as [\"a\", \"b\"]", quoted(text));
    let counted = text.strip_prefix('(').and_then(|rest| rest.split_once(':'));
    if let Some((Ok(count), rest)) = counted.map(|(count, rest)| (count.parse::<usize>(), rest)) {
        // GDAL quotes nothing, and ends a list that is too long for its column with dots.
        let inside = rest.strip_suffix(')').filter(|inside| !inside.ends_with("...")).ok_or_else(unreadable)?;
        let list: Vec<_> = inside.split_terminator(',').map(str::trim).collect();
        return if list.len() == count { Ok(Some(list)) } else { Err(unreadable()) };
    }
    if text.starts_with("['") || text.starts_with("[\"") {
        return between('[', ']').and_then(elements).map(Some).ok_or_else(unreadable);
    }
    match between('{', '}') {
        // ArcGIS writes a GUID in braces, and they are part of it.
        Some(inside) if is_guid(inside) => Ok(None),
        Some(inside) if ids == Ids::OneKey && !inside.is_empty() && !inside.contains(',') => Ok(None),
        Some(inside) => elements(inside).map(Some).ok_or_else(unreadable),
        None => Ok(None),
    }
}

/// Separated by commas, and each bare or in quotes. `None` for anything else, such as an escape or a nested list.
fn elements(inside: &str) -> Option<Vec<&str>> {
    let mut list = Vec::new();
    let mut rest = inside.trim();
    while let Some(first) = rest.chars().next() {
        let after = if matches!(first, '"' | '\'') {
            let (element, after) = rest[1..].split_once(first).filter(|(element, _)| !element.contains('\\'))?;
            list.push(element);
            after.trim_start()
        } else {
            let (element, after) = rest.split_at(rest.find([',', '{', '[', '"']).unwrap_or(rest.len()));
            list.extend(Some(element.trim()).filter(|element| !["NULL", "None"].contains(element)));
            after
        };
        rest = if after.is_empty() { after } else { after.strip_prefix(',')?.trim_start() };
    }
    Some(list)
}

fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}
