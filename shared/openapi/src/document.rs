//! An OpenAPI document as a tree, and the references within it.

use std::collections::{HashMap, HashSet};
use std::fmt;

use percent_encoding::percent_decode_str;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_norway::Mapping;
/// Also for JSON, since it keeps the order of names, which says which example is the first.
pub use serde_norway::Value as Node;
use watchpost_domain::text::quoted;

const MAX_HOPS: usize = 32;

pub struct Document(pub Node);

impl Document {
    pub fn of_yaml(text: &str) -> Result<Self, String> {
        let Self(mut root) = serde_norway::from_str(text).map_err(|error| explain(&error, text))?;
        root.apply_merge().map_err(|error| error.to_string())?;
        Ok(Self(root))
    }

    pub fn is_openapi(&self) -> bool {
        ["openapi", "swagger", "webhooks", "x-webhooks"].iter().any(|name| self.0.get(name).is_some())
    }

    pub fn target(&self, reference: &str) -> Result<&Node, String> {
        let Some(pointer) = reference.strip_prefix("#/") else {
            let remedy = "bundle the document into one file first, as with `redocly bundle`";
            return Err(format!("the $ref {} is not a path within this file; {remedy}", quoted(reference)));
        };
        let pointer = percent_decode_str(pointer).decode_utf8_lossy();
        let mut steps = pointer.split('/').map(|step| step.replace("~1", "/").replace("~0", "~"));
        let found = steps.try_fold(&self.0, |node, step| match node {
            Node::Sequence(items) => items.get(step.parse::<usize>().ok()?),
            _ => node.get(step),
        });
        found.ok_or_else(|| format!("the $ref {} leads nowhere", quoted(reference)))
    }

    /// The node itself, unless it is a reference.
    pub fn follow<'a>(&'a self, mut node: &'a Node) -> Result<&'a Node, String> {
        for _ in 0..MAX_HOPS {
            let Some(reference) = node["$ref"].as_str() else { return Ok(node) };
            node = self.target(reference)?;
        }
        Err("its $refs lead in a circle".to_owned())
    }

    /// These schemas, with all that their `$ref`s and `allOf`s add.
    pub fn parts<'a>(&'a self, schemas: &[&'a Node]) -> Result<Parts<'a>, String> {
        let mut parts = schemas.to_vec();
        let mut followed = HashSet::new();
        let mut position = 0;
        while let Some(&part) = parts.get(position) {
            if let Some(reference) = part["$ref"].as_str().filter(|reference| followed.insert(*reference)) {
                parts.push(self.target(reference)?);
            }
            parts.extend(items(&part["allOf"]));
            position += 1;
        }
        Ok(Parts(parts))
    }
}

/// The parser does not say which character it has found, and the usual ones cannot be seen.
fn explain(error: &serde_norway::Error, text: &str) -> String {
    let line = error.location().and_then(|at| text.lines().nth(at.line().saturating_sub(1))).unwrap_or_default();
    match line.trim_start_matches(' ') {
        rest if rest.starts_with('\t') => format!("{error}; indent with spaces, not tabs"),
        rest if rest.starts_with("```") => format!("{error}; remove the lines of ```"),
        _ if text.contains(":\u{a0}") => format!("{error}; replace the no-break spaces with plain ones"),
        _ => error.to_string(),
    }
}

/// Whether it holds a number so large that it may have lost digits when it was read.
pub fn has_rounded_number(node: &Node) -> bool {
    match node {
        Node::Number(number) => number.is_f64() && number.as_f64().is_some_and(|value| value.abs() >= i64::MAX as f64),
        _ => items(node).chain(entries(node).map(|(_, value)| value)).any(has_rounded_number),
    }
}

/// The schemas that all describe one value.
pub struct Parts<'a>(Vec<&'a Node>);

impl<'a> Parts<'a> {
    pub fn values(&self, keyword: &'static str) -> impl Iterator<Item = &'a Node> {
        self.0.iter().filter_map(move |part| part.get(keyword))
    }

    /// Each with its schemas, in the document's order.
    pub fn properties(&self) -> Vec<(&'a str, Vec<&'a Node>)> {
        let mut properties = Vec::<(_, Vec<_>)>::new();
        let mut positions = HashMap::new();
        for (name, schema) in self.values("properties").flat_map(entries) {
            let position = *positions.entry(name).or_insert_with(|| {
                properties.push((name, Vec::new()));
                properties.len() - 1
            });
            properties[position].1.push(schema);
        }
        properties
    }

    pub fn alternatives(&self) -> impl Iterator<Item = &'a Node> {
        self.values("oneOf").chain(self.values("anyOf")).flat_map(items)
    }

    pub fn description(&self) -> Option<&'a str> {
        self.values("description").find_map(Node::as_str)
    }

    pub fn examples(&self) -> impl Iterator<Item = &'a Node> {
        self.values("example").chain(self.values("examples").flat_map(items))
    }
}

/// None, if it is no object.
pub fn entries(node: &Node) -> impl Iterator<Item = (&str, &Node)> {
    node.as_mapping().into_iter().flatten().filter_map(|(name, value)| Some((name.as_str()?, value)))
}

/// None, if it is no list.
pub fn items(node: &Node) -> impl Iterator<Item = &Node> {
    node.as_sequence().into_iter().flatten()
}

/// Unlike a [`Node`], it takes every name as text, such as the status `200`, and an integer of any size: generators
/// in JavaScript write the least 64-bit integer as -9223372036854776000.
impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(NodeVisitor).map(Self)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value without a tag")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node, A::Error> {
        let mut mapping = Mapping::new();
        while let Some(name) = object.next_key::<String>()? {
            if mapping.contains_key(&name) {
                return Err(de::Error::custom(format!("{} is given twice", quoted(&name))));
            }
            mapping.insert(name.into(), object.next_value::<Document>()?.0);
        }
        Ok(mapping.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let nodes = std::iter::from_fn(|| list.next_element().transpose());
        nodes.map(|node| node.map(|Document(node)| node)).collect()
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(value.into())
    }

    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        Ok((value as f64).into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(value.into())
    }
}
