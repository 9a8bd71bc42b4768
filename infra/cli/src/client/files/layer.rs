//! The features of a GeoJSON file, for every command that reads one.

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

    pub fn properties(&self) -> Result<Fields, Invalid> {
        let json = self.properties.as_deref().map_or("{}", RawValue::get);
        serde_json::from_str(json).map_err(|_| Invalid::request("properties: give an object"))
    }

    /// As it is written, and unchecked. `None` if it is null or empty.
    pub fn raw_geometry(&self) -> Result<Option<&str>, Invalid> {
        self.crs.as_deref().map(check_crs).transpose()?;
        let json = self.geometry.as_deref().map(RawValue::get);
        Ok(json.filter(|json| plainly_has_a_vertex(json) || !Shape::is_empty(json)))
    }

    pub fn geometry(&self) -> Result<Option<Value>, Invalid> {
        let parsed = self.raw_geometry()?.map(str::parse).transpose();
        parsed.map_err(|error| Invalid::field("geometry", format!("{error}")))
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

/// Spares parsing nearly every geometry of a large layer.
fn plainly_has_a_vertex(json: &str) -> bool {
    let after_name = json.split_once("\"coordinates\"").map_or("", |(_, rest)| rest);
    let first = after_name.bytes().find(|byte| !byte.is_ascii_whitespace() && !b":[-".contains(byte));
    first.is_some_and(|byte| byte.is_ascii_digit())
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

    /// Among the file's records, from 1.
    pub fn number(self) -> u64 {
        self.number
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

/// What becomes of an export that says it is one page of several.
#[derive(Clone, Copy)]
pub enum Pages {
    Refused,
    RefusedWithoutPartial,
    Taken,
}

impl Pages {
    /// For a command that has the option `--partial`.
    pub fn on_request(partial: bool) -> Self {
        if partial { Self::Taken } else { Self::RefusedWithoutPartial }
    }
}

/// What refuses all of a collection. `fields` are its members other than `features`.
pub fn check_collection(fields: &Fields, features: u64, pages: Pages) -> Result<(), Invalid> {
    if fields.contains_key("data") {
        return Err(Invalid::request("an event has no field `features`; put it inside `data`"));
    }
    fields.get("crs").map_or(Ok(()), |crs| check_crs(crs))?;
    let remedy = match pages {
        Pages::Refused => "export the whole layer",
        Pages::RefusedWithoutPartial => "export the whole layer, or give --partial with each of its pages",
        Pages::Taken => return Ok(()),
    };
    PageMarks::of(fields).cut_short(features).map_or(Ok(()), |why| Err(Invalid::request(format!("{why}; {remedy}"))))
}

/// Says so if the record is a feature in ArcGIS's own format, which looks much like GeoJSON.
pub fn check_not_esri_json(fields: &Fields) -> Result<(), Invalid> {
    if fields.contains_key("attributes") && !fields.contains_key("type") && !fields.contains_key("data") {
        return Err(Invalid::request("this is Esri JSON, not GeoJSON; ask ArcGIS for f=geojson"));
    }
    Ok(())
}

/// A feature, and where it is in its file.
pub struct Found {
    pub feature: Feature,
    pub position: Position,
    /// Its id, once the command has read it.
    pub name: Option<String>,
    /// Whether the file has had a bad row before it.
    pub follows_a_fault: bool,
}

impl Found {
    pub fn place(&self) -> String {
        self.position.named(self.name.clone().or_else(|| self.feature.name()))
    }
}

/// Why a command did not take a feature.
pub enum Rejection {
    /// The feature is bad, and the reading goes on.
    Bad(Invalid),
    Stop(anyhow::Error),
}

impl From<Invalid> for Rejection {
    fn from(invalid: Invalid) -> Self {
        Self::Bad(invalid)
    }
}

impl From<anyhow::Error> for Rejection {
    fn from(error: anyhow::Error) -> Self {
        Self::Stop(error)
    }
}

/// Gives `each` the features of a file that should hold nothing else, and adds what is wrong with it to `faults`.
pub fn read_features(
    path: &Path,
    pages: Pages,
    faults: &mut Faults,
    each: &mut dyn FnMut(&mut Found) -> Result<(), Rejection>,
) -> Result<()> {
    let Input { text, bar } = Input::open(path, None)?;
    let broken = records::read(text, Some("features"), &mut |record| {
        let position = Position::of(&record);
        let (place, invalid) = match (record.fields, record.role) {
            (fields, Role::Collection { members }) => {
                if let Err(why) = fields.and_then(|fields| check_collection(&fields, members, pages)) {
                    bar.suspend(|| faults.refuse_file(position, why));
                }
                return Ok(());
            }
            (Err(invalid), _) => (position.to_string(), invalid),
            (Ok(fields), _) if !Feature::is_one(&fields) => {
                let not_geojson = Invalid::request("it is not a GeoJSON feature or geometry");
                (position.to_string(), check_not_esri_json(&fields).err().unwrap_or(not_geojson))
            }
            (Ok(fields), _) => {
                let feature = Feature::new(fields);
                let mut found = Found { feature, position, name: None, follows_a_fault: faults.len() > 0 };
                match each(&mut found) {
                    Ok(()) => return Ok(()),
                    Err(Rejection::Bad(invalid)) => (found.place(), invalid),
                    Err(Rejection::Stop(error)) => return Err(error),
                }
            }
        };
        bar.suspend(|| faults.add(place, without_position(&invalid.to_string())));
        Ok(())
    });
    bar.finish_and_clear();
    broken?.into_iter().for_each(|(line, why)| faults.refuse_file(Line(line), why));
    Ok(())
}

/// All of a file's polygons as one GeoJSON value, without the properties, which a watch or a search has no use for.
pub fn read_area(path: &Path, consequence: &str) -> Result<Value> {
    let mut faults = Faults::new(path, Tolerance::default());
    let mut areas = Vec::new();
    let mut bytes = 0;
    read_features(path, Pages::Refused, &mut faults, &mut |found| {
        let Some(geometry) = found.feature.raw_geometry()? else { return Ok(()) };
        // The deployment checks its coverage.
        let area = Shape::parse_area(geometry, &Bounds::WORLD)?.area_as_geojson();
        bytes += area.len();
        areas.push(area);
        if bytes > MAX_REQUEST_BYTES {
            let why = format!("{}: its polygons are too detailed; simplify them", path.display());
            return Err(Failure::bad_file(why).into());
        }
        Ok(())
    })?;
    faults.finish(consequence)?;
    let geometries = areas.iter().map(|area| area.parse()).collect::<Result<Vec<Value>, _>>()?;
    Ok(json!({"type": "GeometryCollection", "geometries": geometries}))
}
