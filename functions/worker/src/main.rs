//! Runs long jobs a page at a time, and the repair job every minute.

use watchpost_lambda::{Error, on_worker_event, run, service_fn, start_engine};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let engine = start_engine().await?;
    run(service_fn(|event| on_worker_event(&engine, event))).await
}
