//! An event type's JSON Schema: compiling it, and holding events to it.

use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use quick_cache::sync::Cache;
use serde_json::Value;
use watchpost_domain::Invalid;
use watchpost_store::records::event_type::EventType;

use crate::input::shortened;

pub const MAX_SCHEMA_BYTES: usize = 128 * 1024;
const MAX_QUOTED_CHARACTERS: usize = 80;

/// Compiled schemas, by their revision.
pub(crate) struct SchemaCache(Cache<u64, Arc<CompiledSchema>>);

impl Default for SchemaCache {
    fn default() -> Self {
        Self(Cache::new(256))
    }
}

impl SchemaCache {
    pub fn check(&self, event_type: &EventType, data: &str) -> Result<(), Invalid> {
        let Some(schema) = &event_type.schema else { return Ok(()) };
        self.0
            .get_or_insert_with(&schema.revision, || CompiledSchema::of(&schema.json).map(Arc::new))?
            .check("data", data)
    }
}

pub struct CompiledSchema(Validator);

impl CompiledSchema {
    pub fn of(json: &str) -> Result<Self, Invalid> {
        if json.len() > MAX_SCHEMA_BYTES {
            return Err(Invalid::field("schema", "give at most 128 KiB"));
        }
        let schema = json.parse::<Value>().map_err(|error| Invalid::field("schema", error.to_string()))?;
        jsonschema::validator_for(&schema).map(Self).map_err(|error| {
            let error = root_cause(&error);
            Invalid::field(format!("schema{}", error.instance_path()), explain(error))
        })
    }

    /// `field` is where the JSON stood in the request.
    pub fn check(&self, field: &str, json: &str) -> Result<(), Invalid> {
        let data: Value = json.parse().map_err(|error| violation(field, &format!("it cannot be checked: {error}")))?;
        self.0
            .validate(&data)
            .map_err(|error| violation(&format!("{field}{}", error.instance_path()), &error.masked().to_string()))
    }
}

fn violation(path: &str, reason: &str) -> Invalid {
    shortened("schema_violation", path, reason)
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
