//! Geometry in WGS 84, taken as GIS tools export it.

use std::sync::OnceLock;

use geo::{Intersects, Polygon, Rect};
use geojson::GeometryValue;
use serde::{Deserialize, Serialize};

use super::outline::Outline;
use super::part::{Figure, Part, bounds_of, is_hollow, rings};
use super::reading::{self, Strays};
use super::{export, soundness};
use crate::Invalid;
use crate::limits::MAX_VERTICES;

/// `[west, south, east, north]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(value_type = Vec<f64>)]
pub struct Bounds(pub [f64; 4]);

impl Bounds {
    pub const WORLD: Self = Self([-180.0, -90.0, 180.0, 90.0]);

    pub fn check(self) -> Result<Self, Invalid> {
        let [west, south, east, north] = self.0;
        if -180.0 <= west && west <= east && east <= 180.0 && -90.0 <= south && south <= north && north <= 90.0 {
            Ok(self)
        } else {
            let form = "give west, south, east and north in degrees, each pair in rising order";
            Err(Invalid::request(format!("{form}; a box cannot cross the antimeridian")))
        }
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.rect().intersects(&other.rect())
    }

    fn rect(&self) -> Rect {
        let [west, south, east, north] = self.0;
        Rect::new((west, south), (east, north))
    }

    fn of(rect: Rect) -> Self {
        Self([rect.min().x, rect.min().y, rect.max().x, rect.max().y])
    }
}

/// A non-empty set of points, lines and polygons.
#[derive(Clone, Debug)]
pub struct Shape {
    /// They may overlap, and the shape is all that any of them holds.
    parts: Vec<Part>,
    bounds: Bounds,
    /// Made when it is first needed, and kept, since an event meets many watches.
    outline: OnceLock<Outline>,
}

pub(super) fn invalid(why: impl Into<String>) -> Invalid {
    Invalid::new("invalid_geometry", why)
}

impl Shape {
    /// Reads GeoJSON that was accepted before.
    pub fn parse_stored(json: &str) -> Result<Self, Invalid> {
        Self::of(reading::parts(json, Strays::Keep)?)
    }

    /// Reads new GeoJSON of any geometry.
    pub fn parse(json: &str, coverage: &Bounds) -> Result<Self, Invalid> {
        export::check_is_whole(json)?;
        Self::parse_stored(json)?.check(coverage)
    }

    /// Reads a watch's new GeoJSON, which must enclose something.
    pub fn parse_area(json: &str, coverage: &Bounds) -> Result<Self, Invalid> {
        export::check_is_whole(json)?;
        let shape = Self::of(reading::parts(json, Strays::Drop)?)?.check(coverage)?;
        if shape.polygons().count() < shape.parts.len() {
            return Err(invalid("give a Polygon or a MultiPolygon; buffer a point or a line into one"));
        }
        if shape.polygons().any(is_hollow) {
            return Err(invalid("a polygon encloses no area: its ring is flat, or its holes fill it"));
        }
        Ok(shape)
    }

    /// Whether it is well-formed GeoJSON with no vertex, as GIS tools write `POLYGON EMPTY`.
    pub fn is_empty(json: &str) -> bool {
        // An empty one is short, so this spares reading each large geometry twice.
        json.len() < 512 && reading::parts(json, Strays::Keep).is_ok_and(|parts| parts.is_empty())
    }

    /// A box, or a point, to search by.
    pub fn of_bounds(bounds: [f64; 4], coverage: &Bounds) -> Result<Self, Invalid> {
        let bounds = Bounds(bounds).check()?;
        let rect = bounds.rect();
        let figure =
            if rect.min() == rect.max() { Figure::Point(rect.min()) } else { Figure::Polygon(rect.to_polygon()) };
        Self { parts: vec![Part { figure, bounds: rect }], bounds, outline: OnceLock::new() }.check_within(coverage)
    }

    fn of(parts: Vec<Part>) -> Result<Self, Invalid> {
        let corners = parts.iter().flat_map(|part| [part.bounds.min(), part.bounds.max()]);
        let bounds = bounds_of(corners).ok_or_else(|| invalid("it is empty; give at least one geometry"))?;
        Ok(Self { parts, bounds: Bounds::of(bounds), outline: OnceLock::new() })
    }

    fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.parts.iter().map(|part| &part.figure)
    }

    /// Refuses a shape that is too large or could never match what its sender meant.
    fn check(self, coverage: &Bounds) -> Result<Self, Invalid> {
        // A ring's closing vertex repeats its first, and may have been added by us.
        let closing = self.polygons().flat_map(rings).count();
        if self.figures().flat_map(Figure::paths).map(<[_]>::len).sum::<usize>() > MAX_VERTICES + closing {
            return Err(too_many_vertices());
        }
        self.figures().try_for_each(soundness::check)?;
        self.check_within(coverage)
    }

    fn check_within(self, coverage: &Bounds) -> Result<Self, Invalid> {
        if !self.meets(coverage) {
            let remedy = "the axes may be swapped: GeoJSON has longitude first, then latitude";
            return Err(invalid(format!("it lies wholly outside the coverage {:?}; {remedy}", coverage.0)));
        }
        Ok(self)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn polygons(&self) -> impl Iterator<Item = &Polygon> {
        self.figures().filter_map(Figure::polygon)
    }

    /// Its polygons as one GeoJSON geometry, closed and in two dimensions.
    pub fn area_as_geojson(&self) -> String {
        let value = match self.polygons().collect::<Vec<_>>()[..] {
            [only] => GeometryValue::from(only),
            _ => GeometryValue::from(&self.polygons().cloned().collect::<geo::MultiPolygon>()),
        };
        geojson::Geometry::new(value).to_string()
    }

    pub fn meets(&self, bounds: &Bounds) -> bool {
        let rect = bounds.rect();
        self.parts.iter().any(|part| part.meets(rect))
    }

    /// Boundaries included.
    pub fn intersects(&self, other: &Self) -> bool {
        self.bounds.meets(&other.bounds)
            && (self.outline().touches(other.outline())
                || self.outline().encloses_a_path_of(&other.parts)
                || other.outline().encloses_a_path_of(&self.parts))
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(&self.parts))
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

pub(super) fn too_many_vertices() -> Invalid {
    invalid(format!("it has more than {MAX_VERTICES} vertices; simplify it"))
}
