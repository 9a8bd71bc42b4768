//! What the integration tests, the cost meter and the benchmarks share.

pub mod app;
pub mod bench;
pub mod client;
pub mod cost;
pub mod meter;
pub mod model;
pub mod receivers;
