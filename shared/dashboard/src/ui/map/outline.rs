//! Areas as a still drawing, north up, for a browser without JavaScript.

use std::fmt::Write;

use maud::{Markup, html};
use watchpost_domain::matching::Bounds;

use super::figure::{Figure, around};
use crate::ui::format::decimal;

const KM_PER_DEGREE: f64 = 111.2;
/// Vertices snap to a grid of this size, which keeps a detailed shape's markup small.
const GRID: f64 = 1000.0;

pub struct Outline<'a> {
    figures: Vec<&'a Figure>,
    bounds: [f64; 4],
}

impl<'a> Outline<'a> {
    pub fn of(figures: Vec<&'a Figure>) -> Option<Self> {
        Some(Self { bounds: around(figures.iter().filter_map(|figure| figure.bounds()))?.0, figures })
    }

    /// How much shorter a degree of longitude is here than one of latitude.
    fn squeeze(&self) -> f64 {
        self.bounds[1].midpoint(self.bounds[3]).to_radians().cos()
    }

    /// In degrees of latitude.
    fn extent(&self) -> (f64, f64) {
        ((self.bounds[2] - self.bounds[0]) * self.squeeze(), self.bounds[3] - self.bounds[1])
    }

    pub fn drawing(&self) -> Markup {
        let (width, height) = self.extent();
        let [west, .., north] = self.bounds;
        let squeeze = self.squeeze();
        let scale = GRID / width.max(height).max(f64::EPSILON);
        let paths = self.figures.iter().flat_map(|figure| &figure.polygons).map(|rings| {
            let mut path = String::new();
            for ring in rings {
                let on_grid = |degrees: f64| (degrees * scale).round() as i32;
                let mut points: Vec<_> =
                    ring.iter().map(|[x, y]| (on_grid((x - west) * squeeze), on_grid(north - y))).collect();
                points.dedup();
                path.push('M');
                points.iter().for_each(|(x, y)| _ = write!(path, "{x} {y} "));
                path.push('Z');
            }
            path
        });
        html! {
            svg.outline viewBox=(format!("0 0 {:.0} {:.0}", (width * scale).max(1.0), (height * scale).max(1.0)))
                role="img" aria-label=(t!("map-outline")) {
                @for path in paths { path d=(path) {} }
            }
        }
    }

    pub fn caption(&self) -> String {
        let (width, height) = self.extent();
        t!("map-size", width = length(width), height = length(height))
    }
}

fn length(degrees: f64) -> String {
    match degrees * KM_PER_DEGREE {
        km if km < 1.0 => format!("{:.0} m", km * 1000.0),
        km => decimal(format!("{km:.1}")) + " km",
    }
}

/// The middle of a box, as `52.2297° N, 21.0122° E`.
pub fn place(&Bounds([west, south, east, north]): &Bounds) -> String {
    let latitude = south.midpoint(north);
    let longitude = west.midpoint(east);
    let pole = if latitude < 0.0 { 'S' } else { 'N' };
    let side = if longitude < 0.0 { 'W' } else { 'E' };
    let [latitude, longitude] = [latitude, longitude].map(|degrees| decimal(format!("{:.4}", degrees.abs())));
    format!("{latitude}° {pole}, {longitude}° {side}")
}
