//! Reading users' files. A file is checked to its end, and copied to a spool, before any of it is sent.

pub mod events;
pub mod faults;
pub mod prices;
mod records;
pub mod spool;
pub mod text;
