//! The event that a GeoJSON feature becomes, and which of its properties fill which fields.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use watchpost_domain::Invalid;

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

/// One `--map`.
#[derive(Clone)]
pub struct Mapping {
    field: &'static str,
    /// Empty if the field is to stay unfilled.
    property: String,
}

pub fn parse(text: &str) -> Result<Mapping, String> {
    let (name, property) = text.split_once('=').unwrap_or_default();
    let known = MAPPABLE.iter().find(|(field, other)| *field == name.trim() || *other == Some(name.trim()));
    let fields = MAPPABLE.map(|(field, _)| field).join(", ");
    let (field, _) = known.ok_or(format!("write it as FIELD=PROPERTY, where the field is one of {fields}"))?;
    Ok(Mapping { field, property: property.trim().to_owned() })
}

pub fn raw(value: &Value) -> Box<RawValue> {
    to_raw_value(value).expect("a JSON value can be written")
}

pub struct Mapper<'a> {
    mappings: &'a [Mapping],
    /// The mapped properties that no feature has had so far.
    unseen: BTreeSet<&'a str>,
    /// The property that has filled each field.
    used: BTreeMap<&'static str, String>,
}

impl<'a> Mapper<'a> {
    pub fn new(mappings: &'a [Mapping]) -> Self {
        let properties = mappings.iter().map(|mapping| mapping.property.as_str());
        Self { mappings, unseen: properties.filter(|name| !name.is_empty()).collect(), used: BTreeMap::new() }
    }

    /// As `--map` takes them.
    pub fn used(&self) -> Vec<String> {
        self.used.iter().map(|(field, property)| format!("{field}={property}")).collect()
    }

    pub fn unseen_property(&self) -> Option<&str> {
        self.unseen.first().copied()
    }

    /// Its properties are the event's `data`, and its geometry is in the subject.
    pub fn event_of(&mut self, feature: &Feature) -> Result<Fields, Invalid> {
        let data = feature.properties.clone().unwrap_or_else(|| raw(&json!({})));
        let mut properties: Fields =
            serde_json::from_str(data.get()).map_err(|_| Invalid::request("properties: give an object"))?;
        // Tools move a layer's id out of the properties, where the user saw it.
        if let Some(id) = &feature.id {
            properties.entry("id".to_owned()).or_insert_with(|| id.clone());
        }
        self.unseen.retain(|property| !properties.contains_key(*property));
        let mut event = Fields::from([("data".to_owned(), data)]);
        let mut subject = Map::new();
        subject.extend(feature.geometry()?.map(|geometry| ("geometry".to_owned(), geometry)));
        for (field, singular) in MAPPABLE {
            let property = match self.mappings.iter().rfind(|mapping| mapping.field == field) {
                Some(mapping) => properties.get_key_value(&mapping.property).map(|(name, json)| (name, &**json)),
                None => find(&properties, field).or_else(|| find(&properties, singular?)),
            };
            let Some((name, json)) = property else { continue };
            let Some(value) = value_for(field, json)? else { continue };
            self.used.entry(field).or_insert_with(|| name.clone());
            match field {
                "occurred_at" | "dedupe_key" => drop(event.insert(field.to_owned(), raw(&value))),
                _ if singular.is_some() && !value.is_array() => drop(subject.insert(field.to_owned(), json!([value]))),
                _ => drop(subject.insert(field.to_owned(), value)),
            }
        }
        let is_given = |field: &&str| subject.get(*field).is_some_and(|value| *value != json!([]));
        if !["geometry", "parcel_ids", "gmina_teryts", "keys"].iter().any(is_given) {
            return Err(Invalid::request(
                "its geometry is null or empty, and it has no parcel, municipality or key for a watch to match",
            ));
        }
        event.insert("subject".to_owned(), raw(&subject.into()));
        Ok(event)
    }
}

/// A layer that has been a shapefile or a database table may have its names in capitals, and cut to ten characters.
fn find<'a>(properties: &'a Fields, name: &str) -> Option<(&'a String, &'a RawValue)> {
    let spellings = [name, name.get(..10).unwrap_or(name)];
    let is_it = |property: &str| spellings.iter().any(|spelling| property.trim().eq_ignore_ascii_case(spelling));
    let found = properties.get_key_value(name).or_else(|| properties.iter().find(|(property, _)| is_it(property)));
    found.map(|(property, json)| (property, &**json))
}

/// `None` for an empty attribute, which GIS tools write as null or as blank text.
fn value_for(field: &str, json: &RawValue) -> Result<Option<Value>, Invalid> {
    let value: Value = json.get().parse().map_err(|error| Invalid::request(format!("{field}: {error}")))?;
    let is_all_digits = json.get().bytes().all(|byte| byte.is_ascii_digit());
    // An id may well be a number, but a municipality code that is one has lost its zeros and is left to be refused.
    Ok(Some(match (field, value) {
        (_, Value::Null) => return Ok(None),
        (_, Value::String(text)) if text.trim().is_empty() => return Ok(None),
        // It may have more digits than a number holds.
        ("keys" | "label" | "dedupe_key", _) if is_all_digits => json!(json.get()),
        // A column of type Real writes the id 17 as 17.0, and a watch has "17".
        ("keys" | "label", Value::Number(number)) => json!(number.to_string().trim_end_matches(".0")),
        ("dedupe_key", Value::Number(number)) => json!(number.to_string()),
        // A shapefile has no booleans.
        ("whole_gmina", Value::Number(number)) if matches!(number.as_u64(), Some(0 | 1)) => json!(json.get() == "1"),
        (_, value) => value,
    }))
}
