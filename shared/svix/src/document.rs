//! The OpenAPI document of what is built.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::operation::Operation;
use crate::{ROOT, operations};

pub fn openapi() -> Value {
    let mut paths = BTreeMap::<_, BTreeMap<_, _>>::new();
    let mut schemas = BTreeMap::new();
    for operation in operations() {
        let methods = paths.entry(format!("{ROOT}{}", operation.path)).or_default();
        methods.insert(operation.method.as_str().to_lowercase(), describe(&operation));
        schemas.extend(operation.schemas);
    }
    let about = "The routes of Svix's API that Watchpost has. Any other answers 501 and says what to use in its place.";
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Svix's API on Watchpost", "version": env!("CARGO_PKG_VERSION"), "description": about},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
    })
}

fn describe(operation: &Operation) -> Value {
    let in_path = operation.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let in_path =
        in_path.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
    let in_query =
        operation.parameters.iter().map(|name| json!({"name": name, "in": "query", "schema": schema_of(name)}));
    let content = |schema| json!({"application/json": {"schema": schema}});
    let mut answer = json!({"description": "It is done."});
    if let Some(schema) = &operation.answer {
        answer["content"] = content(schema);
    }
    let refusal = json!({"description": "`code` and `detail`, or for 422 a list under `detail`."});
    let mut described = json!({
        "summary": operation.summary,
        "parameters": Vec::from_iter(in_path.chain(in_query)),
        "responses": {operation.status.to_string(): answer, "default": refusal},
    });
    if let Some(schema) = &operation.body {
        described["requestBody"] = json!({"content": content(schema)});
    }
    described
}

fn schema_of(parameter: &str) -> Value {
    match parameter {
        "limit" | "status_code_class" => json!({"type": "integer"}),
        "before" | "after" | "since" | "until" => json!({"type": "string", "format": "date-time"}),
        "order" => json!({"enum": ["ascending", "descending"]}),
        "event_types" => json!({"type": "array", "items": {"type": "string"}}),
        "expanded_statuses" | "expunge" | "get_if_exists" | "include_archived" | "with_content" | "with_msg" => {
            json!({"type": "boolean"})
        }
        _ => json!({"type": "string"}),
    }
}
