//! Runs long jobs a page at a time, and the repair job every minute.

use watchpost_lambda::{Error, on_worker_event, run, service_fn, start};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let service = start().await?;
    run(service_fn(|event| on_worker_event(&service, event))).await
}
