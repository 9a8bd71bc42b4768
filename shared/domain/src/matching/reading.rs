//! Reads the geometry out of GeoJSON. The `geojson` crate would also build every feature's properties, which can take
//! a hundred times their size.

use geo::{Coord, LineString, Polygon};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::export::check_crs;
use super::part::{Figure, Part};
use super::shape::{invalid, too_many_vertices};
use crate::Invalid;

/// A vertex takes one bracket, and its ring and polygon at most a few more.
const BRACKETS_PER_VERTEX: usize = 4;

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

/// Longitude, latitude, and perhaps more that is left out. ArcGIS writes a missing height or measure as null.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Option<f64>>")]
struct Position(Coord);

impl TryFrom<Vec<Option<f64>>> for Position {
    type Error = &'static str;

    fn try_from(numbers: Vec<Option<f64>>) -> Result<Self, Self::Error> {
        let [Some(x), Some(y), ..] = numbers[..] else { return Err("a position needs a longitude and a latitude") };
        Ok(Self(Coord { x, y }))
    }
}

/// What becomes of the lines and points that share a GeometryCollection with a polygon. Repair tools leave them where
/// a spike or a sliver was.
#[derive(Clone, Copy, PartialEq)]
pub enum Strays {
    Keep,
    Drop,
}

/// The points, lines and polygons that are not empty, whatever held them.
pub fn parts(json: &str, strays: Strays, most_vertices: usize) -> Result<Vec<Part>, Invalid> {
    let mut reader = Reader { strays, most_vertices, parts: Vec::new(), brackets: 0 };
    reader.visit(&serde_json::from_str(json).map_err(not_geojson)?)?;
    Ok(reader.parts)
}

fn not_geojson(why: impl std::fmt::Display) -> Invalid {
    invalid(format!("it is not valid GeoJSON: {why}"))
}

fn point(Position(vertex): Position) -> Figure {
    Figure::Point(vertex)
}

fn path(positions: Vec<Position>) -> LineString {
    positions.into_iter().map(|position| position.0).collect()
}

fn line(positions: Vec<Position>) -> Figure {
    match positions[..] {
        [Position(only)] => Figure::Point(only),
        _ => Figure::Line(path(positions)),
    }
}

fn polygon(rings: Vec<Vec<Position>>) -> Figure {
    let mut rings = rings.into_iter().filter(|ring| !ring.is_empty()).map(path);
    Figure::Polygon(Polygon::new(rings.next().unwrap_or(LineString::empty()), rings.collect()))
}

/// Such as `[]` and `[[]]`, which is how an empty geometry of any type is written.
fn is_empty(coordinates: &RawValue) -> bool {
    coordinates.get().bytes().all(|byte| byte.is_ascii_whitespace() || b"[],".contains(&byte))
}

struct Reader {
    strays: Strays,
    most_vertices: usize,
    parts: Vec<Part>,
    brackets: usize,
}

impl Reader {
    fn visit(&mut self, object: &Object) -> Result<(), Invalid> {
        object.crs.map(check_crs).transpose()?;
        let figures = match object.kind {
            Kind::Feature => return object.geometry.iter().try_for_each(|geometry| self.visit(geometry)),
            Kind::FeatureCollection => return object.features.iter().try_for_each(|feature| self.visit(feature)),
            Kind::GeometryCollection => return self.visit_geometries(&object.features),
            _ if object.coordinates.is_some_and(is_empty) => return Ok(()),
            Kind::Point => vec![point(self.coordinates(object)?)],
            Kind::MultiPoint => self.several(object, point)?,
            Kind::LineString => vec![line(self.coordinates(object)?)],
            Kind::MultiLineString => self.several(object, line)?,
            Kind::Polygon => vec![polygon(self.coordinates(object)?)],
            Kind::MultiPolygon => self.several(object, polygon)?,
        };
        self.parts.extend(figures.into_iter().filter_map(Part::new));
        Ok(())
    }

    fn visit_geometries(&mut self, geometries: &[Object]) -> Result<(), Invalid> {
        let first = self.parts.len();
        geometries.iter().try_for_each(|geometry| self.visit(geometry))?;
        let is_polygon = |part: &Part| part.figure.polygon().is_some();
        if self.strays == Strays::Drop && self.parts[first..].iter().any(is_polygon) {
            let members = self.parts.split_off(first);
            self.parts.extend(members.into_iter().filter(is_polygon));
        }
        Ok(())
    }

    fn several<T: DeserializeOwned>(
        &mut self,
        object: &Object,
        figure: fn(T) -> Figure,
    ) -> Result<Vec<Figure>, Invalid> {
        Ok(self.coordinates::<Vec<T>>(object)?.into_iter().map(figure).collect())
    }

    fn coordinates<T: DeserializeOwned>(&mut self, object: &Object) -> Result<T, Invalid> {
        let json = object.coordinates.ok_or_else(|| not_geojson("a geometry needs `coordinates`"))?.get();
        self.brackets += json.bytes().filter(|byte| *byte == b'[').count();
        if self.brackets > BRACKETS_PER_VERTEX * self.most_vertices {
            return Err(too_many_vertices(self.most_vertices));
        }
        serde_json::from_str(json).map_err(|error| not_geojson(format!("in `coordinates`, {error}")))
    }
}
