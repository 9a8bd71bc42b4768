//! An event as filters see it. `serde_json::Value` would round long numbers, and would refuse all the data for one
//! `1e999` or one lone surrogate.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use serde_json::value::RawValue;

use super::number::Number;
use super::value::{Entry, Value};
use crate::json::{Tokens, check_nesting};

/// An event, parsed once for all the filters that look at it. It takes up to 20 times the size of its data.
pub struct Facts(Option<Value>);

impl Facts {
    pub fn new(event_type: &str, data: &[u8]) -> Self {
        let event = |data| map([("type".into(), event_type.into()), ("data".into(), data)].into());
        Self(parse(data).map(event))
    }

    /// `None` for data that publishing would have refused.
    pub(super) fn event(&self) -> Option<&Value> {
        self.0.as_ref()
    }
}

fn parse(data: &[u8]) -> Option<Value> {
    check_nesting(data).ok()?;
    let mut tokens = Tokens(serde_json::from_slice::<&RawValue>(data).ok()?.get());
    read_value(tokens.next(), &mut tokens)
}

fn read_value(first: &str, tokens: &mut Tokens) -> Option<Value> {
    match first {
        "null" => Some(Value::Null),
        "true" => Some(Value::Bool(true)),
        "false" => Some(Value::Bool(false)),
        "[" => read_list(tokens),
        "{" => read_map(tokens),
        _ if first.starts_with('"') => read_text(first).map(Value::Text),
        _ => Number::parse(first).map(Value::Number),
    }
}

fn read_list(tokens: &mut Tokens) -> Option<Value> {
    let mut elements = Vec::new();
    loop {
        match tokens.next() {
            "]" => return Some(Value::List(elements.into())),
            first => elements.push(read_value(first, tokens)?),
        }
    }
}

/// Of two fields with one name the later counts, as in JavaScript and Python.
fn read_map(tokens: &mut Tokens) -> Option<Value> {
    let mut fields = BTreeMap::new();
    loop {
        match tokens.next() {
            "}" => return Some(map(fields)),
            name => fields.insert(read_text(name)?, read_value(tokens.next(), tokens)?),
        };
    }
}

fn map(fields: BTreeMap<Arc<str>, Value>) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| Entry { key: Value::Text(name), value }).collect())
}

/// Read as bytes, a string may hold a lone surrogate, which then becomes replacement characters.
fn read_text(token: &str) -> Option<Arc<str>> {
    let bytes: Bytes = serde_json::from_str(token).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}
