//! Whether a shape overlaps a place's outline, and does not only share a border or a corner with it.
//!
//! Neighbours' borders rarely agree exactly: a corner that lies on a slanted edge is rounded to one side of it. So the
//! border is a thin band, and only what lies inside the outline and clear of that band counts. If no edge of a shape
//! gets that far, each piece of the outline is wholly inside the shape or wholly outside, and one point of it tells.

use geo::{BoundingRect, Coord, Intersects, Line, LineString, Rect};

use super::edge_tree::{EdgeTree, passes_by};

/// Half the band's width: about 2 cm. GIS tools round to seven decimals, which moves two borders apart by less.
pub const BORDER_DEGREES: f64 = 2e-7;

/// Whether some of the line lies inside the outline, clear of its border. A line of no length is a point.
pub fn reaches_inside(line: Line, outline: &EdgeTree) -> bool {
    let line_bounds = line.bounding_rect();
    let is_near = |rect: Rect| {
        let margin = Coord { x: 2.0 * BORDER_DEGREES, y: 2.0 * BORDER_DEGREES };
        let rect = Rect::new(rect.min() - margin, rect.max() + margin);
        rect.intersects(&line_bounds) && !passes_by(line, rect)
    };
    let mut on_border: Vec<Span> = outline.edges_near(is_near).iter().filter_map(|edge| along(line, *edge)).collect();
    on_border.sort_by(|a, b| a.from.total_cmp(&b.from));
    on_border.push(Span { from: 1.0, to: 1.0 });

    // Between two of those the line crosses no border.
    let mut passed = 0.0;
    on_border.iter().any(|span| {
        let middle = line.start + line.delta() * ((passed + span.from) / 2.0);
        let is_inside = passed < span.from && outline.encloses(middle);
        passed = span.to.max(passed);
        is_inside
    })
}

/// A stretch of a line, in fractions of its length.
#[derive(Clone, Copy)]
struct Span {
    from: f64,
    to: f64,
}

/// The stretch of the line that lies in the band around a border's edge.
fn along(line: Line, edge: Line) -> Option<Span> {
    let length = edge.dx().hypot(edge.dy());
    let ahead = if length > 0.0 { edge.delta() / length } else { Coord { x: 1.0, y: 0.0 } };
    let aside = Coord { x: -ahead.y, y: ahead.x };
    let mut span = Span { from: 0.0, to: 1.0 };
    for (axis, extent) in [(ahead, length), (aside, 0.0)] {
        let project = |vector: Coord| vector.x * axis.x + vector.y * axis.y;
        let start = project(line.start - edge.start);
        let speed = project(line.delta());
        let [low, high] = [-BORDER_DEGREES - start, extent + BORDER_DEGREES - start];
        if speed != 0.0 {
            let [one, other] = [low / speed, high / speed];
            span = Span { from: span.from.max(one.min(other)), to: span.to.min(one.max(other)) };
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (span.from <= span.to).then_some(span)
}

/// Points inside the outline, with one at least in the piece that this ring encloses, if it encloses one.
pub fn inner_points(ring: &LineString, outline: &EdgeTree) -> Vec<Coord> {
    let mut heights: Vec<f64> = ring.coords().map(|vertex| vertex.y).collect();
    heights.sort_by(f64::total_cmp);
    // As far as can be from any corner's height, so that it runs along no edge.
    let widest_gap = heights.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let (Some(&[below, above]), Some(bounds)) = (widest_gap, ring.bounding_rect()) else { return Vec::new() };
    let y = (below + above) / 2.0;

    let across = Rect::new((bounds.min().x, y), (bounds.max().x, y));
    let crossing_edges =
        outline.edges_near(|rect| rect.intersects(&across)).into_iter().filter(|edge| edge.dy() != 0.0);
    let mut crossings: Vec<f64> =
        crossing_edges.map(|edge| edge.start.x + edge.dx() * (y - edge.start.y) / edge.dy()).collect();
    crossings.sort_by(f64::total_cmp);
    let middles = crossings.windows(2).map(|pair| Coord { x: (pair[0] + pair[1]) / 2.0, y });
    middles.filter(|middle| outline.encloses(*middle)).collect()
}

#[cfg(test)]
mod tests;
