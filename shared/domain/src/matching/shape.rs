//! Geometry in WGS 84, taken as GIS tools export it.

use geo::{Area, BoundingRect, Coord, CoordsIter, Geometry, Intersects, Line, LineString, LinesIter, Polygon, Rect};
use geojson::GeometryValue;
use rstar::{RTree, RTreeObject};
use serde::{Deserialize, Serialize};

use super::crossing::self_crossing;
use super::reading;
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
            Err(Invalid::request("give west, south, east and north in degrees, each pair in rising order"))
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
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// Only `Point`, `LineString` and `Polygon`, each with its bounds.
    parts: Vec<(Geometry, Rect)>,
    bounds: Bounds,
}

pub(super) fn invalid(why: impl Into<String>) -> Invalid {
    Invalid::new("invalid_geometry", why)
}

impl Shape {
    /// Reads GeoJSON. New input must then pass [`Shape::check`].
    pub fn parse(json: &str) -> Result<Self, Invalid> {
        Self::of(reading::parts(json)?)
    }

    /// A box, or a point, to search by.
    pub fn of_bounds(bounds: [f64; 4], coverage: &Bounds) -> Result<Self, Invalid> {
        let bounds = Bounds(bounds).check()?;
        let rect = bounds.rect();
        let part = if rect.min() == rect.max() { Geometry::Point(rect.min().into()) } else { rect.to_polygon().into() };
        Self { parts: vec![(part, rect)], bounds }.check_within(coverage)
    }

    fn of(parts: Vec<Geometry>) -> Result<Self, Invalid> {
        let parts: Vec<_> =
            parts.into_iter().filter_map(|part| part.bounding_rect().map(|rect| (part, rect))).collect();
        let corners: LineString = parts.iter().flat_map(|(_, rect)| [rect.min(), rect.max()]).collect();
        let bounds = corners.bounding_rect().ok_or_else(|| invalid("it is empty; give at least one geometry"))?;
        Ok(Self { parts, bounds: Bounds::of(bounds) })
    }

    /// Refuses a shape that is too large or could never match what its sender meant.
    pub fn check(self, coverage: &Bounds) -> Result<Self, Invalid> {
        // A ring's closing vertex repeats its first, and may have been added by us.
        let closing = self.polygons().flat_map(rings).count();
        if self.parts.iter().map(|(part, _)| part.coords_count()).sum::<usize>() > MAX_VERTICES + closing {
            return Err(too_many_vertices());
        }
        let vertices = self.parts.iter().flat_map(|(part, _)| part.coords_iter());
        let off_the_map = vertices.into_iter().find(|vertex| !Bounds::WORLD.rect().intersects(vertex));
        if let Some(Coord { x, y }) = off_the_map {
            let remedy = "the coordinates look projected, or have swapped axes; export them as EPSG:4326";
            return Err(invalid(format!("[{x}, {y}] is not a longitude and a latitude: {remedy}")));
        }
        for ring in self.polygons().flat_map(rings) {
            if ring.lines().filter(|edge| edge.start != edge.end).count() < 3 {
                return Err(invalid("a ring has fewer than three distinct vertices"));
            }
            if let Some(Coord { x, y }) = self_crossing(ring) {
                return Err(invalid(format!("a ring crosses itself near [{x:.6}, {y:.6}]; repair the geometry")));
            }
        }
        self.check_within(coverage)
    }

    fn check_within(self, coverage: &Bounds) -> Result<Self, Invalid> {
        if !self.meets(coverage) {
            let remedy = "the axes may be swapped: GeoJSON has longitude first, then latitude";
            return Err(invalid(format!("it lies wholly outside the coverage {:?}; {remedy}", coverage.0)));
        }
        Ok(self)
    }

    /// A watch's shape must enclose something.
    pub fn check_is_area(self) -> Result<Self, Invalid> {
        if self.polygons().count() < self.parts.len() {
            return Err(invalid("give a Polygon or a MultiPolygon; buffer a point or a line into one"));
        }
        if self.polygons().any(|polygon| polygon.unsigned_area() == 0.0) {
            return Err(invalid("a polygon encloses no area: its ring is flat or crosses itself"));
        }
        Ok(self)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn polygons(&self) -> impl Iterator<Item = &Polygon> {
        self.parts.iter().filter_map(|(part, _)| if let Geometry::Polygon(p) = part { Some(p) } else { None })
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
        self.parts.iter().any(|(part, around)| around.intersects(&rect) && part.intersects(&rect))
    }

    /// Boundaries included. Edges go through an R-tree, since testing all pairs of two large shapes takes seconds.
    pub fn intersects(&self, other: &Self) -> bool {
        if !self.bounds.meets(&other.bounds) {
            return false;
        }
        self.holds_a_part_of(other) || other.holds_a_part_of(self) || {
            let edges = RTree::bulk_load(self.edges_near(&other.bounds));
            let crosses =
                |edge: &Line| edges.locate_in_envelope_intersecting(edge.envelope()).any(|e| e.intersects(edge));
            other.edges_near(&self.bounds).iter().any(crosses)
        }
    }

    /// A part whose edges meet none of ours is wholly inside or outside, so one vertex tells.
    fn holds_a_part_of(&self, other: &Self) -> bool {
        let mut vertices = other.parts.iter().filter_map(|(part, _)| part.coords_iter().next());
        vertices.any(|vertex| {
            self.parts.iter().any(|(part, around)| around.intersects(&vertex) && part.intersects(&vertex))
        })
    }

    fn edges_near(&self, bounds: &Bounds) -> Vec<Line> {
        let edges = self.parts.iter().flat_map(|(part, _)| match part {
            Geometry::LineString(line) => line.lines().collect(),
            Geometry::Polygon(polygon) => polygon.lines_iter().collect(),
            _ => Vec::new(),
        });
        edges.filter(|edge| edge.bounding_rect().intersects(&bounds.rect())).collect()
    }
}

pub(super) fn too_many_vertices() -> Invalid {
    invalid(format!("it has more than {MAX_VERTICES} vertices; simplify it"))
}

fn rings(polygon: &Polygon) -> impl Iterator<Item = &LineString> {
    std::iter::once(polygon.exterior()).chain(polygon.interiors())
}
