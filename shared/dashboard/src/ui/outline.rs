//! Draws areas as outlines, north up. There is no base map, since the dashboard loads nothing from elsewhere.

use std::fmt::Write;

use maud::{Markup, html};
use watchpost_domain::matching::{Bounds, Shape};
use watchpost_service::watches::ItemView;

const KM_PER_DEGREE: f64 = 111.2;

pub struct Outline {
    shapes: Vec<Shape>,
    bounds: [f64; 4],
}

impl Outline {
    pub fn of(shapes: Vec<Shape>) -> Option<Self> {
        let union = |a: [f64; 4], b: [f64; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
        Some(Self { bounds: shapes.iter().map(|shape| shape.bounds().0).reduce(union)?, shapes })
    }

    /// The polygons of a very large watch come as their boxes.
    pub fn of_items(items: &[ItemView]) -> Option<Self> {
        let shape = |item: &ItemView| match &item.polygon {
            Some(polygon) => Shape::parse_stored(polygon.get()).ok(),
            None => Shape::of_bounds(item.bbox?.0, &Bounds::WORLD).ok(),
        };
        Self::of(items.iter().filter_map(shape).collect())
    }

    /// How much shorter a degree of longitude is here than one of latitude.
    fn squeeze(&self) -> f64 {
        self.bounds[1].midpoint(self.bounds[3]).to_radians().cos()
    }

    /// In degrees of latitude.
    fn extent(&self) -> (f64, f64) {
        ((self.bounds[2] - self.bounds[0]) * self.squeeze(), self.bounds[3] - self.bounds[1])
    }

    /// Vertices snap to a grid of `size`, which keeps a detailed shape's markup small.
    pub fn drawing(&self, size: f64) -> Markup {
        let (width, height) = self.extent();
        let [west, .., north] = self.bounds;
        let squeeze = self.squeeze();
        let scale = size / width.max(height).max(f64::EPSILON);
        let paths = self.shapes.iter().flat_map(Shape::polygons).map(|polygon| {
            let mut path = String::new();
            for ring in [polygon.exterior()].into_iter().chain(polygon.interiors()) {
                let on_grid = |degrees: f64| (degrees * scale).round() as i32;
                let mut points: Vec<_> =
                    ring.coords().map(|c| (on_grid((c.x - west) * squeeze), on_grid(north - c.y))).collect();
                points.dedup();
                path.push('M');
                points.iter().for_each(|(x, y)| _ = write!(path, "{x} {y} "));
                path.push('Z');
            }
            path
        });
        html! {
            svg.outline viewBox=(format!("0 0 {:.0} {:.0}", (width * scale).max(1.0), (height * scale).max(1.0)))
                role="img" aria-label="The outline of the watched area" {
                @for path in paths { path d=(path) {} }
            }
        }
    }

    pub fn figure(&self) -> Markup {
        let (width, height) = self.extent();
        html! {
            figure.map {
                div { (self.drawing(1000.0)) }
                figcaption {
                    span { "Around " (place(&Bounds(self.bounds))) }
                    span { "About " (length(width)) " by " (length(height)) }
                }
            }
        }
    }
}

fn length(degrees: f64) -> String {
    match degrees * KM_PER_DEGREE {
        km if km < 1.0 => format!("{:.0} m", km * 1000.0),
        km => format!("{km:.1} km"),
    }
}

/// The middle of a box, as `52.2297° N, 21.0122° E`.
pub fn place(&Bounds([west, south, east, north]): &Bounds) -> String {
    let latitude = south.midpoint(north);
    let longitude = west.midpoint(east);
    let pole = if latitude < 0.0 { 'S' } else { 'N' };
    let side = if longitude < 0.0 { 'W' } else { 'E' };
    format!("{:.4}° {pole}, {:.4}° {side}", latitude.abs(), longitude.abs())
}
