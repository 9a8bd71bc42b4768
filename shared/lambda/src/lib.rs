//! What the five Lambdas share: start-up, logs, and the way from Lambda's events to the service or the engine and back.

mod batches;
mod gateway;
mod logs;
mod start;

pub use lambda_runtime::{Error, LambdaEvent, run, service_fn};
pub use {watchpost_dashboard as dashboard, watchpost_http as http, watchpost_svix as svix};

pub use self::batches::{WorkerEvent, on_queue, on_stream, on_worker_event};
pub use self::gateway::serve;
pub use self::start::{start_engine, start_sender, start_service};
