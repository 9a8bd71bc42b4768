//! The outlines of parcels or municipalities, from a layer that has one for each, or one for each of its parts.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use watchpost_domain::Invalid;
use watchpost_domain::ids::digest;
use watchpost_domain::matching::{Bounds, GminaInput, Place, Shape};
use watchpost_domain::text::{optional_line, quoted};

use super::columns::{self, IdColumn, is_named};
use super::dedupe::{ShortDigest, shortened};
use super::faults::{Faults, Tolerance};
use super::json_text::without_position;
use super::layer::{self, Found, Pages, Rejection};
use super::mapping;
use super::records::Fields;
use super::spool::{MAX_ROW_BYTES, Row, Spool};
use crate::client::failure::Failure;
use crate::client::output;

const PARCEL: &str = "parcel_id";
const GMINA: &str = "gmina_teryt";
const NAME: &str = "name";
const NOTHING_LOADED: &str = "nothing was loaded";

#[derive(Args)]
pub struct Options {
    /// Take parcel_id or gmina_teryt, and optionally name, from a property, like parcel_id=ID_DZIALKI; repeatable
    #[arg(long = "map", value_name = "FIELD=PROPERTY", value_parser = parse_mapping)]
    mappings: Vec<(&'static str, String)>,
    /// Take an export that says it is one page of several
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    pub tolerance: Tolerance,
}

fn parse_mapping(text: &str) -> Result<(&'static str, String), String> {
    let (name, property) = text.split_once('=').unwrap_or_default();
    // `publish` has lists, and takes these in the plural too.
    let field = [PARCEL, GMINA, NAME].into_iter().find(|field| *field == name.trim().trim_end_matches('s'));
    let field = field.ok_or(format!("write it as FIELD=PROPERTY, where the field is {PARCEL}, {GMINA} or {NAME}"))?;
    Ok((field, property.trim().to_owned()))
}

pub struct Checked {
    pub places: Spool,
    /// How many of them were joined from several features.
    pub joined: u64,
    pub skipped: u64,
}

pub fn read(path: &Path, options: &Options) -> Result<Checked> {
    let mut faults = Faults::new(path, options.tolerance);
    let mut reader =
        Reader { options, columns: None, places: Spool::new()?, firsts: BTreeMap::new(), parts: BTreeMap::new() };
    layer::read_features(path, Pages::on_request(options.partial), &mut faults, &mut |found| reader.take(found))?;
    let Reader { columns, mut places, parts, .. } = reader;
    let mut joined = 0;
    for offsets in parts.into_values() {
        joined += u64::from(join_parts(&mut places, &offsets, &mut faults)?);
    }
    let skipped = faults.finish(NOTHING_LOADED)?;
    let Some(columns) = columns.filter(|_| places.len() > 0) else {
        return Err(Failure::bad_file(format!("{} has no good features; {NOTHING_LOADED}", path.display())));
    };
    columns.confirm()?;
    Ok(Checked { places, joined, skipped })
}

/// Chosen once for the file. Feature by feature, a parcel without its id could replace its municipality's outline.
struct Columns {
    /// `parcel_id` or `gmina_teryt`.
    field: &'static str,
    id: IdColumn,
    name: Option<String>,
    has_seen_name: bool,
}

impl Columns {
    /// The properties that `--map` names, or else those of the first feature that are named like the fields.
    fn choose(mappings: &[(&'static str, String)], first: &Fields) -> Result<Self> {
        let named_like = |field| Some((field, first.keys().find(|property| is_named(property, field))?.clone()));
        let (names, mut ids): (Vec<_>, Vec<_>) = mappings.iter().cloned().partition(|(field, _)| *field == NAME);
        let choice = format!("give one --map {PARCEL}=PROPERTY or one --map {GMINA}=PROPERTY");
        if ids.len() > 1 || names.len() > 1 {
            return Err(Failure::usage(format!("{choice}, and at most one --map {NAME}=PROPERTY")));
        }
        let Some((field, id)) = ids.pop().or_else(|| named_like(PARCEL)).or_else(|| named_like(GMINA)) else {
            return Err(Failure::usage(format!("{choice}; as for the first feature, {}", columns::listed(first))));
        };
        let name = names.into_iter().next().or_else(|| named_like(NAME)).map(|(_, property)| property);
        let id = IdColumn { option: format!("--map {field}="), name: id };
        Ok(Self { field, id, name: name.filter(|name| !name.is_empty()), has_seen_name: false })
    }

    /// Says which properties were used, once all the features have been read.
    fn confirm(&self) -> Result<()> {
        let name = match &self.name {
            Some(name) if self.has_seen_name => format!(", {NAME}={name}"),
            Some(name) => return Err(Failure::usage(format!("--map: no feature has the property {}", quoted(name)))),
            None => String::new(),
        };
        output::note(format!("Fields from properties: {}={}{name}", self.field, self.id.name));
        Ok(())
    }

    fn read_id(&self, json: &RawValue) -> Result<Place, Invalid> {
        if self.field == PARCEL {
            let id: Option<String> = serde_json::from_str(json.get()).ok();
            return Place::from_json(Some(id.as_deref().unwrap_or(json.get())), None);
        }
        let code: GminaInput = serde_json::from_str(json.get()).expect("any JSON is taken");
        Place::from_json(None, Some(&code))
    }

    fn read_name(&mut self, properties: &Fields) -> Result<Option<String>, Invalid> {
        let Some(json) = self.name.as_ref().and_then(|name| properties.get(name)) else { return Ok(None) };
        self.has_seen_name = true;
        // It is read as a label is, so a number will do.
        match mapping::value_for("label", json).map_err(|why| Invalid::field(NAME, why))? {
            Some(Value::String(name)) => optional_line(NAME, Some(&name)),
            Some(_) => Err(Invalid::field(NAME, "give a text")),
            None => Ok(None),
        }
    }
}

/// As the API takes it.
#[derive(Serialize, Deserialize)]
struct Outline {
    #[serde(skip_serializing_if = "Option::is_none")]
    parcel_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gmina_teryt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    geometry: Box<RawValue>,
}

impl Outline {
    fn to_row(&self) -> Result<String, Invalid> {
        let json = serde_json::to_string(self).expect("JSON can be written");
        if json.len() > MAX_ROW_BYTES {
            return Err(Invalid::request("it is larger than a request of 4 MiB; export it with seven decimals"));
        }
        Ok(json)
    }
}

/// In two dimensions and without spacing, so that the largest outline fits a request. The deployment checks its coverage.
fn outline_of(geometry: &str) -> Result<Box<RawValue>, Invalid> {
    let outline = Shape::parse_outline(geometry, &Bounds::WORLD)?.area_as_geojson();
    Ok(RawValue::from_string(outline).expect("GeoJSON is JSON"))
}

struct Reader<'a> {
    options: &'a Options,
    columns: Option<Columns>,
    places: Spool,
    /// Where in the spool each id first is. `None` once it has had a bad feature.
    firsts: BTreeMap<PlaceKey, Option<Offset>>,
    /// For each id that several features have, where all of them are.
    parts: BTreeMap<PlaceKey, Vec<Option<Offset>>>,
}

type Offset = u64;
/// What all spellings of a place's id share, and whether it names the town or the rural part of its municipality.
type PlaceKey = (ShortDigest, Option<u8>);

impl Reader<'_> {
    fn take(&mut self, found: &mut Found) -> Result<(), Rejection> {
        let mut properties = found.feature.properties()?;
        let is_id_in_doubt = columns::add_ids(&mut properties, &found.feature);
        let columns = match &mut self.columns {
            Some(columns) => columns,
            unchosen => unchosen.insert(Columns::choose(&self.options.mappings, &properties)?),
        };
        let place = columns.read_id(columns.id.of(&properties, is_id_in_doubt, found.position)?)?;
        let id = place.to_string();
        found.name = Some(format!("{} {}", columns.id.name, quoted(&id)));
        let row = columns.read_name(&properties).and_then(|name| {
            let geometry = found.feature.raw_geometry()?;
            let geometry = outline_of(geometry.ok_or_else(|| Invalid::request("its geometry is null or empty"))?)?;
            let id_as = |field| (columns.field == field).then(|| id.clone());
            Outline { parcel_id: id_as(PARCEL), gmina_teryt: id_as(GMINA), name, geometry }.to_row()
        });
        self.note_part(&place, row.is_ok().then(|| self.places.next_offset()))?;
        Ok(self.places.push(found.place(), &row?)?)
    }

