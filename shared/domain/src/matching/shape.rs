//! Geometry in WGS 84, taken as GIS tools export it.

use std::sync::OnceLock;

use geo::orient::{Direction, Orient};
use geo::{Coord, Intersects, Line, LineString, Polygon, Rect};
use geojson::GeometryValue;
use serde::{Deserialize, Serialize};

use super::edge_tree::{EdgeTree, passes_by};
use super::part::{Figure, Part, bounds_of, is_hollow, rings};
use super::reading::{self, Strays};
use super::{export, overlap, soundness};
use crate::Invalid;
use crate::limits::{MAX_OUTLINE_VERTICES, MAX_VERTICES};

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
        let ([west, south, east, north], [other_west, other_south, other_east, other_north]) = (self.0, other.0);
        west <= other_east && other_west <= east && south <= other_north && other_south <= north
    }

    /// `None` if there are none.
    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Option<Self> {
        bounds_of(boxes.into_iter().flat_map(|bounds| [bounds.rect().min(), bounds.rect().max()])).map(Self::of)
    }

    /// Its longer side, in degrees.
    pub fn span(&self) -> f64 {
        self.rect().width().max(self.rect().height())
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
    edges: OnceLock<EdgeTree>,
    /// The same, for an outline: a point in each of its pieces.
    inner_points: OnceLock<Vec<Coord>>,
}

/// An outline as it is stored: polygons of rings of vertices. It reads many times faster than GeoJSON.
#[derive(Serialize, Deserialize)]
pub struct Polygons(Vec<Vec<Vec<[f64; 2]>>>);

pub(super) fn invalid(why: impl Into<String>) -> Invalid {
    Invalid::new("invalid_geometry", why)
}

impl Shape {
    /// Reads GeoJSON that was accepted before.
    pub fn parse_stored(json: &str) -> Result<Self, Invalid> {
        Self::of(reading::parts(json, Strays::Keep, MAX_VERTICES)?)
    }

    /// Reads new GeoJSON of any geometry.
    pub fn parse(json: &str, coverage: &Bounds) -> Result<Self, Invalid> {
        export::check_is_whole(json)?;
        Self::parse_stored(json)?.check(coverage, MAX_VERTICES)
    }

    /// Reads a watch's new GeoJSON, which must enclose something.
    pub fn parse_area(json: &str, coverage: &Bounds) -> Result<Self, Invalid> {
        Self::parse_polygons(json, coverage, MAX_VERTICES)
    }

    /// The same for the outline of a place, which may be larger.
    pub fn parse_outline(json: &str, coverage: &Bounds) -> Result<Self, Invalid> {
        Self::parse_polygons(json, coverage, MAX_OUTLINE_VERTICES)
    }

    fn parse_polygons(json: &str, coverage: &Bounds, most_vertices: usize) -> Result<Self, Invalid> {
        export::check_is_whole(json)?;
        let shape = Self::of(reading::parts(json, Strays::Drop, most_vertices)?)?.check(coverage, most_vertices)?;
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
        json.len() < 512 && reading::parts(json, Strays::Keep, MAX_VERTICES).is_ok_and(|parts| parts.is_empty())
    }

    /// A box, or a point, to search by.
    pub fn of_bounds(bounds: [f64; 4], coverage: &Bounds) -> Result<Self, Invalid> {
        Self::of_boxes([Bounds(bounds).check()?])?.check_within(coverage)
    }

    pub(super) fn of_boxes(boxes: impl IntoIterator<Item = Bounds>) -> Result<Self, Invalid> {
        let part = |bounds: Bounds| {
            let rect = bounds.rect();
            let is_a_point = rect.min() == rect.max();
            let figure = if is_a_point { Figure::Point(rect.min()) } else { Figure::Polygon(rect.to_polygon()) };
            Part { figure, bounds: rect }
        };
        Self::of(boxes.into_iter().map(part).collect())
    }

    pub fn of_polygons(Polygons(polygons): Polygons) -> Result<Self, Invalid> {
        let part = |rings: Vec<Vec<[f64; 2]>>| {
            let mut rings = rings.into_iter().map(LineString::from);
            Part::new(Figure::Polygon(Polygon::new(rings.next()?, rings.collect())))
        };
        Self::of(polygons.into_iter().filter_map(part).collect())
    }

