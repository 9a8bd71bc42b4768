//! Finding the property that an option names, as a GIS tool shows it in a layer's table.

use serde_json::Value;
use serde_json::value::RawValue;
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::id_lists;
use super::layer::{Feature, Position, Rejection};
use super::records::Fields;
use crate::client::failure::Failure;

/// What an option calls a feature's own id, and its property `id`.
const FEATURE_ID: &str = "feature.id";
const PROPERTY_ID: &str = "properties.id";
const MAX_LISTED: usize = 30;

/// The property that tells a layer's features apart.
pub struct IdColumn {
    /// As it is typed before the property's name, like `--id ` or `--map parcel_id=`.
    pub option: String,
    pub name: String,
}

impl IdColumn {
    /// `properties` have been through [`add_ids`].
    pub fn of<'a>(
        &self,
        properties: &'a Fields,
        is_id_in_doubt: bool,
        position: Position,
    ) -> Result<&'a RawValue, Rejection> {
        let Self { option, name } = self;
        match properties.get(name) {
            _ if is_id_in_doubt && name == "id" => Err(id_in_doubt(option).into()),
            Some(id) if is_filled(id) => Ok(id),
            // A slip in the option would otherwise be reported once for each feature.
            None if position.number() == 1 => {
                let why = format!("{option}{name}: the first feature has no such property; {}", listed(properties));
                Err(Failure::usage(why).into())
            }
            _ => Err(Invalid::request(format!("it has no id: its property {} is empty", quoted(name))).into()),
        }
    }
}

/// The end of a message about a property that a feature lacks.
pub fn listed(properties: &Fields) -> String {
    let names = properties.keys().filter(|name| *name != PROPERTY_ID);
    match names.take(MAX_LISTED).map(|name| quoted(name)).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "it has none".to_owned(),
        names => format!("it has {names}"),
    }
}

pub fn id_in_doubt(option: &str) -> Invalid {
    Invalid::request(format!(
        "its id and its property \"id\" differ; give {option}{FEATURE_ID} or {option}{PROPERTY_ID}"
    ))
}

fn is_filled(json: &RawValue) -> bool {
    !json.get().parse().is_ok_and(|value: Value| id_lists::is_empty(&value))
}

/// Tools move a layer's id out of the properties, where the user saw it, so `id` stands for either. Returns whether the
/// feature has two that differ. Neither is a safe guess: one may be a row number, which the next layer has too.
pub fn add_ids(properties: &mut Fields, feature: &Feature) -> bool {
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
pub fn is_named(property: &str, name: &str) -> bool {
    let property = property.trim();
    let spellings = [name, name.get(..10).unwrap_or(name)];
    spellings.iter().any(|spelling| property.eq_ignore_ascii_case(spelling))
        || property.bytes().map(|byte| byte.to_ascii_lowercase()).eq(name.bytes().filter(|byte| *byte != b'_'))
}