    /// Tells places apart as [`Place::replaces`] does, so that no feature takes the place of another in silence.
    fn note_part(&mut self, place: &Place, offset: Option<Offset>) -> Result<(), Invalid> {
        let part = place.gmina().part();
        let id = match place {
            Place::Parcel(parcel) => digest(&[parcel.common_id().as_bytes(), parcel.sheet().unwrap_or("-").as_bytes()]),
            Place::Gmina(gmina) => digest(&[&gmina.code().to_le_bytes()]),
        };
        let id = shortened(&id);
        let mut namesakes = self.firsts.range((id, None)..=(id, Some(u8::MAX)));
        if matches!(place, Place::Parcel(_)) && namesakes.any(|((_, other), _)| other.is_some() != part.is_some()) {
            return Err(Invalid::request(
                "an earlier parcel has this id with another kind digit, and one would replace the other; \
                 give both the kind 4 or 5",
            ));
        }
        match self.firsts.entry((id, part)) {
            Entry::Vacant(entry) => drop(entry.insert(offset)),
            Entry::Occupied(first) => self.parts.entry(*first.key()).or_insert_with(|| vec![*first.get()]).push(offset),
        }
        Ok(())
    }
}

/// Replaces the rows of one id with a single one. Returns whether it could.
fn join_parts(places: &mut Spool, offsets: &[Option<Offset>], faults: &mut Faults) -> Result<bool> {
    let mut rows = Vec::new();
    let mut bytes = 0;
    for offset in offsets.iter().flatten() {
        let row = places.take(*offset)?;
        // Past this it is refused anyway. With the wrong property, all of a large file may have one id.
        if bytes <= 2 * MAX_ROW_BYTES {
            bytes += row.json.len();
            rows.push(row);
        }
    }
    let Some(first) = rows.first() else { return Ok(false) };
    let place = format!("{} and {} more with its id", first.place, offsets.len() - 1);
    let row = match offsets.contains(&None) {
        true => Err(Invalid::request("one of its parts is bad, and the rest would be a false outline")),
        false if rows.len() < offsets.len() => Err(Invalid::request("together they are too large for one outline")),
        false => joined(&rows),
    };
    match &row {
        Ok(json) => places.push(place, json)?,
        Err(invalid) => faults.add(place, without_position(&invalid.to_string())),
    }
    Ok(row.is_ok())
}

fn joined(rows: &[Row]) -> Result<String, Invalid> {
    let mut parts: Vec<Outline> =
        rows.iter().map(|row| serde_json::from_str(&row.json).expect("we wrote it")).collect();
    let names: Vec<_> = parts.iter().filter_map(|part| part.name.clone()).collect();
    if let Some(other) = names.iter().find(|name| **name != names[0]) {
        return Err(Invalid::request(format!(
            "they are named {} and {}, so they may not be parts of one place; correct the id or the name",
            quoted(&names[0]),
            quoted(other)
        )));
    }
    // In a fixed order and each once, so that a reordered or repeated export is the same outline.
    let mut geometries: Vec<_> = parts.iter().map(|part| part.geometry.get()).collect();
    geometries.sort_unstable();
    geometries.dedup();
    let geometry = outline_of(&format!(r#"{{"type":"GeometryCollection","geometries":[{}]}}"#, geometries.join(",")))?;
    Outline { name: names.into_iter().next(), geometry, ..parts.swap_remove(0) }.to_row()
}
