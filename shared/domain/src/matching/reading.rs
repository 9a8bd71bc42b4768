//! Reads the geometry out of GeoJSON. The `geojson` crate would also build every feature's properties, which can take
//! a hundred times their size.

use geo::{Coord, Geometry, LineString, Polygon};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::shape::{invalid, too_many_vertices};
use crate::Invalid;
use crate::limits::MAX_VERTICES;

/// A vertex takes one bracket, and its ring and polygon at most a few more.
const MAX_BRACKETS: usize = 4 * MAX_VERTICES;

#[derive(Deserialize)]
enum Kind {
    Point,
    MultiPoint,
    LineString,
    MultiLineString,
    Polygon,
    MultiPolygon,
    GeometryCollection,
    Feature,
    FeatureCollection,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `type`")]
struct Object<'a> {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(borrow)]
    coordinates: Option<&'a RawValue>,
    #[serde(borrow)]
    crs: Option<&'a RawValue>,
    geometry: Option<Box<Object<'a>>>,
    #[serde(default, alias = "geometries")]
    features: Vec<Object<'a>>,
}

/// Longitude, latitude, and perhaps more that is left out.
#[derive(Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Position(Coord);

impl TryFrom<Vec<f64>> for Position {
    type Error = &'static str;

    fn try_from(numbers: Vec<f64>) -> Result<Self, Self::Error> {
        let [x, y, ..] = numbers[..] else { return Err("a position needs a longitude and a latitude") };
        Ok(Self(Coord { x, y }))
    }
}

/// Only points, lines and polygons, whatever held them.
pub fn parts(json: &str) -> Result<Vec<Geometry>, Invalid> {
    let mut reader = Reader::default();
    reader.visit(&serde_json::from_str(json).map_err(not_geojson)?)?;
    Ok(reader.parts)
}

fn not_geojson(why: impl std::fmt::Display) -> Invalid {
    invalid(format!("it is not valid GeoJSON: {why}"))
}

fn point(Position(vertex): Position) -> Geometry {
    Geometry::Point(vertex.into())
}

fn line(positions: Vec<Position>) -> LineString {
    positions.into_iter().map(|position| position.0).collect()
}

fn polygon(rings: Vec<Vec<Position>>) -> Geometry {
    let mut rings = rings.into_iter().map(line);
    Polygon::new(rings.next().unwrap_or(LineString::empty()), rings.collect()).into()
}

#[derive(Default)]
struct Reader {
    parts: Vec<Geometry>,
    brackets: usize,
}

impl Reader {
    fn visit(&mut self, object: &Object) -> Result<(), Invalid> {
        let crs = object.crs.map(|crs| crs.get().to_ascii_uppercase());
        if crs.is_some_and(|crs| !crs.contains("CRS84") && !crs.contains("4326")) {
            return Err(invalid("its `crs` is projected, or not WGS 84; export it as EPSG:4326"));
        }
        let parts = match object.kind {
            Kind::Point => vec![point(self.coordinates(object)?)],
            Kind::MultiPoint => self.several(object, point)?,
            Kind::LineString => vec![line(self.coordinates(object)?).into()],
            Kind::MultiLineString => self.several(object, |positions| line(positions).into())?,
            Kind::Polygon => vec![polygon(self.coordinates(object)?)],
            Kind::MultiPolygon => self.several(object, polygon)?,
            Kind::Feature => return object.geometry.iter().try_for_each(|geometry| self.visit(geometry)),
            Kind::GeometryCollection | Kind::FeatureCollection => {
                return object.features.iter().try_for_each(|member| self.visit(member));
            }
        };
        self.parts.extend(parts);
        Ok(())
    }

    fn several<T: DeserializeOwned>(
        &mut self,
        object: &Object,
        part: fn(T) -> Geometry,
    ) -> Result<Vec<Geometry>, Invalid> {
        Ok(self.coordinates::<Vec<T>>(object)?.into_iter().map(part).collect())
    }

    fn coordinates<T: DeserializeOwned>(&mut self, object: &Object) -> Result<T, Invalid> {
        let json = object.coordinates.ok_or_else(|| not_geojson("a geometry needs `coordinates`"))?.get();
        self.brackets += json.bytes().filter(|byte| *byte == b'[').count();
        if self.brackets > MAX_BRACKETS {
            return Err(too_many_vertices());
        }
        serde_json::from_str(json).map_err(|error| not_geojson(format!("in `coordinates`, {error}")))
    }
}
