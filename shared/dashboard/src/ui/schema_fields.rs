//! A JSON Schema's fields as a list, for those who do not read schemas.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use serde_json::Value;
use watchpost_domain::text::abridged;

use super::parts;

/// References may lead in circles or fan out, so both ways are bounded. The schema itself is shown whole beside this.
const MAX_DEPTH: usize = 3;
const MAX_ROWS: usize = 300;
const MAX_PARTS: usize = 16;
const MAX_VALUES: usize = 12;

struct Row {
    path: String,
    kind: String,
    is_required: bool,
    description: String,
}

/// Nothing, if the schema names no fields.
pub fn card(root: &Value) -> Markup {
    let mut rows = Vec::new();
    add_rows(root, &Shape::of(root, vec![root]), "", 1, &mut rows);
    let list = html! {
        ul.rows.schema {
            @for row in &rows {
                li {
                    div {
                        code { (row.path) }
                        @if row.is_required { " " span.muted.small { (t!("catalogue-required")) } }
                        small { (row.description) }
                    }
                    small { (row.kind) }
                }
            }
        }
        @if rows.len() == MAX_ROWS { p.padded.ruled.muted { (t!("catalogue-more-fields")) } }
    };
    html! { @if !rows.is_empty() { (parts::card(t!("catalogue-fields"), html! {}, list)) } }
}

fn add_rows(root: &Value, shape: &Shape, prefix: &str, depth: usize, rows: &mut Vec<Row>) {
    let required: BTreeSet<_> = shape.lists("required").filter_map(Value::as_str).collect();
    let mut properties = BTreeMap::<_, Vec<_>>::new();
    for (name, schema) in shape.values("properties").filter_map(Value::as_object).flatten() {
        properties.entry(name.as_str()).or_default().push(schema);
    }
    for (name, schemas) in properties {
        if rows.len() == MAX_ROWS {
            return;
        }
        let field = Shape::of(root, schemas);
        let path = format!("{prefix}{}", abridged(name, 80));
        let description = abridged(field.values("description").find_map(Value::as_str).unwrap_or_default(), 300);
        rows.push(Row { path: path.clone(), kind: field.kind(), is_required: required.contains(name), description });
        if depth < MAX_DEPTH {
            add_rows(root, &field, &format!("{path}."), depth + 1, rows);
            add_rows(root, &Shape::of(root, field.values("items").collect()), &format!("{path}[]."), depth + 1, rows);
        }
    }
}

/// The schemas that all describe one value.
struct Shape<'a> {
    parts: Vec<&'a Value>,
    /// Those of which it need satisfy only one.
    alternatives: Vec<&'a Value>,
}

impl<'a> Shape<'a> {
    fn of(root: &'a Value, mut parts: Vec<&'a Value>) -> Self {
        let list = |schema: &'a Value, keyword: &str| schema[keyword].as_array().into_iter().flatten().take(MAX_PARTS);
        let target = |schema: &Value| root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?);
        let mut alternatives = Vec::new();
        for position in 0..MAX_PARTS {
            let Some(&part) = parts.get(position) else { break };
            parts.extend(target(part).into_iter().chain(list(part, "allOf")));
            let (nulls, others): (Vec<_>, Vec<_>) =
                list(part, "anyOf").chain(list(part, "oneOf")).partition(|choice| choice["type"] == "null");
            // "This or null" is how generators write an optional value.
            match others[..] {
                [only] => parts.push(only),
                _ => alternatives.extend(others.into_iter().map(|choice| target(choice).unwrap_or(choice))),
            }
            alternatives.extend(nulls);
        }
        parts.truncate(MAX_PARTS);
        Self { parts, alternatives }
    }

    fn values(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    fn lists(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.values(keyword).filter_map(Value::as_array).flatten()
    }

    /// Its allowed values, or else its types and format.
    fn kind(&self) -> String {
        let allowed = self.values("const").chain(self.lists("enum")).take(MAX_VALUES + 1);
        let mut words: Vec<_> = allowed.map(|value| abridged(&value.to_string(), 40)).collect();
        if let Some(one_too_many) = words.get_mut(MAX_VALUES) {
            *one_too_many = "…".to_owned();
        }
        if !words.is_empty() {
            return words.join(", ");
        }
        for types in self.parts.iter().chain(&self.alternatives).map(|part| &part["type"]) {
            let names = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice);
            for name in names.iter().filter_map(Value::as_str) {
                if !words.iter().any(|word| word == name) {
                    words.push(name.to_owned());
                }
            }
        }
        let format = self.values("format").find_map(Value::as_str).map(|format| format!(" ({})", abridged(format, 40)));
        let types = words.into_iter().reduce(|first, second| t!("catalogue-either", first = first, second = second));
        types.unwrap_or_default() + &format.unwrap_or_default()
    }
}
