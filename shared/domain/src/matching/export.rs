//! What a GeoJSON export says about itself, beside its features.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::shape::invalid;
use crate::Invalid;

/// WGS 84, ETRS89 and Poland's ETRF2000-PL, each without and with heights. They are about a metre apart at most.
const DEGREES: [&str; 8] = ["CRS84", "CRS:84", "4326", "4979", "4258", "4937", "9702", "9701"];

pub fn check_crs(crs: &RawValue) -> Result<(), Invalid> {
    let crs = crs.get().to_ascii_uppercase();
    if crs == "NULL" || DEGREES.iter().any(|name| crs.contains(name)) {
        return Ok(());
    }
    Err(invalid("its `crs` is projected, or neither WGS 84 nor ETRS89; export it as EPSG:4326"))
}

/// The members in which a map server says that a FeatureCollection is one page of its answer.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageMarks<'a> {
    /// ArcGIS has it here, in `properties` or in `metadata`, depending on the kind of service.
    #[serde(borrow)]
    exceeded_transfer_limit: Option<&'a RawValue>,
    #[serde(borrow)]
    properties: Option<&'a RawValue>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
    /// WFS 2 and OGC API. It may be `"unknown"`, as may the next.
    #[serde(borrow)]
    number_matched: Option<&'a RawValue>,
    /// GeoServer.
    #[serde(borrow)]
    total_features: Option<&'a RawValue>,
    #[serde(borrow)]
    links: Option<&'a RawValue>,
}

impl<'a> PageMarks<'a> {
    /// From a collection's members other than `features`.
    pub fn of(members: &'a BTreeMap<String, Box<RawValue>>) -> Self {
        let member = |name: &str| members.get(name).map(Box::as_ref);
        Self {
            exceeded_transfer_limit: member("exceededTransferLimit"),
            properties: member("properties"),
            metadata: member("metadata"),
            number_matched: member("numberMatched"),
            total_features: member("totalFeatures"),
            links: member("links"),
        }
    }

    /// How a collection of so many features says that there are more, if it does.
    pub fn cut_short(&self, features: u64) -> Option<String> {
        let number = |member: Option<&RawValue>| member?.get().trim_matches('"').parse::<u64>().ok();
        let total = number(self.number_matched).max(number(self.total_features));
        let sign = match total {
            _ if self.exceeds_transfer_limit() => "it has `exceededTransferLimit`".to_owned(),
            Some(total) if total > features => format!("it has {features} of {total} features"),
            // Some servers link to a next page whenever this one is full, so a total counts for more.
            None if self.has_next_link() => "it has a `next` link".to_owned(),
            _ => return None,
        };
        Some(format!("the export says that it is cut short ({sign})"))
    }

    fn exceeds_transfer_limit(&self) -> bool {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Nested {
            exceeded_transfer_limit: bool,
        }

        let is_set =
            |json: &RawValue| serde_json::from_str(json.get()).is_ok_and(|it: Nested| it.exceeded_transfer_limit);
        self.exceeded_transfer_limit.is_some_and(|flag| flag.get() == "true")
            || [self.properties, self.metadata].into_iter().flatten().any(is_set)
    }

    fn has_next_link(&self) -> bool {
        #[derive(Deserialize)]
        struct Link {
            rel: Option<String>,
        }

        let links: Option<Vec<Link>> = self.links.and_then(|links| serde_json::from_str(links.get()).ok());
        links.iter().flatten().any(|link| link.rel.as_deref() == Some("next"))
    }
}

/// For GeoJSON that stands for one shape, which would lack the features of the other pages.
pub(super) fn check_is_whole(json: &str) -> Result<(), Invalid> {
    #[derive(Deserialize)]
    struct Collection {
        features: Vec<IgnoredAny>,
    }

    // A search is far quicker than reading a bare geometry twice.
    if !json.contains("\"features\"") {
        return Ok(());
    }
    let Ok(Collection { features }) = serde_json::from_str(json) else { return Ok(()) };
    let marks: PageMarks = serde_json::from_str(json).unwrap_or_default();
    match marks.cut_short(features.len() as u64) {
        Some(why) => Err(invalid(format!("{why}; export the whole layer"))),
        None => Ok(()),
    }
}
