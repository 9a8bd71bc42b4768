//! What the integration tests, the simulation, the cost meter and the benchmarks share.

pub mod app;
pub mod client;
pub mod memory;
pub mod meter;
pub mod receivers;
