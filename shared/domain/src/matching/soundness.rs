//! What refuses a new shape. A stored one is never held to these checks, so they can grow without making it unreadable.

use geo::{Coord, Line, LineString};

use super::crossing::self_crossing;
use super::part::{Figure, edges, rings};
use super::shape::invalid;
use crate::Invalid;

pub fn check(figure: &Figure) -> Result<(), Invalid> {
    figure.vertices().try_for_each(check_vertex)?;
    figure.paths().try_for_each(check_antimeridian)?;
    figure.polygon().into_iter().flat_map(rings).try_for_each(check_ring)
}

fn check_vertex(Coord { x, y }: Coord) -> Result<(), Invalid> {
    let remedy = match (x.abs(), y.abs()) {
        (..=180.0, ..=90.0) => return Ok(()),
        (..=360.0, ..=90.0) => "longitudes run from -180 to 180; cut the shape in two at the antimeridian",
        _ => "the coordinates look projected, or have swapped axes; export them as EPSG:4326",
    };
    Err(invalid(format!("[{x}, {y}] is not a longitude and a latitude: {remedy}")))
}

/// A globe draws an edge from 177 to -178 the short way, and a flat map draws it around the world.
fn check_antimeridian(path: &[Coord]) -> Result<(), Invalid> {
    let is_on_the_rim = |edge: &Line| edge.start.x.abs() == 180.0 && edge.end.x.abs() == 180.0;
    // A band around the world, or a polar cap, runs along the map's rim and then from one side to the other.
    let follows_the_rim = edges(path).any(|edge| is_on_the_rim(&edge) && edge.dx() == 0.0 && edge.dy() != 0.0);
    match edges(path).find(|edge| edge.dx().abs() > 180.0 && !(follows_the_rim && is_on_the_rim(edge))) {
        None => Ok(()),
        Some(Line { start, end }) => Err(invalid(format!(
            "the edge from longitude {} to {} may cross the antimeridian; cut the shape in two at 180, \
             or add a vertex on the way if it goes the long way round",
            start.x, end.x
        ))),
    }
}

fn check_ring(ring: &LineString) -> Result<(), Invalid> {
    if ring.lines().filter(|edge| edge.start != edge.end).count() < 3 {
        return Err(invalid("a ring has fewer than three distinct vertices; repair the geometry"));
    }
    match self_crossing(ring) {
        Some(Coord { x, y }) => {
            Err(invalid(format!("a ring crosses itself near [{x:.6}, {y:.6}]; repair the geometry")))
        }
        None => Ok(()),
    }
}
