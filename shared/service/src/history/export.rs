//! The history as a file for a spreadsheet or a GIS tool, written one event at a time.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use watchpost_domain::json::minified;
use watchpost_domain::matching::Shape;

use super::FeedEvent;

const HEADINGS: [&str; 11] = [
    "id",
    "type",
    "timestamp",
    "detected_at",
    "label",
    "parcel_ids",
    "gmina_teryts",
    "whole_gmina",
    "keys",
    "bbox",
    "data",
];
/// Without it Excel reads UTF-8 in the computer's own code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Excel holds 32,767 UTF-16 units in a cell, and spills the rest into new rows. This leaves room for [`CUT_NOTE`].
const MAX_CELL_UNITS: usize = 32_600;
const CUT_NOTE: &str = "… [cut here: too long for a spreadsheet; the GeoJSON export has all of it]";
/// Where Excel is set to split rows at semicolons, our quotes do not count, and each of these begins a cell.
const CELL_BREAKS: [char; 4] = [';', '\t', '\r', '\n'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    GeoJson,
}

pub struct Exporter<W> {
    format: Format,
    out: W,
    is_empty: bool,
}

impl<W: Write> Exporter<W> {
    pub fn new(format: Format, mut out: W) -> io::Result<Self> {
        match format {
            Format::Csv => write!(out, "{BYTE_ORDER_MARK}{}\r\n", HEADINGS.join(","))?,
            Format::GeoJson => out.write_all(br#"{"type":"FeatureCollection","features":["#)?,
        }
        Ok(Self { format, out, is_empty: true })
    }

    pub fn add(&mut self, event: &FeedEvent) -> io::Result<()> {
        let row = Row::of(event)?;
        match self.format {
            Format::Csv => write!(self.out, "{}\r\n", row.cells().map(|text| quoted_cell(&text)).join(","))?,
            Format::GeoJson => {
                let separator = if self.is_empty { "" } else { "," };
                let geometry = row.shape.as_ref().map_or_else(|| "null".to_owned(), Shape::as_geojson);
                let properties = serde_json::to_string(&row)?;
                write!(
                    self.out,
                    "{separator}\n{{\"type\":\"Feature\",\"properties\":{properties},\"geometry\":{geometry}}}"
                )?;
            }
        }
        self.is_empty = false;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        if self.format == Format::GeoJson {
            self.out.write_all(b"\n]}\n")?;
        }
        self.out.flush()?;
        Ok(self.out)
    }
}

/// A subject's fields other than its geometry, as they were published.
#[derive(Serialize, Deserialize)]
struct Names {
    label: Option<String>,
    parcel_ids: Option<Vec<String>>,
    gmina_teryts: Option<Vec<String>>,
    whole_gmina: Option<bool>,
    keys: Option<Vec<String>>,
}

/// One event. It is serialized as a feature's properties.
#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    #[serde(rename = "type")]
    event_type: &'a str,
    timestamp: String,
    detected_at: String,
    #[serde(flatten)]
    names: Names,
    data: Box<RawValue>,
    #[serde(skip)]
    shape: Option<Shape>,
}

impl<'a> Row<'a> {
    fn of(event: &'a FeedEvent) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Located<'a> {
            #[serde(borrow)]
            geometry: Option<&'a RawValue>,
        }

        let Located { geometry } = serde_json::from_str(event.subject.get())?;
        let shape = geometry.map(|geometry| Shape::parse_stored(geometry.get())).transpose();
        Ok(Self {
            id: event.id.as_str(),
            event_type: &event.event_type,
            timestamp: event.timestamp.to_string(),
            detected_at: event.detected_at.to_string(),
            names: serde_json::from_str(event.subject.get())?,
            data: serde_json::from_str(&minified(event.data.get()))?,
            shape: shape.map_err(|invalid| io::Error::other(format!("the geometry of {}: {invalid}", event.id)))?,
        })
    }

    /// In the order of [`HEADINGS`].
    fn cells(&self) -> [String; HEADINGS.len()] {
        let Names { label, parcel_ids, gmina_teryts, whole_gmina, keys } = &self.names;
        let list = |ids: &Option<Vec<String>>| as_text(&ids.as_deref().unwrap_or_default().join(", "));
        [
            self.id.to_owned(),
            as_text(self.event_type),
            self.timestamp.clone(),
            self.detected_at.clone(),
            as_text(label.as_deref().unwrap_or_default()),
            list(parcel_ids),
            list(gmina_teryts),
            whole_gmina.map(|whole| whole.to_string()).unwrap_or_default(),
            list(keys),
            self.shape.as_ref().map(|shape| format!("{:?}", shape.bounds().0)).unwrap_or_default(),
            // JSON can spell a semicolon in another way, and so stays equal to what was published.
            as_text(&mend_breaks(self.data.get(), |_| r"\u003b".to_owned())),
        ]
    }
}

/// Puts an apostrophe before whatever a spreadsheet would run as a formula, or turn into a number or a date.
fn as_text(text: &str) -> String {
    let is_numeric = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,:/-+%()eE$€".contains(c);
    let looks_like_a_number = text.contains(|c: char| c.is_ascii_digit()) && text.chars().all(is_numeric);
    let mark = if begins_formula(text) || looks_like_a_number { "'" } else { "" };
    mark.to_owned() + &mend_breaks(text, |cell_break| format!("{cell_break}'"))
}

fn begins_formula(text: &str) -> bool {
    text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@'])
}

/// Replaces each of [`CELL_BREAKS`] that a formula follows.
fn mend_breaks(text: &str, replacement: impl Fn(char) -> String) -> String {
    let mut mended = String::with_capacity(text.len());
    for (start, c) in text.char_indices() {
        if CELL_BREAKS.contains(&c) && begins_formula(&text[start + 1..]) {
            mended.push_str(&replacement(c));
        } else {
            mended.push(c);
        }
    }
    mended
}

