//! Compiling an event type's JSON Schema, and saying what is wrong with one that does not compile.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;
use watchpost_domain::Invalid;

const MAX_BYTES: usize = 128 * 1024;
const MAX_QUOTED_CHARACTERS: usize = 80;

pub fn compile(json: &str) -> Result<Validator, Invalid> {
    if json.len() > MAX_BYTES {
        return Err(Invalid::request("schema: give at most 128 KiB"));
    }
    let schema: Value = json.parse().map_err(|error| Invalid::request(format!("schema: {error}")))?;
    jsonschema::validator_for(&schema).map_err(|error| {
        let error = root_cause(&error);
        Invalid::request(format!("schema{}: {}", error.instance_path(), explain(error)))
    })
}

/// A keyword with several forms fails as "none of them". The form that was read furthest is the one meant.
fn root_cause<'a>(error: &'a ValidationError<'a>) -> &'a ValidationError<'a> {
    let ValidationErrorKind::AnyOf { context } = error.kind() else { return error };
    let causes = context.iter().flatten().map(root_cause);
    causes.rev().max_by_key(|cause| cause.instance_path().as_str().len()).unwrap_or(error)
}

fn explain(error: &ValidationError) -> String {
    let value: String = error.instance().to_string().chars().take(MAX_QUOTED_CHARACTERS).collect();
    match error.kind() {
        ValidationErrorKind::Enum { options } => format!("{value} is not one of {options}"),
        ValidationErrorKind::Referencing(cause) => {
            format!("a `$ref` or `$schema` cannot be followed, and nothing outside the schema is fetched: {cause}")
        }
        _ => error.masked_with(value).to_string(),
    }
}
