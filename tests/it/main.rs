//! The one integration-test binary.

mod api;
mod dashboard;
mod sender;
