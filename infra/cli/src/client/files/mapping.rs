//! The event or the subject that a GeoJSON feature becomes, and which of its properties fill which fields.

use std::collections::BTreeSet;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::columns::{self, is_named};
use super::id_lists::{self, Ids};
use super::layer::Feature;
use super::records::Fields;
use crate::client::failure::Failure;
use crate::client::output;

/// What a feature's property can fill, and the singular name that a property may have for a list.
const MAPPABLE: [(&str, Option<&str>); 7] = [
    ("parcel_ids", Some("parcel_id")),
    ("gmina_teryts", Some("gmina_teryt")),
    ("keys", Some("key")),
    ("whole_gmina", None),
    ("label", None),
    ("occurred_at", None),
    ("dedupe_key", None),
];

/// Those that are an event's own, and not its subject's.
const EVENT_FIELDS: [&str; 2] = ["occurred_at", "dedupe_key"];

/// One `--map`.
#[derive(Clone)]
pub struct Mapping {
    field: &'static str,
    /// Empty if the field is to stay unfilled.
    property: String,
    /// Whether a list was called by its singular name.
    is_singular: bool,
}

pub fn parse(text: &str) -> Result<Mapping, String> {
    let (name, property) = text.split_once('=').unwrap_or_default();
    let known = MAPPABLE.iter().find(|(field, other)| *field == name.trim() || *other == Some(name.trim()));
    let fields = MAPPABLE.map(|(field, _)| field).join(", ");
    let (field, _) = known.ok_or(format!("write it as FIELD=PROPERTY, where the field is one of {fields}"))?;
    Ok(Mapping { field, property: property.trim().to_owned(), is_singular: *field != name.trim() })
}

/// For a record, which has a subject and none of an event's own fields.
pub fn parse_for_subject(text: &str) -> Result<Mapping, String> {
    parse(text).ok().filter(|mapping| !EVENT_FIELDS.contains(&mapping.field)).ok_or_else(|| {
        let fields: Vec<_> = subject_fields().map(|(field, _)| field).collect();
        format!("write it as FIELD=PROPERTY, where the field is one of {}", fields.join(", "))
    })
}

fn subject_fields() -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
    MAPPABLE.into_iter().filter(|(field, _)| !EVENT_FIELDS.contains(field))
}

pub fn raw(value: &Value) -> Box<RawValue> {
    to_raw_value(value).expect("a JSON value can be written")
}

pub struct Mapper<'a> {
    mappings: &'a [Mapping],
    /// The mapped properties that no feature has had so far.
    unseen: BTreeSet<&'a str>,
    /// The properties that have filled fields, as `--map` takes them.
    used: BTreeSet<String>,
}

impl<'a> Mapper<'a> {
    pub fn new(mappings: &'a [Mapping]) -> Self {
        let properties = mappings.iter().map(|mapping| mapping.property.as_str());
        Self { mappings, unseen: properties.filter(|name| !name.is_empty()).collect(), used: BTreeSet::new() }
    }

    pub fn note_used(&self) {
        if !self.used.is_empty() {
            let used: Vec<_> = self.used.iter().map(String::as_str).collect();
            output::note(format!("Fields from properties: {}", used.join(", ")));
        }
    }

    pub fn check_all_seen(&self) -> anyhow::Result<()> {
        match self.unseen.first() {
            Some(property) => Err(Failure::usage(format!("--map: no feature has the property {}", quoted(property)))),
            None => Ok(()),
        }
    }

    /// Whether a `--map` names the property.
    pub fn names(&self, property: &str) -> bool {
        self.mappings.iter().any(|mapping| mapping.property == property)
    }

    /// Its properties are the event's `data`, and its geometry is in the subject.
    pub fn event_of(&mut self, feature: &Feature) -> Result<Fields, Invalid> {
        let mut properties = feature.properties()?;
        let is_id_in_doubt = columns::add_ids(&mut properties, feature);
        self.see(&properties, is_id_in_doubt)?;
        let geometry = feature.geometry()?;
        let mut subject = self.subject_of(&properties, geometry.is_some())?;
        subject.extend(geometry.map(|geometry| ("geometry".to_owned(), geometry)));
        let data = feature.properties.clone().unwrap_or_else(|| raw(&json!({})));
        let mut event = Fields::from([("data".to_owned(), data), ("subject".to_owned(), raw(&subject.into()))]);
        for field in EVENT_FIELDS {
            event.extend(self.fill(&properties, field, None)?.map(|value| (field.to_owned(), raw(&value))));
        }
        Ok(event)
    }

    /// Notes which of the mapped properties a feature has, and refuses it if one of them is in doubt.
    pub fn see(&mut self, properties: &Fields, is_id_in_doubt: bool) -> Result<(), Invalid> {
        self.unseen.retain(|property| !properties.contains_key(*property));
        match self.mappings.iter().find(|mapping| is_id_in_doubt && mapping.property == "id") {
            Some(Mapping { field, .. }) => Err(columns::id_in_doubt(&format!("--map {field}="))),
            None => Ok(()),
        }
    }

