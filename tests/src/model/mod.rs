//! A model of the stack on AWS: the real service and engine on a virtual clock, under the settings of `template.yaml`.
//!
//! Each concurrent invocation has a process of its own, with its caches, connections and share of a processor. What
//! AWS does around them is our reading of its documentation, and every number for that is in [`assumed`].

pub mod assumed;

mod cloud;
mod dynamodb;
mod instance;
mod lambda;
mod logs;
mod receivers;
mod sqs;
mod stack;
mod template;
mod triggers;

pub use self::cloud::Usage;
pub use self::receivers::{Arrivals, Behaviour};
pub use self::stack::{Api, Keys, Publishing, Stack};
pub use self::template::Template;

/// Runs a scenario on a clock that jumps to whatever is due next.
pub fn run<T>(scenario: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let _counting = logs::count_on_this_thread();
    tokio::task::LocalSet::new().block_on(&runtime.expect("a runtime"), scenario)
}
