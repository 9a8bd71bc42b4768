//! Events from JSON Lines or GeoJSON, checked as far as they can be without the deployment.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use watchpost_domain::Invalid;
use watchpost_domain::json::check_nesting;
use watchpost_domain::limits::MAX_DATA_BYTES;
use watchpost_domain::matching::{Bounds, Shape, Subject};
use watchpost_domain::text::quoted;
use watchpost_service::events::NewEvent;

use super::faults::{Faults, Line, Tolerance};
use super::records::{self, Fields, Record};
use super::spool::{MAX_ROW_BYTES, Spool};
use super::text::Input;
use crate::client::failure::Failure;

/// What a feature's property can fill, and the other name that such a property may have.
const MAPPABLE: [(&str, Option<&str>); 7] = [
    ("parcel_ids", Some("parcel_id")),
    ("gmina_teryts", Some("gmina_teryt")),
    ("keys", Some("key")),
    ("whole_gmina", None),
    ("label", None),
    ("occurred_at", None),
    ("dedupe_key", None),
];

#[derive(Args)]
pub struct Defaults {
    /// The type of every feature, and of lines that name none
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// The workspace of lines that name none
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
    /// Publish all of it in test mode
    #[arg(long)]
    test: bool,
    /// Only load the history of feed events: tell no watch
    #[arg(long)]
    no_notify: bool,
    /// Fill a field from a feature's property, like parcel_ids=ID_DZIALKI; repeatable
    #[arg(long = "map", value_name = "FIELD=PROPERTY", value_parser = mapping)]
    mappings: Vec<(String, String)>,
}

fn mapping(text: &str) -> Result<(String, String), String> {
    let (name, property) = text.split_once('=').unwrap_or_default();
    let known = MAPPABLE.iter().find(|(field, other)| *field == name.trim() || *other == Some(name.trim()));
    let fields = MAPPABLE.map(|(field, _)| field).join(", ");
    let (field, _) = known.ok_or(format!("write it as FIELD=PROPERTY, where the field is one of {fields}"))?;
    Ok(((*field).to_owned(), property.trim().to_owned()))
}

