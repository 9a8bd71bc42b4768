//! A grid over the world in levels, each cutting a cell four by four. A cell's name is one hex digit a level, so
//! all that lies inside a cell shares its name as a prefix.

use std::collections::BTreeSet;

use super::{Bounds, Shape};

/// Cells of about 150 m.
const FINEST_LEVEL: usize = 9;
/// A shape is looked up by at most this many cells.
const MAX_COVER: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    level: usize,
    column: u32,
    row: u32,
}

/// Exact in binary, so that neighbours agree on their shared edge.
fn size(level: usize) -> f64 {
    360.0 / f64::from(1_u32 << (2 * level))
}

impl Cell {
    pub fn name(self) -> String {
        let digit = |shift: usize| (self.column >> shift & 3) << 2 | self.row >> shift & 3;
        (0..self.level).rev().filter_map(|level| char::from_digit(digit(2 * level), 16)).collect()
    }

    /// A hair wider than the cell, so that rounding in [`cells_under`] cannot put a point outside its own cell.
    fn bounds(self) -> Bounds {
        const HAIR: f64 = 1e-9;
        let size = size(self.level);
        let west = f64::from(self.column) * size - 180.0;
        let south = f64::from(self.row) * size - 180.0;
        Bounds([west - HAIR, south - HAIR, west + size + HAIR, south + size + HAIR])
    }

    fn children(self) -> impl Iterator<Item = Self> {
        (0..16).map(move |n| Self { level: self.level + 1, column: self.column * 4 + n / 4, row: self.row * 4 + n % 4 })
    }
}

fn cells_under(bounds: Bounds, level: usize) -> impl Iterator<Item = Cell> {
    let index = |degrees: f64| (((degrees + 180.0) / size(level)) as u32).min((1 << (2 * level)) - 1);
    let [west, south, east, north] = bounds.0.map(index);
    (west..=east).flat_map(move |column| (south..=north).map(move |row| Cell { level, column, row }))
}

/// Where a shape is filed: the finest level at which its bounds take at most four cells.
pub fn home(bounds: Bounds) -> Vec<Cell> {
    let levels = (0..=FINEST_LEVEL).rev().map(|level| cells_under(bounds, level).take(5).collect::<Vec<_>>());
    levels.into_iter().find(|cells| cells.len() <= 4).unwrap_or_default()
}

/// Cells that hold all of the shape and little else, so a river does not search the whole country around it.
pub fn cover(shape: &Shape) -> Vec<Cell> {
    let mut cells = home(shape.bounds());
    while cells[0].level < FINEST_LEVEL {
        let finer = cells.iter().flat_map(|cell| cell.children()).filter(|cell| shape.meets(&cell.bounds()));
        let finer: Vec<_> = finer.take(MAX_COVER + 1).collect();
        if !(1..=MAX_COVER).contains(&finer.len()) {
            break;
        }
        cells = finer;
    }
    cells
}

/// The names of all the coarser cells that hold any of these.
pub fn ancestors<'a>(names: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
    names.into_iter().flat_map(|name| (0..name.len()).map(move |n| name[..n].to_owned())).collect()
}
