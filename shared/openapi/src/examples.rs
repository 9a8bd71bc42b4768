//! The examples that a document gives, and one that is put together where it only has examples of single fields.

use serde_norway::Mapping;

use super::document::{Document, Node, entries, items};

const MAX_DEPTH: usize = 6;
/// References may fan out.
const MAX_SCHEMAS_VISITED: usize = 2000;

/// Those of a request's media type, each with its name.
pub fn of_media<'a>(document: &'a Document, media: &'a Node) -> Result<Vec<(&'a str, &'a Node)>, String> {
    let mut examples = Vec::from_iter(media.get("example").map(|value| ("example", value)));
    for (name, example) in entries(&media["examples"]) {
        let example = document.follow(example)?;
        examples.extend(example.get("value").or(example.get("dataValue")).map(|value| (name, value)));
    }
    examples.extend(items(&media["examples"]).map(|value| ("examples", value)));
    Ok(examples)
}

/// `None` unless some field has an example of its own. It may lack a field that the schema requires.
pub fn composed(document: &Document, schemas: &[&Node]) -> Option<Node> {
    let mut composer = Composer { document, visited: 0, has_used_an_example: false };
    composer.value(schemas, 0).filter(|_| composer.has_used_an_example)
}

struct Composer<'a> {
    document: &'a Document,
    visited: usize,
    has_used_an_example: bool,
}

impl<'a> Composer<'a> {
    fn value(&mut self, schemas: &[&'a Node], depth: usize) -> Option<Node> {
        self.visited += 1;
        if schemas.is_empty() || depth > MAX_DEPTH || self.visited > MAX_SCHEMAS_VISITED {
            return None;
        }
        let parts = self.document.parts(schemas).ok()?;
        if let Some(example) = parts.examples().next() {
            self.has_used_an_example = true;
            return Some(example.clone());
        }
        let allowed = parts.values("enum").flat_map(items);
        if let Some(value) = parts.values("const").chain(parts.values("default")).chain(allowed).next() {
            return Some(value.clone());
        }
        let field = |(name, schemas): (&str, Vec<_>)| Some((name.into(), self.value(&schemas, depth + 1)?));
        let fields: Mapping = parts.properties().into_iter().filter_map(field).collect();
        if !fields.is_empty() {
            return Some(fields.into());
        }
        if let Some(item) = self.value(&Vec::from_iter(parts.values("items")), depth + 1) {
            return Some(vec![item].into());
        }
        parts.alternatives().find_map(|alternative| self.value(&[alternative], depth + 1))
    }
}
