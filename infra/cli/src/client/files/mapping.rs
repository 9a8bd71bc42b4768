//! The event that a GeoJSON feature becomes, and which of its properties fill which fields.

use std::collections::BTreeSet;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::id_lists::{self, Ids};
use super::layer::Feature;
use super::records::Fields;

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

/// What `--map` calls a feature's own id, and its property `id`.
const FEATURE_ID: &str = "feature.id";
const PROPERTY_ID: &str = "properties.id";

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

    /// As `--map` takes them.
    pub fn used(&self) -> Vec<String> {
        self.used.iter().cloned().collect()
    }

    pub fn unseen_property(&self) -> Option<&str> {
        self.unseen.first().copied()
    }

    /// Its properties are the event's `data`, and its geometry is in the subject.
    pub fn event_of(&mut self, feature: &Feature) -> Result<Fields, Invalid> {
        let data = feature.properties.clone().unwrap_or_else(|| raw(&json!({})));
        let mut properties: Fields =
            serde_json::from_str(data.get()).map_err(|_| Invalid::request("properties: give an object"))?;
        let is_id_in_doubt = add_ids(&mut properties, feature);
        self.unseen.retain(|property| !properties.contains_key(*property));
        if is_id_in_doubt && let Some(Mapping { field, .. }) = self.mappings.iter().find(|each| each.property == "id") {
            return Err(Invalid::request(format!(
                "its id and its property \"id\" differ; give --map {field}={FEATURE_ID} or --map {field}={PROPERTY_ID}"
            )));
        }
        let mut event = Fields::from([("data".to_owned(), data)]);
        let mut subject = Map::new();
        subject.extend(feature.geometry()?.map(|geometry| ("geometry".to_owned(), geometry)));
        for (field, singular) in MAPPABLE {
            let sources = self.sources(&properties, field, singular);
            let value = if singular.is_some() { self.list(field, &sources) } else { self.single(field, &sources) };
            let Some(value) = value.map_err(|why| Invalid::request(why).at(field))? else { continue };
            match field {
                "occurred_at" | "dedupe_key" => drop(event.insert(field.to_owned(), raw(&value))),
                _ => drop(subject.insert(field.to_owned(), value)),
            }
        }
        let is_given = |field: &&str| subject.contains_key(*field);
        if !["geometry", "parcel_ids", "gmina_teryts", "keys"].iter().any(is_given) {
            return Err(Invalid::request(
                "its geometry is null or empty, and it has no parcel, municipality or key for a watch to match",
            ));
        }
        event.insert("subject".to_owned(), raw(&subject.into()));
        Ok(event)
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

/// Tools move a layer's id out of the properties, where the user saw it, so `id` stands for either. Returns whether the
/// feature has two that differ. Neither is a safe guess: one may be a row number, which the next layer has too.
fn add_ids(properties: &mut Fields, feature: &Feature) -> bool {
    let is_filled = |id: &RawValue| !id.get().parse().is_ok_and(|id: Value| id_lists::is_empty(&id));
    let as_text = |id: &RawValue| {
        serde_json::from_str::<String>(id.get()).unwrap_or_else(|_| id_lists::number_as_text(id).to_owned())
    };
    let property = properties.get("id").cloned();
    for (name, id) in [(FEATURE_ID, &feature.id), (PROPERTY_ID, &property)] {
        if let Some(id) = id {
            properties.entry(name.to_owned()).or_insert_with(|| id.clone());
        }
    }
    let Some(own) = feature.id.as_deref().filter(|id| is_filled(id)) else { return false };
    match property.filter(|id| is_filled(id)) {
        Some(property) => as_text(own).trim() != as_text(&property).trim(),
        None => {
            properties.insert("id".to_owned(), own.to_owned());
            false
        }
    }
}

/// A layer may have its names in capitals or camel case, and cut to ten characters if it has been a shapefile.
fn is_named(property: &str, name: &str) -> bool {
    let property = property.trim();
    let spellings = [name, name.get(..10).unwrap_or(name)];
    spellings.iter().any(|spelling| property.eq_ignore_ascii_case(spelling))
        || property.bytes().map(|byte| byte.to_ascii_lowercase()).eq(name.bytes().filter(|byte| *byte != b'_'))
}

/// `None` for an empty attribute.
fn value_for(field: &str, json: &RawValue) -> Result<Option<Value>, String> {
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
