//! Reading users' files. A file is checked to its end, and copied to a spool, before any of it is sent.

mod dates;
pub mod dedupe;
pub mod document;
pub mod events;
pub mod faults;
mod id_lists;
mod json_text;
pub mod layer;
mod mapping;
pub mod prices;
mod records;
pub mod spool;
pub mod text;
