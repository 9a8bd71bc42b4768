//! Which watch items an event concerns. Indexes only find candidates, and exact tests decide.
//!
//! A selector is judged by its own form if the subject has that: ids by ids, and an area by a geometry. Otherwise the
//! outline of a parcel or a municipality stands in for its id.

mod crossing;
mod edge_tree;
pub mod export;
mod fingerprint;
pub mod grid;
mod merge;
mod overlap;
mod part;
mod places;
mod reading;
mod shape;
mod sketch;
mod soundness;
mod subject;
pub mod terms;

use serde::{Deserialize, Serialize};

pub use self::merge::merged_subject;
pub use self::places::{Gmina, GminaInput, Parcel, Place};
pub use self::shape::{Bounds, Polygons, Shape};
pub use self::sketch::Sketch;
pub use self::subject::{StandIn, Subject, SubjectField, SubjectInput, check_key, words};

/// What a watch item or a history query asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Selector {
    Parcel(Parcel),
    Gmina(Gmina),
    Key(String),
    /// The shape is large and stored apart; these are its bounds.
    Area(Bounds),
}

impl Selector {
    /// By its own form. For an area this says only that the bounds meet, and [`Subject::touches`] then decides.
    pub fn matches(&self, subject: &Subject) -> bool {
        match self {
            Self::Parcel(parcel) => subject.lists(parcel) || subject.covers_whole(parcel.gmina()),
            Self::Gmina(gmina) => subject.is_in(*gmina) || subject.covers_whole(*gmina),
            Self::Key(key) => subject.keys.contains(key),
            Self::Area(bounds) => subject.shape.as_ref().is_some_and(|shape| shape.bounds().meets(bounds)),
        }
    }

    /// The geometry that this place's outline must overlap, if the subject has no ids to judge it by.
    pub fn shape_to_overlap<'a>(&self, subject: &'a Subject) -> Option<&'a Shape> {
        let lacks_ids = match self {
            Self::Parcel(_) => subject.parcels.is_empty() && subject.whole_gmina != Some(true),
            Self::Gmina(_) => subject.gminas.is_empty(),
            Self::Key(_) | Self::Area(_) => false,
        };
        subject.shape.as_ref().filter(|_| lacks_ids)
    }

    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Parcel(parcel) => Some(Place::Parcel(parcel.clone())),
            Self::Gmina(gmina) => Some(Place::Gmina(*gmina)),
            Self::Key(_) | Self::Area(_) => None,
        }
    }

    /// Whether events that carry these fields could ever match. A type that promises none may carry any.
    pub fn is_reached_by(&self, fields: &[SubjectField], loaded: LoadedOutlines) -> bool {
        use SubjectField::*;
        fields.is_empty()
            || fields.iter().any(|field| match (self, field) {
                (Self::Parcel(_) | Self::Gmina(_), ParcelIds | GminaTeryts) => true,
                (Self::Key(_), Keys) | (Self::Area(_), Geometry) => true,
                (Self::Parcel(_), Geometry) | (Self::Area(_), ParcelIds) => loaded.of_parcels,
                (Self::Gmina(_), Geometry) | (Self::Area(_), GminaTeryts) => loaded.of_gminas,
                _ => false,
            })
    }
}

impl From<Place> for Selector {
    fn from(place: Place) -> Self {
        match place {
            Place::Parcel(parcel) => Self::Parcel(parcel),
            Place::Gmina(gmina) => Self::Gmina(gmina),
        }
    }
}

/// Which outlines there are for a selector: its own if it is a place, and those under it if it is an area.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoadedOutlines {
    pub of_parcels: bool,
    pub of_gminas: bool,
}

#[cfg(test)]
mod tests;
