//! An endpoint as named parts, each of which is merged on its own. So a rotation here survives a new description there.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use watchpost_domain::guard::Credentials;

use super::either;
use super::server::Server;
use crate::client::commands::text;

pub const SECRET: &str = "secret";
/// Before a header's name in lower case. Its part is its name as spelt and its value, or [`HIDDEN`].
pub const HEADER: &str = "header ";
pub const HIDDEN: &str = "hidden";
/// Before a sentence of its `pausedReason`.
pub const LOSS: &str = "loss ";

/// One that is `null` is left out.
#[derive(Clone, Default, PartialEq)]
pub struct Parts(BTreeMap<String, Value>);

/// A hash of each part as Svix had it when it was last copied. The endpoint keeps it, as its `importNote`.
#[derive(Default, PartialEq)]
pub struct Note(BTreeMap<String, String>);

impl Parts {
    /// Spelt the same way for both sides.
    pub async fn read(server: &Server, path: &[&str], listed: &Value) -> Result<Self> {
        let secret = server.get(&[path, &["secret"]].concat()).await?;
        let headers = server.get(&[path, &["headers"]].concat()).await?;
        let sorted =
            |names: &Value| serde_json::from_value::<BTreeSet<String>>(names.clone()).ok().filter(|it| !it.is_empty());
        let (url, credentials) = Credentials::split_from(text(listed, "url"));
        let mut parts = Self::default();
        parts.set("url", credentials.map_or_else(|| url.clone(), |credentials| credentials.put_into(&url)).into());
        parts.set("description", text(listed, "description").into());
        parts.set("uid", listed["uid"].clone());
        parts.set("disabled", json!(listed["disabled"] == true));
        parts.set("eventTypes", json!(sorted(either(listed, "eventTypes", "filterTypes"))));
        parts.set("channels", json!(sorted(&listed["channels"])));
        parts.set("throttleRate", either(listed, "throttleRate", "rateLimit").clone());
        parts.set("version", listed["version"].as_u64().unwrap_or(1).into());
        parts.set("metadata", listed["metadata"].as_object().cloned().unwrap_or_default().into());
        parts.set(SECRET, secret["key"].clone());
        for (name, value) in headers["headers"].as_object().into_iter().flatten() {
            parts.set(&header(name), json!([name, value]));
        }
        for name in headers["sensitive"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            parts.set(&header(name), HIDDEN.into());
        }
        Ok(parts)
    }

    pub fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).as_str().unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, value: Value) {
        match value {
            Value::Null => self.0.remove(name),
            value => self.0.insert(name.to_owned(), value),
        };
    }

    /// Those whose names start so, without that start.
    pub fn under<'a>(&'a self, start: &'a str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.0.iter().filter_map(move |(name, value)| Some((name.strip_prefix(start)?, value)))
    }

    /// What the endpoint's own `PUT` takes.
    pub fn fields(&self) -> Value {
        let is_field = |name: &str| name != SECRET && !name.starts_with(HEADER);
        Map::from_iter(self.0.clone().into_iter().filter(|(name, _)| is_field(name))).into()
    }

    /// As a merge that makes the headers of `before` into these. A hidden one cannot be set.
    pub fn header_changes(&self, before: &Self) -> Map<String, Value> {
        let removed = before.under(HEADER).filter(|(name, _)| self.get(&header(name)).is_null());
        let changed = self.under(HEADER).filter(|(name, part)| before.get(&header(name)) != *part);
        let set = changed.filter_map(|(_, part)| Some((part[0].as_str()?.to_owned(), part[1].clone())));
        removed.map(|(name, _)| (name.to_owned(), Value::Null)).chain(set).collect()
    }

    /// Takes what only Svix has changed. Returns the names of what both sides have, which `overwrites` takes too.
    pub fn merge(&mut self, theirs: &Self, note: &mut Note, overwrites: bool) -> Vec<String> {
        let mut conflicts = Vec::new();
        for name in BTreeSet::from_iter(theirs.0.keys().chain(note.0.keys()).cloned()) {
            let (there, here, copied) = (hash(theirs.get(&name)), hash(self.get(&name)), note.0.get(&name).cloned());
            if there == copied {
                continue;
            }
            if here != copied && here != there && !overwrites {
                conflicts.push(name);
                continue;
            }
            self.set(&name, theirs.get(&name).clone());
            match there {
                Some(hash) => note.0.insert(name, hash),
                None => note.0.remove(&name),
            };
        }
        conflicts
    }
}

impl Note {
    pub fn of(listed: &Value) -> Self {
        Self(serde_json::from_str(text(listed, "importNote")).unwrap_or_default())
    }

    pub fn to_text(&self) -> String {
        json!(self.0).to_string()
    }

    /// Takes out what it says of losses, which are merged after the rest.
    pub fn split_off_losses(&mut self) -> Self {
        Self(self.0.extract_if(.., |name, _| name.starts_with(LOSS)).collect())
    }

    pub fn join(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    pub fn losses(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.strip_prefix(LOSS))
    }
}

pub fn header(name: &str) -> String {
    [HEADER, &name.to_ascii_lowercase()].concat()
}

fn hash(part: &Value) -> Option<String> {
    (!part.is_null()).then(|| hex::encode(&Sha256::digest(part.to_string())[..8]))
}
