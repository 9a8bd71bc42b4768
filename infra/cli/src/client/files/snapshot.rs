//! A layer's features as the records of a version, in one pass and without parsing their shapes.
//!
//! No bad feature can be skipped, because a record that is missing reads as a removal.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use watchpost_domain::Invalid;
use watchpost_domain::ids::digest;
use watchpost_domain::json::{check_nesting, minified};
use watchpost_domain::limits::MAX_RECORDS;
use watchpost_domain::text::{composed, quoted};

use super::columns::{self, IdColumn};
use super::dedupe::{ShortDigest, shortened};
use super::faults::{Faults, Tolerance};
use super::id_lists::{check_not_rounded, is_digits, number_as_text};
use super::layer::{self, Found, Pages, Rejection};
use super::mapping::{self, Mapper, Mapping};
use super::spool::{Batcher, MAX_ROW_BYTES, Row};
use crate::client::failure::Failure;

pub const NOT_ACTIVATED: &str = "the source is as it was";

#[derive(Args, Clone)]
pub struct Columns {
    /// The property that is a feature's id, and stays the same from one export to the next
    #[arg(long, value_name = "PROPERTY")]
    id: String,
    /// Leave out properties whose change is no news, such as the export's date; repeatable
    #[arg(long, value_name = "PROPERTY", num_args = 1..)]
    ignore: Vec<String>,
    /// Fill a field of the subject from a property, like parcel_ids=ID_DZIALKI; repeatable
    #[arg(long = "map", value_name = "FIELD=PROPERTY", value_parser = mapping::parse_for_subject)]
    mappings: Vec<Mapping>,
}

/// Gives `send` the records in batches until a feature is bad. Returns their number, if the whole file was good.
pub fn read(path: &Path, columns: &Columns, send: &mut dyn FnMut(Vec<Row>) -> Result<()>) -> Result<u64> {
    let ignored: BTreeSet<_> = columns.ignore.iter().map(String::as_str).collect();
    let mut reader = Reader {
        id_column: IdColumn { option: "--id ".to_owned(), name: columns.id.clone() },
        mapper: Mapper::new(&columns.mappings),
        unseen: ignored.clone(),
        ignored,
        first_columns: None,
        ids: BTreeMap::new(),
    };
    let mut faults = Faults::new(path, Tolerance::default());
    let mut batcher = Batcher::new(MAX_RECORDS);
    layer::read_features(path, Pages::Refused, &mut faults, &mut |found| {
        let json = reader.record_of(found)?;
        if !found.follows_a_fault
            && let Some(batch) = batcher.push(Row { place: found.place(), json })
        {
            send(batch)?;
        }
        Ok(())
    })?;
    faults.finish(NOT_ACTIVATED)?;
    let Some(first_columns) = reader.first_columns else {
        return Err(Failure::bad_file(format!("{} has no features; {NOT_ACTIVATED}", path.display())));
    };
    if let Some(name) = reader.unseen.first() {
        let why = format!("--ignore: no feature has the property {}; as for the first, {first_columns}", quoted(name));
        return Err(Failure::usage(why));
    }
    reader.mapper.check_all_seen()?;
    reader.mapper.note_used();
    batcher.flush().map(send).transpose()?;
    Ok(reader.ids.len() as u64)
}

struct Reader<'a> {
    id_column: IdColumn,
    mapper: Mapper<'a>,
    ignored: BTreeSet<&'a str>,
    /// The ignored properties that no feature has had so far.
    unseen: BTreeSet<&'a str>,
    /// The first feature's properties, for a message.
    first_columns: Option<String>,
    /// The number of each id's feature. A tree takes about 25 bytes for each, and a growing hash table twice that.
    ids: BTreeMap<ShortDigest, u32>,
}

