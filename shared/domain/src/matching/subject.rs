//! What a feed event is about.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{Bounds, Gmina, GminaInput, Parcel, Place, Shape};
use crate::Invalid;
use crate::json::optional_at_most;
use crate::limits::MAX_SUBJECT_IDS;
use crate::text::{composed, folded};

const MAX_KEY_BYTES: usize = 2048;
const MAX_LABEL_CHARACTERS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SubjectField {
    ParcelIds,
    GminaTeryts,
    WholeGmina,
    Geometry,
    Keys,
    Label,
}

impl SubjectField {
    pub const ALL: [Self; 6] =
        [Self::ParcelIds, Self::GminaTeryts, Self::WholeGmina, Self::Geometry, Self::Keys, Self::Label];
}

crate::json::display_as_serialized!(SubjectField);

/// A subject as it is published. A producer gives every form that it knows.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Subject)]
pub struct SubjectInput {
    #[serde(default, deserialize_with = "optional_at_most::<MAX_SUBJECT_IDS, _, _>")]
    pub parcel_ids: Option<Vec<String>>,
    #[schema(value_type = Option<Vec<String>>)]
    #[serde(default, deserialize_with = "optional_at_most::<MAX_SUBJECT_IDS, _, _>")]
    pub gmina_teryts: Option<Vec<GminaInput>>,
    /// The whole of those municipalities is concerned.
    pub whole_gmina: Option<bool>,
    /// GeoJSON in WGS 84.
    #[schema(value_type = Option<Object>)]
    pub geometry: Option<Box<RawValue>>,
    #[serde(default, deserialize_with = "optional_at_most::<MAX_SUBJECT_IDS, _, _>")]
    pub keys: Option<Vec<String>>,
    pub label: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub parcels: BTreeSet<Parcel>,
    /// The same, by their common ids.
    spellings: BTreeMap<String, Vec<Parcel>>,
    pub named_gminas: BTreeSet<Gmina>,
    /// Those named and those of its parcels.
    pub gminas: BTreeSet<Gmina>,
    pub whole_gmina: Option<bool>,
    pub shape: Option<Shape>,
    pub keys: BTreeSet<String>,
    pub label: Option<String>,
    pub words: BTreeSet<String>,
    /// If it has no geometry: the outlines that were known for its places when it was accepted.
    pub stand_ins: Vec<StandIn>,
}

/// A listed parcel or a whole municipality whose outline stands in for a geometry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandIn {
    pub place: Place,
    pub bounds: Bounds,
}

pub fn check_key(key: &str) -> Result<String, Invalid> {
    match key.trim() {
        key if (1..=MAX_KEY_BYTES).contains(&key.len()) => Ok(composed(key)),
        _ => Err(Invalid::request(format!("a key has 1 to {MAX_KEY_BYTES} bytes"))),
    }
}

