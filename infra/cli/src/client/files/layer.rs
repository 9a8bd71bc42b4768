//! The features of a GeoJSON file, for `publish` and for a watch's polygon.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use watchpost_domain::Invalid;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_domain::matching::export::{PageMarks, check_crs};
use watchpost_domain::matching::{Bounds, Shape};
use watchpost_domain::text::quoted;

use super::faults::{Faults, Line, Tolerance};
use super::json_text::without_position;
use super::records::{self, Fields, Record, Role};
use super::text::Input;
use crate::client::failure::Failure;

/// Where tools put a feature's id when they leave its `id` member out.
const ID_PROPERTIES: [&str; 5] = ["objectid", "fid", "ogc_fid", "gml_id", "id"];

pub struct Feature {
    /// As JSON.
    pub id: Option<Box<RawValue>>,
    pub properties: Option<Box<RawValue>>,
    geometry: Option<Box<RawValue>>,
    crs: Option<Box<RawValue>>,
}

impl Feature {
    /// Whether the record is a feature, or a bare geometry. An event has `data`, whatever its type is called.
    pub fn is_one(fields: &Fields) -> bool {
        let kind = fields.get("type").map_or("", |name| name.get().trim_matches(['"', ' ']));
        !fields.contains_key("data") && (kind.eq_ignore_ascii_case("Feature") || is_geometry(fields))
    }

    pub fn new(mut fields: Fields) -> Self {
        if is_geometry(&fields) {
            let geometry = serde_json::value::to_raw_value(&fields).ok();
            return Self { id: None, properties: None, geometry, crs: None };
        }
        let mut take = |name: &str| fields.remove(name).filter(|value| value.get() != "null");
        Self { id: take("id"), properties: take("properties"), geometry: take("geometry"), crs: take("crs") }
    }

    /// `None` if it is null or empty.
    pub fn geometry(&self) -> Result<Option<Value>, Invalid> {
        self.crs.as_deref().map(check_crs).transpose()?;
        let Some(json) = self.geometry.as_deref().filter(|json| !Shape::is_empty(json.get())) else { return Ok(None) };
        json.get().parse().map(Some).map_err(|error| Invalid::field("geometry", format!("{error}")))
    }

    /// What a person can find it by in their GIS tool.
    pub fn name(&self) -> Option<String> {
        let show = |label: &str, id: &RawValue| match serde_json::from_str(id.get()).ok()? {
            Value::String(text) => Some(format!("{label} {}", quoted(&text))),
            Value::Number(number) => Some(format!("{label} {number}")),
            _ => None,
        };
        if let Some(id) = &self.id {
            return show("id", id);
        }
        let properties: Fields = serde_json::from_str(self.properties.as_ref()?.get()).ok()?;
        ID_PROPERTIES.iter().find_map(|usual| {
            let (label, id) = properties.iter().find(|(name, _)| name.eq_ignore_ascii_case(usual))?;
            show(label, id)
        })
    }
}

fn is_geometry(fields: &Fields) -> bool {
    fields.contains_key("coordinates") || fields.contains_key("geometries")
}

/// Where a record is. A line says little, since an export is often all on one.
#[derive(Clone, Copy)]
pub struct Position {
    line: u64,
    number: u64,
    counted_as: CountedAs,
}

#[derive(Clone, Copy)]
enum CountedAs {
    Line,
    Record,
    Feature,
}

impl Position {
    pub fn of(record: &Record) -> Self {
        let counted_as = match (&record.fields, record.role) {
            (Ok(fields), _) if Feature::is_one(fields) => CountedAs::Feature,
            (_, Role::Member) => CountedAs::Record,
            _ => CountedAs::Line,
        };
        Self { line: record.line, number: record.number, counted_as }
    }

    pub fn named(self, name: Option<String>) -> String {
        let Self { line, number, counted_as } = self;
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        match counted_as {
            CountedAs::Line => Line(line).to_string(),
            CountedAs::Record => format!("record {number} on line {line}"),
            CountedAs::Feature => format!("feature {number}{name} on line {line}"),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.named(None))
    }
}

/// What refuses all of a collection. `fields` are its members other than `features`.
pub fn check_collection(fields: &Fields) -> Result<(), Invalid> {
    if fields.contains_key("data") {
        return Err(Invalid::request("an event has no field `features`; put it inside `data`"));
    }
    fields.get("crs").map_or(Ok(()), |crs| check_crs(crs))
}

/// Says so if the record is a feature in ArcGIS's own format, which looks much like GeoJSON.
pub fn check_not_esri_json(fields: &Fields) -> Result<(), Invalid> {
    if fields.contains_key("attributes") && !fields.contains_key("type") && !fields.contains_key("data") {
        return Err(Invalid::request("this is Esri JSON, not GeoJSON; ask ArcGIS for f=geojson"));
    }
    Ok(())
}

/// All of a file's polygons as one GeoJSON value, without the properties, which a watch has no use for.
pub fn read_area(path: &Path) -> Result<Value> {
    let Input { text, bar } = Input::open(path, None)?;
    bar.finish_and_clear();
    let mut faults = Faults::new(path, Tolerance::default());
    let mut features = Vec::new();
    let mut bytes = 0;
    let broken = records::read(text, Some("features"), &mut |record| {
        let position = Position::of(&record);
        match (record.fields, record.role) {
            (Err(invalid), _) => faults.add(position, invalid),
            (Ok(fields), Role::Collection { members }) => {
                let page = PageMarks::of(&fields).cut_short(members).map(|why| why + "; export the whole layer");
                let refusal = check_collection(&fields).err().map(|invalid| invalid.to_string()).or(page);
                refusal.into_iter().for_each(|why| faults.refuse_file(position, why));
            }
            (Ok(fields), _) if !Feature::is_one(&fields) => {
                let not_geojson = Invalid::request("it is not a GeoJSON feature or geometry");
                faults.add(position, check_not_esri_json(&fields).err().unwrap_or(not_geojson));
            }
            (Ok(fields), _) => {
                let feature = Feature::new(fields);
                match area_of(&feature) {
                    Ok(Some(area)) => {
                        bytes += area.len();
                        features.push(area);
                    }
                    Ok(None) => {}
                    Err(invalid) => faults.add(position.named(feature.name()), without_position(&invalid.to_string())),
                }
            }
        }
        match bytes {
            ..=MAX_REQUEST_BYTES => Ok(()),
            _ => Err(Failure::bad_file(format!("{}: its polygons are too detailed; simplify them", path.display()))),
        }
    })?;
    broken.into_iter().for_each(|(line, why)| faults.refuse_file(Line(line), why));
    faults.finish("no watch was changed")?;
    let geometries = features.iter().map(|area| area.parse()).collect::<Result<Vec<Value>, _>>()?;
    Ok(json!({"type": "GeometryCollection", "geometries": geometries}))
}

/// As GeoJSON. The deployment checks its coverage.
fn area_of(feature: &Feature) -> Result<Option<String>, Invalid> {
    let Some(geometry) = feature.geometry()? else { return Ok(None) };
    Ok(Some(Shape::parse_area(&geometry.to_string(), &Bounds::WORLD)?.area_as_geojson()))
}
