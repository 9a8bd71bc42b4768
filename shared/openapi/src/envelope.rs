//! A document describes a request's whole body, and a type only the `data` in it. This tells which a schema is.

use super::document::{Document, Node, items};

/// What else Watchpost itself sends.
const OUR_FIELDS: [&str; 8] = ["id", "type", "timestamp", "data", "event_id", "watch_id", "matched", "subject"];

/// A body with a `type` and a `data`, whose `type` is fixed or whose other fields are all ours.
pub struct Envelope<'a> {
    pub data: Vec<&'a Node>,
    /// The values that `type` may have. None, if it may have any.
    pub types: Vec<&'a str>,
    /// The fields that Watchpost will not send.
    pub foreign_fields: Vec<&'a str>,
}

impl<'a> Envelope<'a> {
    pub fn of(document: &'a Document, body: &'a Node) -> Result<Option<Self>, String> {
        let properties = document.parts(&[body])?.properties();
        let schemas_of = |wanted| properties.iter().find(|(name, _)| *name == wanted).map(|(_, schemas)| schemas);
        let (Some(type_schemas), Some(data)) = (schemas_of("type"), schemas_of("data")) else { return Ok(None) };
        let parts = document.parts(type_schemas)?;
        let constants = parts.values("const").map(|value| Vec::from_iter(value.as_str()));
        let lists = parts.values("enum").map(|values| items(values).filter_map(Node::as_str).collect());
        let types = constants.chain(lists).min_by_key(Vec::len).unwrap_or_default();
        let names = properties.iter().map(|(name, _)| *name);
        let foreign_fields: Vec<_> = names.filter(|name| !OUR_FIELDS.contains(name)).collect();
        let is_envelope = !types.is_empty() || foreign_fields.is_empty();
        Ok(is_envelope.then(|| Self { data: data.clone(), types, foreign_fields }))
    }

    /// The value of `type` for the webhook of this name, which may spell it in another way, as `invoicePaid` does.
    pub fn type_for(&self, webhook: &str) -> Option<&'a str> {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        match self.types[..] {
            [only] => Some(only),
            _ => self.types.iter().copied().find(|name| letters(name) == letters(webhook)),
        }
    }
}
