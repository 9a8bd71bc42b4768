//! Places: the outlines of parcels and municipalities, which let ids and shapes stand in for one another.

mod load;
mod read;

pub use self::load::{NewPlace, NewPlaces};
pub use self::read::{MunicipalitySketch, PlaceQuery, PlaceView};
