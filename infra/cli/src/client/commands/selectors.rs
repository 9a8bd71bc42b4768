//! The options that narrow a search of the history.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::given;
use crate::client::files::layer;
use crate::client::when::search_bound;

#[derive(Args)]
#[command(next_help_heading = "Selectors, which all must match")]
pub struct Selectors {
    /// What this watch's items match
    #[arg(long, value_name = "ID")]
    watch: Option<String>,
    /// An event's or a parcel's id
    #[arg(long)]
    id: Option<String>,
    /// Any of these parcels; comma-separated or repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    parcel: Option<Vec<String>>,
    /// A municipality's TERYT code
    #[arg(long, value_name = "CODE")]
    gmina: Option<String>,
    /// A text that the subject lists in `keys`
    #[arg(long)]
    key: Option<String>,
    /// A point, in degrees
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = degrees::<2>)]
    point: Option<Value>,
    /// A box, in degrees
    #[arg(long, value_name = "WEST,SOUTH,EAST,NORTH", allow_hyphen_values = true, value_parser = degrees::<4>)]
    area: Option<Value>,
    /// The polygons of a GeoJSON file
    #[arg(long, value_name = "FILE", conflicts_with = "area")]
    polygon: Option<PathBuf>,
    /// Words of the label, whatever their case and diacritics
    #[arg(long, short = 'q', value_name = "WORDS")]
    search: Option<String>,
    /// Comma-separated feed types
    #[arg(long, value_delimiter = ',')]
    types: Option<Vec<String>>,
    /// Accepted at or after this: a UTC date, a time, or a distance back like 30d
    #[arg(long, value_name = "WHEN", value_parser = search_bound)]
    since: Option<String>,
    /// Accepted at or before this. A date includes all of that day
    #[arg(long, value_name = "WHEN", value_parser = search_bound)]
    until: Option<String>,
    /// As --since, by when the event occurred
    #[arg(long, value_name = "WHEN", value_parser = search_bound)]
    occurred_since: Option<String>,
    /// As --until, by when the event occurred
    #[arg(long, value_name = "WHEN", value_parser = search_bound)]
    occurred_until: Option<String>,
}

fn degrees<const COUNT: usize>(text: &str) -> Result<Value, String> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
    let numbers = numbers.filter(|numbers| numbers.len() == COUNT).map(Value::from);
    numbers.ok_or(format!("give {COUNT} numbers with decimal points, separated by commas"))
}

impl Selectors {
    /// The body of a query or a count.
    pub fn body(&self) -> Result<Value> {
        let polygon = self.polygon.as_deref().map(|path| layer::read_area(path, "nothing was read")).transpose()?;
        Ok(given(json!({
            "watch_id": self.watch,
            "id": self.id,
            "parcel_ids": self.parcel,
            "gmina_teryt": self.gmina,
            "key": self.key,
            "point": self.point,
            "area": polygon.as_ref().or(self.area.as_ref()),
            "q": self.search,
            "types": self.types,
            "since": self.since,
            "until": self.until,
            "occurred_since": self.occurred_since,
            "occurred_until": self.occurred_until,
        })))
    }
}
