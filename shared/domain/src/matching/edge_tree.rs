//! A shape's edges in nested boxes, for testing two shapes against each other without trying all pairs of edges.
//!
//! An R-tree join compares boxes with boxes. A long slanted edge has a box that takes in nearly everything, so a comb of
//! them would still meet every edge of the other shape. Here a single edge is tested against a box as a line.

use geo::kernels::RobustKernel;
use geo::{BoundingRect, Coord, Intersects, Kernel, Line, Orientation, Rect};

use super::part::{Figure, Part, bounds_of};

/// How many edges or boxes a box holds.
const BRANCHING: usize = 8;

#[derive(Clone, Debug)]
pub struct EdgeTree {
    /// In the order in which they are drawn, so that neighbours in the list lie close together.
    edges: Vec<Edge>,
    /// The first level has a box for each edge, and the last has one for all.
    levels: Vec<Vec<Rect>>,
}

#[derive(Clone, Debug)]
struct Edge {
    line: Line,
    /// The number of the part that it encloses, unless that is a point or a line.
    polygon: Option<u32>,
}

#[derive(Clone, Copy)]
struct Node<'a> {
    tree: &'a EdgeTree,
    level: usize,
    index: usize,
}

impl EdgeTree {
    /// There is at least one part.
    pub fn new(parts: &[Part]) -> Self {
        let mut edges = Vec::new();
        for (part, number) in parts.iter().zip(0..) {
            let polygon = part.figure.polygon().map(|_| number);
            // A lone vertex is an edge of no length.
            let lone = part.figure.paths().filter_map(|path| <[Coord; 1]>::try_from(path).ok());
            let lines = part.figure.edges().chain(lone.map(|[vertex]| Line::new(vertex, vertex)));
            edges.extend(lines.map(|line| Edge { line, polygon }));
        }
        let mut levels = vec![edges.iter().map(|edge| edge.line.bounding_rect()).collect::<Vec<_>>()];
        while let Some(boxes) = levels.last().filter(|boxes| boxes.len() > 1) {
            let around = |boxes: &[Rect]| bounds_of(boxes.iter().flat_map(|rect| [rect.min(), rect.max()]));
            levels.push(boxes.chunks(BRANCHING).filter_map(around).collect());
        }
        Self { edges, levels }
    }

    fn root(&self) -> Node<'_> {
        Node { tree: self, level: self.levels.len() - 1, index: 0 }
    }

    /// Whether any of its edges touches one of the other's.
    pub fn touches(&self, other: &Self) -> bool {
        self.root().touches(other.root())
    }

    /// For a shape whose edges touch none of ours. Each of its paths is then wholly inside or outside, so one vertex tells.
    pub fn encloses_a_path_of(&self, parts: &[Part]) -> bool {
        let mut vertices = parts.iter().map(|part| &part.figure).flat_map(Figure::paths).filter_map(<[_]>::first);
        vertices.any(|vertex| self.root().rect().intersects(vertex) && self.encloses(*vertex))
    }

    /// Whether `test` holds for an edge. Only those are tried whose boxes, and the boxes around them, are `near`.
    pub fn any_edge(&self, near: impl Fn(Rect) -> bool, mut test: impl FnMut(Line) -> bool) -> bool {
        self.root().any_edge(&near, &mut test)
    }

    pub fn edges_near(&self, near: impl Fn(Rect) -> bool) -> Vec<Line> {
        let mut edges = Vec::new();
        self.any_edge(near, |edge| {
            edges.push(edge);
            false
        });
        edges
    }

    /// A polygon encloses a vertex if an odd number of its edges pass east of it.
    pub fn encloses(&self, vertex: Coord) -> bool {
        let mut passing = Vec::new();
        self.root().polygons_passing_east_of(vertex, &mut passing);
        passing.chunk_by(|a, b| a == b).any(|edges| edges.len() % 2 == 1)
    }
}