    /// All of a subject but its geometry.
    pub fn subject_of(&mut self, properties: &Fields, has_geometry: bool) -> Result<Map<String, Value>, Invalid> {
        let mut subject = Map::new();
        for (field, singular) in subject_fields() {
            subject.extend(self.fill(properties, field, singular)?.map(|value| (field.to_owned(), value)));
        }
        if !has_geometry && !["parcel_ids", "gmina_teryts", "keys"].iter().any(|field| subject.contains_key(*field)) {
            return Err(Invalid::request(
                "its geometry is null or empty, and it has no parcel, municipality or key for a watch to match",
            ));
        }
        Ok(subject)
    }

    fn fill(
        &mut self,
        properties: &Fields,
        field: &'static str,
        singular: Option<&str>,
    ) -> Result<Option<Value>, Invalid> {
        let sources = self.sources(properties, field, singular);
        let value = if singular.is_some() { self.list(field, &sources) } else { self.single(field, &sources) };
        value.map_err(|why| Invalid::request(why).at(field))
    }

    /// The properties that `--map` names for the field, or else all that are named like it.
    fn sources<'p>(&self, properties: &'p Fields, field: &str, singular: Option<&str>) -> Vec<Source<'p>> {
        let mappings = || self.mappings.iter().filter(|mapping| mapping.field == field);
        let source = |(name, json): (&'p String, &'p RawValue)| {
            let is_singular = match mappings().next() {
                Some(_) => mappings().find(|mapping| mapping.property == *name && !name.is_empty())?.is_singular,
                None if is_named(name, field) => false,
                None => singular.filter(|singular| is_named(name, singular)).map(|_| true)?,
            };
            Some(Source { name, json, is_singular })
        };
        properties.iter().map(|(name, json)| (name, json.as_ref())).filter_map(source).collect()
    }

    /// The ids of all the sources, each once.
    fn list(&mut self, field: &'static str, sources: &[Source]) -> Result<Option<Value>, String> {
        let mut list = Vec::new();
        for source in sources {
            let (name, ids) = match (field, source.is_singular) {
                ("keys", true) => ("key", Ids::OneKey),
                ("keys", false) => (field, Ids::Keys),
                _ => (field, Ids::Codes),
            };
            let ids = id_lists::read(source.json, ids)?;
            self.used.extend(ids.first().map(|_| format!("{name}={}", source.name)));
            list.extend(ids);
        }
        let mut seen = BTreeSet::new();
        list.retain(|id| seen.insert(id.to_string()));
        Ok((!list.is_empty()).then(|| list.into()))
    }

    /// The value on which the filled sources agree.
    fn single(&mut self, field: &'static str, sources: &[Source]) -> Result<Option<Value>, String> {
        let mut first: Option<(&str, Value)> = None;
        for Source { name, json, .. } in sources {
            let Some(value) = value_for(field, json)? else { continue };
            let (first_name, first_value) = first.get_or_insert_with(|| (name, value.clone()));
            if *first_value != value {
                let one = quoted(first_name);
                let other = quoted(name);
                return Err(format!("the properties {one} and {other} differ; choose one with --map {field}=PROPERTY"));
            }
        }
        self.used.extend(first.as_ref().map(|(name, _)| format!("{field}={name}")));
        Ok(first.map(|(_, value)| value))
    }
}

/// A property that fills a field.
struct Source<'a> {
    name: &'a str,
    json: &'a RawValue,
    is_singular: bool,
}

/// `None` for an empty attribute.
pub fn value_for(field: &str, json: &RawValue) -> Result<Option<Value>, String> {
    let value = json.get().parse::<Value>().map_err(|error| error.to_string())?;
    if field == "dedupe_key" {
        // Two ids that were rounded to one would make the second event a repeat.
        id_lists::check_not_rounded(value.as_str().unwrap_or(json.get()))?;
    }
    let is_all_digits = json.get().bytes().all(|byte| byte.is_ascii_digit());
    Ok(Some(match (field, value) {
        (_, value) if id_lists::is_empty(&value) => return Ok(None),
        // It may have more digits than a number holds.
        ("label" | "dedupe_key", _) if is_all_digits => json!(json.get()),
        ("label", Value::Number(number)) => json!(number.to_string().trim_end_matches(".0")),
        ("dedupe_key", Value::Number(number)) => json!(number.to_string()),
        // A shapefile has no booleans.
        ("whole_gmina", Value::Number(number)) if matches!(number.as_u64(), Some(0 | 1)) => json!(json.get() == "1"),
        (_, value) => value,
    }))
}