fn quoted_cell(text: &str) -> String {
    let mut units = 0;
    let first_too_many = text.find(|c: char| {
        units += c.len_utf16();
        units > MAX_CELL_UNITS
    });
    let (kept, note) = first_too_many.map_or((text, ""), |end| (&text[..end], CUT_NOTE));
    format!("\"{}{note}\"", kept.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use watchpost_domain::ids::EventId;
    use watchpost_domain::time::Timestamp;

    use super::*;

    fn event(subject: &Value, data: &Value) -> FeedEvent {
        let time = Timestamp::from_secs(1_800_000_000);
        FeedEvent {
            id: EventId::new(time, 1),
            event_type: "flood.changed".to_owned(),
            timestamp: time.into(),
            detected_at: time,
            subject: serde_json::value::to_raw_value(subject).unwrap(),
            data: RawValue::from_string(format!("{data:#}")).unwrap(),
        }
    }

    fn export(format: Format, events: &[FeedEvent]) -> String {
        let mut exporter = Exporter::new(format, Vec::new()).unwrap();
        events.iter().for_each(|event| exporter.add(event).unwrap());
        String::from_utf8(exporter.finish().unwrap()).unwrap()
    }

    fn features(events: &[FeedEvent]) -> Value {
        export(Format::GeoJson, events).parse::<Value>().unwrap()["features"].take()
    }

    #[test]
    fn a_csv_file_has_a_mark_headings_and_a_row_for_each_event() {
        let subject = json!({
            "label": "Łąka \"Nowa\", 3",
            "parcel_ids": ["146510_8.0502.1/3", "146510_8.0502.2"],
            "gmina_teryts": ["0602062"],
            "geometry": {"type": "Point", "coordinates": [21.5, 52]},
        });
        let event = event(&subject, &json!({"zone": "MW"}));
        let start = format!(r#""{}","flood.changed","2027-01-15T08:00:00Z","2027-01-15T08:00:00Z""#, event.id);
        let names = r#""Łąka ""Nowa"", 3","146510_8.0502.1/3, 146510_8.0502.2","'0602062","","""#;
        let end = r#""[21.5, 52.0, 21.5, 52.0]","{""zone"":""MW""}""#;
        let expected = format!("\u{feff}{}\r\n{start},{names},{end}\r\n", HEADINGS.join(","));
        assert_eq!(export(Format::Csv, &[event]), expected);
    }

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        for text in ["=1+1", "+48 600", "-x", "@SUM(A1)", " =A1", "0012", "1/3", "5E3", "2026-03-01"] {
            assert_eq!(as_text(text), format!("'{text}"));
        }
        for text in ["", "3 Maja", "a=b", "a;b", "146510_8.0502.1/3"] {
            assert_eq!(as_text(text), text);
        }
        assert_eq!(as_text("\t=A1;=A2\n\"@x"), "\t'=A1;'=A2\n'\"@x");
    }

    #[test]
    fn data_that_hides_a_formula_is_still_the_same_json() {
        let data = json!({"note": "a;=1+1; b"});
        let event = event(&json!({}), &data);
        let [.., cell] = Row::of(&event).unwrap().cells();
        assert!(!cell.contains(";="));
        assert_eq!(cell.parse::<Value>().unwrap(), data);
    }

    #[test]
    fn a_cell_that_excel_cannot_hold_says_that_it_is_cut() {
        let cell = quoted_cell(&"🌊".repeat(20_000));
        assert!(cell.encode_utf16().count() <= 32_767 && cell.contains(CUT_NOTE));
        assert!(!quoted_cell(&"ż".repeat(MAX_CELL_UNITS)).contains(CUT_NOTE));
    }

    #[test]
    fn any_accepted_geometry_comes_out_bare_closed_and_anticlockwise() {
        let open = json!({"type": "Polygon", "coordinates": [[[21, 52, null], [21, 53, null], [22, 52, null]]]});
        let feature = json!({"type": "Feature", "properties": {"a": 1}, "geometry": open});
        let collection = json!({"type": "FeatureCollection", "features": [feature]});
        let ring = json!([[21.0, 52.0], [22.0, 52.0], [21.0, 53.0], [21.0, 52.0]]);
        for geometry in [open, feature, collection] {
            let features = features(&[event(&json!({"geometry": geometry}), &json!(1))]);
            assert_eq!(features[0]["geometry"], json!({"type": "Polygon", "coordinates": [ring]}));
        }
    }

    #[test]
    fn a_feature_keeps_all_of_its_event_with_or_without_a_geometry() {
        let mixed = json!({"type": "GeometryCollection", "geometries": [
            {"type": "Feature", "geometry": {"type": "MultiPoint", "coordinates": [[21, 52], [22, 52]]}},
            {"type": "LineString", "coordinates": [[21, 52], [22, 53]]},
        ]});
        let data = json!({"long": "x".repeat(40_000)});
        let events = [event(&json!({"gmina_teryts": ["0602062"]}), &data), event(&json!({"geometry": mixed}), &data)];
        let found = features(&events);
        assert_eq!(found[0]["geometry"], Value::Null);
        assert_eq!(found[0]["properties"]["gmina_teryts"], json!(["0602062"]));
        assert_eq!(found[0]["properties"]["data"], data);
        assert_eq!(found[1]["geometry"]["geometries"][0]["type"], "MultiPoint");
        assert_eq!(found[1]["geometry"]["geometries"][1]["type"], "LineString");
        assert_eq!(features(&[]), json!([]));
    }
}