    pub fn joined<'a>(shapes: impl IntoIterator<Item = &'a Self>) -> Result<Self, Invalid> {
        Self::of(shapes.into_iter().flat_map(|shape| shape.parts.clone()).collect())
    }

    pub fn to_polygons(&self) -> Polygons {
        let vertices = |ring: &LineString| ring.coords().map(|at| [at.x, at.y]).collect();
        Polygons(self.polygons().map(|polygon| rings(polygon).map(vertices).collect()).collect())
    }

    fn of(parts: Vec<Part>) -> Result<Self, Invalid> {
        let corners = parts.iter().flat_map(|part| [part.bounds.min(), part.bounds.max()]);
        let bounds = bounds_of(corners).ok_or_else(|| invalid("it is empty; give at least one geometry"))?;
        Ok(Self { parts, bounds: Bounds::of(bounds), edges: OnceLock::new(), inner_points: OnceLock::new() })
    }

    pub fn vertices(&self) -> usize {
        self.figures().flat_map(Figure::paths).map(<[_]>::len).sum()
    }

    pub(super) fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.parts.iter().map(|part| &part.figure)
    }

    /// Refuses a shape that is too large or could never match what its sender meant.
    fn check(self, coverage: &Bounds, most_vertices: usize) -> Result<Self, Invalid> {
        // A ring's closing vertex repeats its first, and may have been added by us.
        let closing = self.polygons().flat_map(rings).count();
        if self.vertices() > most_vertices + closing {
            return Err(too_many_vertices(most_vertices));
        }
        self.figures().try_for_each(soundness::check)?;
        self.check_within(coverage)
    }

    fn check_within(self, coverage: &Bounds) -> Result<Self, Invalid> {
        if !self.parts.iter().any(|part| part.meets(coverage.rect())) {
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

    /// All of it as one bare geometry that keeps to RFC 7946. Only a mix of kinds is a GeometryCollection, which GIS
    /// tools handle poorly.
    pub fn as_geojson(&self) -> String {
        let mut points = geo::MultiPoint(Vec::new());
        let mut lines = geo::MultiLineString(Vec::new());
        let mut polygons = geo::MultiPolygon(Vec::new());
        for figure in self.figures() {
            match figure {
                Figure::Point(vertex) => points.0.push((*vertex).into()),
                Figure::Line(line) => lines.0.push(line.clone()),
                Figure::Polygon(polygon) => polygons.0.push(polygon.orient(Direction::Default)),
            }
        }
        let kinds = [one_kind(&points.0, &points), one_kind(&lines.0, &lines), one_kind(&polygons.0, &polygons)];
        let geometries: Vec<_> = kinds.into_iter().flatten().map(geojson::Geometry::new).collect();
        match &geometries[..] {
            [only] => only.to_string(),
            _ => geojson::Geometry::new(GeometryValue::GeometryCollection { geometries }).to_string(),
        }
    }

    /// All their figures as one GeoJSON geometry.
    pub(super) fn geometry_of(shapes: &[&Self]) -> geojson::Geometry {
        let geometry = |figure: &Figure| {
            geojson::Geometry::new(match figure {
                Figure::Point(point) => GeometryValue::from(&geo::Point(*point)),
                Figure::Line(line) => GeometryValue::from(line),
                Figure::Polygon(polygon) => GeometryValue::from(polygon),
            })
        };
        let geometries: Vec<_> = shapes.iter().flat_map(|shape| shape.figures()).map(geometry).collect();
        match <[_; 1]>::try_from(geometries) {
            Ok([only]) => only,
            Err(geometries) => geojson::Geometry::new(GeometryValue::GeometryCollection { geometries }),
        }
    }

    pub fn meets(&self, bounds: &Bounds) -> bool {
        let rect = bounds.rect();
        // If none of its edges is in the box, the box is wholly inside or outside, so one corner tells.
        self.bounds.meets(bounds)
            && (self.edges().any_edge(|near| near.intersects(&rect), |edge| !passes_by(edge, rect))
                || self.edges().encloses(rect.min()))
    }

    /// Whether it reaches inside a place's outline. A shared border or corner is not enough.
    pub fn overlaps(&self, outline: &Self) -> bool {
        let rect = outline.bounds.rect();
        let reaches_inside = |edge| overlap::reaches_inside(edge, outline.edges());
        self.bounds.meets(&outline.bounds)
            && (self.edges().any_edge(|near| near.intersects(&rect), reaches_inside)
                || outline.inner_points().iter().any(|point| self.edges().encloses(*point)))
    }

    /// Whether two outlines lie one on the other, and do not only overlap at their edges.
    pub fn shares_ground_with(&self, other: &Self) -> bool {
        let lies_on = |one: &Self, other: &Self| one.inner_points().iter().any(|point| other.edges().encloses(*point));
        lies_on(self, other) || lies_on(other, self)
    }

    /// Does now the work that its first test as an outline would.
    pub fn prepare_as_outline(&self) {
        self.inner_points();
    }

    fn inner_points(&self) -> &[Coord] {
        self.inner_points.get_or_init(|| {
            let edges = self.edges();
            let points = self.polygons().flat_map(rings).flat_map(|ring| overlap::inner_points(ring, edges));
            let (clear, in_border): (Vec<_>, _) =
                points.partition(|point| overlap::reaches_inside(Line::new(*point, *point), edges));
            // A sliver that is all border is still found by a shape that covers it.
            if clear.is_empty() { in_border } else { clear }
        })
    }

    /// Boundaries included.
    pub fn intersects(&self, other: &Self) -> bool {
        self.bounds.meets(&other.bounds)
            && (self.edges().touches(other.edges())
                || self.edges().encloses_a_path_of(&other.parts)
                || other.edges().encloses_a_path_of(&self.parts))
    }

    fn edges(&self) -> &EdgeTree {
        self.edges.get_or_init(|| EdgeTree::new(&self.parts))
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

/// The single form for one figure, and the Multi form, `all`, for several.
fn one_kind<'a, One, All>(figures: &'a [One], all: &'a All) -> Option<GeometryValue>
where
    GeometryValue: From<&'a One> + From<&'a All>,
{
    match figures {
        [] => None,
        [only] => Some(only.into()),
        _ => Some(all.into()),
    }
}

pub(super) fn too_many_vertices(most: usize) -> Invalid {
    invalid(format!("it has more than {most} vertices; simplify it"))
}
