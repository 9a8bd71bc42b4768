//! Follows the table's stream: fans events out, and turns rows' alarms into queue messages.

use watchpost_lambda::{Error, on_stream, run, service_fn, start};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let service = start().await?;
    run(service_fn(|event| on_stream(&service, event))).await
}
