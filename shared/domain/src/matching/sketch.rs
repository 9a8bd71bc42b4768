//! Outlines with few enough vertices to draw on a map.

use serde::{Deserialize, Serialize};

use super::Shape;
use super::part::rings;

/// Rings of longitudes and latitudes. What an odd number of them enclose is filled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch(pub Vec<Vec<[f64; 2]>>);

impl Sketch {
    /// With at most about this many vertices. A shape that has no more is kept as it is.
    pub fn of(shape: &Shape, most_vertices: usize) -> Self {
        let rings = shape.polygons().flat_map(rings).map(|ring| ring.coords().map(|at| [at.x, at.y]).collect());
        let mut sketch = Self(rings.collect());
        let mut step = shape.bounds().span() / most_vertices as f64;
        while sketch.0.iter().map(Vec::len).sum::<usize>() > most_vertices {
            sketch = sketch.thinned(step);
            step *= 1.4;
        }
        sketch
    }

    /// Without the vertices that lie within `step` degrees of the one before, nor the rings that then enclose nothing.
    pub fn thinned(&self, step: f64) -> Self {
        let thin = |ring: &Vec<[f64; 2]>| {
            let mut kept = ring.clone();
            kept.dedup_by(|next, last| (next[0] - last[0]).hypot(next[1] - last[1]) < step);
            (kept.len() >= 3).then_some(kept)
        };
        Self(self.0.iter().filter_map(thin).collect())
    }
}
