//! Geometry as a map draws it.

use serde::Serialize;
use serde_json::Value;
use watchpost_domain::matching::{Bounds, Shape, Sketch};

/// Longitude and latitude.
pub type Point = [f64; 2];
type Path = Vec<Point>;

/// About ten centimetres.
const STEPS_PER_DEGREE: f64 = 1e6;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Figure {
    /// Each is a list of rings, filled even-odd.
    pub polygons: Vec<Vec<Path>>,
    /// A point is a line of one vertex.
    pub lines: Vec<Path>,
}

impl Figure {
    pub fn of_shape(shape: &Shape) -> Self {
        let polygons = shape.polygons().map(|polygon| {
            let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
            rings.map(|ring| ring.coords().map(|vertex| [vertex.x, vertex.y]).collect()).collect()
        });
        Self { polygons: polygons.collect(), lines: Vec::new() }
    }

    pub fn of_sketch(Sketch(mut rings): Sketch) -> Self {
        rings.retain(|ring| !ring.is_empty());
        Self { polygons: vec![rings], lines: Vec::new() }
    }

    pub fn of_bounds(Bounds([west, south, east, north]): Bounds) -> Self {
        Self {
            polygons: vec![vec![vec![[west, south], [east, south], [east, north], [west, north]]]],
            lines: Vec::new(),
        }
    }

    /// Any GeoJSON that was accepted in an event. Anything else is an empty figure.
    pub fn of_geojson(json: &Value) -> Self {
        let mut figure = Shape::parse_stored(&json.to_string()).map(|shape| Self::of_shape(&shape)).unwrap_or_default();
        figure.add_lines(json);
        figure
    }

    /// A shape shows only its polygons.
    fn add_lines(&mut self, json: &Value) {
        let list = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
        let point = |value: &Value| Some([value[0].as_f64()?, value[1].as_f64()?]);
        let line = |value: &Value| list(value).iter().filter_map(point).collect::<Path>();
        let coordinates = &json["coordinates"];
        match json["type"].as_str().unwrap_or_default() {
            "Point" => self.lines.extend(point(coordinates).map(|point| vec![point])),
            "MultiPoint" => self.lines.extend(line(coordinates).into_iter().map(|point| vec![point])),
            "LineString" => self.lines.push(line(coordinates)),
            "MultiLineString" => self.lines.extend(list(coordinates).iter().map(line)),
            "Feature" => self.add_lines(&json["geometry"]),
            "FeatureCollection" => list(&json["features"]).iter().for_each(|part| self.add_lines(part)),
            "GeometryCollection" => list(&json["geometries"]).iter().for_each(|part| self.add_lines(part)),
            _ => {}
        }
        self.lines.retain(|line| !line.is_empty());
    }

    fn vertices(&self) -> impl Iterator<Item = &Point> {
        self.polygons.iter().flatten().chain(&self.lines).flatten()
    }

    pub fn vertex_count(&self) -> usize {
        self.polygons.iter().flatten().chain(&self.lines).map(Vec::len).sum()
    }

    /// `None` if it is empty.
    pub fn bounds(&self) -> Option<Bounds> {
        around(self.vertices().map(|&[x, y]| Bounds([x, y, x, y])))
    }

    /// Drops ever larger details until at most this many vertices are left. What cannot be thinned so far, having too
    /// many parts, becomes its box.
    pub fn thin(&mut self, most: usize) {
        let Some(bounds @ Bounds([west, south, east, north])) = self.bounds() else { return };
        let size = (east - west).max(north - south);
        let mut detail = 1.0 / STEPS_PER_DEGREE;
        loop {
            for path in self.polygons.iter_mut().flatten().chain(&mut self.lines) {
                path.dedup_by(|next, last| (next[0] - last[0]).hypot(next[1] - last[1]) < detail);
                path.iter_mut()
                    .flatten()
                    .for_each(|degrees| *degrees = (*degrees * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE);
            }
            if self.vertex_count() <= most {
                return;
            }
            if detail > size / 8.0 {
                return *self = Self::of_bounds(bounds);
            }
            detail = (detail * 2.0).max(size / 4096.0);
        }
    }
}

pub fn around(boxes: impl IntoIterator<Item = Bounds>) -> Option<Bounds> {
    let union = |Bounds(a), Bounds(b)| Bounds([a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    boxes.into_iter().reduce(union)
}

/// Thins the figures to about this many vertices in all. What the simple ones do not need goes to the detailed.
pub fn thin_all<'a>(figures: impl Iterator<Item = &'a mut Figure>, mut most: usize) {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by_cached_key(|figure| std::cmp::Reverse(figure.vertex_count()));
    while let Some(figure) = figures.pop() {
        figure.thin(most / (figures.len() + 1));
        most = most.saturating_sub(figure.vertex_count());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_detailed_figure_gives_way_and_a_simple_one_stays() {
        let circle = (0..20_000).map(|n| f64::from(n) * std::f64::consts::TAU / 20_000.0).map(|a| [a.cos(), a.sin()]);
        let mut figures = [Figure::of_sketch(Sketch(vec![circle.collect()])), Figure::of_bounds(Bounds::WORLD)];
        thin_all(figures.iter_mut(), 1000);
        assert!((400..=996).contains(&figures[0].vertex_count()));
        assert_eq!(figures[1].vertex_count(), 4);
    }

    #[test]
    fn points_and_lines_are_drawn_beside_polygons() {
        let figure = Figure::of_geojson(&json!({"type": "GeometryCollection", "geometries": [
            {"type": "Point", "coordinates": [21, 52, 100]},
            {"type": "LineString", "coordinates": [[20, 52], [20, 53]]},
            {"type": "Polygon", "coordinates": [[[21, 52], [22, 52], [22, 54], [21, 52]]]},
        ]}));
        assert_eq!((figure.lines.len(), figure.polygons.len()), (2, 1));
        assert_eq!(figure.bounds(), Some(Bounds([20.0, 52.0, 22.0, 54.0])));
    }
}