impl Node<'_> {
    fn rect(&self) -> Rect {
        self.tree.levels[self.level][self.index]
    }

    fn edge(&self) -> Option<&Edge> {
        (self.level == 0).then(|| &self.tree.edges[self.index])
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let level = self.level - 1;
        let indexes = self.index * BRANCHING..self.tree.levels[level].len().min((self.index + 1) * BRANCHING);
        indexes.map(move |index| Self { level, index, ..self })
    }

    fn touches(self, other: Self) -> bool {
        if !self.rect().intersects(&other.rect()) {
            return false;
        }
        let extent = |node: &Self| node.rect().width() + node.rect().height();
        match (self.edge(), other.edge()) {
            (Some(ours), Some(theirs)) => ours.line.intersects(&theirs.line),
            (Some(ours), None) => {
                !passes_by(ours.line, other.rect()) && other.children().any(|part| self.touches(part))
            }
            (None, None) if extent(&self) >= extent(&other) => self.children().any(|part| part.touches(other)),
            (None, _) => other.touches(self),
        }
    }

    fn any_edge(self, near: &impl Fn(Rect) -> bool, test: &mut impl FnMut(Line) -> bool) -> bool {
        near(self.rect())
            && match self.edge() {
                Some(edge) => test(edge.line),
                None => self.children().any(|child| child.any_edge(near, test)),
            }
    }

    /// Adds a polygon's number for each such edge, in the order of the edges.
    fn polygons_passing_east_of(self, vertex: Coord, found: &mut Vec<u32>) {
        let rect = self.rect();
        // An edge counts from its southern end and not at its northern one, so a corner is passed once or twice, as it should.
        if vertex.y < rect.min().y || rect.max().y <= vertex.y || rect.max().x < vertex.x {
            return;
        }
        let Some(Edge { line, polygon }) = self.edge() else {
            return self.children().for_each(|child| child.polygons_passing_east_of(vertex, found));
        };
        let west_side = if line.dy() > 0.0 { Orientation::CounterClockwise } else { Orientation::Clockwise };
        if RobustKernel::orient2d(line.start, line.end, vertex) == west_side {
            found.extend(polygon);
        }
    }
}

/// Whether the whole box lies to one side of the line.
pub fn passes_by(line: Line, rect: Rect) -> bool {
    let (Coord { x: west, y: south }, Coord { x: east, y: north }) = (rect.min(), rect.max());
    let rises = (line.dx() > 0.0) == (line.dy() > 0.0);
    let furthest_corners = if rises { [(west, north), (east, south)] } else { [(west, south), (east, north)] };
    let [one, other] = furthest_corners.map(|corner| RobustKernel::orient2d(line.start, line.end, corner.into()));
    one == other && one != Orientation::Collinear
}

#[cfg(test)]
mod tests {
    use geo::{LineString, Polygon};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// On a small grid, so that corners and edges often coincide. Each figure wanders, to keep many pairs apart.
    fn parts() -> impl Strategy<Value = Vec<Part>> {
        let path = ((0..40, 0..40), prop::collection::vec((-6..=6, -6..=6), 2..30)).prop_map(|(start, steps)| {
            let wander = |at: &mut (i32, i32), (east, north): (i32, i32)| {
                *at = (at.0 + east, at.1 + north);
                Some((f64::from(at.0), f64::from(at.1)))
            };
            steps.into_iter().scan(start, wander).collect::<LineString>()
        });
        let figure = (0..4, path.clone(), path).prop_map(|(kind, first, second)| match kind {
            0 => Figure::Point(first.0[0]),
            1 => Figure::Line(first),
            2 => Figure::Polygon(Polygon::new(first, Vec::new())),
            _ => Figure::Polygon(Polygon::new(first, vec![second])),
        });
        prop::collection::vec(figure.prop_filter_map("it is empty", Part::new), 1..3)
    }

    fn meet_pair_by_pair(a: &Part, b: &Part) -> bool {
        let holds = |outer: &Part, inner: &Part| inner.figure.vertices().any(|vertex| outer.holds(vertex));
        holds(a, b)
            || holds(b, a)
            || a.figure.edges().any(|ours| b.figure.edges().any(|theirs| ours.intersects(&theirs)))
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_boxes_find_what_testing_every_pair_does(a in parts(), b in parts()) {
            let [ours, theirs] = [&a, &b].map(|parts| EdgeTree::new(parts));
            let found = ours.touches(&theirs) || ours.encloses_a_path_of(&b) || theirs.encloses_a_path_of(&a);
            prop_assert_eq!(found, a.iter().any(|a| b.iter().any(|b| meet_pair_by_pair(a, b))));
        }
    }
}