/// The words of a label or a search, without case or diacritics.
pub fn words(text: &str) -> BTreeSet<String> {
    folded(text)
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn each<T, U: Ord>(
    field: &str,
    list: Option<Vec<T>>,
    read: impl Fn(&T) -> Result<U, Invalid>,
) -> Result<BTreeSet<U>, Invalid> {
    let list = list.iter().flatten().enumerate();
    list.map(|(position, id)| read(id).map_err(|invalid| invalid.at(format!("subject.{field}[{position}]")))).collect()
}

impl Subject {
    /// Reads a subject that was accepted before, perhaps by a release that refused less.
    pub fn parse_stored(json: &str) -> Result<Self, Invalid> {
        Self::read(json, |code| Gmina::parse(code.text()?), Shape::parse_stored)
    }

    /// Reads a new subject.
    pub fn parse(json: &str, coverage: &Bounds) -> Result<Self, Invalid> {
        if !json.starts_with('{') {
            return Err(Invalid::field("subject", "give an object"));
        }
        let subject = Self::read(json, Gmina::from_json, |geometry| Shape::parse(geometry, coverage))?;
        if subject.whole_gmina == Some(true) && subject.named_gminas.is_empty() {
            return Err(Invalid::field("subject.whole_gmina", "name the municipalities in gmina_teryts"));
        }
        Ok(subject)
    }

    fn read(
        json: &str,
        read_gmina: impl Fn(&GminaInput) -> Result<Gmina, Invalid>,
        read_shape: impl Fn(&str) -> Result<Shape, Invalid>,
    ) -> Result<Self, Invalid> {
        // Tracking the path is slow, so only input that has already failed is read that way.
        let input: SubjectInput = serde_json::from_str(json)
            .or_else(|_| serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)))
            .map_err(|error| Invalid::request(error.inner().to_string()).at(format!("subject.{}", error.path())))?;
        let count = |list: &Option<Vec<String>>| list.as_ref().map_or(0, Vec::len);
        if count(&input.parcel_ids) + count(&input.keys) + input.gmina_teryts.iter().flatten().count() > MAX_SUBJECT_IDS
        {
            return Err(Invalid::field("subject", format!("give at most {MAX_SUBJECT_IDS} ids; split the event")));
        }
        if input.label.as_ref().is_some_and(|label| label.chars().count() > MAX_LABEL_CHARACTERS) {
            return Err(Invalid::field("subject.label", format!("give at most {MAX_LABEL_CHARACTERS} characters")));
        }
        let parcels = each("parcel_ids", input.parcel_ids, |id| Parcel::parse(id))?;
        let named_gminas = each("gmina_teryts", input.gmina_teryts, read_gmina)?;
        let shape = input.geometry.map(|geometry| read_shape(geometry.get())).transpose();
        let mut spellings = BTreeMap::<_, Vec<_>>::new();
        for parcel in &parcels {
            spellings.entry(parcel.common_id()).or_default().push(parcel.clone());
        }
        Ok(Self {
            spellings,
            gminas: parcels.iter().map(Parcel::gmina).chain(named_gminas.iter().copied()).collect(),
            parcels,
            named_gminas,
            whole_gmina: input.whole_gmina,
            shape: shape.map_err(|invalid| invalid.at("subject.geometry"))?,
            keys: each("keys", input.keys, |key| check_key(key))?,
            words: words(input.label.as_deref().unwrap_or_default()),
            label: input.label,
            stand_ins: Vec::new(),
        })
    }

    /// Whether no watch could ever match it.
    pub fn is_empty(&self) -> bool {
        self.gminas.is_empty() && self.shape.is_none() && self.keys.is_empty()
    }

    pub fn lists(&self, parcel: &Parcel) -> bool {
        let is_among = |listed: &Vec<Parcel>| listed.iter().any(|other| other.is_same_as(parcel));
        !self.parcels.is_empty() && self.spellings.get(&parcel.common_id()).is_some_and(is_among)
    }

    /// Its parcels and whole municipalities, whose outlines can stand in for a geometry.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.parcels.iter().cloned().map(Place::Parcel).chain(self.whole_gminas().map(Place::Gmina))
    }

    /// Around its geometry, or the outlines that stand in for one.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.shape.iter().map(Shape::bounds).chain(self.stand_ins.iter().map(|place| place.bounds)))
    }

    /// Whether an area or an outline within these bounds may match it.
    pub fn is_near(&self, bounds: &Bounds) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.meets(bounds))
            || self.stand_ins.iter().any(|place| place.bounds.meets(bounds))
    }

    pub fn has(&self, field: SubjectField) -> bool {
        match field {
            SubjectField::ParcelIds => !self.parcels.is_empty(),
            SubjectField::GminaTeryts => !self.named_gminas.is_empty(),
            SubjectField::WholeGmina => self.whole_gmina.is_some(),
            SubjectField::Geometry => self.shape.is_some(),
            SubjectField::Keys => !self.keys.is_empty(),
            SubjectField::Label => !self.words.is_empty(),
        }
    }

    /// The municipalities that are concerned as a whole.
    pub fn whole_gminas(&self) -> impl Iterator<Item = Gmina> {
        let whole = if self.whole_gmina == Some(true) { Some(&self.named_gminas) } else { None };
        whole.into_iter().flatten().copied()
    }

    pub fn is_in(&self, gmina: Gmina) -> bool {
        self.gminas.iter().any(|place| gmina.holds(*place))
    }

    pub fn covers_whole(&self, place: Gmina) -> bool {
        self.whole_gminas().any(|whole| whole.holds(place))
    }

    pub fn touches(&self, area: &Shape) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.intersects(area))
    }
}
