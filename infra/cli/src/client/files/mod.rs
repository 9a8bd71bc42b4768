//! Reading users' files. A file is checked to its end before any of it takes effect.

mod columns;
mod dates;
pub mod dedupe;
pub mod document;
pub mod events;
pub mod faults;
mod id_lists;
mod json_text;
pub mod layer;
mod mapping;
pub mod outlines;
pub mod prices;
mod records;
pub mod snapshot;
pub mod spool;
pub mod text;