impl Reader<'_> {
    fn record_of(&mut self, found: &mut Found) -> Result<String, Rejection> {
        let mut properties = found.feature.properties()?;
        self.first_columns.get_or_insert_with(|| columns::listed(&properties));
        self.unseen.retain(|name| !properties.contains_key(*name));
        let kept: BTreeMap<_, _> =
            properties.iter().filter(|(name, _)| !self.ignored.contains(name.as_str())).collect();
        let data = serde_json::to_string(&kept).expect("JSON can be written");

        let is_id_in_doubt = columns::add_ids(&mut properties, &found.feature);
        let id = record_id(self.id_column.of(&properties, is_id_in_doubt, found.position)?)?;
        found.name = Some(format!("{} {}", self.id_column.name, quoted(&id)));
        self.admit(&id, found.position.number())?;

        self.mapper.see(&properties, is_id_in_doubt)?;
        // An ignored property that filled a field by its name alone would still make changes.
        properties.retain(|name, _| !self.ignored.contains(name.as_str()) || self.mapper.names(name));
        let geometry = found.feature.raw_geometry()?;
        let subject = subject_with(self.mapper.subject_of(&properties, geometry.is_some())?, geometry);

        let json = minified(&format!(r#"{{"id":{},"subject":{subject},"data":{data}}}"#, json!(id)));
        if json.len() > MAX_ROW_BYTES {
            return Err(Invalid::request("it is larger than a request of 4 MiB; simplify its geometry").into());
        }
        // A batch wraps it in three more levels.
        check_nesting(format!("[[[{data}").as_bytes())?;
        Ok(json)
    }

    fn admit(&mut self, id: &str, number: u64) -> Result<(), Invalid> {
        match self.ids.entry(shortened(&digest(&[id.as_bytes()]))) {
            Entry::Vacant(entry) => {
                entry.insert(number.try_into().unwrap_or(u32::MAX));
                Ok(())
            }
            Entry::Occupied(first) => Err(Invalid::request(format!(
                "feature {} has the same id; dissolve the layer by that property, or give --id one that is unique",
                first.get()
            ))),
        }
    }
}

/// The geometry keeps its bytes.
fn subject_with(fields: Map<String, Value>, geometry: Option<&str>) -> String {
    let members = fields.iter().map(|(name, value)| format!(r#""{name}":{value}"#));
    let members: Vec<_> = members.chain(geometry.map(|json| format!(r#""geometry":{json}"#))).collect();
    format!("{{{}}}", members.join(","))
}

/// A column's type changes with the tool that exported it, so 7, 7.0, "7" and "7.0" are one id.
fn record_id(json: &RawValue) -> Result<String, Invalid> {
    let (written, id) = match json.get().parse() {
        Ok(Value::Number(_)) => (json.get().to_owned(), number_as_text(json).to_owned()),
        Ok(Value::String(text)) => {
            let id = text.trim();
            let id = composed(id.strip_suffix(".0").filter(|whole| is_digits(whole)).unwrap_or(id));
            (text, id)
        }
        _ => return Err(Invalid::request("its id is neither a text nor a number")),
    };
    check_not_rounded(&written).map_err(Invalid::request)?;
    Ok(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(json: &str) -> Result<String, Invalid> {
        record_id(serde_json::from_str(json).unwrap())
    }

    #[test]
    fn an_id_is_the_same_in_a_column_of_any_type() {
        for json in ["70", "70.0", "70.000", r#""70""#, r#"" 70 ""#, r#""70.0""#] {
            assert_eq!(id(json).unwrap(), "70");
        }
        for text in ["007", "7.10", "A.0", "12345678901234567890123"] {
            assert_eq!(id(&format!("{text:?}")).unwrap(), text);
        }
        assert_eq!(id("12345678901234567890123").unwrap(), "12345678901234567890123");
    }

    #[test]
    fn what_was_rounded_or_is_no_id_is_refused() {
        for json in ["5.90123E+12", r#""5,90123E+12""#, "9007199254740994.0", "true", "[7]"] {
            assert!(id(json).is_err(), "{json}");
        }
    }
}
