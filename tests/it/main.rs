//! The one integration-test binary.

mod api;
mod conformance;
mod dashboard;
mod formats;
mod golden;
mod sender;
mod simulation;
mod units;
