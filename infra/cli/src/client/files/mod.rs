//! Reading users' files. A file is checked to its end, and copied to a spool, before any of it is sent.

mod amounts;
pub mod events;
pub mod faults;
pub mod prices;
mod records;
mod sheet;
pub mod spool;
pub mod text;