pub fn read(path: &Path, input: Input, defaults: &Defaults, spool: &mut Spool) -> Result<()> {
    let (Input { text, bar }, mut faults) = (input, Faults::new(path, Tolerance::default()));
    let mut unused: BTreeSet<&str> = defaults.mappings.iter().map(|(_, property)| property.as_str()).collect();
    let broken = records::read(text, Some("features"), &mut |Record { line, fields, is_collection }| {
        let kind = fields.get("type").map_or("", |name| name.get().trim_matches(['"', ' ']));
        let is_feature = kind.eq_ignore_ascii_case("Feature") && !fields.contains_key("data");
        if is_feature && defaults.event_type.is_none() {
            return Err(Failure::usage("GeoJSON features name no event type; give --type"));
        }
        let event = match (is_collection, is_feature) {
            (true, _) => check_crs(&fields).map(|()| None),
            (_, true) => defaults.event_of_feature(fields, &mut unused).and_then(|it| defaults.complete(it)).map(Some),
            _ => defaults.complete(fields).map(Some),
        };
        match event {
            Ok(event) => return event.map_or(Ok(()), |json| spool.push(line, &json)),
            Err(invalid) => bar.suspend(|| faults.add(Line(line), invalid)),
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    broken.into_iter().for_each(|(line, why)| faults.refuse_file(Line(line), why));
    faults.finish("nothing was published")?;
    match unused.first() {
        Some(property) if spool.len() > 0 => {
            Err(Failure::usage(format!("--map: no feature has the property {}", quoted(property))))
        }
        _ => Ok(()),
    }
}

fn raw(value: &Value) -> Box<RawValue> {
    to_raw_value(value).expect("a JSON value can be written")
}

fn check_crs(fields: &Fields) -> Result<(), Invalid> {
    let Some(crs) = fields.get("crs") else { return Ok(()) };
    Shape::parse(&format!(r#"{{"type":"Point","coordinates":[0,0],"crs":{crs}}}"#)).map(drop)
}

impl Defaults {
    /// Its properties are the event's `data`, and its geometry is in the subject.
    fn event_of_feature(&self, mut feature: Fields, unused: &mut BTreeSet<&str>) -> Result<Fields, Invalid> {
        check_crs(&feature)?;
        let mut take = |name: &str| feature.remove(name).filter(|value| value.get() != "null");
        let data = take("properties").unwrap_or_else(|| raw(&json!({})));
        let properties: Map<String, Value> =
            serde_json::from_str(data.get()).map_err(|_| Invalid::request("properties: give an object"))?;
        unused.retain(|property| !properties.contains_key(*property));
        let (mut event, mut subject) = (Fields::from([("data".to_owned(), data)]), Map::new());
        if let Some(geometry) = take("geometry") {
            let geometry = geometry.get().parse().map_err(|error| Invalid::request(format!("geometry: {error}")))?;
            subject.insert("geometry".to_owned(), geometry);
        }
        for (field, singular) in MAPPABLE {
            let value = match self.mappings.iter().rfind(|(mapped, _)| mapped == field) {
                Some((_, property)) => properties.get(property),
                None => properties.get(field).or_else(|| properties.get(singular?)),
            };
            // GIS tools write an empty attribute as null or as "".
            let Some(value) = value.filter(|value| !value.is_null() && **value != "") else { continue };
            // An id may well be a number, but a municipality code that is one has lost its zeros and is refused.
            let is_id = value.is_number() && matches!(field, "keys" | "label" | "dedupe_key");
            let value = if is_id { json!(value.to_string()) } else { value.clone() };
            match field {
                "occurred_at" | "dedupe_key" => drop(event.insert(field.to_owned(), raw(&value))),
                _ if singular.is_some() && !value.is_array() => drop(subject.insert(field.to_owned(), json!([value]))),
                _ => drop(subject.insert(field.to_owned(), value)),
            }
        }
        if !["geometry", "parcel_ids", "gmina_teryts", "keys"].iter().any(|field| subject.contains_key(*field)) {
            return Err(Invalid::request(
                "the feature has no geometry, parcel, municipality or key for a watch to match",
            ));
        }
        event.insert("subject".to_owned(), raw(&subject.into()));
        Ok(event)
    }

    /// Applies the options, and returns the event as it will be sent.
    fn complete(&self, mut event: Fields) -> Result<String, Invalid> {
        event.retain(|name, value| name == "data" || value.get() != "null");
        for (field, value) in [("type", &self.event_type), ("workspace_id", &self.workspace)] {
            if let Some(value) = value {
                event.entry(field.to_owned()).or_insert_with(|| raw(&json!(value)));
            }
        }
        // These two keep events from customers, so no line overrides them.
        event.extend(self.test.then(|| ("mode".to_owned(), raw(&json!("test")))));
        event.extend(self.no_notify.then(|| ("notify".to_owned(), raw(&json!(false)))));
        let json = serde_json::to_string(&event).expect("JSON values can be written");
        check(&json).map(|()| json)
    }
}

fn check(json: &str) -> Result<(), Invalid> {
    if json.len() > MAX_ROW_BYTES {
        return Err(Invalid::request("the event is larger than a request of 4 MiB; simplify its geometry"));
    }
    // A batch wraps it in two more levels.
    check_nesting(format!("[[{json}").as_bytes())?;
    let event: NewEvent = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| without_position(Invalid::request(error.to_string())))?;
    if event.data.get().len() > MAX_DATA_BYTES {
        return Err(Invalid::request("data: give at most 256 KiB; send a link to anything larger"));
    }
    let check_subject = |subject: Box<RawValue>| Subject::parse(subject.get())?.check(&[], &Bounds::WORLD);
    event.subject.map_or(Ok(()), check_subject).map_err(without_position)
}

/// serde's position is in our copy of the event, and would contradict the line in the user's file.
fn without_position(mut invalid: Invalid) -> Invalid {
    if let Some(start) = invalid.detail.rfind(" at line ").filter(|_| invalid.detail.ends_with(char::is_numeric)) {
        invalid.detail.truncate(start);
    }
    invalid
}
