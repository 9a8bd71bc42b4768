//! An OpenAPI schema as a JSON Schema that stands alone: what it refers to goes under `$defs`, and the keywords of
//! OpenAPI 3.0 are translated. They are in any version, since many 3.1 documents still have them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::document::{Document, Node, entries, items};

const ONE_SCHEMA: [&str; 11] = [
    "additionalProperties",
    "contains",
    "contentSchema",
    "else",
    "if",
    "items",
    "not",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];
const SCHEMA_LISTS: [&str; 4] = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SCHEMA_MAPS: [&str; 3] = ["dependentSchemas", "patternProperties", "properties"];
/// These mean nothing outside the document, or would change what its references mean.
const DROPPED: [&str; 8] =
    ["$defs", "$id", "$schema", "definitions", "discriminator", "externalDocs", "nullable", "xml"];
const ANNOTATIONS: [&str; 6] = ["$comment", "default", "description", "example", "examples", "title"];

#[derive(Clone, Copy, PartialEq)]
pub enum Annotations {
    Kept,
    Dropped,
}

/// `schemas` all describe the one value.
pub fn bundle(document: &Document, schemas: &[&Node], annotations: Annotations) -> Result<Value, String> {
    let mut bundler = Bundler { annotations, names: BTreeMap::new(), taken: BTreeSet::new(), pending: Vec::new() };
    let only_refers = |schema: &Node| entries(schema).all(|(name, _)| name == "$ref" || ANNOTATIONS.contains(&name));
    let mut root = match *schemas {
        [schema] if only_refers(schema) => {
            let target = schema["$ref"].as_str().map(|reference| document.target(reference)).transpose()?;
            bundler.convert(target.unwrap_or(schema))
        }
        [schema] => bundler.convert(schema),
        _ => json!({"allOf": Vec::from_iter(schemas.iter().map(|schema| bundler.convert(schema)))}),
    };
    while let Some((reference, name)) = bundler.pending.pop() {
        let target = document.target(&reference)?;
        // This refuses references that only lead to one another.
        document.follow(target)?;
        root["$defs"][name] = bundler.convert(target);
    }
    Ok(root)
}

struct Bundler {
    annotations: Annotations,
    /// The name under `$defs` of each reference.
    names: BTreeMap<String, String>,
    taken: BTreeSet<String>,
    /// The references whose targets have yet to be converted, with those names.
    pending: Vec<(String, String)>,
}

impl Bundler {
    fn convert(&mut self, schema: &Node) -> Value {
        if !schema.is_mapping() {
            return json!(schema);
        }
        let mut converted = Map::new();
        for (keyword, value) in entries(schema) {
            let is_annotation = ANNOTATIONS.contains(&keyword);
            let is_dropped = DROPPED.contains(&keyword) || keyword.starts_with("x-");
            if is_dropped || (is_annotation && (self.annotations == Annotations::Dropped || value.is_null())) {
                continue;
            }
            let keyword = match (keyword, value) {
                ("items", Node::Sequence(_)) => "prefixItems",
                // The discriminator tells them apart, so their schemas need not.
                ("oneOf", _) if schema.get("discriminator").is_some() && schema.get("anyOf").is_none() => "anyOf",
                ("examples", Node::Mapping(_)) => continue,
                _ => keyword,
            };
            converted.insert(keyword.to_owned(), self.convert_value(keyword, value));
        }
        translate_bound(&mut converted, "exclusiveMinimum", "minimum");
        translate_bound(&mut converted, "exclusiveMaximum", "maximum");
        if schema["nullable"] == true || schema["x-nullable"] == true { or_null(converted) } else { converted.into() }
    }

    fn convert_value(&mut self, keyword: &str, value: &Node) -> Value {
        match value {
            Node::String(reference) if keyword == "$ref" => json!(format!("#/$defs/{}", self.name_of(reference))),
            Node::Sequence(_) if SCHEMA_LISTS.contains(&keyword) => items(value).map(|it| self.convert(it)).collect(),
            Node::Mapping(_) if SCHEMA_MAPS.contains(&keyword) => {
                entries(value).map(|(name, schema)| (name, self.convert(schema))).collect()
            }
            _ if ONE_SCHEMA.contains(&keyword) => self.convert(value),
            _ => json!(value),
        }
    }

    fn name_of(&mut self, reference: &str) -> &str {
        self.names.entry(reference.to_owned()).or_insert_with(|| {
            let last_step = reference.rsplit('/').next().unwrap_or_default();
            let mut name = last_step.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
            while !self.taken.insert(name.clone()) {
                name = format!("{name}_{}", self.taken.len());
            }
            self.pending.push((reference.to_owned(), name.clone()));
            name
        })
    }
}

/// In 3.0 the exclusive keyword is a flag on the other.
fn translate_bound(schema: &mut Map<String, Value>, exclusive: &str, inclusive: &str) {
    let Some(is_exclusive) = schema.get(exclusive).and_then(Value::as_bool) else { return };
    schema.remove(exclusive);
    if is_exclusive && let Some(bound) = schema.remove(inclusive) {
        schema.insert(exclusive.to_owned(), bound);
    }
}

fn or_null(mut schema: Map<String, Value>) -> Value {
    let is_composed = ["$ref", "allOf", "anyOf", "const", "not", "oneOf"].iter().any(|it| schema.contains_key(*it));
    if is_composed {
        return json!({"anyOf": [schema, {"type": "null"}]});
    }
    if let Some(name @ Value::String(_)) = schema.get_mut("type") {
        *name = json!([name]);
    }
    for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(Value::Array(allowed)) = schema.get_mut(keyword)
            && !allowed.contains(&null)
        {
            allowed.push(null);
        }
    }
    schema.into()
}
