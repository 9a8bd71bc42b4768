//! Makes the attempts. It is the only function that talks to receivers.

use watchpost_lambda::{Error, on_queue, run, service_fn, start_sender};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let engine = start_sender().await?;
    run(service_fn(|event| on_queue(&engine, event))).await
}
