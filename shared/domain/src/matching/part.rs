//! One point, line or polygon of a shape, and what lies in it.

use geo::coordinate_position::{CoordPos, coord_pos_relative_to_ring};
use geo::{Area, BoundingRect, Coord, Intersects, Line, LineString, Polygon, Rect};

#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Point(Coord),
    Line(LineString),
    /// Filled as maps fill it: what an odd number of its rings enclose. Exports do not always put the shell first and
    /// only holes after it; a further ring may be a second shell, or an island in a hole.
    Polygon(Polygon),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub figure: Figure,
    pub bounds: Rect,
}

impl Figure {
    pub fn polygon(&self) -> Option<&Polygon> {
        match self {
            Self::Polygon(polygon) => Some(polygon),
            Self::Point(_) | Self::Line(_) => None,
        }
    }

    /// The vertices of each piece that is drawn without lifting the pen.
    pub fn paths(&self) -> impl Iterator<Item = &[Coord]> {
        let (first, further_rings) = match self {
            Self::Point(vertex) => (std::slice::from_ref(vertex), &[][..]),
            Self::Line(line) => (&line.0[..], &[][..]),
            Self::Polygon(polygon) => (&polygon.exterior().0[..], polygon.interiors()),
        };
        std::iter::once(first).chain(further_rings.iter().map(|ring| &ring.0[..]))
    }

    pub fn vertices(&self) -> impl Iterator<Item = Coord> {
        self.paths().flatten().copied()
    }

    pub fn edges(&self) -> impl Iterator<Item = Line> {
        self.paths().flat_map(edges)
    }
}

impl Part {
    /// `None` for an empty figure.
    pub fn new(figure: Figure) -> Option<Self> {
        let bounds = bounds_of(figure.vertices())?;
        Some(Self { figure, bounds })
    }

    /// Its boundary included.
    pub fn holds(&self, vertex: Coord) -> bool {
        self.bounds.intersects(&vertex)
            && match &self.figure {
                Figure::Point(point) => *point == vertex,
                Figure::Line(line) => line.intersects(&vertex),
                Figure::Polygon(polygon) => fills(polygon, vertex),
            }
    }

    pub fn meets(&self, rect: Rect) -> bool {
        // If none of its outline is in the box, the box is wholly inside or outside, so one corner tells.
        self.bounds.intersects(&rect)
            && (self.figure.vertices().any(|vertex| rect.intersects(&vertex))
                || self.figure.edges().any(|edge| edge.bounding_rect().intersects(&rect) && rect.intersects(&edge))
                || self.holds(rect.min()))
    }
}

pub fn bounds_of(mut vertices: impl Iterator<Item = Coord>) -> Option<Rect> {
    let first = vertices.next()?;
    let mut south_west = first;
    let mut north_east = first;
    for Coord { x, y } in vertices {
        south_west = Coord { x: south_west.x.min(x), y: south_west.y.min(y) };
        north_east = Coord { x: north_east.x.max(x), y: north_east.y.max(y) };
    }
    Some(Rect::new(south_west, north_east))
}

pub fn edges(path: &[Coord]) -> impl Iterator<Item = Line> {
    path.windows(2).map(|ends| Line::new(ends[0], ends[1]))
}

pub fn rings(polygon: &Polygon) -> impl Iterator<Item = &LineString> {
    std::iter::once(polygon.exterior()).chain(polygon.interiors())
}

fn fills(polygon: &Polygon, vertex: Coord) -> bool {
    let mut is_inside = false;
    for ring in rings(polygon) {
        match coord_pos_relative_to_ring(vertex, ring) {
            CoordPos::OnBoundary => return true,
            CoordPos::Inside => is_inside = !is_inside,
            CoordPos::Outside => {}
        }
    }
    is_inside
}

/// Whether its rings are flat, or its holes take all of its shell.
pub fn is_hollow(polygon: &Polygon) -> bool {
    // The area counts every further ring as a hole, so it is also zero for two shells of one size.
    let has_one_shell = bounds_of(rings(polygon).flatten().copied()) == polygon.bounding_rect();
    has_one_shell && polygon.unsigned_area() == 0.0
}
