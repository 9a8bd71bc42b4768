//! History selectors. All of them narrow, and they combine with AND.

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::json::optional_at_most;
use watchpost_domain::matching::GminaInput;

use crate::listing::Paging;
use crate::{Error, Result};

pub(super) const MAX_PARCELS: usize = 1000;
pub(super) const MAX_TYPES: usize = 50;

/// The selectors in a body.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryQuery {
    /// A parcel's or an event's id.
    pub id: Option<String>,
    /// Any of these.
    #[serde(default, deserialize_with = "optional_at_most::<MAX_PARCELS, _, _>")]
    pub parcel_ids: Option<Vec<String>>,
    #[schema(value_type = Option<String>)]
    pub gmina_teryt: Option<GminaInput>,
    pub key: Option<String>,
    /// `[longitude, latitude]`.
    #[schema(value_type = Option<Vec<f64>>)]
    pub point: Option<[f64; 2]>,
    /// `[west, south, east, north]`, or GeoJSON.
    #[schema(value_type = Option<Value>)]
    pub area: Option<Box<RawValue>>,
    /// Words that the label has, ignoring case and diacritics.
    pub q: Option<String>,
    #[serde(default, deserialize_with = "optional_at_most::<MAX_TYPES, _, _>")]
    pub types: Option<Vec<String>>,
    /// What the items of this watch match.
    pub watch_id: Option<String>,
    /// By `detected_at`, as is `until`. Both ends are included. Each is a time, or a date for that whole UTC day.
    pub since: Option<String>,
    pub until: Option<String>,
    /// The same by the event's own `timestamp`, as is `occurred_until`.
    pub occurred_since: Option<String>,
    pub occurred_until: Option<String>,
    pub limit: Option<u64>,
    pub offset: Option<String>,
}

/// The selectors in a query string, where lists are comma-separated.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct HistoryParams {
    /// A parcel's or an event's id.
    pub id: Option<String>,
    /// Any of these, comma-separated.
    pub parcel_ids: Option<String>,
    pub gmina_teryt: Option<String>,
    pub key: Option<String>,
    /// `longitude,latitude`.
    pub point: Option<String>,
    /// `west,south,east,north`.
    pub area: Option<String>,
    /// Words that the label has, ignoring case and diacritics.
    pub q: Option<String>,
    /// Comma-separated.
    pub types: Option<String>,
    /// What the items of this watch match.
    pub watch_id: Option<String>,
    /// By `detected_at`, as is `until`. Both ends are included. Each is a time, or a date for that whole UTC day.
    pub since: Option<String>,
    pub until: Option<String>,
    /// The same by the event's own `timestamp`, as is `occurred_until`.
    pub occurred_since: Option<String>,
    pub occurred_until: Option<String>,
}

fn degrees<const N: usize>(field: &str, form: &str, text: &str) -> Result<[f64; N]> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok().filter(|n: &f64| n.is_finite())).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| Error::invalid_field(field, format!("give {form}, in degrees with a decimal point")))
}

impl HistoryParams {
    pub fn into_query(self, paging: Paging) -> Result<HistoryQuery> {
        let list = |text: String| text.split(',').map(str::to_owned).collect();
        let area = self.area.map(|area| degrees::<4>("area", "west,south,east,north", &area)).transpose()?;
        Ok(HistoryQuery {
            id: self.id,
            parcel_ids: self.parcel_ids.map(list),
            gmina_teryt: self.gmina_teryt.map(GminaInput::from),
            key: self.key,
            point: self.point.map(|point| degrees("point", "longitude,latitude", &point)).transpose()?,
            area: area.and_then(|area| serde_json::value::to_raw_value(&area).ok()),
            q: self.q,
            types: self.types.map(list),
            watch_id: self.watch_id,
            since: self.since,
            until: self.until,
            occurred_since: self.occurred_since,
            occurred_until: self.occurred_until,
            limit: paging.limit,
            offset: paging.offset,
        })
    }
}
