//! A hash that is equal for subjects that name the same things and cover the same ground.
//!
//! One layer exported by two tools differs in where its rings begin, which way they run, whether a polygon is wrapped as
//! a MultiPolygon, and how many decimals it has. None of that is a change to alert anyone of.

use geo::Coord;

use super::Subject;
use super::part::Figure;
use crate::ids::digest;

/// Seven decimals, or about a centimetre.
const STEPS_PER_DEGREE: f64 = 1e7;

type Vertex = [i32; 2];

impl Subject {
    pub fn fingerprint(&self) -> [u8; 32] {
        let figures = self.shape.iter().flat_map(|shape| shape.figures());
        let ids = (&self.parcels, &self.named_gminas, self.whole_gmina, &self.keys, &self.label);
        let ids = rmp_serde::to_vec(&ids).expect("they hold only what MessagePack can write");
        digest(&[&ids, &in_any_order(figures.map(of_figure))])
    }
}

fn in_any_order(hashes: impl Iterator<Item = [u8; 32]>) -> Vec<u8> {
    let mut hashes: Vec<_> = hashes.collect();
    hashes.sort_unstable();
    hashes.concat()
}

fn of_figure(figure: &Figure) -> [u8; 32] {
    let is_closed = figure.polygon().is_some();
    digest(&[&[u8::from(is_closed)], &in_any_order(figure.paths().map(|path| of_path(path, is_closed)))])
}

fn of_path(path: &[Coord], is_closed: bool) -> [u8; 32] {
    let rounded = |at: &Coord| [at.x, at.y].map(|degrees| (degrees * STEPS_PER_DEGREE).round() as i32);
    let mut forwards: Vec<Vertex> = path.iter().map(rounded).collect();
    forwards.dedup();
    let mut backwards: Vec<Vertex> = forwards.iter().rev().copied().collect();
    if is_closed {
        begin_at_the_least(&mut forwards);
        begin_at_the_least(&mut backwards);
    }
    digest(&[&Vec::from_iter(forwards.min(backwards).into_iter().flatten().flat_map(i32::to_le_bytes))])
}

fn begin_at_the_least(ring: &mut Vec<Vertex>) {
    // The last vertex repeats the first.
    ring.truncate(ring.len().max(2) - 1);
    let least = (0..ring.len()).min_by_key(|position| ring[*position]).unwrap_or_default();
    ring.rotate_left(least);
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn of(kind: &str, coordinates: Value) -> [u8; 32] {
        let subject = json!({"geometry": {"type": kind, "coordinates": coordinates}});
        Subject::parse_stored(&subject.to_string()).unwrap().fingerprint()
    }

    #[test]
    fn another_export_of_a_shape_is_the_same_and_a_moved_corner_is_not() {
        let ring = json!([[21, 52], [22, 52], [22, 53], [21, 52]]);
        let zone = of("Polygon", json!([ring]));
        assert_eq!(zone, of("MultiPolygon", json!([[ring]])));
        assert_eq!(zone, of("Polygon", json!([[[22, 53, 0], [22, 52, 0], [22, 52, 0], [21.000_000_004, 52, 0]]])));
        assert_ne!(zone, of("Polygon", json!([[[21, 52], [22, 52], [22, 53.000_000_1]]])));
        assert_ne!(zone, of("LineString", ring));
    }

    #[test]
    fn ids_count_in_any_order_but_each_in_its_own_field() {
        let of = |subject: Value| Subject::parse_stored(&subject.to_string()).unwrap().fingerprint();
        assert_eq!(of(json!({"keys": ["a", "b"]})), of(json!({"keys": ["b", "a"]})));
        assert_ne!(of(json!({"keys": ["a", "b"]})), of(json!({"keys": ["a"], "label": "b"})));
        assert_ne!(of(json!({"keys": ["1418032"]})), of(json!({"gmina_teryts": ["1418032"]})));
    }
}
