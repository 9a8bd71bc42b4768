//! Reading callers' JSON, with errors that name the field.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use watchpost_domain::json::merge;

use crate::{Error, Result};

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
    patch.iter().filter(|(name, _)| value[name].is_object()).try_for_each(|(name, change)| {
        let path = format!("{within}.{name}");
        match change {
            Value::Array(_) => Err(Error::invalid(format!("{}: give an object", path.trim_start_matches('.')))),
            Value::Object(fields) => check_shape(&path, &value[name], fields),
            _ => Ok(()),
        }
    })
}

fn refusal(within: &str, error: &serde_path_to_error::Error<serde_json::Error>) -> Error {
    let path = format!("{within}.{}", error.path());
    let message = match path.trim_matches(['.', '?']) {
        "" => error.inner().to_string(),
        path => format!("{path}: {}", error.inner()),
    };
    // The message may quote the input, which can be megabytes long.
    Error::invalid(message.chars().take(600).collect::<String>())
}
