//! Which watch items an event concerns. Indexes only find candidates; [`Selector::matches`] decides.

mod crossing;
pub mod export;
pub mod grid;
mod outline;
mod part;
mod places;
mod reading;
mod shape;
mod soundness;
mod subject;
pub mod terms;

use serde::{Deserialize, Serialize};

pub use self::places::{Gmina, GminaInput, Parcel};
pub use self::shape::{Bounds, Shape};
pub use self::subject::{Subject, SubjectField, SubjectInput, check_key, words};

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
    /// For an area this says only that the bounds meet. [`Subject::touches`] then decides.
    pub fn matches(&self, subject: &Subject) -> bool {
        match self {
            Self::Parcel(parcel) => subject.parcels.contains(parcel) || subject.covers_whole(parcel.gmina()),
            Self::Gmina(gmina) => subject.is_in(*gmina) || subject.covers_whole(*gmina),
            Self::Key(key) => subject.keys.contains(key),
            Self::Area(bounds) => subject.shape.as_ref().is_some_and(|shape| shape.bounds().meets(bounds)),
        }
    }

    /// Whether events that carry these fields could ever match. A type that promises none may carry any.
    pub fn is_supplied_by(&self, fields: &[SubjectField]) -> bool {
        fields.is_empty()
            || fields.iter().any(|field| match self {
                Self::Parcel(_) | Self::Gmina(_) => {
                    matches!(field, SubjectField::ParcelIds | SubjectField::GminaTeryts)
                }
                Self::Key(_) => *field == SubjectField::Keys,
                Self::Area(_) => *field == SubjectField::Geometry,
            })
    }
}

#[cfg(test)]
mod tests;
