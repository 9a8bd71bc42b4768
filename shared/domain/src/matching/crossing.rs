//! Whether a ring crosses itself, by a sweep from west to east. Testing pairs of edges takes seconds on a spiky ring.

use std::cmp::Ordering;

use geo::kernels::RobustKernel;
use geo::line_intersection::line_intersection;
use geo::{Coord, Kernel, Line, LineIntersection, LineString, Orientation};

/// The order of the sweep: west to east, and then south to north.
fn sweep_order(a: Coord, b: Coord) -> Ordering {
    (a.x, a.y).partial_cmp(&(b.x, b.y)).unwrap_or(Ordering::Equal)
}

/// `Less` if `b` is to the left of the way from `from` to `a`. Exact, so that sorting by it is sound.
fn turn(from: Coord, a: Coord, b: Coord) -> Ordering {
    match RobustKernel::orient2d(from, a, b) {
        Orientation::CounterClockwise => Ordering::Less,
        Orientation::Collinear => Ordering::Equal,
        Orientation::Clockwise => Ordering::Greater,
    }
}

/// A ring that only touches itself, as some tools write holes, does not cross.
pub fn self_crossing(ring: &LineString) -> Option<Coord> {
    let edges: Vec<Line> = ring.lines().filter(|edge| edge.start != edge.end).collect();
    let corners = edges.iter().zip(edges.iter().cycle().skip(1)).map(|(to, from)| (to.end, [to.start, from.end]));
    let mut corners: Vec<(Coord, [Coord; 2])> = corners.collect();
    corners.sort_by(|a, b| sweep_order(a.0, b.0));

    // The edges that the sweep is on, from south to north. They keep that order until two of them cross.
    let mut open: Vec<Line> = Vec::new();
    for here in corners.chunk_by(|a, b| a.0 == b.0) {
        let at = here[0].0;
        let first = open.partition_point(|edge| turn(edge.start, edge.end, at).is_lt());
        let last = open.partition_point(|edge| turn(edge.start, edge.end, at).is_le()).max(first);
        let passing = open[first..last].iter().filter(|edge| edge.end != at).map(|edge| [edge.start, edge.end]);
        let mut paths: Vec<[Coord; 2]> = passing.chain(here.iter().map(|corner| corner.1)).collect();
        if paths_cross(at, &mut paths) {
            return Some(at);
        }

        // Of edges that run together, the longest stands for all.
        let mut ends: Vec<Coord> = paths.into_iter().flatten().filter(|end| sweep_order(at, *end).is_lt()).collect();
        ends.sort_by(|a, b| turn(at, *a, *b).then(sweep_order(*b, *a)));
        ends.dedup_by(|a, b| turn(at, *a, *b).is_eq());
        open.splice(first..last, ends.iter().map(|end| Line::new(at, *end)));

        let with_southern_neighbour = |n: usize| proper_crossing(*open.get(n.checked_sub(1)?)?, *open.get(n)?);
        if let Some(crossing) = [first, first + ends.len()].into_iter().find_map(with_southern_neighbour) {
            return Some(crossing);
        }
    }
    None
}

fn proper_crossing(a: Line, b: Line) -> Option<Coord> {
    match line_intersection(a, b)? {
        LineIntersection::SinglePoint { intersection, is_proper: true } => Some(intersection),
        _ => None,
    }
}

/// Each path is the two points that it joins through `at`. Unless two cross, their bearings nest like brackets.
fn paths_cross(at: Coord, paths: &mut [[Coord; 2]]) -> bool {
    let by_bearing =
        |a: &Coord, b: &Coord| sweep_order(at, *a).cmp(&sweep_order(at, *b)).then_with(|| turn(at, *a, *b));
    paths.iter_mut().for_each(|path| path.sort_by(by_bearing));
    paths.sort_by(|a, b| by_bearing(&a[0], &b[0]).then_with(|| by_bearing(&b[1], &a[1])));
    let mut unclosed: Vec<Coord> = Vec::new();
    paths.iter().any(|[opens, closes]| {
        while unclosed.pop_if(|outer| by_bearing(outer, opens).is_le()).is_some() {}
        let crosses = unclosed.last().is_some_and(|outer| by_bearing(outer, closes).is_lt());
        unclosed.push(*closes);
        crosses
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Every edge against every other, and every corner against every corner and edge that it lies on.
    fn crosses_pair_by_pair(ring: &LineString) -> bool {
        let edges: Vec<Line> = ring.lines().filter(|edge| edge.start != edge.end).collect();
        let corners = || edges.iter().zip(edges.iter().cycle().skip(1));
        corners().any(|(a, after_a)| {
            corners().any(|(b, after_b)| {
                let at = a.end;
                let bearing = |end: Coord| (end.y - at.y).atan2(end.x - at.x);
                let ours = [a.start, after_a.end].map(bearing);
                let theirs = [b.start, if b.end == at { after_b.end } else { b.end }].map(bearing);
                let apart = ours.iter().all(|one| theirs.iter().all(|other| (one - other).abs() > 1e-9));
                let sides = theirs.map(|bearing| (ours[0] < bearing) != (ours[1] < bearing));
                let meets = b.start != at && geo::Intersects::intersects(b, &at);
                proper_crossing(*a, *b).is_some() || meets && apart && sides[0] != sides[1]
            })
        })
    }

    proptest! {
        #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        /// So small a grid makes most rings touch, overlap or run straight north.
        #[test]
        fn the_sweep_finds_what_testing_every_pair_does(vertices in prop::collection::vec((0..4, 0..4), 3..10)) {
            let mut ring: LineString = vertices.into_iter().map(|(x, y)| (f64::from(x), f64::from(y))).collect();
            ring.close();
            prop_assert_eq!(self_crossing(&ring).is_some(), crosses_pair_by_pair(&ring));
        }
    }
}
