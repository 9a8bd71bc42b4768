//! Follows the table's stream: fans events out, and turns rows' alarms into queue messages.

use watchpost_lambda::{Error, on_stream, run, service_fn, start_engine};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let engine = start_engine().await?;
    run(service_fn(|event| on_stream(&engine, event))).await
}
