use std::collections::BTreeSet;

use geo::Relate;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::matching::{Bounds, Shape};

fn shape(json: &Value) -> Shape {
    Shape::parse_stored(&json.to_string()).unwrap()
}

fn polygon(rings: Value) -> Value {
    json!({"type": "Polygon", "coordinates": rings})
}

fn square(west: f64, south: f64, side: f64) -> Value {
    json!([[west, south], [west + side, south], [west + side, south + side], [west, south + side]])
}

#[test]
fn a_border_or_a_corner_alone_is_no_overlap() {
    let parcel = shape(&polygon(json!([square(21.0, 52.0, 1.0), square(21.25, 52.25, 0.5)])));
    let line = |ends: Value| json!({"type": "LineString", "coordinates": ends});
    for (event, overlaps) in [
        (polygon(json!([square(22.0, 52.0, 1.0)])), false),
        (polygon(json!([square(22.0, 53.0, 1.0)])), false),
        (polygon(json!([square(21.25, 52.25, 0.5)])), false),
        (polygon(json!([square(20.0, 51.0, 3.0), square(21.0, 52.0, 1.0)])), false),
        (line(json!([[20, 52], [23, 52]])), false),
        (json!({"type": "Point", "coordinates": [22, 52.5]}), false),
        (polygon(json!([square(21.0, 52.0, 1.0), square(21.25, 52.25, 0.5)])), true),
        (polygon(json!([square(20.0, 51.0, 3.0)])), true),
        (polygon(json!([square(21.999_999, 52.0, 1.0)])), true),
        (line(json!([[21, 52], [21.25, 52.25]])), true),
        (json!({"type": "Point", "coordinates": [21.1, 52.5]}), true),
    ] {
        assert_eq!(shape(&event).overlaps(&parcel), overlaps, "{event}");
    }
}

#[test]
fn each_piece_of_an_outline_is_found_by_a_shape_that_is_just_that_piece() {
    let [first, second, island] = [square(21.0, 52.0, 1.0), square(25.0, 52.0, 1.0), square(21.4, 52.4, 0.1)];
    let outline = shape(&polygon(json!([first, square(21.25, 52.25, 0.5), island, second])));
    assert!([first, second, island].iter().all(|piece| shape(&polygon(json!([piece]))).overlaps(&outline)));
}

/// Triangles of a mesh, by number.
fn triangles() -> impl Strategy<Value = BTreeSet<usize>> {
    prop::collection::btree_set(0..32_usize, 1..6)
}

/// Slanted, with parcels of some tens of metres. `cut` adds a corner on each edge, and all are rounded as an export is.
fn draw(triangles: &BTreeSet<usize>, [east, north]: [f64; 2], cut: Option<f64>) -> Value {
    let at = |x: f64, y: f64| [east + 4.3e-4 * x + 1.7e-4 * y, north - 0.9e-4 * x + 3.1e-4 * y];
    let ring = |number: &usize| {
        let (x, y) = ((number / 2 % 4) as f64, (number / 8) as f64);
        let corners = [(x, y), if number.is_multiple_of(2) { (x + 1.0, y) } else { (x, y + 1.0) }, (x + 1.0, y + 1.0)];
        let edge = |n: usize| {
            let (from, to) = (corners[n], corners[(n + 1) % 3]);
            [0.0].into_iter().chain(cut).map(move |t| at(from.0 + (to.0 - from.0) * t, from.1 + (to.1 - from.1) * t))
        };
        [(0..3).flat_map(edge).map(|vertex| vertex.map(|degrees| (degrees * 1e7).round() / 1e7)).collect::<Vec<_>>()]
    };
    json!({"type": "MultiPolygon", "coordinates": triangles.iter().map(ring).collect::<Vec<_>>()})
}

fn on_a_grid(vertices: std::ops::Range<usize>) -> impl Strategy<Value = Vec<[i8; 2]>> {
    prop::collection::vec([0..6_i8, 0..6_i8], vertices)
}

fn plain(json: &Value) -> geo::Geometry {
    json.to_string().parse::<geojson::GeoJson>().unwrap().try_into().unwrap()
}

/// So small a grid makes most pairs share an edge or a corner.
fn valid_polygon() -> impl Strategy<Value = Value> {
    let closed = |ring: Vec<[i8; 2]>| polygon(json!([Vec::from_iter(ring.iter().chain(&ring[..1]))]));
    let is_valid = |json: &Value| {
        geo::Validation::is_valid(&plain(json)) && Shape::parse_area(&json.to_string(), &Bounds::WORLD).is_ok()
    };
    on_a_grid(3..6).prop_map(closed).prop_filter("it is no simple polygon", is_valid)
}

fn any_geometry() -> impl Strategy<Value = Value> {
    let line = on_a_grid(2..3).prop_filter("it is a point", |ends| ends[0] != ends[1]);
    prop_oneof![
        4 => valid_polygon(),
        1 => line.prop_map(|ends| json!({"type": "LineString", "coordinates": ends})),
        1 => on_a_grid(1..2).prop_map(|at| json!({"type": "Point", "coordinates": at[0]})),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn shapes_of_one_mesh_overlap_only_if_they_share_a_triangle(
        place in triangles(), event in triangles(), origin in [14.0..24.0_f64, 49.0..55.0_f64], cut in 0.05..0.95_f64
    ) {
        let outline = shape(&draw(&place, origin, None));
        prop_assert_eq!(shape(&draw(&event, origin, Some(cut))).overlaps(&outline), !place.is_disjoint(&event));
    }

    #[test]
    fn an_overlap_is_a_meeting_of_interiors(place in valid_polygon(), event in any_geometry()) {
        let interiors_meet = plain(&event).relate(&plain(&place)).matches("T********").unwrap();
        prop_assert_eq!(shape(&event).overlaps(&shape(&place)), interiors_meet);
        prop_assert!(!interiors_meet || shape(&event).meets(&shape(&place).bounds()));
    }
}
