//! An endpoint's backlog: its pending deliveries that have left the happy path.
//!
//! A sender parks a delivery that the endpoint cannot take, and the endpoint's one timer looks after it from then on.
//! So a dead endpoint costs the same however much it holds. `docs/architecture.md` walks through parking as a whole.

mod park;
mod review;
mod survey;
mod timer;

pub use self::park::park;
pub use self::review::review_page;
pub use self::timer::run_endpoint_timer;
