//! The one integration-test binary.

mod api;
mod conformance;
mod dashboard;
mod sender;
