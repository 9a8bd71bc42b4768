//! Reading callers' input, with errors that name the field.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use watchpost_domain::Invalid;
use watchpost_domain::event_type::check_name;
use watchpost_domain::ids::{EndpointId, Tenant};
use watchpost_domain::json::merge;
use watchpost_domain::time::{Moment, Timestamp};
use watchpost_store::Store;
use watchpost_store::records::endpoint::any_endpoint_id;

use crate::{Error, Result};

pub(crate) fn confirmed(confirm: bool) -> Result<()> {
    if confirm { Ok(()) } else { Err(Error::invalid_field("confirm", "set it to true to go ahead")) }
}

pub(crate) fn in_range<T>(field: &str, number: i64, range: RangeInclusive<T>) -> Result<T>
where
    T: TryFrom<i64> + PartialOrd + Display,
{
    let refuse = || Error::invalid_field(field, format!("give {} to {}", range.start(), range.end()));
    T::try_from(number).ok().filter(|number| range.contains(number)).ok_or_else(refuse)
}

/// An optional id in a query.
pub(crate) fn read_id<T>(field: &str, text: &Option<String>, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let Some(text) = text else { return Ok(None) };
    parse(text).map(Some).ok_or_else(|| malformed_id(field))
}

pub(crate) async fn read_subscription_id(
    store: &Store,
    tenant: &Tenant,
    text: Option<&str>,
) -> Result<Option<EndpointId>> {
    let Some(text) = text else { return Ok(None) };
    any_endpoint_id(store, tenant, text).await?.map(Some).ok_or_else(|| malformed_id("subscription_id"))
}

fn malformed_id(field: &str) -> Error {
    Error::invalid_field(field, "give an id exactly as the API showed it")
}

/// Reads `since`: a time, or a plain date as the start of that UTC day.
pub(crate) fn start_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    time_by(Moment::parse_start, deserializer)
}

/// The same where `since` must be given.
pub(crate) fn required_start_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    start_time(deserializer)?.ok_or_else(|| serde::de::Error::custom("give a time"))
}

/// Reads `until`: a time, or a plain date as the end of that UTC day.
pub(crate) fn end_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    time_by(Moment::parse_end, deserializer)
}

fn time_by<'de, D: Deserializer<'de>>(
    parse: fn(&str) -> Result<Moment, String>,
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    text.map(|text| parse(&text).map(Timestamp::from).map_err(serde::de::Error::custom)).transpose()
}

/// The times that `since` and `until` take in, both included.
pub(crate) fn read_period(since: Option<Timestamp>, until: Option<Timestamp>) -> Result<RangeInclusive<Timestamp>> {
    let period = since.unwrap_or(Timestamp::EPOCH)..=until.unwrap_or(Timestamp::MAX);
    if period.is_empty() { Err(Error::invalid_field("until", "give a time after `since`")) } else { Ok(period) }
}

/// An event type's name or a wildcard, by which a list is narrowed. It need not be registered any more.
pub(crate) fn read_type_pattern(field: &str, text: &str) -> Result<String> {
    let pattern = text.trim();
    if pattern != "*" {
        check_name(pattern.strip_suffix(".*").unwrap_or(pattern)).map_err(|invalid| invalid.at(field))?;
    }
    Ok(pattern.to_owned())
}

/// Reads a JSON object.
pub fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let json = str::from_utf8(json).map_err(|_| Error::invalid("the body is not UTF-8; save it in that encoding"))?;
    if !json.trim_ascii_start().starts_with('{') {
        return Err(Error::invalid("send a JSON object"));
    }
    // Tracking the path is slow, so only input that has already failed is read that way.
    serde_json::from_str(json).map_err(|error| {
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(json)) {
            Err(located) => refusal("", &located),
            Ok(_) => Error::invalid(error.to_string()),
        }
    })
}

/// `value` with `patch` merged over it. `field` is where the patch stood in the request.
pub fn patched<T: Serialize + DeserializeOwned>(field: &str, value: &T, patch: &Map<String, Value>) -> Result<T> {
    let mut merged = serde_json::json!(value);
    check_shape(field, &merged, patch)?;
    merge(&mut merged, Value::Object(patch.clone()));
    serde_path_to_error::deserialize(merged).map_err(|error| refusal(field, &error))
}

/// Serde would read a list as a struct's fields in order, and so quietly reset the rest to their defaults.
fn check_shape(within: &str, value: &Value, patch: &Map<String, Value>) -> Result<()> {
    for (name, change) in patch.iter().filter(|(name, _)| value[name].is_object()) {
        let path = format!("{within}.{name}");
        match change {
            Value::Array(_) => return Err(Error::invalid_field(path.trim_start_matches('.'), "give an object")),
            Value::Object(fields) => check_shape(&path, &value[name], fields)?,
            _ => {}
        }
    }
    Ok(())
}

fn refusal(within: &str, error: &serde_path_to_error::Error<serde_json::Error>) -> Error {
    let path = format!("{within}.{}", error.path());
    shortened("invalid_request", path.trim_matches(['.', '?']), &error.inner().to_string()).into()
}

/// A refusal whose path and reason may quote the input, which can be megabytes long. The path may be empty.
pub(crate) fn shortened(code: &'static str, path: &str, reason: &str) -> Invalid {
    const MAX_CHARACTERS: usize = 600;
    let start_of = |text: &str, characters| text.chars().take(characters).collect::<String>();
    if path.is_empty() {
        return Invalid::new(code, start_of(reason, MAX_CHARACTERS));
    }
    let path = start_of(path, MAX_CHARACTERS / 2);
    Invalid::new(code, start_of(reason, MAX_CHARACTERS - path.chars().count() - ": ".len())).at(path)
}
